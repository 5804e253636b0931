//! The pressure all over a body's surface, and the loads on its named parts.
//!
//! A second kernel finds the same elements as the loads' does, at every step. So they add up to the
//! load of that step, and asking for them changes no bit of the run.

mod cover;
mod elements;
mod sheet;
mod taps;

pub use elements::{Element, Surface, SurfaceHeader};

use super::load_layout::{RecordLayout, area_unit};
use super::rigid::Load;
use super::roster::Roster;
use crate::error::Result;
use crate::fields::{DeviceSum, ExactSum, Fields, PatchKernel, Tile, exposure};
use crate::gpu::{Binding, Buffer, Shader, StepLog, StreamedBuffer};
use crate::hydro::{MOST_QUEUED_STEPS, TimeLevel};
use crate::problem::{Body, BodyRequest, Problem, SurfacePatch};
use bytemuck::{Pod, Zeroable};
use cover::{Cover, Covered};
use glam::DVec3;
use itertools::Itertools;
use rayon::prelude::*;
use sheet::{Channels, Hindsight, Sheet};
use taps::Taps;

/// In radians. A face at just a patch's greatest angle is left out, whatever the rounding.
const ANGLE_MARGIN: f64 = 0.01;
/// In cells: farther than any surface, in either precision.
const FAR: f64 = 1e30;

/// `Watched` of `surfaces.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct DeviceWatched {
    place: i32,
    patches: [i32; 2],
}

/// `SurfacePatch` of `surfaces.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct DeviceSurfacePatch {
    low: DVec3,
    least_cosine: f64,
    high: DVec3,
    padding: f64,
    direction: DVec3,
    more_padding: f64,
}

impl DeviceSurfacePatch {
    fn of(patch: &SurfacePatch, body: &Body, cell: f64) -> Self {
        let from_pivot = |corner: DVec3| (corner / cell - body.pivot).map(|x| x.clamp(-FAR, FAR));
        let facing = patch.facing.map(|(way, angle)| (way, libm::cos(angle - ANGLE_MARGIN)));
        let (direction, least_cosine) = facing.unwrap_or((DVec3::ZERO, -1.0));
        let (low, high) = (from_pivot(patch.min), from_pivot(patch.max));
        Self { low, least_cosine, high, direction, ..Self::zeroed() }
    }
}

fn watched(problem: &Problem) -> impl Iterator<Item = &BodyRequest> {
    problem.loads.bodies.iter().filter(|body| body.has_surface || !body.patches.is_empty())
}

fn shown(problem: &Problem) -> impl Iterator<Item = usize> {
    problem.loads.bodies.iter().filter(|body| body.has_surface).map(|body| body.id)
}

pub struct MeasuredPatch {
    pub load: Load,
    pub area: f64,
}

/// What the surfaces are those of.
enum Source {
    /// The state that the run starts from.
    Start,
    /// The last step before the checkpoint that it goes on from.
    Checkpoint(Vec<Surface>),
    LastStep,
}

pub struct Surfaces {
    kernel: PatchKernel,
    layout: RecordLayout,
    channels: Channels,
    /// Of the fixed bodies, which is laid once, and of those that move.
    covers: [Cover; 2],
    watched: StreamedBuffer<DeviceWatched>,
    patches: Buffer<DeviceSurfacePatch>,
    sums: StepLog<DeviceSum>,
    taps: Option<Taps>,
    source: Source,
}

impl Surfaces {
    /// There are none unless the deck asks.
    pub fn new(fields: &Fields, shader: Shader, problem: &Problem) -> Result<Option<Self>> {
        if watched(problem).next().is_none() {
            return Ok(None);
        }
        let (gpu, mesh, layout) = (&fields.gpu, fields.mesh(), RecordLayout::of(fields, problem));
        let has_exposure = problem.output.has_running_fields();
        let channels = Channels { dim: mesh.dim, freedoms: layout.freedoms, has_exposure };
        let shader = exposure::with_ambient(shader, problem.ambient(), fields.units);
        let patches = problem.loads.patches().map(|(body, patch)| {
            DeviceSurfacePatch::of(patch, &problem.bodies[body.id], mesh.greatest_width())
        });
        let patches = patches.collect_vec();
        let shader = (channels.include(layout.include(shader, fields, problem)))
            .constant("BODIES_MOVE", problem.has_moving_body())
            .constant("DRY", exposure::DRY)
            .constant("TELLS_THE_GAS", false)
            .parameter("SURFACE_PATCHES", patches.len());
        Ok(Some(Self {
            taps: Taps::new(fields, shader.clone(), problem)?,
            kernel: PatchKernel::new(gpu, shader.importing("bodies/surfaces"), "measure_surfaces")?,
            covers: [Cover::new(fields, problem, false)?, Cover::new(fields, problem, true)?],
            watched: StreamedBuffer::holding(gpu, &[])?,
            sums: StepLog::new(gpu, MOST_QUEUED_STEPS, patches.len() * (layout.terms + 1))?,
            patches: Buffer::holding(gpu, &patches)?,
            source: Source::Start,
            layout,
            channels,
        }))
    }

