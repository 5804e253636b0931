//! The bodies that a rank knows, and how they pass between ranks.
//!
//! An owner moves its bodies, and tells the other ranks of each one's circle. Owners and circles
//! change only at a handover, so between two of those every rank knows whom it will hear from.

use super::BODIES_A_THREAD;
use super::courier::Courier;
use super::posting::{Map, Posting};
use super::rigid::{PackedRigid, Progress, Rigid};
use super::state::SavedBody;
use crate::comm::{Comm, Post};
use crate::fields::Fields;
use crate::problem::Problem;
use crate::shape::Bounds;
use bytemuck::{Pod, Zeroable};
use itertools::Itertools;
use rayon::prelude::*;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

/// All that a rank must be told of a body that it does not know.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Parcel {
    pub rigid: PackedRigid,
    pub posting: Posting,
}

/// The other ranks that this one has to do with.
#[derive(Default)]
pub struct Routes {
    /// Those that own bodies which it knows, and those that know bodies which it owns.
    pub owners: BTreeSet<usize>,
    pub watchers: BTreeSet<usize>,
    /// The same for moving bodies, with the places of those that each watches.
    movers: BTreeSet<usize>,
    followers: Post<usize>,
    /// Those that know a free body which it knows.
    pub sharers: BTreeSet<usize>,
}

pub struct Roster {
    pub problem: Rc<Problem>,
    pub map: Map,
    pub courier: Courier,
    /// In the deck's order. A body's place here is its number on the device.
    pub rigids: Vec<Rigid>,
    pub postings: Vec<Posting>,
    pub routes: Routes,
}

impl Roster {
    pub fn new(problem: Rc<Problem>, fields: &Fields, comm: &Comm) -> Self {
        let mut roster = Self {
            problem,
            map: Map::of(fields),
            courier: Courier::new(comm),
            rigids: Vec::new(),
            postings: Vec::new(),
            routes: Routes::default(),
        };
        roster.start_from(&[]);
        roster
    }

    /// Picks this rank's bodies from all of them: as `saved`, or else as the deck has them.
    pub fn start_from(&mut self, saved: &[SavedBody]) {
        let (bodies, map, rank) = (&self.problem.bodies, &self.map, self.courier.comm.rank);
        let keeps_energy = self.problem.has_conservative_walls();
        // The first body of a fixed solid stands for all of it.
        let solids = self.problem.fixed_solids.iter().map(|solid| {
            let members = solid.members.iter().map(|&member| &bodies[member]);
            let bounds = members.map(|body| body.placed(&map.frame, &body.start).bounds());
            (solid.members[0], Bounds::round_all(bounds))
        });
        let solids: HashMap<_, _> = solids.collect();
        let known = bodies.par_iter().enumerate().filter_map(|(id, body)| {
            let mut rigid = Rigid::new(id, body.clone(), &map.frame, keeps_energy);
            saved.get(id).inspect(|saved| rigid.restore(saved, &map.frame));
            let posting = map.posting(*solids.get(&id).unwrap_or(&rigid.bounds), rigid.moves());
            posting.circle.has(rank).then_some((rigid, posting))
        });
        (self.rigids, self.postings) = known.unzip();
        self.routes = self.find_routes();
    }

    fn find_routes(&self) -> Routes {
        let mut routes = Routes::default();
        let shared = self.all().enumerate().filter(|&(place, _)| self.is_shared(place));
        for (place, (rigid, posting)) in shared {
            let others = || posting.circle.ranks().filter(|&rank| rank != self.courier.comm.rank);
            if rigid.body.is_free() {
                routes.sharers.extend(others());
            }
            if self.owns(posting) {
                routes.watchers.extend(others());
                for follower in others().filter(|_| rigid.moves()) {
                    routes.followers.entry(follower).or_default().push(place);
                }
            } else {
                routes.owners.insert(posting.owner as usize);
                routes.movers.extend(rigid.moves().then_some(posting.owner as usize));
            }
        }
        routes
    }

