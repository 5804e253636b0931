//! Impulses between bodies, and between bodies and walls, with restitution and Coulomb friction.
//!
//! They act at the middle of the step that the bodies have just taken, and add no stiffness.
//! Nothing is kept from step to step, and nothing depends on the order of the bodies.

mod border;
mod island;
mod link;
mod parts;
mod party;
mod pool;
mod search;
mod sweeps;
mod swing;
#[cfg(test)]
mod tests;

use super::rigid::Rigid;
use super::roster::Roster;
use crate::hydro::TimeLevel;
use crate::problem::{Body, CellFrame, ContactLaw, Problem, Wall};
use crate::shape::{Groups, PairList};
use island::{Island, Outcome};
use itertools::Itertools;
use party::Step;
use rayon::prelude::*;
use search::Meeting;
use std::cmp::Ordering;

/// Two bodies that contacts could not part.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Overlap {
    step: u64,
    cells: f64,
    pub warning: String,
}

impl Overlap {
    /// The earliest comes first, and then the deepest.
    pub fn by_urgency(a: &Self, b: &Self) -> Ordering {
        a.step.cmp(&b.step).then(b.cells.total_cmp(&a.cells)).then(a.warning.cmp(&b.warning))
    }
}

pub struct Contacts {
    law: ContactLaw,
    walls: Vec<Wall>,
}

impl Contacts {
    pub fn new(problem: &Problem, frame: &CellFrame) -> Option<Self> {
        let law = problem.contact?;
        let has_free_body = problem.bodies.iter().any(Body::is_free);
        has_free_body.then(|| Self { law, walls: Wall::among(&problem.sides, frame) })
    }

    /// Corrects the step that ended at `tick`, for all bodies that this rank knows. The ranks
    /// that share a small island each solve the whole of it, and those of a large one their own parts.
    pub fn resolve_known(
        &self,
        roster: &mut Roster,
        pairs: &PairList,
        tick: &TimeLevel,
    ) -> Option<Overlap> {
        let frame = roster.map.frame;
        let (frame, rigids) = (&frame, &roster.rigids);
        let meetings = search::meetings(rigids, pairs, &self.walls, Step { frame, dt: tick.dt });
        let (shared, own): (Vec<_>, _) =
            islands(&meetings, rigids).into_iter().partition(|island| {
                let mut free = island.iter().flat_map(|meeting| meeting.free_bodies(rigids));
                free.any(|place| roster.is_shared(place))
            });
        let seen = shared.iter().map(|island| {
            // Even one that is not met may hide a seam from a ball.
            let free = search::free_bodies_in(island, rigids);
            let near = free.iter().flat_map(|&place| pairs.near(place));
            let obstacles = near.filter(|&&place| !rigids[place].body.is_free()).unique();
            free.iter().chain(obstacles).map(|&place| rigids[place].id as u32).collect()
        });
        let (mut pooled, large) = pool::whole_islands(roster, seen);

        let overlaps = [
            self.solve(own, &mut roster.rigids, tick, frame),
            self.resolve(&mut pooled, tick, frame),
            self.resolve_own_part(roster, pairs, &large, tick),
        ];
        for solved in pooled {
            if let Some(place) = roster.place_of(solved.id) {
                roster.rigids[place].follow(&solved.progress());
            }
        }
        overlaps.into_iter().flatten().min_by(Overlap::by_urgency)
    }

    /// The same for bodies that touch no others.
    fn resolve(
        &self,
        rigids: &mut [Rigid],
        tick: &TimeLevel,
        frame: &CellFrame,
    ) -> Option<Overlap> {
        let meetings = self.meetings_among(rigids, Step { frame, dt: tick.dt });
        self.solve(islands(&meetings, rigids), rigids, tick, frame)
    }

    fn meetings_among(&self, rigids: &[Rigid], step: Step) -> Vec<Meeting> {
        let mut pairs = PairList::new(step.frame.period);
        super::list_pairs(&mut pairs, rigids, 0.0, step.frame);
        search::meetings(rigids, &pairs, &self.walls, step)
    }

    fn solve(
        &self,
        islands: Vec<Vec<&Meeting>>,
        rigids: &mut [Rigid],
        tick: &TimeLevel,
        frame: &CellFrame,
    ) -> Option<Overlap> {
        let step = Step { frame, dt: tick.dt };
        let outcomes: Vec<_> = (islands.into_par_iter())
            .map(|meetings| Island::new(meetings, rigids, step).resolve(self.law, None))
            .collect();
        apply(&outcomes, rigids, tick, frame)
    }
}

/// Returns the deepest overlap that is left.
fn apply(
    outcomes: &[Outcome],
    rigids: &mut [Rigid],
    tick: &TimeLevel,
    frame: &CellFrame,
) -> Option<Overlap> {
    for &(body, now) in outcomes.iter().flat_map(|outcome| &outcome.moved) {
        rigids[body].deflect(now, frame);
    }
    let name = |body: usize| format!("`{}`", rigids[body].body.name);
    let jams = outcomes.iter().flat_map(|outcome| &outcome.jams);
    let overlaps = jams.map(|&(cells, first, second)| Overlap {
        step: tick.step,
        cells,
        warning: format!(
            "at step {}, {} is {cells:.2} cells inside {}, and may pass through. Something \
             leaves it no room, or the step is too long",
            tick.step,
            name(first),
            second.map_or("a wall".to_owned(), name)
        ),
    });
    overlaps.min_by(Overlap::by_urgency)
}

/// The meetings, in their order, in groups that share no free body. This only saves time: sweeps
/// over all of them together would give the same bits.
fn islands<'a>(meetings: &'a [Meeting], rigids: &[Rigid]) -> Vec<Vec<&'a Meeting>> {
    let members = meetings
        .iter()
        .enumerate()
        .flat_map(|(number, meeting)| meeting.free_bodies(rigids).map(move |body| (body, number)));
    let mut members = members.collect_vec();
    members.par_sort_unstable();
    let mut groups = Groups::new(meetings.len());
    for (a, b) in members.into_iter().tuple_windows() {
        if a.0 == b.0 {
            groups.join(a.1, b.1);
        }
    }
    let lists = groups.into_lists().into_iter();
    lists.map(|list| list.into_iter().map(|number| &meetings[number]).collect()).collect()
}
