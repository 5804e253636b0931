//! CloverLeaf's leaky walls. The layers that can feel one are left out of the marching kernels, and
//! take a plain step instead, as strips along the walls.

use super::{Clock, sweeps_in_reverse};
use crate::error::Result;
use crate::fields::{FieldSet, Fields, PatchKernel, PatchList, PatchTable, Tile};
use crate::gpu::{Buffer, Shader, Word, wgsl};
use crate::mesh::{IndexBox, Mesh};
use glam::{IVec3, IVec4};

/// One more than the consistent scheme's, since node masses are taken after each sweep.
pub const REACH: i32 = 6;

/// The layers beyond a wall in which a strip keeps sums of mirrored values.
const BEYOND_WALL: i32 = 2;

/// More waste less on what is only computed, but leave a small mesh too few workgroups.
const MOST_LANES: usize = 512;

/// As `strip.wgsl` lays them out.
fn channels(mesh: &Mesh) -> usize {
    5 + 3 * mesh.dim
}

/// As `stages.wgsl` lists them: the Lagrangian phase, the sweeps, and the paste.
fn stages(mesh: &Mesh) -> usize {
    3 + 4 * mesh.dim + 1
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
    mesh.clip(strip.grow(REACH * mesh.axes()), BEYOND_WALL * mesh.axes())
}

/// The size of the longest pieces of `strip` whose surroundings fit `lanes`.
fn piece_size(mesh: &Mesh, strip: IndexBox, lanes: usize) -> IVec3 {
    let whole = surroundings(mesh, strip).size();
    let fits =
        |side: &i32| whole.min(IVec3::splat(side + 2 * REACH)).element_product() <= lanes as i32;
    IVec3::splat((1..lanes as i32).take_while(fits).last().unwrap_or(1))
}

pub struct WallStrips {
    kernel: PatchKernel,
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
        let cut = |strip: IndexBox| {
            strip.blocks(if is_fused(mesh) { piece_size(mesh, strip, lanes) } else { strip.size() })
        };
        let strips = mesh.points_near(tile.cells, depth).without(interior(mesh));
        let (mut pieces, mut list) = (Vec::new(), PatchList::for_lanes(lanes));
        for piece in strips.into_iter().flat_map(cut) {
            let room = if is_fused(mesh) { 0 } else { channels(mesh) };
            list.push_with_room(surroundings(mesh, piece), pieces.len(), room);
            pieces.push([piece.min.extend(0), piece.max.extend(0)]);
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
        let lanes = MOST_LANES.min(gpu.most_lanes(channels(mesh))); // LANES
        let shader = shader.clone().constant("FUSED", is_fused(mesh)).files(wgsl![
            "fields/load",
            "fields/mirror",
            "hydro/compat/strip",
            "hydro/compat/stages"
        ]);
        let tiles = fields.tiles.iter().map(|tile| TileStrips::new(fields, tile, depth, lanes));
        Ok(Self {
            kernel: PatchKernel::with_lanes(gpu, shader, "wall_strips", lanes)?,
            tiles: tiles.collect::<Result<_>>()?,
        })
    }

    /// Goes before the marching kernels. In 2D it leaves its result in the spare copy of the state.
    pub fn compute(&self, fields: &Fields, clock: &Clock, step: u64) {
        let launches = if is_fused(fields.mesh()) { 1 } else { stages(fields.mesh()) - 1 };
        for stage in 0..launches {
            self.launch(fields, clock, step, stage, Fields::state, Fields::spare);
        }
    }

    /// In 3D a step ends in the copy that it starts from, so this waits until that has been read.
    pub fn paste(&self, fields: &Fields, clock: &Clock, step: u64) {
        if !is_fused(fields.mesh()) {
            self.launch(
                fields,
                clock,
                step,
                stages(fields.mesh()) - 1,
                Fields::spare,
                Fields::state,
            );
        }
    }

    fn launch(
        &self,
        fields: &Fields,
        clock: &Clock,
        step: u64,
        stage: usize,
        from: FieldSet,
        to: FieldSet,
    ) {
        let argument = 2 * stage + usize::from(sweeps_in_reverse(step));
        for (tile, strips) in fields.tiles.iter().zip(&self.tiles) {
            let mut bindings = tile.step_bindings(from(fields, tile), to(fields, tile));
            bindings.extend([
                clock.binding(),
                strips.scratch.named("scratch"),
                strips.pieces.named("pieces"),
            ]);
            self.kernel.launch(tile, &strips.table, argument, &bindings);
        }
    }
}