    pub fn most_queued_steps(&self) -> usize {
        self.taps.as_ref().map_or(MOST_QUEUED_STEPS, |taps| taps.most_queued_steps)
    }

    /// Goes with each change to the bodies on the device.
    pub fn follow(&mut self, roster: &Roster, fields: &Fields) -> Result<()> {
        let (mut entries, mut end) = (Vec::new(), 0);
        let mut groups: [(Vec<_>, Vec<_>); 2] = Default::default();
        for (number, request) in watched(&roster.problem).enumerate() {
            let (place, first) = (roster.place_of(request.id), end);
            end += request.patches.len() as i32;
            entries.push(DeviceWatched { place: place.unwrap_or(0) as i32, patches: [first, end] });
            if let Some(rigid) = place.map(|place| &roster.rigids[place]) {
                let covered = Covered { number, keeps_elements: request.has_surface };
                groups[usize::from(rigid.moves())].extend([(covered, rigid.clone())]);
            }
        }
        self.watched.replace(&entries)?;
        self.taps.iter_mut().try_for_each(|taps| taps.follow(roster))?;
        let mut covers = self.covers.iter_mut().zip(groups);
        covers.try_for_each(|(cover, group)| {
            cover.follow(group, fields, &roster.problem, self.channels)
        })
    }

    /// Queues the step that is starting. `of_loads` gives all else that the loads' kernel is given.
    pub fn measure(&mut self, fields: &Fields, of_loads: impl Fn(&Tile) -> Vec<Binding>) {
        let slot = self.sums.next_slot();
        for (cover, tile) in self.covers.iter().cartesian_product(&fields.tiles) {
            let mut bindings = of_loads(tile);
            bindings.extend([
                self.sums.named("sums"),
                self.watched.named("watched"),
                self.patches.named("surface_patches"),
                cover.sheets[tile.index].values.named("elements"),
            ]);
            self.kernel.launch_for_slot(tile, &cover.tables[tile.index], slot, &bindings);
        }
        self.taps.iter_mut().for_each(|taps| taps.read(fields, &of_loads));
    }

    /// The step that was last measured has been taken.
    pub fn note_step(&mut self) {
        self.covers.iter_mut().for_each(|cover| cover.filled.clone_from(&cover.sheets));
        self.source = Source::LastStep;
    }

    /// What was last measured was the state that the run starts from, and no step. Returns a warning
    /// for each patch that has no area then. Every rank must call this.
    pub fn note_start(
        &mut self,
        mut earlier: Vec<Surface>,
        roster: &Roster,
        fields: &Fields,
    ) -> Result<Vec<String>> {
        let problem = &roster.problem;
        self.request();
        // The start is a step of no length.
        let patches = problem.loads.patches().zip(self.receive(&[TimeLevel::default()], roster)?);
        let dry = patches.filter(|(_, measured)| measured.area == 0.0).map(|((body, patch), _)| {
            let (patch, body) = (&patch.name, &problem.bodies[body.id].name);
            format!(
                "no gas touches the patch `{patch}` of `{body}` at the start, so it has no load"
            )
        });
        earlier.retain(|surface| shown(problem).contains(&surface.header.body));
        let has_all = earlier.len() == shown(problem).count();
        if has_all && self.channels.has_exposure {
            self.restore_exposure(&earlier, roster, fields)?;
        }
        self.note_step();
        self.source = if has_all { Source::Checkpoint(earlier) } else { Source::Start };
        Ok(dry.collect())
    }

