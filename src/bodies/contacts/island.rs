//! The law of contact, for some bodies that touch only each other and what they cannot move.

use super::border::Border;
use super::link::{Link, Point, Rule};
use super::party::{Mobility, Party, Screw, Step};
use super::search::{Meeting, WATCHED_GAP, free_bodies_in};
use super::sweeps::Network;
use super::swing::Pair;
use crate::bodies::rigid::Rigid;
use crate::problem::{ContactLaw, Kinematics};
use bytemuck::{Pod, Zeroable};
use glam::DVec3;
use itertools::Itertools;

/// Overlaps, in least widths of a cell. A bounce comes a step early if it would otherwise exceed
/// the first. What a bounce drives into something else is stopped at the second. Beyond the third,
/// bodies are pushed apart, and if that leaves them beyond the fourth they are warned of.
const LATEST_BOUNCE: f64 = 0.05;
const LATEST_STOP: f64 = 0.1;
const TOLERATED_OVERLAP: f64 = 0.2;
const MOST_OVERLAP: f64 = 0.5;
/// In cells: the most that a step's push moves a surface. In a narrow wedge it would be flung
/// through what nothing has watched for, and beyond the ranks that know it.
const FARTHEST_PUSH: f64 = 1.0;

pub struct Outcome {
    pub moved: Vec<(usize, Kinematics)>,
    /// The overlaps that are left too deep, in cells, and the bodies that meet there.
    pub jams: Vec<(f64, usize, Option<usize>)>,
}

/// Where a party ends the step, and how it has moved since the middle.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Ending {
    at: Kinematics,
    moved: Screw,
}

/// What a party is. A wall has no body.
struct Member<'a> {
    body: Option<(usize, &'a Rigid)>,
    /// Its motion at the start and the end of the step, as if nothing had touched it.
    before: Screw,
    after: Screw,
    /// The impulses that stopped it closing.
    compression: Screw,
    /// At the middle of the step, and later at its end.
    at: Kinematics,
    is_pushed: bool,
}

impl<'a> Member<'a> {
    fn new(body: Option<(usize, &'a Rigid)>, step: Step) -> Self {
        let (before, at) = body.map_or((Kinematics::STILL, Kinematics::STILL), |(_, rigid)| {
            let middle = step.middle(rigid);
            (step.turned_to(&rigid.body, rigid.before, middle.rotation), middle)
        });
        let (before, after) = (step.motion(&before), step.motion(&at));
        Self { body, before, after, compression: Screw::default(), at, is_pushed: false }
    }

    fn free(&self) -> Option<&'a Rigid> {
        self.body.map(|(_, rigid)| rigid).filter(|rigid| rigid.body.is_free() && !rigid.is_held)
    }

    fn mass(&self) -> f64 {
        self.free().and_then(|rigid| rigid.body.inertia()).map_or(0.0, |inertia| inertia.mass)
    }

    fn mobility(&self, step: Step) -> Mobility {
        let of = |rigid: &Rigid| Mobility::of(&rigid.body, self.at.rotation, step.frame.unit);
        self.free().map_or(Mobility::NONE, of)
    }

    /// It, if it is free and `load` is any.
    fn pushed_by(&mut self, load: Screw) -> Option<&'a Rigid> {
        let rigid = self.free().filter(|_| load != Screw::default());
        self.is_pushed |= rigid.is_some();
        rigid
    }
}

pub struct Island<'a> {
    step: Step<'a>,
    /// One for each link, and one for each party.
    meetings: Vec<&'a Meeting>,
    members: Vec<Member<'a>>,
    network: Network,
}

