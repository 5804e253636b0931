//! One rank's part of a running problem, and the step that advances it.

use super::fault;
use super::layout::Layout;
use crate::bodies::{Bodies, BodyState};
use crate::comm::Comm;
use crate::diagnostics::{StateHasher, Summarizer, Summary};
use crate::error::Result;
use crate::fields::{Fields, Part, Transfer};
use crate::gpu::Gpu;
use crate::halo::{Exchange, Sides};
use crate::hydro::{Clock, Hydro, Moment, Phase, Viscosity};
use crate::output::StepRecord;
use crate::problem::{Problem, Units};
use glam::IVec3;
use std::rc::Rc;

pub struct Simulation {
    pub problem: Rc<Problem>,
    pub comm: Comm,
    pub fields: Fields,
    pub transfer: Transfer,
    /// The end of the latest step that the host knows of.
    pub now: Moment,
    /// Set once the state cannot be advanced.
    pub fault: Option<Moment>,
    /// The first step that left an energy that is not positive, where that is tolerated.
    pub first_cold_step: Option<u64>,
    clock: Clock,
    hydro: Hydro,
    viscosity: Viscosity,
    exchange: Exchange,
    sides: Sides,
    bodies: Option<Bodies>,
    fill_reach: IVec3,
    summarizer: Summarizer,
    hasher: StateHasher,
}

impl Simulation {
    /// Allocates, compiles and paints, and makes the state ready for its first step.
    pub fn new(problem: Rc<Problem>, comm: &Comm, gpu: &Gpu) -> Result<Self> {
        let largest_binding = comm.least(gpu.adapter().info.largest_binding);
        let layout = Layout::new(&problem, comm.size, largest_binding);
        let mut simulation =
            comm.agree(layout.and_then(|layout| Self::build(problem, comm, gpu, layout)))?;
        comm.agree(simulation.paint())?;
        simulation.prepare()?;
        Ok(simulation)
    }

    fn build(problem: Rc<Problem>, comm: &Comm, gpu: &Gpu, layout: Layout) -> Result<Self> {
        let mut fields = Fields::new(
            gpu,
            layout.decomposition,
            comm.rank,
            layout.halo,
            Units::of(&problem),
            problem.gamma,
        )?;
        Ok(Self {
            bodies: (!problem.bodies.is_empty())
                .then(|| Bodies::new(problem.clone(), &mut fields))
                .transpose()?,
            fill_reach: layout.fill_reach,
            hydro: Hydro::new(&fields, &problem)?,
            viscosity: Viscosity::new(&fields, &problem)?,
            clock: Clock::new(&fields, &problem.timing, comm)?,
            exchange: Exchange::new(&fields, comm)?,
            sides: Sides::new(&fields, &problem, layout.reach)?,
            summarizer: Summarizer::new(&fields, &problem)?,
            hasher: StateHasher::new(&fields)?,
            transfer: Transfer::new(&fields)?,
            now: Moment::default(),
            fault: None,
            first_cold_step: None,
            comm: comm.clone(),
            problem,
            fields,
        })
    }

    fn paint(&mut self) -> Result<()> {
        let Problem { initial, mesh, gamma, .. } = &*self.problem;
        let units = self.fields.units.of_fields(mesh.dim);
        for tile in &self.fields.tiles {
            for slab in Transfer::slabs(tile.owned) {
                self.transfer.write(
                    tile,
                    self.fields.state(tile),
                    slab,
                    &units,
                    initial.paint(mesh, *gamma, slab)?,
                )?;
            }
        }
        Ok(())
    }

    /// Queues step number `step`, as the `slot`th of those that the host has not yet heard of.
    fn step(&mut self, step: u64, slot: usize, land_at: f64) -> Result<()> {
        self.clock.tick(
            slot,
            land_at,
            self.bodies.as_ref().map_or(f64::INFINITY, Bodies::longest_step),
        )?;
        self.measure_loads(slot);
        self.hydro.begin(&mut self.fields, &self.clock, step, IVec3::ZERO);
        self.hydro.complete(&self.fields, &self.clock, step, IVec3::ZERO, Part::Whole);
        self.move_bodies(slot)?;
        self.prepare()
    }

