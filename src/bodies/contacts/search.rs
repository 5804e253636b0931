//! Finds the bodies that may touch within a step.

use super::party::Step;
use crate::bodies::BODIES_A_THREAD;
use crate::bodies::rigid::Rigid;
use crate::mesh::IndexBox;
use crate::problem::Wall;
use crate::shape::{Contact, PairList};
use glam::{DVec3, IVec3};
use itertools::Itertools;
use rayon::prelude::*;
use std::cmp::Ordering;

/// In cells. Bodies at rest are watched across this gap, since one may be struck within the step.
pub const WATCHED_GAP: f64 = 0.5;
/// The list of pairs is sure to hold bodies whose bounds are this close. Others must not count, or
/// the result would depend on when the list was made.
const FARTHEST: f64 = 2.0;

/// Two bodies, or a body and a wall, and where they are close at the middle of the step.
pub struct Meeting {
    pub first: usize,
    pub second: Option<usize>,
    /// From the second body to its periodic image that takes part, in cells.
    pub to_image: DVec3,
    pub contacts: Vec<Contact>,
}

impl Meeting {
    pub fn free_bodies(&self, rigids: &[Rigid]) -> impl Iterator<Item = usize> {
        let bodies = [self.first].into_iter().chain(self.second);
        bodies.filter(|&body| rigids[body].body.is_free())
    }

    fn place(&self, rigids: &[Rigid]) -> impl Iterator<Item = f64> {
        let position = |body: usize| rigids[body].now.position;
        let Contact { point, normal, .. } = self.contacts[0];
        let second = self.second.map_or(DVec3::INFINITY, position);
        [point, normal, position(self.first), second].into_iter().flat_map(|at| at.to_array())
    }
}

/// In order, and each once.
pub fn free_bodies_in(meetings: &[&Meeting], rigids: &[Rigid]) -> Vec<usize> {
    let free = meetings.iter().flat_map(|meeting| meeting.free_bodies(rigids));
    free.sorted_unstable().dedup().collect()
}

/// In an order that follows from where they are, so that every sum over a body's meetings has the
/// same bits however the bodies are numbered, and whichever others are known.
pub fn meetings(rigids: &[Rigid], pairs: &PairList, walls: &[Wall], step: Step) -> Vec<Meeting> {
    let add_those_of = |mut found: Vec<Meeting>, own: usize| {
        if rigids[own].body.is_free() {
            let (travel, first) = (step.travel(&rigids[own]), found.len());
            let is_near = |wall: &&Wall| -wall.depth_of(rigids[own].bounds) <= slack(travel);
            let walls = walls.iter().filter(is_near);
            found.extend(walls.filter_map(|&wall| with_wall(own, &rigids[own], wall, step)));
            let is_due = |&&other: &&usize| other > own || !rigids[other].body.is_free();
            for &other in pairs.near(own).iter().filter(is_due) {
                between([own, other], rigids, step, &mut found);
            }
            if found.len() > first + 1 && rigids[own].body.shape.is_ball() {
                let own_meetings = found.split_off(first);
                found.extend(without_seams(own, own_meetings, rigids));
            }
        }
        found
    };
    let bodies = (0..rigids.len()).into_par_iter().with_min_len(BODIES_A_THREAD);
    let mut meetings: Vec<_> = bodies.fold(Vec::new, add_those_of).flatten_iter().collect();
    meetings.par_sort_by(|a, b| compare(a.place(rigids), b.place(rigids)));
    meetings
}

/// What stands still is one surface to a ball, so a seam in a floor does not trip it.
fn without_seams(ball: usize, mut meetings: Vec<Meeting>, rigids: &[Rigid]) -> Vec<Meeting> {
    let on_ball = |meeting: &Meeting, contact: &Contact| {
        let is_first = meeting.first == ball;
        let other = if is_first { meeting.second } else { Some(meeting.first) };
        let stands_still = other.is_none_or(|other| !rigids[other].moves());
        let reaction = Contact { point: contact.point - meeting.to_image, ..contact.reversed() };
        stands_still.then_some(if is_first { *contact } else { reaction })
    };
    let all: Vec<_> = (meetings.iter())
        .flat_map(|meeting| meeting.contacts.iter().filter_map(|contact| on_ball(meeting, contact)))
        .collect();
    meetings.retain_mut(|meeting| {
        let is_hidden = |own: Contact| all.iter().any(|other| other.hides_from_a_ball(&own));
        let open = meeting
            .contacts
            .iter()
            .filter(|contact| !on_ball(meeting, contact).is_some_and(is_hidden));
        meeting.contacts = open.copied().collect();
        !meeting.contacts.is_empty()
    });
    meetings
}

fn compare(a: impl Iterator<Item = f64>, b: impl Iterator<Item = f64>) -> Ordering {
    a.zip(b).map(|(a, b)| a.total_cmp(&b)).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

/// How far apart, at the end of the step, things can be that were watched at its middle.
fn slack(travel: f64) -> f64 {
    (WATCHED_GAP + 1.5 * travel).min(FARTHEST)
}

fn with_wall(body: usize, rigid: &Rigid, wall: Wall, step: Step) -> Option<Meeting> {
    if wall.cuts(&rigid.body, step.frame) {
        return None;
    }
    let margin = WATCHED_GAP + step.travel(rigid);
    let placed = rigid.body.placed(step.frame, &step.middle(rigid));
    let contacts = placed.contacts_with_wall(wall.normal, wall.offset, margin);
    (!contacts.is_empty()).then_some(Meeting {
        first: body,
        second: None,
        to_image: DVec3::ZERO,
        contacts,
    })
}

fn between(mut pair: [usize; 2], rigids: &[Rigid], step: Step, found: &mut Vec<Meeting>) {
    let (frame, [first, second]) = (step.frame, pair.map(|body| &rigids[body]));
    let travel = step.travel(first) + step.travel(second);
    let (margin, slack) = (WATCHED_GAP + travel, slack(travel));
    let apart = (first.now.position - second.now.position) / frame.unit;
    if apart.distance(frame.periods_in(apart)) > (first.reach + second.reach) / frame.unit + slack {
        return;
    }
    let identity = |body: usize| {
        let Rigid { now, body, reach, .. } = &rigids[body];
        let mass = body.inertia().map_or(0.0, |inertia| inertia.mass);
        now.position.to_array().into_iter().chain([*reach, mass]).chain(now.rotation.to_array())
    };
    pair.sort_by(|&a, &b| compare(identity(a), identity(b)));
    let [first, second] = pair.map(|body| &rigids[body]);

    let offset = first.bounds.center() - second.bounds.center();
    let nearest = frame.periods_in(offset);
    // Large bodies can meet on both sides of a period.
    let span = 0.5 * (first.bounds.size() + second.bounds.size()) + slack;
    let wraps =
        frame.period.cmpgt(DVec3::ZERO) & (frame.period - (offset - nearest).abs()).cmple(span);
    for turns in IndexBox::point(IVec3::ZERO).grow(wraps.into()).points() {
        let to_image = nearest + turns.as_dvec3() * frame.period;
        if !first.bounds.grow(slack).touches(second.bounds.shift(to_image)) {
            continue;
        }
        let [own, other] =
            [first, second].map(|rigid| rigid.body.placed(frame, &step.middle(rigid)));
        let contacts = own.contacts_with(&other.shifted(to_image), margin);
        if !contacts.is_empty() {
            found.push(Meeting { first: pair[0], second: Some(pair[1]), to_image, contacts });
        }
    }
}
