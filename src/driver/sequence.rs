//! Works out from the list of stages how many ghosts each needs, and runs them round the exchange.

use super::simulation::Simulation;
use super::stage::{Stage, Work, Writes};
use super::step::{ADVANCE, PREPARE};
use crate::error::Result;
use crate::fields::Part;
use crate::problem::Problem;
use glam::IVec3;

/// The stages that a problem has.
pub struct Sequence {
    /// The layers of ghosts that one step uses up.
    pub reach: IVec3,
    /// The same, far from any body.
    open_reach: IVec3,
    /// The layers that a step reads beyond the domain's sides, from one fill of them to the next.
    pub beyond_sides: IVec3,
    exchange_every: u64,
    advance: Vec<Placed>,
    prepare: Vec<Placed>,
}

#[derive(Clone, Copy)]
struct Placed {
    stage: Stage,
    /// The layers of ghosts that it and the stages since the exchange have used up.
    used: IVec3,
    /// The same, far from any body.
    used_in_the_open: IVec3,
}

/// Counts the layers of ghosts that stages use up.
#[derive(Default)]
struct Wear {
    spoilt: IVec3,
    most: IVec3,
}

impl Wear {
    /// Returns those that the next stage has used, with the ones before it.
    fn add(&mut self, reach: IVec3, writes: Writes) -> IVec3 {
        let used = self.spoilt + reach;
        self.most = self.most.max(used);
        // A stage that only reads leaves the ghosts as right as it found them.
        if writes != Writes::Nothing {
            self.spoilt = used;
        }
        used
    }
}

impl Sequence {
    pub fn of(problem: &Problem) -> Self {
        Self::new(problem, ADVANCE, PREPARE)
    }

    fn new(problem: &Problem, advance: &[Stage], prepare: &[Stage]) -> Self {
        let [mut all, mut open, mut beyond]: [Wear; 3] = Default::default();
        let [prepare, advance] = [prepare, advance].map(|stages| {
            let needed = stages.iter().filter(|stage| stage.is_part_of(problem));
            let placed = needed.map(|&stage| {
                let reach = (stage.reach)(problem);
                let open_reach = if stage.is_near_bodies { IVec3::ZERO } else { reach };
                if stage.writes == Writes::Sides {
                    beyond.spoilt = IVec3::ZERO;
                }
                beyond.add(reach * i32::from((stage.reads_beyond_sides)(problem)), stage.writes);
                let used = all.add(reach, stage.writes);
                Placed { stage, used, used_in_the_open: open.add(open_reach, stage.writes) }
            });
            placed.collect()
        });
        let exchange_every = problem.parallel.exchange_every;
        Self {
            reach: all.most,
            open_reach: open.most,
            beyond_sides: beyond.most,
            exchange_every,
            advance,
            prepare,
        }
    }

    pub fn halo(&self) -> IVec3 {
        self.reach * self.exchange_every as i32
    }

    pub fn open_halo(&self) -> IVec3 {
        self.open_reach * self.exchange_every as i32
    }

    /// Whether the last stage to change the state can find its viscosity too.
    pub fn can_fuse(&self) -> bool {
        let mut stages = self.advance.iter().chain(&self.prepare).map(|placed| placed.stage);
        stages.rfind(|stage| stage.writes == Writes::State).is_some_and(|stage| stage.can_fuse)
    }

    /// The whole work of `step`, with ghosts enough for so many more `steps`.
    fn work(&self, step: u64, land_at: f64, steps: u64) -> Work {
        let [depth, sure_depth] = [self.reach, self.open_reach].map(|reach| reach * steps as i32);
        Work { step, land_at, depth, sure_depth, part: Part::Whole, is_from_a_step: true }
    }

    /// The stage whose rim the messages wait for: the last that changes the state.
    fn last_writer(&self) -> Option<usize> {
        self.advance.iter().rposition(|placed| placed.stage.writes != Writes::Nothing)
    }

    /// Of the stages up to that one, the first from which on all that write are in parts.
    fn first_in_parts(&self) -> usize {
        let sent = &self.advance[..self.last_writer().map_or(0, |last| last + 1)];
        let is_whole =
            |placed: &Placed| placed.stage.writes != Writes::Nothing && !placed.stage.is_in_parts;
        sent.iter().rposition(is_whole).map_or(0, |last| last + 1)
    }

    /// The stage whose core need not wait for the messages: no stage before it changes that core.
    fn first_reader(&self) -> Option<usize> {
        let first = self.prepare.iter().position(|placed| placed.stage.writes != Writes::Sides);
        first.filter(|&first| self.prepare[first].stage.is_in_parts)
    }
}

impl Simulation {
    /// Queues step number `step`, which ends no later than `land_at`.
    pub(super) fn step(&mut self, step: u64, land_at: f64) -> Result<()> {
        let sequence = self.sequence.clone();
        // Each step uses up some layers of ghosts, and the last before an exchange leaves none.
        let steps_left = step.next_multiple_of(sequence.exchange_every) - step;
        let before = sequence.work(step, land_at, steps_left + 1);
        if steps_left > 0 {
            self.run(&sequence.advance, before)?;
            return self.run(&sequence.prepare, sequence.work(step, land_at, steps_left));
        }
        if self.exchange.overlaps() {
            return self.step_while_exchanging(&sequence, before);
        }
        self.run(&sequence.advance, before)?;
        self.fill_halo()?;
        self.run(&sequence.prepare, sequence.work(step, land_at, sequence.exchange_every))
    }

