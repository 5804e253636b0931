//! The gas at the probes, sampled on the device at every step.

use super::probe_totals::{ProbeTotals, Reading};
use crate::bodies::Bodies;
use crate::comm::Comm;
use crate::error::Result;
use crate::fields::exposure::DRY;
use crate::fields::{Fields, PatchKernel, PatchList, PatchTable, TileBuffers};
use crate::gpu::{StepLog, StreamedBuffer};
use crate::hydro::{MOST_QUEUED_STEPS, TimeLevel};
use crate::mesh::IndexBox;
use crate::problem::{Problem, Units};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, DVec4, IVec3};
use itertools::Itertools;
use serde::Serialize;
use std::rc::Rc;

/// `Sample` of `probes.wgsl`. It stays zero for a probe outside the domain.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct DeviceSample {
    velocity: DVec3,
    density: f64,
    energy: f64,
    pressure: f64,
    solid_fraction: f64,
    padding: f64,
}

impl DeviceSample {
    fn is_outside(&self) -> bool {
        self.density == 0.0
    }

    fn in_deck_units(&self, units: Units) -> Sample {
        let scale = if self.is_outside() { f64::NAN } else { 1.0 };
        Sample {
            density: scale * self.density * units.density,
            pressure: scale * self.pressure * units.pressure(),
            energy: scale * self.energy * units.energy(),
            velocity: (scale * self.velocity * units.speed).into(),
        }
    }

    fn reading(&self, units: Units) -> Reading {
        match self.pressure * units.pressure() {
            _ if self.is_outside() => Reading::Outside,
            pressure if self.solid_fraction >= DRY => Reading::Covered(pressure),
            pressure => Reading::Gas(pressure),
        }
    }
}

#[derive(Clone, Copy, Serialize)]
pub struct Sample {
    pub density: f64,
    pub pressure: f64,
    pub energy: f64,
    pub velocity: [f64; 3],
}

pub struct Probes {
    pub totals: Vec<ProbeTotals>,
    pub latest: Vec<Sample>,
    problem: Rc<Problem>,
    /// The moving bodies that probes ride on, in order.
    carriers: Vec<usize>,
    kernel: PatchKernel,
    tables: Vec<PatchTable>,
    places: StreamedBuffer<DVec4>,
    samples: StepLog<DeviceSample>,
}

impl Probes {
    pub fn new(fields: &Fields, problem: Rc<Problem>) -> Result<Self> {
        let (gpu, Problem { probes, bodies, .. }) = (&fields.gpu, &*problem);
        let carriers = probes.iter().filter_map(|probe| probe.carrier).sorted().dedup();
        let shader = fields
            .shader()
            .parameter("PROBES", probes.len())
            .constant("HAS_BODIES", !bodies.is_empty())
            .file("diagnostics/probes");
        let mut all = Self {
            totals: Vec::new(),
            latest: Vec::new(),
            carriers: carriers.filter(|&id| bodies[id].moves()).collect(),
            kernel: PatchKernel::new(gpu, shader, "sample_probes")?,
            tables: fields.empty_tables()?,
            places: StreamedBuffer::holding(gpu, &[])?,
            samples: StepLog::new(gpu, MOST_QUEUED_STEPS, probes.len())?,
            problem: problem.clone(),
        };
        all.place(fields, probes.iter().map(|probe| probe.starting_place(fields.mesh(), bodies)))?;
        Ok(all)
    }

    /// Gives each probe to the tile that has its cell.
    fn place(
        &mut self,
        fields: &Fields,
        places: impl Iterator<Item = Option<DVec3>>,
    ) -> Result<()> {
        let locate = |place: Option<DVec3>| {
            let Some(place) = place else { return (IndexBox::EMPTY, DVec4::ZERO) };
            let cell = place.as_ivec3().clamp(IVec3::ZERO, fields.mesh().cells - 1);
            (IndexBox::point(cell), (place - cell.as_dvec3()).extend(0.0))
        };
        let (cells, in_cells): (Vec<_>, Vec<_>) = places.map(locate).unzip();
        for (tile, table) in fields.tiles.iter().zip(&mut self.tables) {
            let mut list = PatchList::default();
            for (probe, cell) in cells.iter().enumerate() {
                list.push(cell.intersect(tile.cells), probe);
            }
            table.rewrite(&list)?;
        }
        self.places.replace(&in_cells)
    }

    /// Takes the probes along with the bodies that they ride on. Every rank must call this.
    pub fn follow(&mut self, fields: &Fields, bodies: &Bodies) -> Result<()> {
        if self.carriers.is_empty() {
            return Ok(());
        }
        let (problem, poses) = (self.problem.clone(), bodies.poses(&self.carriers));
        let carrier = |id: usize| {
            let body = &problem.bodies[id];
            (body, self.carriers.binary_search(&id).map_or(&body.start, |place| &poses[place]))
        };
        let places = problem
            .probes
            .iter()
            .map(|probe| probe.place(fields.mesh(), probe.carrier.map(carrier)));
        self.place(fields, places.collect_vec().into_iter())
    }

    pub fn queue(&mut self, fields: &Fields, solid_fraction: &TileBuffers) {
        let slot = self.samples.next_slot();
        for (tile, table) in fields.tiles.iter().zip(&self.tables) {
            let bindings = [
                fields.state.named(tile, "state"),
                solid_fraction.named(tile, "solid_fraction"),
                self.places.named("places"),
                self.samples.named("samples"),
            ];
            self.kernel.launch_for_slot(tile, table, slot, &bindings);
        }
    }

    pub fn request(&mut self) {
        self.samples.request();
    }

    /// Takes in the sample queued of the state that a run starts from. Probes that are among
    /// `earlier` go on from there.
    pub fn start(
        &mut self,
        units: Units,
        time: f64,
        earlier: &[ProbeTotals],
        comm: &Comm,
    ) -> Result<()> {
        self.request();
        let (samples, problem) = (self.receive(comm)?, &self.problem);
        let totals = problem.probes.iter().zip(&samples).map(|(probe, sample)| {
            let ambient = problem.ambient_of(probe);
            match earlier.iter().find(|totals| probe.continues(&totals.probe)) {
                Some(totals) => totals.continued(ambient),
                None => ProbeTotals::starting(probe, ambient, sample.reading(units), time),
            }
        });
        self.totals = totals.collect();
        self.latest = samples.iter().map(|sample| sample.in_deck_units(units)).collect();
        Ok(())
    }

    /// The samples after each of the steps `taken`.
    pub fn catch_up(
        &mut self,
        units: Units,
        taken: &[TimeLevel],
        comm: &Comm,
    ) -> Result<Vec<Vec<Sample>>> {
        let samples = self.receive(comm)?;
        let steps = samples.chunks(self.totals.len()).zip(taken).map(|(samples, level)| {
            for (totals, sample) in self.totals.iter_mut().zip(samples) {
                totals.add(sample.reading(units), level);
            }
            self.latest = samples.iter().map(|sample| sample.in_deck_units(units)).collect();
            self.latest.clone()
        });
        Ok(steps.collect())
    }

    fn receive(&mut self, comm: &Comm) -> Result<Vec<DeviceSample>> {
        let mut samples = self.samples.receive(<[_]>::to_vec)?;
        comm.merge(&mut samples);
        Ok(samples)
    }
}
