//! CloverLeaf's leaky walls. The marching kernels run everywhere, and the layers that can feel a
//! wall are then replaced by those of a plain step over strips along the walls.

use super::{Clock, sweeps_in_reverse};
use crate::error::Result;
use crate::fields::{Fields, PatchKernel, PatchList, PatchTable, Tile};
use crate::gpu::{Binding, Buffer, Shader, Word, wgsl};
use crate::mesh::{IndexBox, Mesh};
use glam::IVec3;

/// One more than the consistent scheme's, since node masses are taken after each sweep.
pub const REACH: i32 = 6;

/// The layers beyond a wall in which a strip keeps sums of mirrored values.
const BEYOND_WALL: i32 = 2;

/// As `strip.wgsl` lays them out.
fn channels(mesh: &Mesh) -> usize {
    6 + 3 * mesh.dim
}

/// A bound on the scratch values of a tile that stores `points`.
pub fn most_scratch(mesh: &Mesh, points: IndexBox) -> usize {
    let strip = |axis| points.with_range(axis, 0, 2 * REACH + 1 + BEYOND_WALL).count();
    2 * channels(mesh) * (0..mesh.dim).map(strip).sum::<usize>()
}

pub struct WallStrips {
    lagrange: [PatchKernel; 3],
    sweep: [PatchKernel; 4],
    paste: PatchKernel,
    tiles: Vec<TileStrips>,
}

struct TileStrips {
    /// The points to replace, and those with all that they depend on.
    replaced: PatchTable,
    computed: PatchTable,
    scratch: Buffer<Word>,
}

impl TileStrips {
    fn new(fields: &Fields, tile: &Tile, depth: IVec3) -> Result<Self> {
        let (gpu, mesh) = (&fields.gpu, fields.mesh());
        let reach = REACH * mesh.axes();
        let (mut replaced, mut computed) = (PatchList::default(), PatchList::default());
        for strip in mesh.points_near(tile.cells, depth).without(mesh.domain().grow(-reach)) {
            let frame = mesh.clip(strip.grow(reach), BEYOND_WALL * mesh.axes());
            replaced.push_framed(strip, frame, channels(mesh));
            computed.push_framed(frame, frame, channels(mesh));
        }
        Ok(Self {
            replaced: PatchTable::new(gpu, &replaced)?,
            computed: PatchTable::new(gpu, &computed)?,
            scratch: gpu.reals(computed.values())?,
        })
    }

    fn bindings(
        &self,
        tile: &Tile,
        read: &Buffer<Word>,
        written: &Buffer<Word>,
        clock: &Clock,
    ) -> [Binding; 6] {
        let scratch = self.scratch.named("scratch");
        [
            read.named("state"),
            written.named("new_state"),
            tile.viscosity.named("viscosity"),
            tile.divergence.named("divergence"),
            scratch,
            clock.binding(),
        ]
    }
}

impl WallStrips {
    /// Serves steps that update up to `depth` layers of ghosts.
    pub fn new(fields: &Fields, shader: &Shader, depth: IVec3) -> Result<Self> {
        let tiles = fields
            .tiles
            .iter()
            .map(|tile| TileStrips::new(fields, tile, depth))
            .collect::<Result<_>>()?;
        let shader = shader.clone().files(wgsl![
            "fields/load",
            "fields/mirror",
            "hydro/compat/strip",
            "hydro/compat/stages"
        ]);
        let kernel = |name| PatchKernel::new(&fields.gpu, shader.clone(), name);
        Ok(Self {
            lagrange: [
                kernel("wall_predict")?,
                kernel("wall_accelerate")?,
                kernel("wall_correct")?,
            ],
            sweep: [
                kernel("wall_face_fluxes")?,
                kernel("wall_remap_cells")?,
                kernel("wall_sum_round_nodes")?,
                kernel("wall_remap_nodes")?,
            ],
            paste: kernel("wall_paste")?,
            tiles,
        })
    }

    /// Takes the step in the strips' scratch, from the state before it.
    pub fn compute(&self, fields: &Fields, clock: &Clock, step: u64) {
        let dim = fields.mesh().dim;
        let first_sweep = dim * usize::from(sweeps_in_reverse(step));
        for (tile, strips) in fields.tiles.iter().zip(&self.tiles) {
            let bindings = strips.bindings(tile, fields.state(tile), fields.spare(tile), clock);
            let sweeps = (first_sweep..first_sweep + dim).map(|sweep| (&self.sweep[..], sweep));
            for (stages, argument) in std::iter::once((&self.lagrange[..], 0)).chain(sweeps) {
                stages
                    .iter()
                    .for_each(|stage| stage.launch(tile, &strips.computed, argument, &bindings));
            }
        }
    }

    pub fn paste(&self, fields: &Fields, clock: &Clock) {
        for (tile, strips) in fields.tiles.iter().zip(&self.tiles) {
            let bindings = strips.bindings(tile, fields.spare(tile), fields.state(tile), clock);
            self.paste.launch(tile, &strips.replaced, 0, &bindings);
        }
    }
}
