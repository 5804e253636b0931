//! One rank's part of a running problem, and the step that advances it.

use super::fault;
use super::layout::Layout;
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
    clock: Clock,
    hydro: Hydro,
    viscosity: Viscosity,
    exchange: Exchange,
    sides: Sides,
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
        let fields = Fields::new(
            gpu,
            layout.decomposition,
            comm.rank,
            layout.halo,
            Units::of(&problem),
            problem.gamma,
        )?;
        Ok(Self {
            hydro: Hydro::new(&fields, &problem)?,
            viscosity: Viscosity::new(&fields, &problem)?,
            clock: Clock::new(&fields, &problem.timing, comm)?,
            exchange: Exchange::new(&fields, comm)?,
            sides: Sides::new(&fields, &problem, layout.reach)?,
            summarizer: Summarizer::new(&fields, &problem)?,
            hasher: StateHasher::new(&fields)?,
            transfer: Transfer::new(&fields)?,
            now: Moment { step: 0, time: 0.0, dt: 0.0, limit: "", phase: Phase::Stepping },
            fault: None,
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
        self.clock.tick(slot, land_at, f64::INFINITY)?;
        self.hydro.begin(&mut self.fields, &self.clock, step, IVec3::ZERO);
        self.hydro.complete(&self.fields, &self.clock, step, IVec3::ZERO, Part::Whole);
        self.prepare()
    }

    /// Makes a new state ready for output and for the next step.
    fn prepare(&mut self) -> Result<()> {
        self.exchange.run(&self.fields)?;
        self.sides.fill(&self.fields);
        self.viscosity.compute(&self.fields, &self.clock, self.fields.halo, |_| Part::Whole);
        Ok(())
    }

    /// Takes `steps` steps, or fewer if the run ends, lands on `land_at` or meets a fault first.
    pub fn advance(&mut self, steps: usize, land_at: f64) -> Result<Vec<StepRecord>> {
        let summary_every = self.problem.output.summary_every;
        let has_summary = |step: u64| summary_every.is_some_and(|every| step.is_multiple_of(every));
        for (slot, step) in (self.now.step + 1..).take(steps).enumerate() {
            self.step(step, slot, land_at)?;
            if has_summary(step) {
                self.summarizer.queue(&self.fields);
            }
            // The device starts on the first steps while the host records the rest.
            if (slot + 1).is_power_of_two() {
                self.fields.gpu.submit();
            }
        }
        self.clock.inspect(steps)?;
        self.clock.request_journal(steps + 1);
        self.summarizer.request();

        let journal = self.clock.receive_journal()?;
        let mut summaries = self.summarizer.receive(&self.fields, &self.comm)?.into_iter();
        let taken = &journal[..journal.partition_point(|moment| moment.phase == Phase::Stepping)];
        self.hydro.take_back(&mut self.fields, steps - taken.len());
        self.now = taken.last().copied().unwrap_or(self.now);
        self.fault = journal.last().copied().filter(|moment| moment.phase != Phase::Arrived);
        let record = |&moment: &Moment| StepRecord {
            moment,
            summary: has_summary(moment.step).then(|| summaries.next()).flatten(),
        };
        Ok(taken.iter().map(record).collect())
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