    fn restore_exposure(
        &mut self,
        earlier: &[Surface],
        roster: &Roster,
        fields: &Fields,
    ) -> Result<()> {
        if let Some(taps) = &mut self.taps {
            earlier.iter().for_each(|surface| taps.restore(surface));
        }
        let all = earlier.iter().flat_map(|surface| {
            surface.elements.iter().merge_by(&surface.hidden, |a, b| a.address < b.address)
        });
        let comm = &roster.courier.comm;
        let words: Vec<u64> =
            comm.concatenate(bytemuck::cast_slice(&all.copied().collect_vec()).to_vec())?;
        let restore =
            |sheet: &mut Sheet| sheet.restore(bytemuck::cast_slice(&words), fields, self.channels);
        comm.agree(self.covers[0].sheets.iter_mut().try_for_each(restore))
    }

    pub fn request(&mut self) {
        self.sums.request();
        self.taps.iter_mut().for_each(Taps::request);
    }

    /// Each patch in each step requested, of which some were `taken`. Every rank must call this.
    pub fn receive(&mut self, taken: &[TimeLevel], roster: &Roster) -> Result<Vec<MeasuredPatch>> {
        self.taps.iter_mut().try_for_each(|taps| taps.catch_up(taken, &roster.courier.comm))?;
        let own = self.sums.receive(<[_]>::to_vec)?;
        if own.is_empty() {
            return Ok(Vec::new());
        }
        let (terms, area_unit) = (self.layout.terms, area_unit(&roster.problem.mesh));
        let patch = |sums: &[f64]| MeasuredPatch {
            load: self.layout.load(sums[..terms].iter().copied()),
            area: sums[terms] * area_unit,
        };
        Ok(ExactSum::over_ranks(&own, &roster.courier.comm).chunks(terms + 1).map(patch).collect())
    }

    /// Every rank must call this.
    pub fn collect(&self, roster: &Roster, fields: &Fields) -> Result<Vec<Surface>> {
        let has_stepped = match &self.source {
            Source::Checkpoint(earlier) => return Ok(earlier.clone()),
            source => matches!(source, Source::LastStep),
        };
        let (problem, comm) = (&roster.problem, &roster.courier.comm);
        let owned = shown(problem).filter_map(|id| roster.owned(id)).map(|rigid| {
            let then = if has_stepped { rigid.before } else { rigid.now };
            let (pivot, rotation) = (then.position.into(), then.rotation.into());
            let header =
                SurfaceHeader { body: rigid.id, elements: 0, hidden: 0, taps: 0, pivot, rotation };
            (header, <[f64; 6]>::from(rigid.stride.acceleration))
        });
        let bodies = comm.gather(&owned.collect_vec())?.into_iter().flatten();
        let (headers, accelerations): (Vec<_>, Vec<_>) =
            bodies.sorted_by_key(|(header, _)| header.body).unzip();
        let hindsight = |id: usize| {
            let body = &problem.bodies[id];
            let acceleration = accelerations[headers.partition_point(|header| header.body < id)];
            let acceleration = body.moves().then(|| acceleration.into());
            Hindsight { reference_pressure: body.reference_pressure, acceleration }
        };
        let sheets = self.covers.iter().flat_map(|cover| &cover.filled);
        let own = sheets.map(|sheet| sheet.elements(fields, self.channels, hindsight));
        let mut elements = comm.collect_on_root(comm.agree(own.flatten_ok().try_collect())?);
        elements.par_sort_unstable_by_key(|element: &Element| element.address);

        let surfaces = headers.into_iter().map(|mut header| {
            let count =
                elements.partition_point(|element| element.address.body as usize == header.body);
            let (hidden, elements): (Vec<_>, Vec<_>) =
                elements.drain(..count).partition(|element| element.area == DVec3::ZERO);
            let mut counts = [elements.len(), hidden.len()].map(|count| count as u64);
            comm.maximize(&mut counts);
            [header.elements, header.hidden] = counts.map(|count| count as usize);
            let mut surface = Surface { header, elements, hidden, taps: Vec::new() };
            self.taps.iter().for_each(|taps| taps.expose(&mut surface, problem));
            surface
        });
        Ok(surfaces.collect())
    }
}
