//! The peak and the impulse on bodies that move.
//!
//! Elements are cells, which such a body leaves behind. So the pressure is also read at taps, which
//! go with it. They pass from rank to rank, so the first rank's host keeps what they have met.

use super::elements::{Surface, kept, whole};
use crate::bodies::roster::Roster;
use crate::comm::Comm;
use crate::error::Result;
use crate::fields::exposure::Exposure;
use crate::fields::{Fields, PatchKernel, PatchList, PatchTable, Tile};
use crate::gpu::{Binding, Buffer, Shader, StepLog};
use crate::hydro::{MOST_QUEUED_STEPS, TimeLevel};
use crate::mesh::IndexBox;
use crate::problem::{Ambient, CellFrame, Problem};
use glam::{DVec3, DVec4, IVec3};
use indexmap::IndexMap;
use rayon::prelude::*;
use rstar::RTree;
use rstar::primitives::GeomWithData;
use std::ops::Range;

/// Of all taps, that may wait on the device.
const MOST_QUEUED_READINGS: usize = 1 << 21;
/// In cells: an element that is farther than this from any tap in the gas has met nothing.
const FARTHEST_TAP: f64 = 2.5;

/// `Tap` of `taps.wgsl`.
type DeviceTap = [DVec4; 2];
/// Its `Reading`: the pressure, and the stress.
type Reading = [f64; 2];

struct Tap {
    /// In the shape's own coordinates, and [off the wall](off_the_wall).
    place: DVec3,
    exposure: Exposure,
    is_in_gas: bool,
}

/// Points that are a cell off the surface tell apart the two sides of an edge or of a thin part.
fn off_the_wall(point: DVec3, normal: DVec3) -> DVec3 {
    point + normal
}

pub struct Taps {
    pub most_queued_steps: usize,
    taps: Vec<Tap>,
    /// Each body's part of them, under its id.
    of_bodies: IndexMap<usize, Range<usize>>,
    ambient: Ambient,
    pressure_unit: f64,
    kernel: PatchKernel,
    table: PatchTable,
    on_device: Buffer<DeviceTap>,
    readings: StepLog<Reading>,
}

impl Taps {
    /// There are none unless a moving body has a surface, and the run has running fields.
    pub fn new(fields: &Fields, shader: Shader, problem: &Problem) -> Result<Option<Self>> {
        let (mut taps, mut of_bodies, mut on_device) = (Vec::new(), IndexMap::new(), Vec::new());
        for id in problem.tapped_bodies() {
            let (body, first) = (&problem.bodies[id], taps.len());
            for (point, normal) in body.shape.surface_points() {
                on_device.push([point - body.pivot, normal].map(|vector| vector.extend(0.0)));
                let place = off_the_wall(point, normal);
                taps.push(Tap { place, exposure: Exposure::default(), is_in_gas: false });
            }
            of_bodies.insert(id, first..taps.len());
        }
        if taps.is_empty() {
            return Ok(None);
        }
        let most_queued_steps = (MOST_QUEUED_READINGS / taps.len()).clamp(1, MOST_QUEUED_STEPS);
        let shader = shader.importing("bodies/taps").parameter("TAPS", taps.len());
        let gpu = &fields.gpu;
        Ok(Some(Self {
            most_queued_steps,
            ambient: problem.ambient(),
            pressure_unit: fields.units.pressure(),
            kernel: PatchKernel::new(gpu, shader, "read_taps")?,
            table: PatchTable::empty(gpu)?,
            on_device: Buffer::holding(gpu, &on_device)?,
            readings: StepLog::new(gpu, most_queued_steps, taps.len())?,
            taps,
            of_bodies,
        }))
    }

    /// Goes with each change to the bodies on the device.
    pub fn follow(&mut self, roster: &Roster) -> Result<()> {
        let mut list = PatchList::default();
        for (&id, Range { start, end }) in &self.of_bodies {
            let row = IndexBox::point(IVec3::ZERO).with_range(0, *start as i32, *end as i32);
            roster.place_of(id).into_iter().for_each(|place| list.push(row, place));
        }
        self.table.rewrite(&list)
    }

    /// Queues the step that is starting. `inputs` gives the kernel the gas and the bodies.
    pub fn read(&mut self, fields: &Fields, inputs: impl Fn(&Tile) -> Vec<Binding>) {
        let slot = self.readings.next_slot();
        for tile in &fields.tiles {
            let mut bindings = inputs(tile);
            bindings.extend([self.on_device.named("taps"), self.readings.named("readings")]);
            self.kernel.launch_for_slot(tile, &self.table, slot, &bindings);
        }
    }

    pub fn request(&mut self) {
        self.readings.request();
    }

    /// Takes in what was requested, for the steps `taken`. Every rank must call this.
    pub fn catch_up(&mut self, taken: &[TimeLevel], comm: &Comm) -> Result<()> {
        let mut readings = self.readings.receive(<[_]>::to_vec)?;
        comm.merge(&mut readings);
        let steps = readings.chunks(self.taps.len()).zip(taken).filter(|_| comm.is_root());
        for (readings, &TimeLevel { time, dt, .. }) in steps {
            for (tap, reading) in self.taps.iter_mut().zip(readings) {
                let [pressure, stress] = reading.map(|value| value * self.pressure_unit);
                let peak = tap.exposure.peak.max(pressure);
                tap.exposure =
                    Exposure { peak, ..tap.exposure.after(self.ambient, stress, time, dt) };
                tap.is_in_gas = pressure != 0.0;
            }
        }
        Ok(())
    }

    /// Goes on from what the surface of a checkpoint has of them.
    pub fn restore(&mut self, earlier: &Surface) {
        let Some(own) = self.of_bodies.get(&earlier.header.body) else { return };
        for (tap, &exposure) in self.taps[own.clone()].iter_mut().zip(&earlier.taps) {
            tap.exposure = whole(exposure);
        }
    }

    /// Gives a surface its body's taps, and each element what the nearest in the gas has met.
    pub fn expose(&self, surface: &mut Surface, problem: &Problem) {
        let Surface { header, elements, taps, .. } = surface;
        let Some(own) = self.of_bodies.get(&header.body) else { return };
        let own = &self.taps[own.clone()];
        (header.taps, *taps) = (own.len(), own.iter().map(|tap| kept(tap.exposure)).collect());

        let in_gas = own.iter().filter(|tap| tap.is_in_gas);
        let tree = RTree::bulk_load(
            in_gas.map(|tap| GeomWithData::new(tap.place.to_array(), tap)).collect(),
        );
        let (body, frame) = (&problem.bodies[header.body], CellFrame::of(&problem.mesh));
        elements.par_iter_mut().for_each(|element| {
            let normal = header.rotation().inverse() * element.area.normalize_or_zero();
            let place = off_the_wall(header.own_position(element, body, &frame), normal);
            let nearest = tree.nearest_neighbor(place.to_array()).map(|entry| entry.data);
            let near = nearest.filter(|tap| tap.place.distance(place) < FARTHEST_TAP);
            element.exposure = kept(near.map_or(Exposure::default(), |tap| tap.exposure));
        });
    }
}
