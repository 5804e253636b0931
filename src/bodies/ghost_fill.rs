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

    /// Not idempotent: the values in the solid are part of the state.
    pub fn fill(&self, fields: &Fields, clock: &Clock, scenery: &Scenery, footprints: &Footprints) {
        self.mark_solid(fields, clock, scenery, footprints);
        launch(&self.keep, Direction::ToState, fields, clock, scenery, footprints);
    }

    /// Sets the solid fraction, and leaves the fill in the spare copy.
    pub fn mark_solid(
        &self,
        fields: &Fields,
        clock: &Clock,
        scenery: &Scenery,
        footprints: &Footprints,
    ) {
        launch(&self.fill, Direction::ToSpare, fields, clock, scenery, footprints);
    }

    /// Clears the solid fraction where the bodies were.
    pub fn forget(
        &self,
        fields: &Fields,
        clock: &Clock,
        scenery: &Scenery,
        footprints: &Footprints,
    ) {
        launch(&self.forget, Direction::ToSpare, fields, clock, scenery, footprints);
    }
}

#[derive(Clone, Copy)]
enum Direction {
    ToSpare,
    ToState,
}

fn launch(
    kernel: &PatchKernel,
    direction: Direction,
    fields: &Fields,
    clock: &Clock,
    scenery: &Scenery,
    footprints: &Footprints,
) {
    for (tile, table) in fields.tiles.iter().zip(&footprints.filled) {
        let (read, written) = match direction {
            Direction::ToSpare => (fields.state(tile), fields.spare(tile)),
            Direction::ToState => (fields.spare(tile), fields.state(tile)),
        };
        let own = [
            read.named("state"),
            written.named("new_state"),
            tile.solid_binding(),
            clock.binding(),
        ];
        kernel.launch(tile, table, 0, &scenery.bindings(&own));
    }
}