    fn measure_loads(&mut self, slot: usize) {
        let Some(bodies) = &mut self.bodies else { return };
        bodies.measure_loads(&self.fields, &self.clock);
        if bodies.any_moves {
            self.clock.request_journal(slot + 1);
            bodies.request_loads();
            self.fields.gpu.submit();
        }
    }

    /// The host moves the bodies while the device moves the gas.
    fn move_bodies(&mut self, slot: usize) -> Result<()> {
        let Some(bodies) = self.bodies.as_mut().filter(|bodies| bodies.any_moves) else {
            return Ok(());
        };
        self.fields.gpu.submit();
        let journal = self.clock.receive_journal()?;
        bodies.settle(&journal[slot..], &self.fields, &self.clock, &self.comm)
    }

    /// Makes a new state ready for output and for the next step.
    fn prepare(&mut self) -> Result<()> {
        self.exchange.run(&self.fields)?;
        self.sides.fill(&self.fields);
        if let Some(bodies) = &self.bodies {
            bodies.fill(&self.fields, &self.clock);
            self.sides.fill(&self.fields);
        }
        self.viscosity.compute(
            &self.fields,
            &self.clock,
            self.fields.halo - self.fill_reach,
            |_| Part::Whole,
        );
        Ok(())
    }

    /// Takes up to `steps` steps. It stops short at the end of the run, on `land_at` or at a fault.
    pub fn advance(&mut self, steps: usize, land_at: f64) -> Result<Vec<StepRecord>> {
        let steps = steps.min(self.bodies.as_ref().map_or(steps, Bodies::most_queued_steps));
        for (slot, step) in (self.now.step + 1..).take(steps).enumerate() {
            self.step(step, slot, land_at)?;
            if self.problem.output.has_summary(step) {
                self.summarizer.queue(&self.fields);
            }
            // The device starts on the first steps while the host records the rest.
            if (slot + 1).is_power_of_two() {
                self.fields.gpu.submit();
            }
        }
        self.catch_up(steps)
    }

    /// Waits for the `queued` steps, and learns which of them were taken and what they found.
    fn catch_up(&mut self, queued: usize) -> Result<Vec<StepRecord>> {
        let mut fixed_bodies = self.bodies.as_mut().filter(|bodies| !bodies.any_moves);
        self.clock.inspect(queued)?;
        self.clock.request_journal(queued + 1);
        self.summarizer.request();
        fixed_bodies.iter_mut().for_each(|bodies| bodies.request_loads());

        let journal = self.clock.receive_journal()?;
        let mut summaries = self.summarizer.receive(&self.fields, &self.comm)?.into_iter();
        fixed_bodies.map_or(Ok(()), |bodies| {
            bodies.settle(&journal, &self.fields, &self.clock, &self.comm)
        })?;
        let mut body_states = self.bodies.iter_mut().flat_map(Bodies::take_reports);

        let taken = &journal[..journal.partition_point(|moment| moment.phase == Phase::Stepping)];
        self.hydro.take_back(&mut self.fields, queued - taken.len());
        let cold = journal.iter().position(|moment| moment.has_cold_cell);
        self.first_cold_step =
            self.first_cold_step.or(cold.map(|slot| self.now.step + slot as u64));
        self.now = taken.last().copied().unwrap_or(self.now);
        self.fault = journal.last().copied().filter(|moment| moment.phase != Phase::Arrived);
        let record = |&moment: &Moment| StepRecord {
            moment,
            summary: self
                .problem
                .output
                .has_summary(moment.step)
                .then(|| summaries.next())
                .flatten(),
            bodies: body_states.next().unwrap_or_default(),
        };
        Ok(taken.iter().map(record).collect())
    }

    pub fn body_states(&self) -> Vec<BodyState> {
        self.bodies.as_ref().map(|bodies| bodies.states(|_| true)).unwrap_or_default()
    }

    /// The error that says why the state cannot be advanced, if it cannot.
    pub fn check_health(&mut self) -> Result<()> {
        self.fault.map_or(Ok(()), |moment| Err(fault::explain(self, moment)?))
    }

    pub fn summary(&mut self) -> Result<Summary> {
        self.summarizer.queue(&self.fields);
        self.summarizer.request();
        Ok(self.summarizer.receive(&self.fields, &self.comm)?[0])
    }

    pub fn state_hash(&mut self) -> Result<u64> {
        self.hasher.hash(&self.fields, &self.comm)
    }
}
