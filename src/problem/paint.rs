//! Paints the initial state on the host, a slab at a time.

use super::{Allowed, InitialState, Medium, StateField, Thermal, heat_capacity};
use crate::error::{Error, Result};
use crate::formula::Formula;
use crate::mesh::{IndexBox, Mesh};
use glam::{DVec3, IVec3};

impl InitialState {
    /// The gas's fields over `points`, one after another.
    pub fn paint(&self, mesh: &Mesh, medium: &Medium, points: IndexBox) -> Result<Vec<f64>> {
        let count = points.count();
        let mut values = vec![0.0; StateField::of_the_gas(mesh, medium).count() * count];
        let (densities, rest) = values.split_at_mut(count);
        let (energies, rest) = rest.split_at_mut(count);
        let (velocities, rest) = rest.split_at_mut(mesh.dim * count);
        let (tracers, gammas) = rest.split_at_mut(usize::from(medium.has_tracer) * count);
        // What each cell's energy stands for, until its density and gamma are known.
        let mut thermals = vec![None; count];

        for (number, state) in self.states.iter().enumerate() {
            let brush = Brush { mesh, points, state: number, shift: IVec3::ZERO };
            for run in state.region.cell_runs(mesh, self.painting, points) {
                for (field, allowed, formula) in [
                    (&mut *densities, Allowed::positive("density"), &state.density),
                    (&mut *tracers, Allowed::TRACER, &state.tracer),
                    (&mut *gammas, Allowed::GAMMA, &state.gamma),
                ] {
                    if let Some(formula) = formula.as_ref().filter(|_| !field.is_empty()) {
                        brush.paint_formula(field, run, allowed, formula)?;
                    }
                }
                if let Some(thermal) = &state.thermal {
                    let allowed = Allowed::positive(if matches!(thermal, Thermal::Energy(_)) {
                        "energy"
                    } else {
                        "pressure"
                    });
                    brush.paint(energies, run, allowed, thermal.as_constant(), |at| {
                        thermal.at(at)
                    })?;
                    thermals[points.index_of(run.min)..][..run.count()].fill(Some(thermal));
                }
            }
            let own = state.region.node_runs(mesh, self.painting, points);
            let joined = state.region.joined_nodes(mesh, self.painting, points);
            for (run, shift) in own.map(|run| (run, IVec3::ZERO)).chain(joined) {
                let brush = Brush { shift, ..brush };
                for (component, formula) in
                    velocities.chunks_mut(count).zip(state.velocity.iter().flatten())
                {
                    brush.paint_formula(component, run, Allowed::VELOCITY, formula)?;
                }
            }
        }
        for (cell, thermal) in thermals.into_iter().enumerate() {
            let Some(thermal) = thermal else { continue };
            let (density, gamma) =
                (densities[cell], gammas.get(cell).map_or(medium.gamma, |&own| own));
            if !matches!(thermal, Thermal::Energy(_)) {
                energies[cell] =
                    thermal.pressure(energies[cell], gamma, density) / ((gamma - 1.0) * density);
            }
            gammas.get_mut(cell).into_iter().for_each(|own| *own = heat_capacity(gamma));
        }
        Ok(values)
    }
}

/// Paints one state's formulas into fields that hold `points`.
struct Brush<'a> {
    mesh: &'a Mesh,
    points: IndexBox,
    state: usize,
    /// From a node to the periodic image at which it is read.
    shift: IVec3,
}

impl Brush<'_> {
    fn paint_formula(
        &self,
        field: &mut [f64],
        run: IndexBox,
        allowed: Allowed,
        formula: &Formula,
    ) -> Result<()> {
        self.paint(field, run, allowed, formula.as_constant(), |at| formula.at(at.as_ref()))
    }

    fn paint(
        &self,
        field: &mut [f64],
        run: IndexBox,
        allowed: Allowed,
        constant: Option<f64>,
        value_at: impl Fn(DVec3) -> f64,
    ) -> Result<()> {
        let values = &mut field[self.points.index_of(run.min)..][..run.count()];
        if let Some(constant) = constant {
            values.fill(constant);
            return Ok(());
        }
        let is_on_nodes = allowed.key == Allowed::VELOCITY.key;
        for (value, point) in values.iter_mut().zip(run.points()) {
            let position = match is_on_nodes {
                true => self.mesh.node_position(point + self.shift),
                false => self.mesh.cell_center(point),
            };
            *value = value_at(position);
            if !allowed.admits(*value) {
                let (state, position) = (self.state, self.mesh.trim(position));
                return Err(Error::input(format!(
                    "state.{state}.{}: gives {value} at {position:?}, but must be {}",
                    allowed.key,
                    allowed.wanted(*value)
                )));
            }
        }
        Ok(())
    }
}
