//! CloverLeaf's leaky walls. The layers that can feel one are left out of the marching kernels, and
//! take a plain step instead, as strips along the walls.

mod pieces;

pub use pieces::{REACH, interior, most_scratch};

use super::{Clock, sweeps_in_reverse};
use crate::error::Result;
use crate::fields::{FieldSet, Fields, PatchKernel};
use crate::gpu::{Shader, wgsl};
use glam::IVec3;
use pieces::{Pieces, channels, is_fused};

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

pub struct WallStrips {
    /// One for each stage, or one for all.
    kernels: Vec<PatchKernel>,
    tiles: Vec<Pieces>,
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
        let tiles = fields.tiles.iter().map(|tile| Pieces::new(fields, tile, depth, lanes));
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
