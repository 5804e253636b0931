//! The pass that overwrites the solid with the mirror image of the gas.

use super::{Footprints, Scenery};
use crate::error::Result;
use crate::fields::{Fields, PatchKernel};
use crate::gpu::{Shader, wgsl};
use crate::hydro::Clock;
use crate::mesh::Mesh;
use glam::IVec3;

/// In widths of the widest cell.
const FARTHEST_PROBE: f64 = 4.0;

pub fn reach(mesh: &Mesh) -> IVec3 {
    mesh.points_spanning(FARTHEST_PROBE * mesh.greatest_width())
}

#[derive(Clone, Copy)]
pub enum Pass {
    /// Sets the solid fraction, and leaves the fill in the state's spare copy.
    Fill,
    /// Takes it from there into the state.
    Keep,
    /// Clears the solid fraction where the bodies were.
    Forget,
}

pub struct GhostFill {
    fill: PatchKernel,
    keep: PatchKernel,
    forget: PatchKernel,
}

impl GhostFill {
    pub fn new(fields: &Fields, shader: Shader) -> Result<Self> {
        let shader = shader
            .constant("FARTHEST_PROBE", FARTHEST_PROBE)
            .constant("FILL_REACH", reach(fields.mesh()))
            .files(wgsl!["fields/store", "bodies/ghost_fill"]);
        let kernel = |name| PatchKernel::new(&fields.gpu, shader.clone(), name);
        Ok(Self {
            fill: kernel("fill_bodies")?,
            keep: kernel("keep_fill")?,
            forget: kernel("forget_bodies")?,
        })
    }

    pub fn launch(
        &self,
        pass: Pass,
        fields: &Fields,
        clock: &Clock,
        scenery: &Scenery,
        footprints: &Footprints,
    ) {
        for (tile, table) in fields.tiles.iter().zip(&footprints.filled) {
            let (state, spare) = (fields.state(tile), fields.spare(tile));
            let (kernel, from, to) = match pass {
                Pass::Fill => (&self.fill, state, spare),
                Pass::Keep => (&self.keep, spare, state),
                Pass::Forget => (&self.forget, state, spare),
            };
            let own =
                [from.named("state"), to.named("new_state"), tile.solid_binding(), clock.binding()];
            kernel.launch(tile, table, 0, &scenery.bindings(&own));
        }
    }
}
