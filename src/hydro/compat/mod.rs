//! CloverLeaf's leaky walls. The layers that can feel one are left out of the marching kernels, and
//! take a plain step instead, as strips along the walls.

mod pieces;

pub use pieces::{REACH, interior, most_scratch};

use super::{Clock, sweeps_in_reverse};
use crate::error::Result;
use crate::fields::{FieldSet, Fields, PatchKernel};
use crate::gpu::{Shader, wgsl};
use glam::IVec3;
use itertools::Itertools;
use pieces::{BEYOND_WALL, Pieces, channels, is_fused};

/// In a fused launch. More lanes waste less on the surroundings of a piece, but leave a small mesh
/// too few workgroups.
const MOST_LANES: usize = 512;

/// `stages.wgsl` has a function of each name, and knows its number by that name in capitals.
const LAGRANGE: [&str; 3] = ["wall_predict", "wall_accelerate", "wall_correct"];
const SWEEP: [&str; 4] =
    ["wall_face_fluxes", "wall_remap_cells", "wall_sum_round_nodes", "wall_remap_nodes"];
const PASTE: &str = "wall_paste";

enum Kernels {
    Fused(PatchKernel),
    Staged { lagrange: Vec<PatchKernel>, sweep: Vec<PatchKernel>, paste: PatchKernel },
}

impl Kernels {
    fn new(fields: &Fields, shader: &Shader, lanes: usize) -> Result<Self> {
        let mesh = fields.mesh();
        let shader = fields
            .with_mirrors(shader.clone(), REACH * mesh.axes())
            .constant("FUSED", is_fused(mesh))
            .constant("CHANNELS", channels(mesh))
            .constant("BEYOND_WALL", BEYOND_WALL)
            .files(wgsl!["fields/load", "hydro/compat/scratch", "hydro/compat/stages"]);
        let stages = || LAGRANGE.into_iter().chain(SWEEP).chain([PASTE]);
        let shader = stages()
            .enumerate()
            .fold(shader, |shader, (number, name)| shader.constant(&name.to_uppercase(), number));
        let kernel = |name| {
            let stage = stages().take_while(|&stage| stage != name).count();
            PatchKernel::with_lanes(
                &fields.gpu,
                shader.clone().constant("STAGE", stage),
                name,
                lanes,
            )
        };
        if is_fused(mesh) {
            return kernel("wall_strips").map(Self::Fused);
        }
        Ok(Self::Staged {
            lagrange: LAGRANGE.into_iter().map(kernel).try_collect()?,
            sweep: SWEEP.into_iter().map(kernel).try_collect()?,
            paste: kernel(PASTE)?,
        })
    }
}

pub struct WallStrips {
    kernels: Kernels,
    tiles: Vec<Pieces>,
}

impl WallStrips {
    /// Serves steps that update up to `depth` layers of ghosts.
    pub fn new(fields: &Fields, shader: &Shader, depth: IVec3) -> Result<Self> {
        let lanes = match is_fused(fields.mesh()) {
            true => MOST_LANES.min(fields.gpu.most_lanes(channels(fields.mesh()), 0)),
            false => PatchKernel::USUAL_LANES,
        };
        let tiles = fields.tiles.iter().map(|tile| Pieces::new(fields, tile, depth, lanes));
        Ok(Self { tiles: tiles.try_collect()?, kernels: Kernels::new(fields, shader, lanes)? })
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
        match &self.kernels {
            Kernels::Fused(all) => run(std::slice::from_ref(all), first_sweep),
            Kernels::Staged { lagrange, sweep, .. } => {
                run(lagrange, first_sweep);
                (first_sweep..first_sweep + dim).for_each(|number| run(sweep, number));
            }
        }
    }

    /// A 3D step ends in the copy that it starts from, so this waits until that has been read.
    pub fn paste(&self, fields: &Fields, clock: &Clock) {
        if let Kernels::Staged { paste, .. } = &self.kernels {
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
        for (tile, pieces) in fields.tiles.iter().zip(&self.tiles) {
            let mut bindings = tile.step_bindings(from(fields, tile), to(fields, tile));
            bindings.extend([
                clock.binding(),
                pieces.scratch.named("scratch"),
                pieces.bounds.named("pieces"),
            ]);
            kernel.launch(tile, &pieces.table, sweep, &bindings);
        }
    }
}
