//! The launches that do a marching kernel's stages for its strips, and how far each reads.

use crate::gpu::Shader;
use crate::hydro::composition::{Composition, mask_of};
use crate::mesh::Mesh;
use glam::IVec3;
use std::ops::Range;

/// Layers below a box and above it.
pub type Reach = (IVec3, IVec3);

/// The channels of `scratch.wgsl` that last for one phase.
const PASSING_CHANNELS: usize = 5;

/// One launch.
pub struct Pass {
    /// Phase 0 is the Lagrangian one, and the sweeps follow.
    phases: Range<usize>,
    /// Those of the marching kernel.
    of_kernel: Range<usize>,
    /// In the step's order.
    swept_axes: Vec<usize>,
}

impl Pass {
    /// For kernel `number` of a `step`. In 2D a workgroup can hold a piece with all that its step
    /// depends on. In 3D that is too much, so each phase is a launch.
    pub fn all_for(step: &[Composition], number: usize) -> Vec<Self> {
        let swept_axes: Vec<_> = step.iter().flat_map(|kernel| kernel.sweeps).copied().collect();
        let phases_of =
            |kernel: &Composition| usize::from(kernel.starts_step) + kernel.sweeps.len();
        let first = step[..number].iter().map(phases_of).sum();
        let of_kernel = first..first + phases_of(&step[number]);
        let pass =
            |phases| Self { phases, of_kernel: of_kernel.clone(), swept_axes: swept_axes.clone() };
        match step {
            [_] => vec![pass(of_kernel.clone())],
            _ => of_kernel.clone().map(|phase| pass(phase..phase + 1)).collect(),
        }
    }

    pub fn name(&self) -> &'static str {
        match self.phases {
            Range { start: 0, end: 1 } => "wall_lagrange",
            Range { start: 0, .. } => "wall_strips",
            Range { start, .. } => {
                ["wall_sweep_x", "wall_sweep_y", "wall_sweep_z"][self.swept_axes[start - 1]]
            }
        }
    }

    /// Whether it leaves its result where the marching kernel does, and not in the scratch buffer.
    pub fn is_last(&self) -> bool {
        self.phases.end == self.of_kernel.end
    }

    pub fn shared_channels(&self, mesh: &Mesh) -> usize {
        PASSING_CHANNELS + if self.phases.len() > 1 { lasting_channels(mesh) } else { 0 }
    }

    pub fn shader(&self, shader: Shader, mesh: &Mesh) -> Shader {
        let axis_of = |sweep: usize| self.swept_axes.get(sweep).map_or(0, |&axis| axis as i32);
        shader
            .constant("FIRST_PHASE", self.phases.start)
            .constant("END_PHASE", self.phases.end)
            .constant("KERNEL_START", self.of_kernel.start)
            .constant("IS_LAST_PASS", self.is_last())
            .constant("SHARED_CHANNELS", self.shared_channels(mesh))
            .parameter("SWEPT_AXES", IVec3::from([0, 1, 2].map(axis_of)))
            .file("hydro/compat/strips")
    }

    fn axes_swept_in(&self, phases: Range<usize>) -> IVec3 {
        mask_of(&self.swept_axes[phases.start.max(1) - 1..phases.end - 1])
    }

    /// How far these `phases` read round the points that they update.
    fn reach_of(&self, phases: Range<usize>, mesh: &Mesh) -> Reach {
        let both_ways = mesh.axes() * i32::from(phases.start == 0) + 3 * self.axes_swept_in(phases);
        // A node takes its mass from the cells below it.
        (both_ways + mesh.axes(), both_ways)
    }

    /// Of this pass and the later ones together.
    pub fn reach(&self, mesh: &Mesh) -> Reach {
        self.reach_of(self.phases.start..self.of_kernel.end, mesh)
    }

    /// How far round a strip the later passes read what this one stores.
    pub fn margin(&self, mesh: &Mesh) -> Reach {
        let (low, high) = self.reach_of(self.phases.end..self.of_kernel.end, mesh);
        // They read the fluxes through their last cells' high faces too.
        (low, high + mesh.axes() * i32::from(self.phases.start == 0))
    }

    /// How far the lanes of a piece lie round the points that it stores.
    pub fn apron(&self, mesh: &Mesh) -> Reach {
        let (axes, along) = (mesh.axes(), self.axes_swept_in(self.phases.clone()));
        match self.phases {
            Range { start: 0, end: 1 } => (axes, axes),
            Range { start: 0, .. } => self.reach(mesh),
            _ => (axes + along, 2 * along),
        }
    }

    /// The layers beyond the walls that have lanes. A sweep keeps its sums in two of them along
    /// itself, and unless it is the step's last, the cells' volumes in one across.
    pub fn beyond_walls(&self, mesh: &Mesh) -> IVec3 {
        let has_volumes = self.phases.end > 1 && self.phases.start < mesh.dim;
        (2 * self.axes_swept_in(self.phases.clone())).max(mesh.axes() * i32::from(has_volumes))
    }
}

/// The channels that go from phase to phase: the volume fluxes and the state's fields.
pub fn lasting_channels(mesh: &Mesh) -> usize {
    2 * mesh.dim + 2
}
