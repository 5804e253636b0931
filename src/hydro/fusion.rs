//! A 2D step can find the viscosity of the state that it writes, which saves a pass over memory.
//!
//! The viscosity's own kernel then does only a frame round each tile. Which of the two a cell meets
//! depends on the tiles, so this needs a device on which both round alike. It changes no bit.

use super::{compat, composition};
use crate::fields::{Fields, Tile};
use crate::gpu::Shader;
use crate::mesh::IndexBox;
use crate::problem::Problem;
use glam::IVec3;

/// The columns of a smaller tile are too short to pay for their longer start.
const FEWEST_CELLS: usize = 1_400_000;

/// The most workgroup memory that `fused_viscosity.wgsl` takes.
pub const REALS_OF_A_LANE: usize = 13;
/// What it and its imports declare besides, even in a step that is not fused.
pub const OTHER_REALS: usize = 12;

#[derive(Clone, Copy)]
pub struct Fusion {
    /// The cells of the mesh that the marching kernel makes, and not its strips.
    marched: IndexBox,
}

impl Fusion {
    /// Each rank decides for itself. A make-up leaves too few registers.
    pub fn of(fields: &Fields, problem: &Problem) -> Option<Self> {
        let (mesh, adapter) = (fields.mesh(), fields.gpu.adapter());
        let is_large = fields.tiles.iter().all(|tile| tile.cells.count() >= FEWEST_CELLS);
        let is_wanted = adapter.always_fuses || (is_large && adapter.is_tuned_for_a_gpu);
        let is_possible =
            adapter.rounds_as_written() && mesh.dim == 2 && !fields.medium.has_makeup();
        (is_wanted && is_possible).then(|| match problem.scheme.compat {
            true => Self { marched: compat::interior(mesh, &composition::steps(2)[0][0]) },
            false => Self { marched: mesh.domain() },
        })
    }

    /// The cells whose viscosity a step finds, as `examined_part` of `fused_viscosity.wgsl` has them.
    pub(super) fn examined(self, tile: &Tile) -> IndexBox {
        self.marched.intersect(tile.cells).grow(-IVec3::ONE.with_z(0))
    }
}

/// Adds the constants of `fused_viscosity.wgsl`, but for `PARKS_CARRY` and those of its imports.
pub fn with_fusion(shader: Shader, fusion: Option<Fusion>) -> Shader {
    let marched = fusion.map_or(IndexBox::EMPTY, |fusion| fusion.marched);
    shader
        .constant("IS_FUSED", fusion.is_some())
        .parameter("FIRST_MARCHED", marched.min)
        .parameter("END_MARCHED", marched.max)
}
