//! Brings every step's loads from their owners to the first rank, for what is kept at every step.

use super::rigid::Rigid;
use super::roster::Roster;
use super::surfaces::MeasuredPatch;
use super::tagged::{Tag, collect_in_order};
use crate::problem::Wrench;
use bytemuck::{Pod, Zeroable};
use nalgebra::Vector6;
use rayon::prelude::*;

/// What acted through one step.
pub struct StepLoads {
    /// On every body, or else on none.
    pub bodies: Vec<Wrench>,
    pub patches: Vec<PatchLoad>,
}

#[derive(Clone, Copy)]
pub struct PatchLoad {
    pub load: Wrench,
    /// Of the part that gas touches.
    pub area: f64,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Entry {
    tag: Tag,
    load: Wrench,
    acceleration: [f64; 6],
}

/// The entries of this rank's bodies, for the steps of a batch so far.
#[derive(Default)]
pub struct Ledger {
    entries: Vec<Entry>,
    steps: usize,
}

impl Ledger {
    pub fn add_step(&mut self, roster: &Roster) {
        let (requests, slot) = (&roster.problem.loads, self.steps);
        let entry = |rigid: &Rigid| Entry {
            tag: Tag::new(slot, rigid),
            load: rigid.save().load,
            acceleration: rigid.stride.acceleration.into(),
        };
        if requests.needs_every_body() {
            self.entries.par_extend(roster.own().map(|(rigid, _)| entry(rigid)));
        } else {
            let with_patches = requests.bodies.iter().filter(|body| !body.patches.is_empty());
            self.entries.extend(with_patches.filter_map(|body| roster.owned(body.id)).map(entry));
        }
        self.steps += 1;
    }

    /// `on_patches` is what each step has measured. Every rank must call this, and only the first
    /// gets any.
    pub fn collect(self, roster: &Roster, on_patches: &[MeasuredPatch]) -> Vec<StepLoads> {
        let requests = &roster.problem.loads;
        let patches = requests.patches().count();
        if patches == 0 && !requests.needs_every_body() {
            return Vec::new();
        }
        let entries = collect_in_order(&roster.courier.comm, self.entries, |entry| entry.tag);
        let steps =
            entries.chunk_by(|entry, next| entry.tag.slot == next.tag.slot).map(|entries| {
                let measured = requests.patches().zip(&on_patches[entries[0].tag.slot * patches..]);
                let patches = measured.map(|((body, _), MeasuredPatch { load, area })| {
                    let entry = entries[entries.partition_point(|entry| entry.tag.id < body.id)];
                    let load = load.at_probes - load.layer_mass * Vector6::from(entry.acceleration);
                    PatchLoad { load: load.into(), area: *area }
                });
                let bodies = entries.iter().filter(|_| requests.needs_every_body());
                StepLoads {
                    bodies: bodies.map(|entry| entry.load).collect(),
                    patches: patches.collect(),
                }
            });
        steps.collect()
    }
}
