//! The pass that overwrites the solid with the mirror image of the gas.

use super::{DeviceBodies, Footprints, MIRROR_RESIDENT};
use crate::error::Result;
use crate::fields::{Fields, PatchKernel, PatchTable, TileBuffers};
use crate::gpu::Shader;
use crate::hydro::Clock;
use crate::mesh::Mesh;
use glam::IVec3;

/// In widths of the widest cell.
const FARTHEST_PROBE: f64 = 4.0;

pub fn reach(mesh: &Mesh) -> IVec3 {
    mesh.points_spanning(FARTHEST_PROBE * mesh.greatest_width())
}

/// Mirror walls take the first three in turn, and conservative walls the rest.
#[derive(Clone, Copy)]
pub enum Pass {
    /// Sets the solid fraction, and leaves the fill in the state's spare copy.
    Fill,
    /// Takes it from there into the state.
    Keep,
    /// Clears the solid fraction where the bodies were.
    Forget,
    /// Copies all that the fill reads to the spare copy, where it stays until the next step.
    Save,
    /// Fills the state from there.
    FillInPlace { sets_solid_fraction: bool },
    /// Between steps: swaps the fill out of the state, or back in.
    Swap,
}

pub struct GhostFill {
    /// The share of each cell that bodies fill.
    pub solid_fraction: TileBuffers,
    fill: PatchKernel,
    copy: PatchKernel,
    /// Forgets, or swaps.
    undo: PatchKernel,
}

impl GhostFill {
    pub fn new(fields: &Fields, shader: Shader, is_conservative: bool) -> Result<Self> {
        let shader = shader
            .constant("FARTHEST_PROBE", FARTHEST_PROBE)
            .constant("FILL_REACH", reach(fields.mesh()))
            .constant("FILLS_IN_PLACE", is_conservative)
            .file("bodies/ghost_fill");
        let kernel = |name| PatchKernel::new(&fields.gpu, shader.clone(), name);
        let resident = (!is_conservative).then_some(MIRROR_RESIDENT);
        Ok(Self {
            solid_fraction: fields.allocate(1)?,
            fill: PatchKernel::tuned(&fields.gpu, shader.clone(), "fill_bodies", resident)?,
            copy: kernel("keep_fill")?,
            undo: kernel(if is_conservative { "swap_fill" } else { "forget_bodies" })?,
        })
    }

    pub fn launch(
        &self,
        pass: Pass,
        fields: &Fields,
        clock: &Clock,
        on_device: &DeviceBodies,
        footprints: &Footprints,
    ) {
        let (state, spare) = (&fields.state, &fields.spare);
        let (kernel, from, to) = match pass {
            Pass::Fill => (&self.fill, state, spare),
            Pass::FillInPlace { .. } => (&self.fill, spare, state),
            Pass::Keep => (&self.copy, spare, state),
            Pass::Save => (&self.copy, state, spare),
            Pass::Forget | Pass::Swap => (&self.undo, state, spare),
        };
        let tables: &[PatchTable] =
            if matches!(pass, Pass::Save) { &footprints.read } else { &footprints.filled };
        let sets_solid_fraction =
            matches!(pass, Pass::Fill | Pass::FillInPlace { sets_solid_fraction: true });
        for (tile, table) in fields.tiles.iter().zip(tables) {
            let own = [
                from.named(tile, "state"),
                to.named(tile, "new_state"),
                from.named(tile, "one_copy"),
                to.named(tile, "other_copy"),
                self.solid_fraction.named(tile, "solid_fraction"),
                clock.binding(),
            ];
            kernel.launch_in_mode(
                tile,
                table,
                sets_solid_fraction.into(),
                &on_device.bindings(&own),
            );
        }
    }
}
