//! CloverLeaf's leaky walls. The layers that can feel one are left out of the marching kernels, and
//! take a plain step instead, as strips along the walls.

mod pass;
mod pieces;

use super::{REACH_OF_SWEEPS, StepInputs};
use crate::error::Result;
use crate::fields::Fields;
use crate::gpu::{Buffer, Kernel, Shader, Word};
use crate::mesh::{IndexBox, Mesh};
use itertools::Itertools;
use pass::Pass;
use pieces::{Pieces, Strips};

/// One more than the consistent scheme's, since node masses are taken after each sweep.
pub const REACH: i32 = REACH_OF_SWEEPS + 1;

/// More waste less on the apron of a piece, but wait longer at each barrier.
const MOST_LANES: usize = 512;
const RESIDENT: usize = 2;

/// The points whose step reads nothing beyond a wall.
pub fn interior(mesh: &Mesh) -> IndexBox {
    mesh.domain().extend(-REACH_OF_SWEEPS * mesh.axes(), (1 - REACH_OF_SWEEPS) * mesh.axes())
}

/// A bound on the scratch buffer's values, for a tile that stores `points`.
pub fn most_scratch(mesh: &Mesh, points: IndexBox) -> usize {
    let strip = |axis| points.with_range(axis, 0, REACH_OF_SWEEPS + 2 * REACH).count();
    let [_, channels] = Pass::all_of_a_step(mesh.dim, false)[0].channels();
    2 * channels * (0..mesh.dim).map(strip).sum::<usize>()
}

/// A pass's kernel, and each tile's pieces for it.
struct Launches {
    pass: Pass,
    kernel: Kernel,
    pieces: Vec<Pieces>,
}

pub struct WallStrips {
    /// For a step that sweeps in order, and for one that sweeps in reverse.
    steps: [Vec<Launches>; 2],
    scratch: Vec<Buffer<Word>>,
}

impl WallStrips {
    pub fn new(fields: &Fields, shader: &Shader) -> Result<Self> {
        let (gpu, mesh) = (&fields.gpu, fields.mesh());
        let strips = fields.tiles.iter().map(|tile| Strips::new(fields, tile)).collect_vec();
        let launches = |&pass: &Pass| {
            let lanes = MOST_LANES.min(gpu.most_lanes(pass.channels()[0], 0));
            let shader = pass.shader(shader.clone()).constant("PIECE_LANES", lanes);
            let pieces = strips.iter().map(|strips| Pieces::new(fields, strips, pass, lanes));
            let kernel = Kernel::tuned(gpu, &shader, pass.name(), Some(RESIDENT))?;
            Ok(Launches { pass, kernel, pieces: pieces.try_collect()? })
        };
        let passes =
            [false, true].map(|is_in_reverse| Pass::all_of_a_step(mesh.dim, is_in_reverse));
        let scratch =
            strips.iter().map(|strips| gpu.reals(strips.scratch_values(mesh, passes[0][0])));
        let [in_order, in_reverse] =
            passes.each_ref().map(|passes| passes.iter().map(launches).collect::<Result<_>>());
        Ok(Self { steps: [in_order?, in_reverse?], scratch: scratch.try_collect()? })
    }

    /// Leaves the strips in the state. A step of one pass reads them from the spare copy, and one
    /// of several from the state itself.
    pub fn advance(&self, fields: &Fields, inputs: StepInputs) {
        let (state, spare) = (&fields.state, &fields.spare);
        for Launches { pass, kernel, pieces } in
            &self.steps[usize::from(inputs.sweeps_in_reverse())]
        {
            let (from, to) = if pass.ends_step() { (spare, state) } else { (state, spare) };
            for (tile, pieces) in fields.tiles.iter().zip(pieces) {
                let mut bindings = inputs.bindings(tile, from, to);
                bindings.extend([
                    self.scratch[tile.index].named("scratch"),
                    pieces.table.named("pieces"),
                ]);
                kernel.launch(&bindings, &tile.launch(0), pieces.groups);
            }
        }
    }
}
