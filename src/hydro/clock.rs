//! The time step. It is chosen on the device, so one rank can queue many steps without waiting.

use super::time_level::{Limit, Phase, TimeLevel};
use crate::comm::Comm;
use crate::error::Result;
use crate::fields::Fields;
use crate::gpu::{Binding, Buffer, Download, Kernel, Shader, StepLog};
use crate::mesh::IndexBox;
use crate::problem::{Problem, Timing};
use bytemuck::{Contiguous, Pod, Zeroable};
use glam::{IVec3, UVec3};

/// The length of the journal, in which the device notes each step for the host.
pub const MOST_QUEUED_STEPS: usize = 256;

/// A time or a step that no run reaches, and that is still finite.
const NEVER: f64 = 1e300;
const FIRST_STEP_SHARE: f64 = 0.1;
const LEAST_STEP_SHARE: f64 = 1e-6;

/// `Clock` of `clock.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct DeviceClock {
    time: f64,
    dt: f64,
    full_dt: f64,
    min_dt: f64,
    step: u64,
    bad_cell: u64,
    limit: u32,
    phase: u32,
}

const STEPPING: u32 = 0;
const ARRIVED: u32 = 1;
const FAULT: u32 = 2;
const THIN_CELL: u64 = 1;
const COLD_CELL: u64 = 2;

/// `Rates` of `rates.wgsl`.
pub(super) type Rates = [u64; 4];

/// `StepLimits` of `tick.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct StepLimits {
    rates: Rates,
    land_at: f64,
    body_dt: f64,
    sides_dt: f64,
    slot: u32,
    has_floors: u32,
}

/// `Bounds` of `tick.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Bounds {
    max_dt: f64,
    first_dt: f64,
    gravity_dt: f64,
    min_dt: f64,
    fixed_dt: f64,
    overshot_end: f64,
    end_slack: f64,
}

impl Bounds {
    fn new(problem: &Problem, time_unit: f64) -> Self {
        let timing = &problem.timing;
        let or = |time: Option<f64>, unset| {
            time.map_or(unset, |time| (time / time_unit).abs().min(NEVER))
        };
        let first_rise = if timing.legacy { timing.rise } else { 1.0 };
        Self {
            max_dt: or(timing.max_dt, NEVER),
            first_dt: or(timing.initial_dt.map(|dt| first_rise * dt), NEVER),
            gravity_dt: or(problem.dt_for_gravity(), NEVER),
            min_dt: or(timing.min_dt, 0.0),
            fixed_dt: or(timing.fixed_dt, 0.0),
            overshot_end: or(timing.end.filter(|_| timing.legacy), NEVER),
            end_slack: Timing::LEGACY_END_SLACK / time_unit,
        }
    }
}

pub struct Clock {
    comm: Comm,
    tick: Kernel,
    clock: Buffer<DeviceClock>,
    bounds: Buffer<Bounds>,
    rates: Buffer<Rates>,
    journal: StepLog<DeviceClock>,
    rates_download: Download<Rates>,
    /// The last tick, once it has been received.
    latest: Option<TimeLevel>,
    time_unit: f64,
    /// With a fixed step and no moving body, ranks need each other only to learn of a fault, which
    /// can wait.
    is_fixed: bool,
    /// The points that `bad_cell` counts.
    indexed: IndexBox,
}

impl Clock {
    pub fn new(fields: &Fields, problem: &Problem, comm: &Comm) -> Result<Self> {
        let timing = &problem.timing;
        let (gpu, mesh, time_unit) = (&fields.gpu, fields.mesh(), fields.units.time());
        let shader = Shader::default()
            .constant("SOUND_SAFETY", timing.sound_safety)
            .constant("TRANSPORT_SAFETY", timing.transport_safety)
            .constant("DIVERGENCE_SAFETY", timing.divergence_safety)
            .factor("LEAST_WIDTH", mesh.least_width() / fields.units.length)
            .constant("MOST_RISE", timing.rise)
            .constant("FIRST_SHARE", timing.initial_dt.map_or(FIRST_STEP_SHARE, |_| 1.0))
            .constant("MIN_SHARE", timing.min_dt.map_or(LEAST_STEP_SHARE, |_| 0.0))
            .file("hydro/tick");
        Ok(Self {
            comm: comm.clone(),
            tick: Kernel::new(gpu, &shader, "tick")?,
            clock: Buffer::new(gpu, 1)?,
            bounds: Buffer::holding(gpu, &[Bounds::new(problem, time_unit)])?,
            rates: Buffer::new(gpu, 1)?,
            journal: StepLog::new(gpu, MOST_QUEUED_STEPS + 1, 1)?,
            rates_download: Download::new(gpu, 1)?,
            latest: None,
            time_unit,
            is_fixed: timing.fixed_dt.is_some() && !problem.has_moving_body(),
            indexed: mesh.domain().extend(IVec3::ZERO, IVec3::ONE),
        })
    }

