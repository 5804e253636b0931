//! What a stage of the step says about itself.

use super::simulation::Simulation;
use crate::error::Result;
use crate::fields::Part;
use crate::problem::Problem;
use glam::IVec3;

#[derive(Clone, Copy)]
pub struct Stage {
    pub run: fn(&mut Simulation, Work) -> Result<()>,
    pub writes: Writes,
    /// How many layers of points it reads beyond those that it works on.
    pub reach: fn(&Problem) -> IVec3,
    /// Whether that reach extends beyond the domain's sides.
    pub reads_beyond_sides: fn(&Problem) -> bool,
    is_needed: fn(&Problem) -> bool,
    /// Whether it heeds [`Work::part`]. If not, it is always asked for the whole.
    pub is_in_parts: bool,
    /// Whether it changes only points near bodies, so that its reach deepens the halo only there.
    pub is_near_bodies: bool,
    /// Whether it can find the viscosity of the state that it writes, should no later stage change that.
    pub can_fuse: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Writes {
    /// No field that a later stage reads.
    Nothing,
    /// The state on and beyond the domain's sides. Doing so twice changes nothing.
    Sides,
    State,
    /// Fields that follow from the state, and that a restart therefore finds again.
    Derived,
}

/// What a stage is asked to do.
#[derive(Clone, Copy)]
pub struct Work {
    pub step: u64,
    /// The time that the step may not pass.
    pub land_at: f64,
    /// The layers of ghosts that it must update, beside each tile's own points.
    pub depth: IVec3,
    /// Those of them that are right far from any body too.
    pub sure_depth: IVec3,
    pub part: Part,
    /// False for the state that a run starts from.
    pub is_from_a_step: bool,
}

impl Stage {
    /// One that reads only the points that it works on.
    pub const fn new(run: fn(&mut Simulation, Work) -> Result<()>, writes: Writes) -> Self {
        Self {
            run,
            writes,
            reach: |_| IVec3::ZERO,
            reads_beyond_sides: |_| true,
            is_needed: |_| true,
            is_in_parts: false,
            is_near_bodies: false,
            can_fuse: false,
        }
    }

    pub const fn reaching(self, reach: fn(&Problem) -> IVec3) -> Self {
        Self { reach, ..self }
    }

    pub const fn beyond_sides_if(self, reads_beyond_sides: fn(&Problem) -> bool) -> Self {
        Self { reads_beyond_sides, ..self }
    }

    pub const fn only_if(self, is_needed: fn(&Problem) -> bool) -> Self {
        Self { is_needed, ..self }
    }

    /// For a problem with bodies, and only round them.
    pub const fn near_bodies(self) -> Self {
        Self { is_near_bodies: true, ..self }
    }

    pub const fn able_to_fuse(self) -> Self {
        Self { can_fuse: true, ..self }
    }

    pub const fn in_parts(self) -> Self {
        Self { is_in_parts: true, ..self }
    }

    pub fn is_part_of(&self, problem: &Problem) -> bool {
        (self.is_needed)(problem) && !(self.is_near_bodies && problem.bodies.is_empty())
    }
}