    fn all(&self) -> impl Iterator<Item = (&Rigid, &Posting)> {
        self.rigids.iter().zip(&self.postings)
    }

    pub fn owns(&self, posting: &Posting) -> bool {
        posting.owner as usize == self.courier.comm.rank
    }

    pub fn is_shared(&self, place: usize) -> bool {
        self.postings[place].circle.count() > 1
    }

    pub fn place_of(&self, id: usize) -> Option<usize> {
        self.rigids.binary_search_by_key(&id, |rigid| rigid.id).ok()
    }

    /// That body, if this rank owns it.
    pub fn owned(&self, id: usize) -> Option<&Rigid> {
        let place = self.place_of(id).filter(|&place| self.owns(&self.postings[place]))?;
        Some(&self.rigids[place])
    }

    /// The bodies that this rank owns.
    pub fn own(&self) -> impl ParallelIterator<Item = (&Rigid, &Posting)> {
        let rank = self.courier.comm.rank;
        let all = self.rigids.par_iter().zip(&self.postings).with_min_len(BODIES_A_THREAD);
        all.filter(move |(_, posting)| posting.owner as usize == rank)
    }

    /// The same, each with its place.
    pub fn own_mut(&mut self) -> impl ParallelIterator<Item = (usize, (&mut Rigid, &mut Posting))> {
        let rank = self.courier.comm.rank;
        let all = self.rigids.par_iter_mut().zip(&mut self.postings).enumerate();
        all.with_min_len(BODIES_A_THREAD)
            .filter(move |(_, (_, posting))| posting.owner as usize == rank)
    }

    pub fn parcel(&self, place: usize) -> Parcel {
        Parcel { rigid: self.rigids[place].pack(), posting: self.postings[place] }
    }

    pub fn unpack(&self, rigid: &PackedRigid) -> Rigid {
        let body = self.problem.bodies[rigid.id()].clone();
        Rigid::unpack(rigid, body, self.problem.has_conservative_walls())
    }

    /// Tells each moving body's circle of the step that its owner has taken it through.
    pub fn share_progress(&mut self) {
        self.tell(&self.routes.followers.clone(), self.routes.movers.clone());
    }

    /// Tells each of `followers` where the bodies at its places are, and hears the same from `owners`.
    pub fn tell(&mut self, followers: &Post<usize>, owners: BTreeSet<usize>) {
        let outgoing = followers.iter().map(|(&rank, places)| {
            (rank, places.iter().map(|&place| self.rigids[place].progress()).collect())
        });
        let incoming: Post<Progress> = self.courier.trade(&outgoing.collect(), owners);
        for progress in incoming.values().flatten() {
            let place = self.place_of(progress.id as usize).expect("its circle knows a body");
            self.rigids[place].follow(progress);
        }
    }

    /// Posts every moving body anew, however far it has gone. Every rank must call this.
    pub fn hand_over(&mut self) {
        let own = self.all().filter(|(rigid, posting)| rigid.moves() && self.owns(posting));
        let addressed = own.flat_map(|(rigid, &Posting { zoned_at, .. })| {
            let posting = Posting { zoned_at, ..self.map.posting(rigid.bounds, true) };
            let parcel = Parcel { rigid: rigid.pack(), posting };
            posting.circle.ranks().map(move |rank| (rank, parcel))
        });
        let mut parcels = self.courier.deliver(addressed);
        parcels.sort_by_cached_key(|parcel| parcel.rigid.id());

        let before = std::mem::take(&mut self.rigids).into_iter();
        let fixed = before.zip(std::mem::take(&mut self.postings)).filter(|old| !old.0.moves());
        let moving = parcels.iter().map(|parcel| (self.unpack(&parcel.rigid), parcel.posting));
        (self.rigids, self.postings) = fixed.merge_by(moving, |a, b| a.0.id < b.0.id).unzip();
        self.routes = self.find_routes();
    }
}
