//! A whole run: set-up, the loop with its output, and the verdict.

use super::schedule::Schedule;
use super::simulation::Simulation;
use crate::comm::Comm;
use crate::error::Result;
use crate::gpu::{DeviceChoice, DeviceTimers, Gpu};
use crate::hydro::Moment;
use crate::output::{Destination, Job, Profile, Recorder, RunReport, RunStatus, StepRecord};
use crate::problem::Problem;
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

pub struct RunOptions {
    pub destination: Destination,
    pub device: DeviceChoice,
    pub profile: bool,
}

/// Hears how a run is getting on, on every rank.
pub trait Observer {
    fn started(&mut self, job: &Job, folder: &Path);
    fn advanced(&mut self, now: Moment);
    fn warn(&mut self, message: &str);
}

pub fn run(
    problem: Rc<Problem>,
    options: &RunOptions,
    comm: &Comm,
    observer: &mut dyn Observer,
) -> Result<RunReport> {
    let started = Instant::now();
    comm.on_root(|| options.destination.check(&problem))?;
    let gpu = comm.agree(Gpu::open(options.device.adapter_for(comm)?))?;
    gpu.adapter().crowding.iter().for_each(|warning| observer.warn(warning));
    let mut simulation = Simulation::new(problem.clone(), comm, &gpu)?;
    let mut timers = comm.agree(options.profile.then(|| DeviceTimers::start(&gpu)).transpose())?;
    let job = Job::new(&simulation.fields, comm)?;
    let mut recorder =
        Recorder::create(problem.clone(), &job, &options.destination, comm, |note| {
            observer.warn(note)
        })?;
    observer.started(&job, recorder.folder());

    let mut schedule = Schedule::new(&problem);
    let summary = Some(simulation.summary()?);
    recorder.record(
        &[StepRecord { moment: simulation.now, summary, bodies: Vec::new() }],
        Duration::ZERO,
    )?;
    let setup_time = started.elapsed();
    let mut loop_time = Duration::ZERO;
    while simulation.fault.is_none() {
        let now = simulation.now;
        if schedule.is_snapshot_due(now) {
            recorder.snapshot(&simulation.fields, &mut simulation.transfer, now)?;
        }
        if problem.timing.is_over(now.step, now.time) {
            break;
        }
        let batch_started = Instant::now();
        let (steps, land_at) = schedule.next_batch(now);
        let records = simulation.advance(steps, land_at)?;
        schedule.note_speed(records.len(), batch_started.elapsed(), comm);
        recorder.record(&records, loop_time + batch_started.elapsed())?;
        observer.advanced(simulation.now);
        loop_time += batch_started.elapsed();
        timers.iter_mut().try_for_each(DeviceTimers::collect)?;
    }

    if let Some(step) = comm.gather(&simulation.first_cold_step)?.into_iter().flatten().min() {
        observer.warn(&format!("step {step} left a cell with a negative energy; the run went on, as CloverLeaf's would (legacy.negative_energy)"));
    }
    let health = simulation.check_health();
    let status = if health.is_ok() { RunStatus::Finished } else { RunStatus::Failed };
    let last = (simulation.now, simulation.summary()?, simulation.state_hash()?);
    let mut report = RunReport::new(&problem, status, last, job, setup_time, loop_time);
    report.profile = timers
        .map(|timers| Profile::gather(&timers.tallies, &simulation.exchange.traffic, comm))
        .transpose()?;
    recorder.finish(&report, simulation.now, simulation.body_states())?;
    health.map(|()| report)
}
