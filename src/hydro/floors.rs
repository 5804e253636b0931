//! Keeps gas that thins or cools without end within the range of the precision.
//!
//! Few runs need it, so it has no kernel until the clock has met such gas and stopped for it.

use super::{Clock, MOST_QUEUED_STEPS};
use crate::comm::Comm;
use crate::error::Result;
use crate::fields::{Fields, Tile, TileBuffers, TotalsKernel};
use crate::gpu::Shader;
use crate::problem::{GasRange, Problem};
use glam::IVec3;
use serde::{Deserialize, Serialize};

/// The floors of a run that has met them, and what they have added since the problem's start.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct FloorReport {
    pub density: f64,
    /// Internal, and per unit mass.
    pub energy: f64,
    pub added_mass: f64,
    /// Internal and kinetic.
    pub added_energy: f64,
}

#[derive(Default)]
pub struct Floors {
    kernel: Option<TotalsKernel>,
    pub report: Option<FloorReport>,
}

/// Adds the constants of `range.wgsl`.
pub fn with_range(shader: Shader, fields: &Fields) -> Shader {
    let GasRange { density, energy } = GasRange::held_by(fields.gpu.precision());
    shader
        .constant("DENSITY_FLOOR", density.least)
        .constant("DENSITY_CEILING", density.greatest)
        .constant("ENERGY_FLOOR", energy.least)
        .constant("ENERGY_CEILING", energy.greatest)
}

impl Floors {
    pub fn is_on(&self) -> bool {
        self.kernel.is_some()
    }

    pub fn switch_on(&mut self, fields: &Fields, problem: &Problem) -> Result<()> {
        let shader = with_range(fields.shader(), fields)
            .constant("HAS_BODIES", !problem.bodies.is_empty())
            .file("hydro/floors");
        self.kernel =
            Some(TotalsKernel::new(fields, shader, "raise_to_floors", 2, MOST_QUEUED_STEPS)?);
        Ok(())
    }

    /// Works on each tile and `depth` layers of its ghosts, at the start of a step.
    pub fn raise(
        &mut self,
        fields: &Fields,
        clock: &Clock,
        solid_fraction: &TileBuffers,
        depth: IVec3,
    ) {
        let bindings = |tile: &Tile| {
            let solid_fraction = solid_fraction.named(tile, "solid_fraction");
            vec![fields.state.named(tile, "state"), solid_fraction, clock.binding()]
        };
        self.kernel.iter_mut().for_each(|kernel| kernel.queue(fields, depth, bindings));
    }

    pub fn request(&mut self) {
        self.kernel.iter_mut().for_each(TotalsKernel::request);
    }

    /// Learns what was added in the first `taken` of the steps requested. Every rank must call this.
    pub fn catch_up(&mut self, fields: &Fields, taken: usize, comm: &Comm) -> Result<()> {
        let Some(kernel) = &mut self.kernel else { return Ok(()) };
        let (units, volume) = (fields.units, fields.mesh().cell_volume());
        let held = GasRange::held_by(fields.gpu.precision()).in_deck_units(units);
        let steps = kernel.receive(comm)?.into_iter().take(taken);
        for added in steps.filter(|added| *added != [0.0; 2]) {
            let report = self.report.get_or_insert(FloorReport {
                density: held.density.least,
                energy: held.energy.least,
                added_mass: 0.0,
                added_energy: 0.0,
            });
            report.added_mass += added[0] * units.density * volume;
            report.added_energy += added[1] * units.pressure() * volume;
        }
        Ok(())
    }
}
