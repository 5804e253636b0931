//! The coldest that a problem's gas can get, since no flow lowers its least entropy.

use super::{Flow, GasRange};

/// At a density ρ, no gas has less than `energy` × min(ρ / `density`, 1)^`power` per unit mass.
#[derive(Clone, Copy, Debug)]
pub struct Adiabat {
    pub energy: f64,
    pub density: f64,
    pub power: f64,
}

impl Adiabat {
    /// The highest that lies under all these `flows`, which have no gamma above `gamma`.
    pub fn under(flows: &[Flow], gamma: f64) -> Self {
        let energy = flows.iter().map(|flow| flow.energy()).reduce(f64::min).unwrap_or(0.0);
        let power = gamma - 1.0;
        let density_when_as_cold =
            |flow: &Flow| flow.density * libm::pow(energy / flow.energy(), 1.0 / power);
        Self { energy, density: flows.iter().map(density_when_as_cold).fold(0.0, f64::max), power }
    }

    /// A side's formula may leave the `held` range in time, and then bounds nothing.
    pub fn within(self, held: GasRange) -> Self {
        let density = self.density.clamp(held.density.least, held.density.greatest);
        let is_held = self.energy >= held.energy.least && self.density <= density;
        Self { energy: if is_held { self.energy } else { 0.0 }, density, ..self }
    }
}

#[cfg(test)]
mod tests {
    use crate::deck::builtin;

    #[test]
    fn the_gas_of_least_entropy_sets_it_whenever_that_enters() {
        let with_inflow = |gas: &str| {
            let side = format!("boundary.x_min={{ type = 'inflow', {gas} }}");
            let problem = builtin::find("sod").unwrap().to_problem(&[side]).unwrap();
            problem.survey.coldest.within(problem.held_range())
        };
        // Sod's thin gas is the colder, at 2, but the dense gas, at 2.5, gets there sooner as it expands.
        for (pressure, energy, density) in
            [("1", 2.0, 0.8_f64.powf(2.5)), ("if(t > 9, 0.1, 1)", 0.25, 1.0)]
        {
            let found = with_inflow(&format!("density = 1, pressure = '{pressure}'"));
            let misses = [found.energy - energy, found.density - density];
            assert!(misses.iter().all(|miss| miss.abs() < 1e-14), "{found:?}");
        }
        assert_eq!(with_inflow("density = '1 + t', pressure = '1 + t'").energy, 0.0);
    }
}