    /// Sets it to the end of a step.
    pub fn set(&mut self, fields: &Fields, now: &TimeLevel) -> Result<()> {
        let [time, dt, full_dt, min_dt] =
            [now.time, now.dt, now.full_dt, now.min_dt].map(|time| time / self.time_unit);
        let (step, limit) = (now.step, now.limit as u32);
        let clock =
            DeviceClock { time, dt, full_dt, min_dt, step, limit, ..DeviceClock::default() };
        Buffer::holding(&fields.gpu, &[clock]).map(|buffer| self.clock = buffer)
    }

    /// The cell that kernels know by this global index.
    pub(super) fn cell_at(&self, index: u64) -> IVec3 {
        self.indexed.point_at(index as usize)
    }

    pub fn binding(&self) -> Binding {
        self.clock.named("clock")
    }

    pub fn rates_binding(&self) -> Binding {
        self.rates.named("rates")
    }

    /// Starts a step that ends no later than `land_at`, and notes the outcome in the journal. Without
    /// floors, it starts none that would need them. Each of the times `for_bodies` becomes the least
    /// of any rank's, and the step is no longer than the first, nor than any rank's `sides_dt`.
    pub fn tick(
        &mut self,
        land_at: f64,
        mut sides_dt: f64,
        for_bodies: &mut [f64],
        has_floors: bool,
    ) -> Result<()> {
        let mut rates = Rates::default();
        if self.comm.size > 1 && !self.is_fixed {
            let own = self.rates_download.fetch(&self.rates, 1)?[0];
            // The bits of a time that is not negative are in its order.
            let times = for_bodies.iter().chain([&sides_dt]).map(|time| !time.to_bits());
            let mut maxima: Vec<_> = own.into_iter().chain(times).collect();
            self.comm.maximize(&mut maxima);
            let (of_gas, times) = maxima.split_at(own.len());
            rates.copy_from_slice(of_gas);
            let least = for_bodies.iter_mut().chain([&mut sides_dt]);
            least.zip(times).for_each(|(time, bits)| *time = f64::from_bits(!bits));
        }
        let body_dt = for_bodies.first().copied().unwrap_or(f64::INFINITY);
        let [land_at, body_dt, sides_dt] =
            [land_at, body_dt, sides_dt].map(|time| (time / self.time_unit).min(NEVER));
        let limits = StepLimits {
            rates,
            land_at,
            body_dt,
            sides_dt,
            slot: self.journal.next_slot() as u32,
            has_floors: has_floors.into(),
        };
        self.latest = None;
        self.tick.launch(
            &[
                self.binding(),
                self.rates_binding(),
                self.journal.named("journal"),
                self.bounds.named("bounds"),
            ],
            &limits,
            UVec3::ONE,
        );
        Ok(())
    }

    /// A tick that starts no step, and so only looks for a fault in the state.
    pub fn inspect(&mut self) -> Result<()> {
        self.tick(0.0, f64::INFINITY, &mut [], true)
    }

    pub fn request_latest(&mut self) {
        self.journal.request_so_far();
    }

    /// Asks for all ticks since the last such request.
    pub fn request_journal(&mut self) {
        self.journal.request();
    }

    /// The tick requested, as this rank knows it.
    pub fn receive_latest(&mut self) -> Result<TimeLevel> {
        if let Some(latest) = self.latest {
            return Ok(latest);
        }
        let latest = self.journal.receive(|journal| journal[journal.len() - 1])?;
        Ok(*self.latest.insert(self.level(&latest)))
    }

    /// The journal requested. Every rank must call this, and all see the first fault of any.
    pub fn receive_journal(&mut self) -> Result<Vec<TimeLevel>> {
        let mut journal = self.journal.receive(<[_]>::to_vec)?;
        if self.is_fixed {
            let own =
                journal.iter().position(|clock| clock.phase == FAULT).unwrap_or(journal.len());
            let first = self.comm.least(own as u64) as usize;
            if let Some(&entry) = journal.get(first) {
                let bad_cell = self.comm.greatest(entry.bad_cell);
                let entries = self.comm.concatenate(bytemuck::bytes_of(&entry).to_vec())?;
                let mut entries = entries
                    .chunks(size_of::<DeviceClock>())
                    .map(bytemuck::pod_read_unaligned::<DeviceClock>);
                journal[first..]
                    .fill(entries.find(|entry| entry.bad_cell == bad_cell).unwrap_or(entry));
            }
        }
        Ok(journal.iter().map(|clock| self.level(clock)).collect())
    }

    fn level(&self, clock: &DeviceClock) -> TimeLevel {
        let phase = match (clock.phase, clock.bad_cell) {
            (STEPPING, _) => Phase::Stepping,
            (ARRIVED, _) => Phase::Arrived,
            (_, ..=COLD_CELL) => Phase::Collapsed,
            (_, complement) => Phase::BadCell(self.cell_at(!complement)),
        };
        let [time, dt, full_dt, min_dt] =
            [clock.time, clock.dt, clock.full_dt, clock.min_dt].map(|time| time * self.time_unit);
        TimeLevel {
            step: clock.step,
            time,
            dt,
            limit: Limit::from_integer(clock.limit).unwrap_or_default(),
            full_dt,
            min_dt,
            phase,
            has_cold_cell: clock.bad_cell == COLD_CELL,
            needs_floors: matches!(clock.bad_cell, THIN_CELL | COLD_CELL),
        }
    }
}
