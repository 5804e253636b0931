//! The hydrodynamic step: viscosity, time step, Lagrangian phase and remap.

mod clock;
mod compat;
mod composition;
mod march;
mod moment;
mod viscosity;

pub use clock::{Clock, MOST_QUEUED_STEPS};
pub use moment::{Limit, Moment, Phase};
pub use viscosity::Viscosity;

use crate::error::Result;
use crate::fields::{Fields, Part, Tile, state_fields};
use crate::gpu::{Shader, wgsl};
use crate::mesh::{IndexBox, Mesh};
use crate::problem::Problem;
use compat::WallStrips;
use glam::IVec3;
use march::March;

/// One layer each for the viscosity, the Lagrangian phase and the nodes' masses, and two for a sweep.
const REACH: i32 = 5;

/// The least share of its energy that a cell keeps in one step, where a floor is needed.
const ENERGY_FLOOR: f64 = 0.1;

/// How many layers of points a step reads beyond those that it updates.
pub fn reach(problem: &Problem) -> IVec3 {
    problem.mesh.axes() * if problem.scheme.compat { compat::REACH } else { REACH }
}

/// How many values a tile keeps at each point: two states, the viscosity, the divergence, and what
/// kernels hand on.
pub fn fields_kept(problem: &Problem) -> usize {
    let handed = march::handed_fields(problem.mesh.dim, problem.scheme.conserve_energy);
    2 * state_fields(&problem.mesh) + 2 + handed
}

/// The most values that a step needs in one buffer, for a tile that stores `points`.
pub fn largest_buffer(problem: &Problem, points: IndexBox) -> usize {
    let strips =
        if problem.scheme.compat { compat::most_scratch(&problem.mesh, points) } else { 0 };
    strips.max(state_fields(&problem.mesh) * points.count())
}

/// Advances the state by the clock's step.
pub struct Hydro {
    mesh: Mesh,
    march: March,
    strips: Option<WallStrips>,
}

impl Hydro {
    /// Serves steps that update up to `depth` layers of ghosts.
    pub fn new(fields: &Fields, problem: &Problem, depth: IVec3) -> Result<Self> {
        let shader = pointwise_formulas(fields, problem);
        Ok(Self {
            mesh: fields.mesh().clone(),
            march: March::new(fields, &shader, problem.scheme.conserve_energy)?,
            strips: problem
                .scheme
                .compat
                .then(|| WallStrips::new(fields, &shader, depth))
                .transpose()?,
        })
    }

    /// Starts step number `step` on each tile and `depth` layers of its ghosts.
    pub fn begin(&self, fields: &mut Fields, clock: &Clock, step: u64, depth: IVec3) {
        self.strips.iter().for_each(|strips| strips.compute(fields, clock, step));
        self.march.begin(fields, clock, step, |tile| self.marched(tile, depth));
        self.strips.iter().for_each(|strips| strips.paste(fields, clock));
    }

    /// Completes a part of that step. Once every part is done, the state is the new one.
    pub fn complete(&self, fields: &Fields, clock: &Clock, step: u64, depth: IVec3, part: Part) {
        self.march.complete(fields, clock, step, |tile| self.marched(tile, depth), part);
    }

    /// The points that the marching kernels update.
    fn marched(&self, tile: &Tile, depth: IVec3) -> IndexBox {
        let points = self.mesh.points_near(tile.cells, depth);
        if self.strips.is_some() { points.intersect(compat::interior(&self.mesh)) } else { points }
    }

    /// Takes back what the host did for steps that the device's clock then skipped.
    pub fn take_back(&self, fields: &mut Fields, steps: usize) {
        (0..steps * self.march.kernels_per_step()).for_each(|_| fields.swap());
    }
}

fn pointwise_formulas(fields: &Fields, problem: &Problem) -> Shader {
    let needs_floor = problem.scheme.conserve_energy || !problem.bodies.is_empty();
    fields
        .shader()
        .constant("ENERGY_FLOOR", if needs_floor { ENERGY_FLOOR } else { 0.0 })
        .constant("SKEWED_FLUX", problem.scheme.compat && problem.mesh.dim == 3)
        .files(wgsl!["fields/store", "hydro/clock", "hydro/dynamics", "hydro/advection"])
}

/// Odd steps sweep the axes in order, and even ones in reverse.
fn sweeps_in_reverse(step: u64) -> bool {
    step.is_multiple_of(2)
}
