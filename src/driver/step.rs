//! One step, as the method states it.

use super::simulation::Simulation;
use crate::bodies::{Bodies, Coupling};
use crate::error::Result;
use crate::fields::{Part, Tile};
use crate::mesh::IndexBox;
use glam::IVec3;

impl Simulation {
    /// Queues step number `step`, as the `slot`th of those that the host has not yet heard of.
    pub(super) fn step(&mut self, step: u64, slot: usize, land_at: f64) -> Result<()> {
        let depth = self.ghosts_left_after(step);
        self.choose_time_step(slot, land_at)?;
        self.measure_loads(slot);
        self.hydro.begin(&mut self.fields, &self.clock, step, depth);
        match self.exchange.core.filter(|_| self.overlaps && depth == IVec3::ZERO) {
            Some(core) => self.complete_while_exchanging(step, core),
            None => self.complete(step, depth),
        }
    }

    fn complete(&mut self, step: u64, depth: IVec3) -> Result<()> {
        self.hydro.complete(&self.fields, &self.clock, step, depth, Part::Whole);
        self.move_bodies()?;
        if depth == IVec3::ZERO {
            return self.exchange_and_prepare();
        }
        self.prepare(depth, |_| Part::Whole);
        Ok(())
    }

    pub(super) fn exchange_and_prepare(&mut self) -> Result<()> {
        self.exchange.run(&self.fields)?;
        self.prepare(self.fields.halo, |_| Part::Whole);
        Ok(())
    }

    /// Does the rim first, and the core while the rim's messages travel.
    fn complete_while_exchanging(&mut self, step: u64, core: IndexBox) -> Result<()> {
        // Viscosity can go ahead only where no ghost, side or body will change what it reads.
        let (axes, has_bodies) = (self.fields.mesh().axes(), self.bodies.is_some());
        let settled = |tile: &Tile| {
            tile.cells.grow(-axes).intersect(if has_bodies { IndexBox::EMPTY } else { tile.cells })
        };

        self.hydro.complete(&self.fields, &self.clock, step, IVec3::ZERO, Part::Rim(core));
        self.exchange.start(&self.fields);
        self.hydro.complete(&self.fields, &self.clock, step, IVec3::ZERO, Part::Core(core));
        self.find_rates(self.fields.halo, |tile| Part::Core(settled(tile)));
        self.move_bodies()?;
        self.exchange.finish(&self.fields)?;
        self.prepare(self.fields.halo, |tile| Part::Rim(settled(tile)));
        Ok(())
    }

    /// Readies a new state, whose ghosts are right to `depth`, for output and for the next step.
    fn prepare(&mut self, depth: IVec3, viscosity_part: impl Fn(&Tile) -> Part) {
        self.sides.fill(&self.fields);
        if let Some(bodies) = &self.bodies {
            bodies.fill(&self.fields, &self.clock);
            self.sides.fill(&self.fields);
        }
        self.find_rates(depth, viscosity_part);
    }

    /// The viscosity, and the rates that limit the next step.
    pub(super) fn find_rates(&self, depth: IVec3, part: impl Fn(&Tile) -> Part) {
        self.viscosity.compute(&self.fields, &self.clock, depth - self.layout.fill_reach, part);
    }

    /// Each step uses up some layers of ghosts, and the last before an exchange leaves none.
    fn ghosts_left_after(&self, step: u64) -> IVec3 {
        let every = self.problem.parallel.exchange_every;
        self.layout.reach * ((every - step % every) % every) as i32
    }

    fn choose_time_step(&mut self, slot: usize, land_at: f64) -> Result<()> {
        let for_bodies = self.bodies.as_ref().map_or(f64::INFINITY, Bodies::longest_step);
        self.clock.tick(slot, land_at, for_bodies)
    }

    fn measure_loads(&mut self, slot: usize) {
        let Some(bodies) = &mut self.bodies else { return };
        bodies.measure_loads(&self.fields, &self.clock);
        if bodies.coupling != Coupling::Fixed {
            self.clock.request_journal(slot + 1);
            self.fields.gpu.submit();
        }
    }

    /// The host moves the bodies while the device moves the gas.
    fn move_bodies(&mut self) -> Result<()> {
        let Some(bodies) = self.bodies.as_mut().filter(|bodies| bodies.coupling != Coupling::Fixed)
        else {
            return Ok(());
        };
        self.fields.gpu.submit();
        bodies.advance(&self.clock.receive_latest()?, &self.fields, &self.clock, &self.comm)
    }
}
