//! One rank's part of a running problem, and how it is set up.

use super::layout::Layout;
use super::sequence::Sequence;
use crate::bodies::Bodies;
use crate::comm::Comm;
use crate::diagnostics::{LoadHistory, Probes, RunningFields, StateHasher, Summarizer};
use crate::error::Result;
use crate::fields::{Fields, TileBuffers, Transfer};
use crate::gpu::Gpu;
use crate::halo::{Direction, Exchange, Sides};
use crate::hydro::{Clock, Floors, Fusion, Hydro, TimeLevel, Viscosity};
use crate::problem::{HaloOptions, Problem, StateField, Units};
use std::rc::Rc;

pub struct Simulation {
    pub problem: Rc<Problem>,
    pub comm: Comm,
    pub fields: Fields,
    pub transfer: Transfer,
    /// The end of the latest step that the host knows of.
    pub now: TimeLevel,
    /// Set once the state cannot be advanced.
    pub fault: Option<TimeLevel>,
    /// The first step that left an energy that is not positive, where that is tolerated.
    pub first_cold_step: Option<u64>,
    pub exchange: Exchange,
    pub(super) sequence: Rc<Sequence>,
    pub(super) clock: Clock,
    pub(super) floors: Floors,
    pub(super) hydro: Hydro,
    pub(super) viscosity: Viscosity,
    pub(super) sides: Sides,
    pub(super) bodies: Option<Bodies>,
    pub(super) probes: Option<Probes>,
    pub(super) running: Option<RunningFields>,
    pub(super) loads: Option<LoadHistory>,
    /// Whether `time.steady` has ended the run.
    pub(super) is_steady: bool,
    pub(super) summarizer: Summarizer,
    pub(super) hasher: StateHasher,
}

impl Simulation {
    /// In the initial state, ready for its first step.
    pub fn new(problem: Rc<Problem>, comm: &Comm, gpu: &Gpu) -> Result<Self> {
        let mut simulation = Self::allocate(problem, comm, gpu)?;
        simulation.paint().map(|()| simulation)
    }

    /// With its buffers and kernels, but no state yet.
    pub(super) fn allocate(problem: Rc<Problem>, comm: &Comm, gpu: &Gpu) -> Result<Self> {
        let largest_binding = comm.least(gpu.adapter().info.largest_binding);
        let layout = comm.agree(Layout::new(&problem, comm.size, largest_binding))?;
        let cargo = layout.cargo(&problem);
        let fields = Fields::new(
            gpu,
            layout.decomposition,
            comm.rank,
            layout.halo,
            Units::of(&problem),
            problem.medium,
            StateField::of(&problem),
        );
        let fields = comm.agree(fields)?;
        let exchange =
            Exchange::new(&fields, cargo, Direction::Forward, problem.parallel.halo, comm)?;
        comm.agree(Self::build(problem, comm, fields, exchange))
    }

    fn build(
        problem: Rc<Problem>,
        comm: &Comm,
        fields: Fields,
        exchange: Exchange,
    ) -> Result<Self> {
        let sequence = Rc::new(Sequence::of(&problem));
        let fusion = Fusion::of(&fields, &problem).filter(|_| sequence.can_fuse());
        let mut floors = Floors::default();
        // With a fixed step, a rank that stopped for floors could go unnoticed by the others.
        if problem.timing.fixed_dt.is_some() && comm.size > 1 {
            floors.switch_on(&fields, &problem)?;
        }
        Ok(Self {
            bodies: (!problem.bodies.is_empty())
                .then(|| Bodies::new(problem.clone(), &fields, comm, exchange.is_lean()))
                .transpose()?,
            hydro: Hydro::new(&fields, &problem, fusion)?,
            viscosity: Viscosity::new(&fields, &problem, fusion)?,
            clock: Clock::new(&fields, &problem, comm)?,
            sides: Sides::new(&fields, &problem, sequence.beyond_sides)?,
            probes: (!problem.probes.is_empty())
                .then(|| Probes::new(&fields, problem.clone()))
                .transpose()?,
            running: (problem.output.has_running_fields())
                .then(|| RunningFields::new(&fields, &problem))
                .transpose()?,
            summarizer: Summarizer::new(&fields, &problem)?,
            hasher: StateHasher::new(&fields, &fields.state_fields)?,
            transfer: Transfer::new(&fields)?,
            now: TimeLevel::default(),
            fault: None,
            first_cold_step: None,
            loads: None,
            is_steady: false,
            comm: comm.clone(),
            problem,
            fields,
            sequence,
            floors,
            exchange,
        })
    }

    pub fn set_halo_options(&mut self, options: HaloOptions) -> Result<()> {
        self.exchange = Exchange::new(
            &self.fields,
            self.exchange.cargo.clone(),
            Direction::Forward,
            options,
            &self.comm,
        )?;

        Ok(())
    }

    /// Works out the sides for the time `now`, if they follow the clock.
    pub(super) fn set_sides(&mut self, now: &TimeLevel) -> Result<()> {
        let (problem, tables) = (&self.problem, &mut self.sides.tables);
        let coming = problem.dt_for_coming_gas(now.time, (now.step > 0).then_some(now.full_dt));
        tables.set_time(now.time, coming.max(now.min_dt), problem, self.fields.units)
    }

    pub fn is_over(&self) -> bool {
        self.is_steady || self.problem.timing.is_over(self.now.step, self.now.time)
    }
}

/// Without bodies no kernel reads it, and any buffers will do.
pub(super) fn solid_fraction<'a>(
    bodies: Option<&'a Bodies>,
    fields: &'a Fields,
) -> &'a TileBuffers {
    bodies.map_or(&fields.spare, Bodies::solid_fraction)
}
