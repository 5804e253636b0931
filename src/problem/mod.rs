//! A checked problem: what a deck means, in numbers.

mod body;
mod expectation;
mod frame;
mod initial;
mod output;
mod parallel;
mod region;
mod units;

pub use body::{Body, Inertia, Kinematics, Motion, turn};
pub use expectation::Expectation;
pub use frame::CellFrame;
pub use initial::{InitialState, State, Thermal};
pub use output::{Checkpoints, Output, Probe, Quantity, is_due};
pub use parallel::{HaloOptions, MessageScheme, Parallel, Route, Staging};
pub use region::{Painting, Region};
pub use units::Units;

use crate::mesh::Mesh;
use glam::DVec3;

pub struct Problem {
    pub name: String,
    /// A TOML deck that states this very problem.
    pub deck: String,
    /// The files that `deck` names, with their contents.
    pub inputs: Vec<(String, std::rc::Rc<[u8]>)>,
    pub mesh: Mesh,
    pub gamma: f64,
    pub timing: Timing,
    pub scheme: Scheme,
    pub initial: InitialState,
    /// The low and the high side of each axis.
    pub sides: [[Side; 2]; 3],
    pub bodies: Vec<Body>,
    /// Without one, bodies pass through each other and through walls.
    pub restitution: Option<f64>,
    pub probes: Vec<Probe>,
    pub output: Output,
    pub parallel: Parallel,
    pub expectations: Vec<Expectation>,
    pub warnings: Vec<String>,
}

pub struct Timing {
    pub end: Option<f64>,
    pub steps: Option<u64>,
    pub initial_dt: Option<f64>,
    pub max_dt: Option<f64>,
    pub min_dt: Option<f64>,
    pub fixed_dt: Option<f64>,
    pub rise: f64,
    pub sound_safety: f64,
    pub transport_safety: f64,
    pub divergence_safety: f64,
    pub wall_limit: Option<std::time::Duration>,
    /// As in CloverLeaf, the first step may rise above `initial_dt`, and the last overshoots `end`.
    pub legacy: bool,
}

impl Timing {
    /// CloverLeaf stops once the time plus this is past the end.
    pub const LEGACY_END_SLACK: f64 = 1e-16;

    pub fn is_over(&self, step: u64, time: f64) -> bool {
        let is_past = |end| {
            if self.legacy { step > 0 && time + Self::LEGACY_END_SLACK > end } else { time >= end }
        };
        self.steps.is_some_and(|steps| step >= steps) || self.end.is_some_and(is_past)
    }
}

pub struct Scheme {
    pub compat: bool,
    pub conserve_energy: bool,
    pub precision: Precision,
    /// The squared pressure gradient below which the viscosity fades, if the deck sets it.
    pub gradient_floor: Option<f64>,
    pub tolerates_negative_energy: bool,
}

impl Scheme {
    pub fn name(&self) -> &'static str {
        if self.compat { "compat" } else { "consistent" }
    }
}

impl std::fmt::Display for Scheme {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let fix = if self.conserve_energy { " with the energy fix" } else { "" };
        write!(formatter, "{} scheme{fix} in f{}", self.name(), 8 * self.precision.bytes())
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    serde::Deserialize,
    serde::Serialize,
    schemars::JsonSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub enum Precision {
    F32,
    F64,
}

impl Precision {
    pub fn bytes(self) -> usize {
        match self {
            Self::F32 => size_of::<f32>(),
            Self::F64 => size_of::<f64>(),
        }
    }
}

/// A uniform state of the gas.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flow {
    pub density: f64,
    pub pressure: f64,
    pub velocity: DVec3,
}

impl Flow {
    /// The gas behind a shock that runs into this one, by the Rankine-Hugoniot relations.
    pub fn behind_shock(self, mach: f64, direction: DVec3, gamma: f64) -> Self {
        let square = mach * mach;
        let sound_speed = (gamma * self.pressure / self.density).sqrt();
        Self {
            density: self.density * (gamma + 1.0) * square / ((gamma - 1.0) * square + 2.0),
            pressure: self.pressure * (2.0 * gamma * square - (gamma - 1.0)) / (gamma + 1.0),
            velocity: self.velocity
                + direction * (2.0 * sound_speed * (mach - 1.0 / mach) / (gamma + 1.0)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Wall,
    Periodic,
    Inflow(Flow),
    /// Holds the far field.
    Open(Flow),
}

impl Side {
    pub fn flow(self) -> Option<Flow> {
        match self {
            Self::Inflow(flow) | Self::Open(flow) => Some(flow),
            Self::Wall | Self::Periodic => None,
        }
    }
}

/// The ideal gas's equation of state, from its internal energy per unit mass.
pub fn pressure(gamma: f64, density: f64, energy: f64) -> f64 {
    (gamma - 1.0) * density * energy
}