impl<'a> Island<'a> {
    pub fn new(meetings: Vec<&'a Meeting>, rigids: &'a [Rigid], step: Step<'a>) -> Self {
        let free = free_bodies_in(&meetings, rigids);
        let member =
            |body: Option<usize>| Member::new(body.map(|body| (body, &rigids[body])), step);
        let mut members = free.iter().map(|&body| member(Some(body))).collect_vec();
        // What cannot be moved passes nothing on, so each link has its own copy.
        let mut party_of = |body: Option<usize>| {
            body.and_then(|body| free.binary_search(&body).ok()).unwrap_or_else(|| {
                members.push(member(body));
                members.len() - 1
            })
        };
        let sides = (meetings.iter())
            .map(|meeting| [Some(meeting.first), meeting.second].map(&mut party_of))
            .collect_vec();

        let mut parties =
            members.iter().map(|member| Party::new(member.mobility(step))).collect_vec();
        let mut links = Vec::with_capacity(meetings.len());
        for (meeting, [first, second]) in meetings.iter().zip(sides) {
            parties[first].links.push((links.len(), 0));
            parties[second].links.push((links.len(), 1));
            let sides = [(first, DVec3::ZERO), (second, meeting.to_image)].map(|(party, shift)| {
                (step.frame.to_cells(members[party].at.position) + shift, &parties[party].mobility)
            });
            let mass = members[first].mass().max(members[second].mass());
            let points = meeting.contacts.iter().filter_map(|near| Point::new(near, sides, mass));
            links.push(Link::new([first, second], points.collect()));
        }
        Self { step, meetings, members, network: Network { parties, links } }
    }

    /// The bodies of the first parties.
    pub fn free_bodies(&self) -> impl Iterator<Item = usize> {
        let bodies = self.members.iter().map_while(|member| member.body);
        bodies.take_while(|(_, rigid)| rigid.body.is_free()).map(|(body, _)| body)
    }

    /// The two parties of each.
    pub fn links(&self) -> impl Iterator<Item = [usize; 2]> {
        self.network.links.iter().map(|link| link.parties)
    }

    /// With a `border`, the outcome holds only for the bodies on this side of it.
    pub fn resolve(mut self, law: ContactLaw, border: Option<&Border>) -> Outcome {
        // Only its owner has all the links of a party, and so can sum them.
        for party in border.into_iter().flat_map(Border::foreign_parties) {
            self.network.parties[party].links.clear();
        }
        self.compress(law, border);
        self.expand(law, border);
        self.finish_the_step(border);
        self.push_apart(border);
        let jams = self.network.links.iter().zip(self.meetings).filter_map(|(link, meeting)| {
            let shifts = link.parties.map(|party| self.network.parties[party].motion);
            let depths = link.points.iter().map(|point| -point.gap - point.parting(shifts));
            let cells = depths.fold(0.0, f64::max) / self.step.frame.least_spacing();
            (cells > MOST_OVERLAP).then_some((cells, meeting.first, meeting.second))
        });
        let pushed = self.members.iter().filter(|member| member.is_pushed);
        Outcome {
            moved: pushed.filter_map(|member| Some((member.body?.0, member.at))).collect(),
            jams: jams.collect(),
        }
    }

    /// Stops the points that would overlap, when half of the step's forces have acted.
    fn compress(&mut self, law: ContactLaw, border: Option<&Border>) {
        let latest = LATEST_BOUNCE * self.step.frame.least_spacing();
        for point in self.network.links.iter_mut().flat_map(|link| &mut link.points) {
            let room = (2.0 * point.gap).min(point.gap + latest).max(0.0);
            point.rule = Rule { engages_below: -room, ..Rule::part_at(0.0) };
        }
        let halfway = self.members.iter().map(|member| (member.before + member.after) * 0.5);
        self.network.solve(halfway, law, border);
        for (number, member) in self.members.iter_mut().enumerate() {
            member.compression = self.network.load_on(number);
        }
    }

    /// Returns the restitution's share of each push, and more where the other half of the forces
    /// needs it. A body at rest needs as much again, so it does not bounce.
    fn expand(&mut self, law: ContactLaw, border: Option<&Border>) {
        let latest = LATEST_STOP * self.step.frame.least_spacing();
        for link in &mut self.network.links {
            let before = link.parties.map(|party| self.members[party].before);
            for point in &mut link.points {
                // A point that has not bounced keeps its speed for the next step, if it can.
                let room = point.gap + if point.is_engaged { 0.0 } else { latest };
                // Nor may a push do work on a point that was parting at the step's start.
                let closing = room.max(point.parting(before)).max(0.0);
                let least = law.restitution * point.impulse.push;
                point.rule = Rule { least, ..Rule::part_at(-closing) };
            }
        }
        let unloaded = (self.members.iter().zip(&self.network.parties))
            .map(|(member, party)| member.after + party.mobility.response(member.compression))
            .collect_vec();
        self.network.solve(unloaded.into_iter(), law, border);
    }

