//! Islands that are too large to pool. Each rank solves the part of them that it owns.

use super::border::Border;
use super::island::Island;
use super::party::Step;
use super::{Contacts, Overlap, apply};
use crate::bodies::posting::Posting;
use crate::bodies::roster::{Parcel, Roster};
use crate::comm::Post;
use crate::hydro::TimeLevel;
use crate::shape::PairList;
use itertools::Itertools;
use std::collections::BTreeSet;

impl Contacts {
    /// `large` has the places of all bodies on the roster that are in such islands. Every rank that
    /// knows one must call this.
    pub(super) fn resolve_own_part(
        &self,
        roster: &mut Roster,
        pairs: &PairList,
        large: &BTreeSet<usize>,
        tick: &TimeLevel,
    ) -> Option<Overlap> {
        let (frame, rank) = (roster.map.frame, roster.courier.comm.rank);
        let (mut followers, mut owners) = (Post::new(), BTreeSet::new());
        for &place in large {
            let Posting { circle, owner, .. } = roster.postings[place];
            if owner as usize == rank {
                for follower in circle.ranks().filter(|&other| other != rank) {
                    followers.entry(follower).or_default().push(place);
                }
            } else {
                owners.insert(owner as usize);
            }
        }

        let parcels = own_and_near(roster, pairs, large, followers.keys().copied());
        let mut rigids = parcels.iter().map(|parcel| roster.unpack(&parcel.rigid)).collect_vec();
        let step = Step { frame: &frame, dt: tick.dt };
        let mut meetings = self.meetings_among(&rigids, step);
        meetings.retain(|meeting| {
            let free = meeting.free_bodies(&rigids).map(|body| &parcels[body].posting);
            concerns(rank, &free.collect_vec())
        });
        let island = Island::new(meetings.iter().collect(), &rigids, step);
        let ranks = island.free_bodies().map(|body| parcels[body].posting.owner as usize);
        let border = Border::new(&roster.courier, &ranks.collect_vec(), island.links());
        let outcome = island.resolve(self.law, Some(&border));
        let overlap = apply(&[outcome], &mut rigids, tick, &frame);

        for (solved, parcel) in rigids.iter().zip(&parcels) {
            if let Some(place) = roster.place_of(solved.id).filter(|_| roster.owns(&parcel.posting))
            {
                roster.rigids[place].follow(&solved.progress());
            }
        }
        roster.tell(&followers, owners);
        overlap
    }
}

/// Whether a meeting of these free bodies is `rank`'s to solve. If one has outrun its circle, which
/// ends the run, the other's owner may not know of it, and must not be waited for.
fn concerns(rank: usize, free: &[&Posting]) -> bool {
    let is_seen_by = |rank| free.iter().all(|posting| posting.circle.has(rank));
    free.iter().any(|posting| posting.owner as usize == rank)
        && (is_seen_by(rank) || free[0].circle.ranks().any(is_seen_by))
}

/// This rank's own of the `large` and all that they may meet, in the deck's order. A long body may
/// meet some that only its `followers` know, and they lend those.
fn own_and_near(
    roster: &Roster,
    pairs: &PairList,
    large: &BTreeSet<usize>,
    followers: impl Iterator<Item = usize>,
) -> Vec<Parcel> {
    let (rank, mut wanted) = (roster.courier.comm.rank, Post::new());
    for &place in large {
        let owner = roster.postings[place].owner as usize;
        let near = pairs.near(place).iter().filter(|&&other| {
            (large.contains(&other) || !roster.rigids[other].body.is_free())
                && (owner == rank || !roster.postings[other].circle.has(owner))
        });
        wanted.entry(owner).or_default().extend(near.copied());
    }
    let packed = wanted.into_iter().map(|(owner, places)| {
        let places = places.into_iter().sorted_unstable().dedup();
        (owner, places.map(|place| roster.parcel(place)).collect())
    });
    let mut lent: Post<Parcel> = packed.collect();
    let mut parcels = lent.remove(&rank).unwrap_or_default();
    let known = parcels.len();
    parcels.extend(roster.courier.trade(&lent, followers).into_values().flatten());
    parcels.sort_by_cached_key(|parcel| parcel.rigid.id());
    parcels.dedup_by_key(|parcel| parcel.rigid.id());
    roster.courier.count_handled(parcels.len() - known);
    parcels
}
