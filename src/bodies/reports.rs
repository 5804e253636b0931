//! Brings the bodies together from their owners, when a table or a checkpoint is due.

use super::roster::Roster;
use super::state::{BodyState, SavedBody};
use super::tagged::{Tag, collect_in_order};
use crate::error::Result;
use crate::problem::Kinematics;
use bytemuck::{Pod, Zeroable};
use std::ops::Range;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Row {
    tag: Tag,
    body: SavedBody,
}

/// The rows of this rank's bodies, for the steps of a batch so far.
#[derive(Default)]
pub struct Reports {
    rows: Vec<Row>,
    steps: usize,
    /// Whether any rank has rows.
    is_due: bool,
}

impl Reports {
    pub fn add_step(&mut self, roster: &Roster, step: u64) {
        let (bodies, output) = (&roster.problem.bodies, &roster.problem.output);
        let singles = bodies.partition_point(|body| !body.is_in_cloud);
        let first = if output.has_body_row(false, step) { 0 } else { singles };
        let end = if output.has_body_row(true, step) { bodies.len() } else { singles };
        self.add(roster, first..end);
    }

    fn add(&mut self, roster: &Roster, ids: Range<usize>) {
        let [first, end] =
            [ids.start, ids.end].map(|id| roster.rigids.partition_point(|rigid| rigid.id < id));
        let own = (first..end).filter(|&place| roster.owns(&roster.postings[place]));
        let slot = self.steps;
        self.rows.extend(
            own.map(|place| &roster.rigids[place])
                .map(|rigid| Row { tag: Tag::new(slot, rigid), body: rigid.save() }),
        );
        self.steps += 1;
        self.is_due |= !ids.is_empty();
    }

    fn of_all(roster: &Roster) -> Self {
        let mut reports = Self::default();
        reports.add(roster, 0..roster.problem.bodies.len());
        reports
    }

    /// Each step's states in the deck's order, on the first rank alone. Every rank must call this.
    pub fn collect(self, roster: &Roster) -> Vec<Vec<BodyState>> {
        let mut steps = vec![Vec::new(); self.steps];
        if self.is_due {
            for Row { tag, body } in
                collect_in_order(&roster.courier.comm, self.rows, |row| row.tag)
            {
                steps[tag.slot].push(body.state(tag.id, &roster.problem.bodies, &roster.map.frame));
            }
        }
        steps
    }
}

/// As [`Reports::collect`], for all bodies as they are now.
pub fn states(roster: &Roster) -> Vec<BodyState> {
    Reports::of_all(roster).collect(roster).swap_remove(0)
}

/// All bodies in the deck's order, on every rank.
pub fn saved(roster: &Roster) -> Result<Vec<SavedBody>> {
    let own = bytemuck::cast_slice::<_, u64>(&Reports::of_all(roster).rows).to_vec();
    let words = roster.courier.comm.concatenate(own)?;
    let mut saved = vec![SavedBody::zeroed(); roster.problem.bodies.len()];
    for row in bytemuck::cast_slice::<_, Row>(&words) {
        saved[row.tag.id] = row.body;
    }
    Ok(saved)
}

/// Every rank must call this.
pub fn poses(roster: &Roster, ids: &[usize]) -> Vec<Kinematics> {
    let own =
        ids.iter().map(|&id| roster.owned(id).map_or(Kinematics::zeroed(), |rigid| rigid.now));
    let mut poses: Vec<_> = own.collect();
    roster.courier.comm.merge(&mut poses);
    poses
}
