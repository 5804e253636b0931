//! The initial state, painted on the host a slab at a time.

use super::{Flow, Painting, Region};
use crate::error::{Error, Result};
use crate::formula::Formula;
use crate::mesh::{IndexBox, Mesh};
use glam::DVec3;

pub struct InitialState {
    pub states: Vec<State>,
    pub painting: Painting,
}

/// One of the deck's states. Formulas are in x, y and z, and what is omitted is left as it was.
#[derive(Clone)]
pub struct State {
    pub region: Region,
    pub density: Option<Formula>,
    pub thermal: Option<Thermal<Formula>>,
    pub velocity: Option<[Formula; 3]>,
}

/// Whichever of the two was given stays when a later state changes only the density.
#[derive(Clone, Copy)]
pub enum Thermal<T> {
    Pressure(T),
    Energy(T),
}

impl Thermal<Formula> {
    fn at(&self, position: DVec3) -> Thermal<f64> {
        match self {
            Self::Pressure(formula) => Thermal::Pressure(formula.at(position.as_ref())),
            Self::Energy(formula) => Thermal::Energy(formula.at(position.as_ref())),
        }
    }

    fn formula(&self) -> &Formula {
        let (Self::Pressure(formula) | Self::Energy(formula)) = self;
        formula
    }
}

impl Thermal<f64> {
    fn energy(self, density: f64, gamma: f64) -> f64 {
        match self {
            Self::Pressure(pressure) => pressure / ((gamma - 1.0) * density),
            Self::Energy(energy) => energy,
        }
    }

    fn pressure(self, density: f64, gamma: f64) -> f64 {
        match self {
            Self::Pressure(pressure) => pressure,
            Self::Energy(energy) => (gamma - 1.0) * density * energy,
        }
    }
}

impl State {
    pub fn uniform(region: Region, flow: Flow) -> Self {
        Self {
            region,
            density: Some(flow.density.into()),
            thermal: Some(Thermal::Pressure(flow.pressure.into())),
            velocity: Some(flow.velocity.to_array().map(Formula::from)),
        }
    }

    /// This state, with what it omits taken from `below`.
    pub fn over(&self, below: &Self) -> Self {
        Self {
            region: self.region,
            density: self.density.as_ref().or(below.density.as_ref()).cloned(),
            thermal: self.thermal.as_ref().or(below.thermal.as_ref()).cloned(),
            velocity: self.velocity.as_ref().or(below.velocity.as_ref()).cloned(),
        }
    }

    /// The gas at `position`, if this state omits nothing.
    pub fn flow_at(&self, position: DVec3, gamma: f64) -> Option<Flow> {
        let density = self.density.as_ref()?.at(position.as_ref());
        let pressure = self.thermal.as_ref()?.at(position).pressure(density, gamma);
        Some(Flow { density, pressure, velocity: vector_at(self.velocity.as_ref()?, position) })
    }

    /// The gas everywhere, if this state omits nothing and has no variables.
    pub fn uniform_flow(&self, gamma: f64) -> Option<Flow> {
        let scalars = self.density.iter().chain(self.thermal.iter().map(Thermal::formula));
        let is_uniform = scalars
            .chain(self.velocity.iter().flatten())
            .all(|formula| formula.as_constant().is_some());
        self.flow_at(DVec3::ZERO, gamma).filter(|_| is_uniform)
    }
}

fn vector_at(formulas: &[Formula; 3], position: DVec3) -> DVec3 {
    formulas.each_ref().map(|formula| formula.at(position.as_ref())).into()
}

impl InitialState {
    /// The fields of the state over `points`, one after another.
    pub fn paint(&self, mesh: &Mesh, gamma: f64, points: IndexBox) -> Result<Vec<f64>> {
        let count = points.count();
        let mut values = vec![0.0; (2 + mesh.dim) * count];
        let (gas, velocities) = values.split_at_mut(2 * count);
        let (densities, energies) = gas.split_at_mut(count);
        let mut thermals = vec![Thermal::Energy(0.0); count];

        for (number, state) in self.states.iter().enumerate() {
            let check = |key: &str, value: f64, least: f64, position: DVec3| {
                if value > least && value.is_finite() {
                    return Ok(value);
                }
                let wanted = if least == 0.0 { "a positive number" } else { "a finite number" };
                let position = mesh.trim(position);
                Err(Error::input(format!(
                    "state.{number}.{key}: gives {value} at {position:?}, not {wanted}"
                )))
            };
            for point in state.region.bounds(mesh).intersect(points).points() {
                let index = points.index_of(point);
                if mesh.domain().contains(point)
                    && state.region.covers_cell(mesh, self.painting, point)
                {
                    let center = mesh.cell_center(point);
                    if let Some(density) = &state.density {
                        densities[index] =
                            check("density", density.at(center.as_ref()), 0.0, center)?;
                    }
                    thermals[index] = match state.thermal.as_ref().map(|thermal| thermal.at(center))
                    {
                        Some(Thermal::Pressure(value)) => {
                            Thermal::Pressure(check("pressure", value, 0.0, center)?)
                        }
                        Some(Thermal::Energy(value)) => {
                            Thermal::Energy(check("energy", value, 0.0, center)?)
                        }
                        None => thermals[index],
                    };
                }
                if let Some(velocity) = &state.velocity
                    && state.region.covers_node(mesh, self.painting, point)
                {
                    let node = mesh.node_position(point);
                    for (component, value) in
                        velocities.chunks_mut(count).zip(vector_at(velocity, node).to_array())
                    {
                        component[index] = check("velocity", value, f64::NEG_INFINITY, node)?;
                    }
                }
            }
        }
        for ((energy, thermal), &density) in energies.iter_mut().zip(thermals).zip(&*densities) {
            *energy = thermal.energy(density, gamma);
        }
        Ok(values)
    }
}
