//! The hydrodynamic step: viscosity, time step, Lagrangian phase and remap.

mod clock;
mod compat;
mod composition;
mod fading;
mod floors;
mod fusion;
mod march;
mod time_level;
mod viscosity;

pub use clock::{Clock, MOST_QUEUED_STEPS};
pub use floors::{FloorReport, Floors};
pub use fusion::Fusion;
pub use march::Hydro;
pub use time_level::{Limit, Phase, TimeLevel};
pub use viscosity::Viscosity;

use crate::fields::Fields;
use crate::gpu::{Backend, Shader};
use crate::mesh::IndexBox;
use crate::problem::{Problem, StateField};
use glam::IVec3;

/// One layer each for the Lagrangian phase and the nodes' masses, and two for a sweep.
pub const REACH_OF_SWEEPS: i32 = 4;

/// The least share of its energy that a cell keeps in one step, where that must be guarded.
const LEAST_ENERGY_SHARE: f64 = 0.1;

/// How many layers of the state and the viscosity a step reads beyond the points that it updates.
pub fn reach(problem: &Problem) -> IVec3 {
    problem.mesh.axes() * if problem.scheme.compat { compat::REACH } else { REACH_OF_SWEEPS }
}

/// Whether a step reads ghosts beyond the sides. CloverLeaf's walls mirror each stage instead.
pub fn reads_beyond_sides(problem: &Problem) -> bool {
    !problem.scheme.compat
}

/// How many values a tile keeps at each point: two states, the two buffers of the viscosity, and
/// what kernels hand on.
pub fn fields_kept(problem: &Problem) -> usize {
    let handed = march::handed_fields(problem.mesh.dim, problem.scheme.conserve_energy);
    2 * StateField::of(problem).len() + 2 + handed
}

/// How many values the tile of these `cells` keeps beside its fields, for `compat`'s strips.
pub fn scratch_values(problem: &Problem, cells: IndexBox, halo: IVec3) -> usize {
    if problem.scheme.compat { compat::scratch_values(&problem.mesh, cells, halo) } else { 0 }
}

/// The most values that a step needs in one buffer, for a tile that stores `points`.
pub fn largest_buffer(problem: &Problem, points: IndexBox) -> usize {
    let strips =
        if problem.scheme.compat { compat::most_scratch(&problem.mesh, points) } else { 0 };
    strips.max(StateField::of(problem).len() * points.count())
}

/// What a step's kernels read beside the state.
#[derive(Clone, Copy)]
pub struct StepInputs<'a> {
    pub step: u64,
    pub clock: &'a Clock,
    pub viscosity: &'a Viscosity,
}

impl StepInputs<'_> {
    /// Odd steps sweep the axes in order, and even ones in reverse.
    pub fn sweeps_in_reverse(self) -> bool {
        self.step.is_multiple_of(2)
    }
}

/// Adds the constants of `dynamics.wgsl` and `advection.wgsl`.
pub fn with_formulas(shader: Shader, fields: &Fields, problem: &Problem) -> Shader {
    let adapter = fields.gpu.adapter();
    let lacks_registers = adapter.is_tuned_for_a_gpu && adapter.info.backend == Backend::Vulkan;
    let needs_guard = problem.scheme.conserve_energy || !problem.bodies.is_empty();
    shader
        .constant("TESTS_SIGN_BIT", !lacks_registers)
        .constant("LEAST_ENERGY_SHARE", if needs_guard { LEAST_ENERGY_SHARE } else { 0.0 })
        .constant("SKEWED_FLUX", problem.scheme.compat && problem.mesh.dim == 3)
}
