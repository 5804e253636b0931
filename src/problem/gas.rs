//! The gas of a problem, and uniform states of it.

use super::Allowed;
use glam::DVec3;

/// The ideal gas's equation of state, from its internal energy per unit mass.
pub fn pressure(gamma: f64, density: f64, energy: f64) -> f64 {
    (gamma - 1.0) * density * energy
}

/// 1 / (gamma - 1), in which form gases mix.
pub fn heat_capacity(gamma: f64) -> f64 {
    (gamma - 1.0).recip()
}

pub fn gamma_of(heat_capacity: f64) -> f64 {
    1.0 + heat_capacity.recip()
}

/// What holds for all of a problem's gas.
#[derive(Clone, Copy)]
pub struct Medium {
    /// That of any gas that gives none of its own.
    pub gamma: f64,
    pub gravity: DVec3,
    pub has_tracer: bool,
    /// Then each cell has a heat capacity of its own.
    pub has_several_gases: bool,
    /// Whether the remap carries the energy with the volume that crosses a face, and not the mass.
    pub remaps_by_volume: bool,
}

impl Medium {
    pub fn of_one_gas(gamma: f64) -> Self {
        Self {
            gamma,
            gravity: DVec3::ZERO,
            has_tracer: false,
            has_several_gases: false,
            remaps_by_volume: false,
        }
    }

    pub fn has_makeup(&self) -> bool {
        self.has_tracer || self.has_several_gases
    }

    pub fn has_gravity(&self) -> bool {
        self.gravity != DVec3::ZERO
    }

    /// That of a cell with this heat capacity, which means nothing if there is one gas.
    pub fn gamma_with(&self, heat_capacity: f64) -> f64 {
        if self.has_several_gases { gamma_of(heat_capacity) } else { self.gamma }
    }

    /// The `Makeup` of `state.wgsl`.
    pub fn makeup_of(&self, flow: Flow) -> [f64; 2] {
        let capacity = heat_capacity(flow.gamma);
        [if self.has_tracer { flow.tracer } else { capacity }, capacity]
    }
}

/// A uniform state of the gas.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flow {
    pub density: f64,
    pub pressure: f64,
    pub velocity: DVec3,
    pub gamma: f64,
    /// Its share of the mass.
    pub tracer: f64,
}

impl Flow {
    pub fn sound_speed(self) -> f64 {
        (self.gamma * self.pressure / self.density).sqrt()
    }

    /// Internal, and per unit mass.
    pub fn energy(self) -> f64 {
        self.pressure / ((self.gamma - 1.0) * self.density)
    }

    pub fn is_physical(&self) -> bool {
        self.fault().is_none() && self.velocity.is_finite()
    }

    /// The first of its gas's values that is not allowed. A wrong gamma spoils the pressure too.
    pub fn fault(&self) -> Option<(Allowed, f64)> {
        let values = [
            (Allowed::positive("density"), self.density),
            (Allowed::GAMMA, self.gamma),
            (Allowed::TRACER, self.tracer),
            (Allowed::positive("pressure"), self.pressure),
        ];
        values.into_iter().find(|&(allowed, value)| !allowed.admits(value))
    }

    /// The gas behind a shock that runs into this one, by the Rankine-Hugoniot relations.
    pub fn behind_shock(self, mach: f64, direction: DVec3) -> Self {
        let (square, gamma, sound_speed) = (mach * mach, self.gamma, self.sound_speed());
        Self {
            density: self.density * (gamma + 1.0) * square / ((gamma - 1.0) * square + 2.0),
            pressure: self.pressure * (2.0 * gamma * square - (gamma - 1.0)) / (gamma + 1.0),
            velocity: self.velocity
                + direction * (2.0 * sound_speed * (mach - 1.0 / mach) / (gamma + 1.0)),
            ..self
        }
    }
}
