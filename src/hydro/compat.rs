//! CloverLeaf's leaky walls. The layers that can feel one are left out of the marching kernels, and
//! take a plain step instead, as strips along the walls.

use super::{Clock, sweeps_in_reverse};
use crate::error::{Error, Result};
use crate::fields::{FieldSet, Fields, PatchKernel, PatchList, PatchTable, Tile};
use crate::gpu::{Buffer, Shader, Word, wgsl};
use crate::mesh::{IndexBox, Mesh};
use glam::{IVec3, IVec4};

/// One more than the consistent scheme's, since node masses are taken after each sweep.
pub const REACH: i32 = 6;

/// The layers beyond a wall in which a strip keeps sums of mirrored values.
const BEYOND_WALL: i32 = 2;

/// How far the stages read below and above a point, once the viscosity is known.
const READ_BELOW: i32 = REACH - 1;
const READ_ABOVE: i32 = REACH - 2;

/// In a fused launch. More lanes waste less on the surroundings of a piece, but leave a small mesh
/// too few workgroups.
const MOST_LANES: usize = 512;

/// As `stages.wgsl` numbers them: the Lagrangian phase, those of each sweep, and the paste.
const STAGES: [&str; 8] = [
    "wall_predict",
    "wall_accelerate",
    "wall_correct",
    "wall_face_fluxes",
    "wall_remap_cells",
    "wall_sum_round_nodes",
    "wall_remap_nodes",
    "wall_paste",
];
const FIRST_OF_A_SWEEP: usize = 3;

/// As `strip.wgsl` lays them out.
fn channels(mesh: &Mesh) -> usize {
    5 + 3 * mesh.dim
}

/// In 2D a workgroup holds a piece of a strip with all that it depends on, so that one launch takes
/// the whole step. In 3D that is too much: each stage is a launch, and works in a buffer.
fn is_fused(mesh: &Mesh) -> bool {
    mesh.dim == 2
}

/// The points that feel no wall in a step.
pub fn interior(mesh: &Mesh) -> IndexBox {
    mesh.domain().grow(-REACH * mesh.axes())
}

/// A bound on that buffer's values, for a tile that stores `points`.
pub fn most_scratch(mesh: &Mesh, points: IndexBox) -> usize {
    let strip = |axis| points.with_range(axis, 0, 2 * REACH + 1 + BEYOND_WALL).count();
    if is_fused(mesh) { 0 } else { 2 * channels(mesh) * (0..mesh.dim).map(strip).sum::<usize>() }
}

/// The points on which the step of `strip` depends.
fn surroundings(mesh: &Mesh, strip: IndexBox) -> IndexBox {
    let axes = mesh.axes();
    mesh.clip(strip.extend(READ_BELOW * axes, READ_ABOVE * axes), BEYOND_WALL * axes)
}

/// The size of the longest pieces of `strip` whose surroundings fit `lanes`.
fn piece_size(mesh: &Mesh, strip: IndexBox, lanes: usize) -> Result<IVec3> {
    let whole = surroundings(mesh, strip).size();
    let fits = |side: &i32| {
        whole.min(IVec3::splat(READ_BELOW + side + READ_ABOVE)).element_product() <= lanes as i32
    };
    let longest = (1..lanes as i32).take_while(fits).last();
    let too_small = || Error::input("scheme.compat: this adapter's workgroups are too small");
    longest.map(IVec3::splat).ok_or_else(too_small)
}

pub struct WallStrips {
    /// One for each stage, or one for all.
    kernels: Vec<PatchKernel>,
    tiles: Vec<TileStrips>,
}

struct TileStrips {
    /// The first point of each piece and the one after its last, and a patch for its surroundings.
    pieces: Buffer<[IVec4; 2]>,
    table: PatchTable,
    scratch: Buffer<Word>,
}

impl TileStrips {
    fn new(fields: &Fields, tile: &Tile, depth: IVec3, lanes: usize) -> Result<Self> {
        let (gpu, mesh) = (&fields.gpu, fields.mesh());
        let (mut pieces, mut list) = (Vec::new(), PatchList::for_lanes(lanes));
        for strip in mesh.points_near(tile.cells, depth).without(interior(mesh)) {
            let (size, room) = match is_fused(mesh) {
                true => (piece_size(mesh, strip, lanes)?, 0),
                false => (strip.size(), channels(mesh)),
            };
            for piece in strip.blocks(size) {
                list.push_with_room(surroundings(mesh, piece), pieces.len(), room);
                pieces.push([piece.min.extend(0), piece.max.extend(0)]);
            }
        }
        Ok(Self {
            pieces: Buffer::holding(gpu, &pieces)?,
            table: PatchTable::new(gpu, &list)?,
            scratch: gpu.reals(list.values())?,
        })
    }
}

impl WallStrips {
    /// Serves steps that update up to `depth` layers of ghosts.
    pub fn new(fields: &Fields, shader: &Shader, depth: IVec3) -> Result<Self> {
        let (gpu, mesh) = (&fields.gpu, fields.mesh());
        let (names, lanes) = match is_fused(mesh) {
            true => (&["wall_strips"][..], MOST_LANES.min(gpu.most_lanes(channels(mesh), 0))),
            false => (&STAGES[..], PatchKernel::USUAL_LANES),
        };
        let shader = fields
            .with_mirrors(shader.clone(), REACH * mesh.axes())
            .constant("FUSED", is_fused(mesh))
            .files(wgsl!["fields/load", "hydro/compat/strip", "hydro/compat/stages"]);
        let kernels = names.iter().enumerate().map(|(stage, name)| {
            PatchKernel::with_lanes(gpu, shader.clone().constant("STAGE", stage), name, lanes)
        });
        let tiles = fields.tiles.iter().map(|tile| TileStrips::new(fields, tile, depth, lanes));
        Ok(Self { kernels: kernels.collect::<Result<_>>()?, tiles: tiles.collect::<Result<_>>()? })
    }

    /// Goes before the marching kernels. If fused, it leaves its result in the state's spare copy.
    pub fn compute(&self, fields: &Fields, clock: &Clock, step: u64) {
        let dim = fields.mesh().dim;
        let first_sweep = dim * usize::from(sweeps_in_reverse(step));
        let run = |kernels: &[PatchKernel], sweep: usize| {
            for kernel in kernels {
                self.launch(kernel, sweep, fields, clock, Fields::state, Fields::spare);
            }
        };
        match &self.kernels[..] {
            [stages @ .., _paste] if !stages.is_empty() => {
                let (lagrange, sweep) = stages.split_at(FIRST_OF_A_SWEEP);
                run(lagrange, first_sweep);
                (first_sweep..first_sweep + dim).for_each(|number| run(sweep, number));
            }
            fused => run(fused, first_sweep),
        }
    }

    /// A 3D step ends in the copy that it starts from, so this waits until that has been read.
    pub fn paste(&self, fields: &Fields, clock: &Clock) {
        if let [_, .., paste] = &self.kernels[..] {
            self.launch(paste, 0, fields, clock, Fields::spare, Fields::state);
        }
    }

    fn launch(
        &self,
        kernel: &PatchKernel,
        sweep: usize,
        fields: &Fields,
        clock: &Clock,
        from: FieldSet,
        to: FieldSet,
    ) {
        for (tile, strips) in fields.tiles.iter().zip(&self.tiles) {
            let mut bindings = tile.step_bindings(from(fields, tile), to(fields, tile));
            bindings.extend([
                clock.binding(),
                strips.scratch.named("scratch"),
                strips.pieces.named("pieces"),
            ]);
            kernel.launch(tile, &strips.table, sweep, &bindings);
        }
    }
}
