//! The launches that take the strips through a step, and how far each reads.

use crate::gpu::Shader;
use crate::mesh::Mesh;
use glam::IVec3;

/// Layers below a box and above it.
pub type Reach = (IVec3, IVec3);

/// One launch. Phase 0 is the Lagrangian one, and the sweeps follow.
#[derive(Clone, Copy)]
pub struct Pass {
    first: usize,
    last: usize,
    /// In the step's order.
    swept_axes: [usize; 3],
    dim: usize,
}

impl Pass {
    /// In 2D a workgroup can hold a piece with all that its step depends on. In 3D that is too much,
    /// so each phase is a launch.
    pub fn all_of_a_step(dim: usize, is_in_reverse: bool) -> Vec<Self> {
        let mut swept_axes = [0, 1, 2];
        if is_in_reverse {
            swept_axes[..dim].reverse();
        }
        let pass = |first, last| Self { first, last, swept_axes, dim };
        if dim == 2 {
            vec![pass(0, dim)]
        } else {
            (0..=dim).map(|phase| pass(phase, phase)).collect()
        }
    }

    pub fn name(self) -> &'static str {
        match (self.first, self.last) {
            (0, 0) => "wall_lagrange",
            (0, _) => "wall_strips",
            _ => ["wall_sweep_x", "wall_sweep_y", "wall_sweep_z"][self.swept_axes[self.first - 1]],
        }
    }

    pub fn ends_step(self) -> bool {
        self.last == self.dim
    }

    fn is_whole_step(self) -> bool {
        self.last - self.first == self.dim
    }

    /// The channels of `scratch.wgsl` that are in workgroup memory, and those in the buffer.
    pub fn channels(self) -> [usize; 2] {
        let (of_a_phase, bank) = (5, 2 + self.dim);
        match self.is_whole_step() {
            true => [of_a_phase + self.dim + bank, 0],
            false => [of_a_phase, self.dim + 2 * bank],
        }
    }

    pub fn shader(self, shader: Shader) -> Shader {
        // Pieces overlap, so one launch cannot read the bank that it writes.
        let bank_after = |phase: usize| if self.is_whole_step() { 0 } else { phase % 2 };
        shader
            .constant("FIRST_PHASE", self.first)
            .constant("LAST_PHASE", self.last)
            .constant("READ_BANK", bank_after(self.first + 1))
            .constant("WRITTEN_BANK", bank_after(self.last))
            .constant("SHARED_CHANNELS", self.channels()[0])
            .parameter("SWEPT_AXES", IVec3::from(self.swept_axes.map(|axis| axis as i32)))
            .file("hydro/compat/strips")
    }

    fn axes_swept_in(self, phases: std::ops::RangeInclusive<usize>) -> IVec3 {
        let sweeps = phases.filter_map(|phase| phase.checked_sub(1));
        sweeps.map(|sweep| IVec3::AXES[self.swept_axes[sweep]]).sum()
    }

    /// The layers beyond the walls that have lanes. A sweep keeps its sums in two of them along
    /// itself, and unless it is the last, the cells' volumes in one across.
    pub fn beyond_walls(self, mesh: &Mesh) -> IVec3 {
        let has_volumes = self.last > 0 && self.first < self.dim;
        (2 * self.axes_swept_in(self.first..=self.last)).max(mesh.axes() * i32::from(has_volumes))
    }

    /// How far the lanes of a piece lie round the points that it stores.
    pub fn apron(self, mesh: &Mesh) -> Reach {
        let (axes, along) = (mesh.axes(), self.axes_swept_in(self.first..=self.last));
        match (self.first, self.last) {
            (0, 0) => (axes, axes),
            (0, _) => reach_of_a_step(mesh),
            _ => (axes + along, 2 * along),
        }
    }

    /// How far round a strip the later passes read what this one stores.
    pub fn margin(self, mesh: &Mesh) -> Reach {
        let (axes, to_come) = (mesh.axes(), self.axes_swept_in(self.last + 1..=self.dim));
        match self.last {
            _ if self.ends_step() => (IVec3::ZERO, IVec3::ZERO),
            // The sweeps read the fluxes through their last cells' high faces too.
            0 => (4 * axes, 4 * axes),
            _ => (axes + 3 * to_come, 3 * to_come),
        }
    }
}

/// Once the viscosity is known.
pub fn reach_of_a_step(mesh: &Mesh) -> Reach {
    (super::REACH * mesh.axes(), (super::REACH - 1) * mesh.axes())
}
