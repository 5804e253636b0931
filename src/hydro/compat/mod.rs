//! CloverLeaf's leaky walls. Each marching kernel leaves out the points that would read beyond a
//! wall. Those are its strips, and plainer kernels do the same stages for them.

mod pass;
mod pieces;

use super::REACH_OF_SWEEPS;
use super::composition::{self, Composition, read_for};
use crate::error::Result;
use crate::fields::{Fields, Tile};
use crate::gpu::{Binding, Hints, Kernel, Shader};
use crate::mesh::{IndexBox, Mesh};
use glam::IVec3;
use itertools::Itertools;
use pass::{Pass, Reach, lasting_channels};
use pieces::{Pieces, Strip};

/// One more than the consistent scheme's, since node masses are taken after each sweep.
pub const REACH: i32 = REACH_OF_SWEEPS + 1;

/// More lanes waste less on the apron of a piece, but wait longer at each barrier.
const MOST_LANES: usize = 512;
const RESIDENT: usize = 2;

/// A bound on the scratch buffer's values, for a tile that stores `points` wherever it lies.
pub fn most_scratch(mesh: &Mesh, points: IndexBox) -> usize {
    // A strip is as deep as its kernel reads, and its room has a margin on either side.
    let strip = |axis| points.with_range(axis, 0, REACH_OF_SWEEPS + 2 * REACH).count();
    if mesh.dim == 2 { 0 } else { 2 * lasting_channels(mesh) * (0..3).map(strip).sum::<usize>() }
}

/// The scratch buffer's values, for the tile of these `cells`.
pub fn scratch_values(mesh: &Mesh, cells: IndexBox, halo: IVec3) -> usize {
    let of_step = |step: &'static [Composition]| {
        (0..step.len()).map(move |number| strips_of(mesh, (step, number), cells, halo).1)
    };
    composition::steps(mesh.dim).into_iter().flat_map(of_step).max().unwrap_or(0)
}

/// Those of kernel `number` of a `step` in the tile of these `cells`, and their values of scratch.
fn strips_of(
    mesh: &Mesh,
    (step, number): (&[Composition], usize),
    cells: IndexBox,
    halo: IVec3,
) -> (Vec<Strip>, usize) {
    let first_pass = |number| Pass::all_for(step, number).remove(0);
    // As deep in the ghosts as a step can ever update. The viscosity uses up a layer too.
    let mut updated = mesh.points_near(cells, halo - (REACH + 1) * mesh.axes());
    for later in (number + 1..step.len()).rev() {
        updated = mesh.clip(read_for(updated, first_pass(later).reach(mesh)), IVec3::ZERO);
    }
    Strip::lay_out(mesh, updated.without(interior(mesh, &step[number])), &first_pass(number))
}

/// What the strips leave to a marching kernel.
pub fn interior(mesh: &Mesh, composition: &Composition) -> IndexBox {
    let (low, high) = composition.reach(mesh.axes(), false);
    mesh.domain().extend(-low, -high)
}

/// A pass's kernel, and each tile's pieces for it.
struct Launches {
    kernel: Kernel,
    pieces: Vec<Pieces>,
}

/// Those of one marching kernel.
pub struct WallStrips {
    /// What they leave to it.
    pub interior: IndexBox,
    pub reach: Reach,
    passes: Vec<Launches>,
}

impl WallStrips {
    /// For kernel `number` of a `step`.
    pub fn new(
        fields: &Fields,
        shader: &Shader,
        (step, number): (&[Composition], usize),
    ) -> Result<Self> {
        let (gpu, mesh) = (&fields.gpu, fields.mesh());
        let (passes, interior) = (Pass::all_for(step, number), interior(mesh, &step[number]));
        let of_tile = |tile: &Tile| strips_of(mesh, (step, number), tile.cells, fields.halo).0;
        let strips = fields.tiles.iter().map(of_tile).collect_vec();
        let launches = |pass: &Pass| {
            let lanes = MOST_LANES.min(gpu.most_lanes(pass.shared_channels(mesh), 0));
            let shader = pass.shader(shader.clone(), mesh).constant("PIECE_LANES", lanes);
            let pieces = strips.iter().map(|strips| Pieces::new(fields, strips, pass, lanes));
            let kernel = Kernel::tuned(gpu, &shader, pass.name(), Hints::resident(Some(RESIDENT)))?;
            Ok(Launches { kernel, pieces: pieces.try_collect()? })
        };
        let reach = passes[0].reach(mesh);
        Ok(Self { interior, reach, passes: passes.iter().map(launches).collect::<Result<_>>()? })
    }

    /// Takes the marching kernel's bindings, and a buffer `scratch`.
    pub fn launch(&self, tile: &Tile, bindings: &[Binding]) {
        for Launches { kernel, pieces } in &self.passes {
            let Pieces { table, groups } = &pieces[tile.index];
            kernel.launch(&[bindings, &[table.named("pieces")]].concat(), &tile.launch(0), *groups);
        }
    }
}