    /// Does first what the messages carry, and while they travel all that does not need them.
    fn step_while_exchanging(&mut self, sequence: &Sequence, before: Work) -> Result<()> {
        let Sequence { advance, prepare, .. } = sequence;
        let after = sequence.work(before.step, before.land_at, sequence.exchange_every);
        let (sent, rest) = advance.split_at(sequence.last_writer().map_or(0, |last| last + 1));
        let (whole, for_the_rim) = sent.split_at(sequence.first_in_parts());
        let in_parts: Vec<_> =
            for_the_rim.iter().copied().filter(|placed| placed.stage.is_in_parts).collect();
        let first_reader = sequence.first_reader().map_or(0..0, |first| first..first + 1);
        let (unsent, chunk) =
            (self.exchange.core, self.fields.decomposition.chunk_of(self.comm.rank));

        self.run(whole, before)?;
        self.run(for_the_rim, Work { part: Part::Rim(unsent), ..before })?;
        self.follow_bodies()?;
        self.exchange.start(&self.fields, &self.fields.state)?;
        self.run(&in_parts, Work { part: Part::Core(unsent), ..before })?;
        self.run(&prepare[first_reader.clone()], Work { part: Part::Core(chunk), ..after })?;
        self.run(rest, before)?;
        self.exchange.finish(&self.fields, &self.fields.state)?;
        self.run(&prepare[..first_reader.start], after)?;
        self.run(&prepare[first_reader.clone()], Work { part: Part::Rim(chunk), ..after })?;
        self.run(&prepare[first_reader.end..], after)
    }

    /// For a state that no step has made: fills the whole halo, and runs the stages after it that
    /// write what `is_wanted`.
    pub(super) fn exchange_and_prepare(&mut self, is_wanted: fn(Writes) -> bool) -> Result<()> {
        self.fill_halo()?;
        let mut stages = self.sequence.prepare.clone();
        stages.retain(|placed| is_wanted(placed.stage.writes));
        let work = self.sequence.work(self.now.step, 0.0, self.sequence.exchange_every);
        self.run(&stages, Work { is_from_a_step: false, ..work })
    }

    fn fill_halo(&mut self) -> Result<()> {
        self.follow_bodies()?;
        self.exchange.run(&self.fields, &self.fields.state)
    }

    /// Has the exchange carry the whole halo where the bodies now are.
    fn follow_bodies(&mut self) -> Result<()> {
        let Self { bodies: Some(bodies), exchange, fields, comm, .. } = self else { return Ok(()) };
        bodies.new_zones().map_or(Ok(()), |zones| exchange.cover(zones, fields, comm))
    }

    /// `work.depth` counts the layers of ghosts that were right before the first of `PREPARE`.
    fn run(&mut self, stages: &[Placed], work: Work) -> Result<()> {
        stages.iter().try_for_each(|Placed { stage, used, used_in_the_open }| {
            let (depth, sure_depth) = (work.depth - used, work.sure_depth - used_in_the_open);
            (stage.run)(self, Work { depth, sure_depth, ..work })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::deck::DeckText;

    fn problem(deck: &str) -> Problem {
        DeckText::find(deck.as_ref()).unwrap().to_problem(&[]).unwrap()
    }

    #[test]
    fn the_halo_is_as_deep_as_the_stages_read() {
        let reach = |deck| Sequence::of(&problem(deck)).reach.to_array();
        assert_eq!(["sod", "bm3d", "cylinder"].map(reach), [[5, 5, 0], [6, 6, 6], [11, 13, 0]]);
        let Sequence { open_reach, beyond_sides, .. } = Sequence::of(&problem("cylinder"));
        assert_eq!([open_reach, beyond_sides].map(<[_; 3]>::from), [[5, 6, 0], [7, 8, 0]]);
    }

    #[test]
    fn a_new_stage_deepens_the_halo_and_holds_back_the_core_that_it_changes() {
        let (sod, stage) = (problem("sod"), |writes| Stage::new(|_, _| Ok(()), writes));
        let with = |stage: Stage| {
            let stage = stage.reaching(|problem| 2 * problem.mesh.axes());
            Sequence::new(&sod, ADVANCE, &[&[stage], PREPARE].concat())
        };
        assert_eq!(Sequence::of(&sod).first_reader(), Some(1));
        let smoothed = with(stage(Writes::State));
        assert_eq!((smoothed.reach.x, smoothed.first_reader()), (7, None));
        assert_eq!(with(stage(Writes::Nothing)).reach.x, 5);
        assert!(Sequence::of(&sod).can_fuse() && !smoothed.can_fuse());
    }

    #[test]
    fn a_stage_near_bodies_keeps_its_own_condition() {
        let (stage, problems) =
            (Stage::new(|_, _| Ok(()), Writes::State), ["sod", "cylinder"].map(problem));
        let is_in = |stage: Stage| problems.each_ref().map(|problem| stage.is_part_of(problem));
        assert_eq!(is_in(stage.only_if(|_| false).near_bodies()), [false, false]);
        assert_eq!(is_in(stage.near_bodies().only_if(|_| true)), [false, true]);
    }
}
