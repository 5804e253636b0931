//! Where the whole halo must travel: round each body, wherever it may be until the next exchange.

use super::posting::{Posting, RESERVE};
use super::rigid::Rigid;
use super::roster::Roster;
use crate::mesh::IndexBox;
use crate::problem::CellFrame;
use crate::shape::Bounds;
use glam::DVec3;
use itertools::Itertools;
use rayon::prelude::*;

/// In cells: how far a body may move from where its zone was drawn. New zones lay the halo's
/// messages out again, which costs far more than a handover.
pub const SLACK: f64 = 12.0;

/// Whether the zones of this rank's bodies are sure to hold after the next step.
pub fn will_hold(roster: &Roster) -> bool {
    let (frame, steps) = (&roster.map.frame, roster.problem.parallel.exchange_every);
    roster.own().all(|(rigid, &Posting { zoned_at, .. })| {
        zoned_at.grow(SLACK - RESERVE).contains(rigid.bounds)
            && (!may_leap(rigid, rigid.bounds, steps, frame)
                || may_leap(rigid, zoned_at, steps, frame))
    })
}

/// Draws all zones anew, and returns those that reach this rank's points or ghosts. So the two ends
/// of a message know the same zones within it. Every rank must call this.
pub fn draw(roster: &mut Roster) -> Vec<IndexBox> {
    roster.own_mut().for_each(|(_, (rigid, posting))| posting.zoned_at = rigid.bounds);
    let (map, steps) = (&roster.map, roster.problem.parallel.exchange_every);
    let zones = roster.own().map(|(rigid, _)| {
        if may_leap(rigid, rigid.bounds, steps, &map.frame) {
            return map.decomposition.mesh.domain().grow(map.halo);
        }
        let travel = if rigid.moves() { (steps + 1) as f64 } else { 0.0 };
        map.whose_halo_holds(rigid.bounds.grow(SLACK + travel))
    });
    let zones: Vec<_> = zones.collect();
    roster.courier.deliver(zones.into_iter().unique().flat_map(|zone| {
        let reached = map.decomposition.ranks_under(zone.grow(map.halo + 1));
        reached.ranks().map(move |rank| (rank, zone))
    }))
}

/// One that is outside the domain, or soon may be, can get anywhere near it in a step. It may then
/// enter it, if there are several `steps` to an exchange.
fn may_leap(rigid: &Rigid, bounds: Bounds, steps: u64, frame: &CellFrame) -> bool {
    let is_at_a_side =
        bounds.max.cmplt(DVec3::splat(RESERVE)) | bounds.min.cmpgt(frame.size - RESERVE);
    steps > 1 && rigid.moves() && (frame.has_sides() & is_at_a_side).any()
}
