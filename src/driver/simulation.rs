//! One rank's part of a running problem, advanced many steps at a time.

use super::fault;
use super::layout::Layout;
use crate::bodies::{Bodies, BodyState};
use crate::comm::Comm;
use crate::diagnostics::{StateHasher, Summarizer, Summary};
use crate::error::Result;
use crate::fields::{Fields, Transfer};
use crate::gpu::Gpu;
use crate::halo::{Direction, Exchange, Sides};
use crate::hydro::{Clock, Hydro, Moment, Phase, Viscosity};
use crate::output::StepRecord;
use crate::problem::{HaloOptions, Problem, Units};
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
    pub exchange: Exchange,
    pub(super) layout: Layout,
    pub(super) overlaps: bool,
    pub(super) clock: Clock,
    pub(super) hydro: Hydro,
    pub(super) viscosity: Viscosity,
    pub(super) sides: Sides,
    pub(super) bodies: Option<Bodies>,
    summarizer: Summarizer,
    hasher: StateHasher,
}

impl Simulation {
    /// Allocates, compiles and paints, and makes the state ready for its first step.
    pub fn new(problem: Rc<Problem>, comm: &Comm, gpu: &Gpu) -> Result<Self> {
        let largest_binding = comm.least(gpu.adapter().info.largest_binding);
        let layout = comm.agree(Layout::new(&problem, comm.size, largest_binding))?;
        let fields = Fields::new(
            gpu,
            layout.decomposition.clone(),
            comm.rank,
            layout.halo,
            Units::of(&problem),
            problem.gamma,
        );
        let fields = comm.agree(fields)?;
        let exchange =
            Exchange::new(&fields, Fields::state, Direction::Forward, problem.parallel.halo, comm)?;
        let mut simulation = comm.agree(Self::build(problem, comm, layout, fields, exchange))?;
        comm.agree(simulation.paint())?;
        simulation.exchange_and_prepare()?;
        Ok(simulation)
    }

    fn build(
        problem: Rc<Problem>,
        comm: &Comm,
        layout: Layout,
        mut fields: Fields,
        exchange: Exchange,
    ) -> Result<Self> {
        Ok(Self {
            bodies: (!problem.bodies.is_empty())
                .then(|| Bodies::new(problem.clone(), &mut fields))
                .transpose()?,
            hydro: Hydro::new(&fields, &problem, layout.halo - layout.reach)?,
            viscosity: Viscosity::new(&fields, &problem)?,
            clock: Clock::new(&fields, &problem.timing, comm)?,
            sides: Sides::new(&fields, &problem, layout.reach)?,
            summarizer: Summarizer::new(&fields, &problem)?,
            hasher: StateHasher::new(&fields)?,
            transfer: Transfer::new(&fields)?,
            overlaps: problem.parallel.halo.overlap,
            now: Moment::default(),
            fault: None,
            first_cold_step: None,
            comm: comm.clone(),
            problem,
            fields,
            layout,
            exchange,
        })
    }

    pub fn set_halo_options(&mut self, options: HaloOptions) -> Result<()> {
        self.exchange =
            Exchange::new(&self.fields, Fields::state, Direction::Forward, options, &self.comm)?;
        self.overlaps = options.overlap;
        Ok(())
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
        self.clock.inspect(queued)?;
        self.clock.request_journal(queued + 1);
        self.summarizer.request();
        self.bodies.iter_mut().for_each(Bodies::request_backlog);

        let journal = self.clock.receive_journal()?;
        let mut summaries = self.summarizer.receive(&self.fields, &self.comm)?.into_iter();
        let body_states =
            self.bodies.as_mut().map(|bodies| bodies.catch_up(&journal, &self.comm)).transpose()?;
        let mut body_states = body_states.into_iter().flatten();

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