    /// Takes the second half of the step again, and leaves the points with the gaps at its end.
    fn finish_the_step(&mut self, border: Option<&Border>) {
        let (step, mut moves) = (self.step, Vec::with_capacity(self.members.len()));
        for (number, member) in self.members.iter_mut().enumerate() {
            let (middle, mut steps) = (member.at, 0.5);
            let load = member.compression + self.network.load_on(number);
            let motion = self.network.parties[number].motion;
            if let Some(rigid) = member.pushed_by(load) {
                // A body that is squeezed out at great speed goes no further than was watched.
                let speed = motion.speed_within(rigid.turning_radius / step.frame.unit);
                steps = ((WATCHED_GAP + 0.5 * step.travel(rigid)) / speed).min(steps);
                member.at = step.coast(&rigid.body, step.kick(&rigid.body, middle, load), steps);
            } else if let Some(rigid) = member.free() {
                member.at = rigid.now;
            }
            moves.push(motion * steps);
        }
        let ending = |party: usize| Ending { at: self.members[party].at, moved: moves[party] };
        for (party, Ending { at, moved }) in
            border.map(|border| border.share(ending)).unwrap_or_default()
        {
            (self.members[party].at, moves[party]) = (at, moved);
        }
        for link in &mut self.network.links {
            let moves = link.parties.map(|party| moves[party]);
            link.points.iter_mut().for_each(|point| point.gap += point.parting(moves));
            link.clear();
        }
    }

    /// Shifts bodies out of overlap beyond what is tolerated, which gives them no speed.
    fn push_apart(&mut self, border: Option<&Border>) {
        let (step, tolerated) = (self.step, TOLERATED_OVERLAP * self.step.frame.least_spacing());
        for (link, meeting) in self.network.links.iter_mut().zip(&self.meetings) {
            // With more, the swing that follows could overshoot and add energy.
            let most_speed = span_of(link, meeting, &self.members, step)
                .map_or(f64::INFINITY, |(_, lever)| 0.5 * lever);
            for point in &mut link.points {
                point.rule = Rule { most_speed, ..Rule::part_at(-point.gap - tolerated) };
            }
        }
        let smooth = ContactLaw { restitution: 0.0, friction: 0.0 };
        self.network.solve(std::iter::repeat(Screw::default()), smooth, border);
        if self.network.links.iter().all(|link| link.engaged == 0) {
            return;
        }
        for (member, party) in self.members.iter_mut().zip(&mut self.network.parties) {
            if let Some(rigid) = member.pushed_by(party.motion) {
                let reach = party.motion.speed_within(rigid.turning_radius / step.frame.unit);
                party.motion = party.motion * (FARTHEST_PUSH / reach).min(1.0);
                member.at = step.displace(&rigid.body, member.at, party.motion);
            }
        }
        for (link, meeting) in self.network.links.iter_mut().zip(&self.meetings) {
            let pair = pair_of(link, meeting, &self.members, step);
            link.loads = pair.map(|pair| pair.swing(link.loads[0].linear)).unwrap_or_default();
        }
        for (number, member) in self.members.iter_mut().enumerate() {
            let load = self.network.load_on(number);
            if let Some(rigid) = member.pushed_by(load) {
                member.at = step.kick(&rigid.body, member.at, load);
            }
        }
    }
}

/// As in a [`Pair`], if both parties are free: how they lie apart, and their lever.
fn span_of(link: &Link, meeting: &Meeting, members: &[Member], step: Step) -> Option<(DVec3, f64)> {
    let ([a, b], cell) = (link.parties.map(|party| &members[party]), step.frame.unit);
    let apart = (a.at.position - b.at.position) / cell - meeting.to_image;
    Some((apart, apart.length().max(a.free()?.reach.min(b.free()?.reach) / cell)))
}

fn pair_of(link: &Link, meeting: &Meeting, members: &[Member], step: Step) -> Option<Pair> {
    let (apart, lever) = span_of(link, meeting, members, step)?;
    let [a, b] = link.parties.map(|party| &members[party]);
    Some(Pair {
        apart,
        lever,
        motions: [a, b].map(|member| step.motion(&member.at)),
        mobilities: [a, b].map(|member| member.mobility(step)),
        share_of_mass: a.mass() / (a.mass() + b.mass()),
    })
}
