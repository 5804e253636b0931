//! Times a deck's step loop, with its summaries but no files, against the device's own speed.

use super::bandwidth::copy_bandwidth;
use super::rank_times::{RankTimes, time_ranks};
use super::stopwatch::{Repeats, time_on_all};
use crate::comm::Comm;
use crate::driver::Simulation;
use crate::error::Result;
use crate::gpu::{Adapter, Gpu};
use crate::output::{Check, Job, Occasion, Outcome};
use crate::problem::{HaloOptions, Problem};
use std::rc::Rc;
use std::time::{Duration, Instant};

/// A GPU that has idled through a long set-up takes a quarter of a second to reach its full clock.
const TIME_TO_WAKE: Duration = Duration::from_millis(500);

#[derive(serde::Serialize)]
pub struct DeckTiming {
    pub deck: String,
    pub scheme: String,
    /// Of each repeat.
    pub seconds: Vec<f64>,
    pub median_seconds: f64,
    /// The slowest less the fastest, over the median.
    pub spread: f64,
    pub cell_steps_per_second: f64,
    /// Read and written, by all ranks at once.
    pub copy_bytes_per_second: f64,
    /// The share of that which reading and writing the state once a step would take.
    pub bandwidth_share: f64,
    pub checks: Vec<Check>,
    #[serde(flatten)]
    outcome: Outcome,
    #[serde(flatten)]
    pub job: Job,
    #[serde(flatten)]
    pub occasion: Occasion,
    parallel: ParallelKeys,
    pub rank_times: Option<Vec<RankTimes>>,
}

/// The whole of `[parallel]`, with the grids that were taken.
#[derive(serde::Serialize)]
struct ParallelKeys {
    ranks: Vec<i32>,
    tiles: Vec<i32>,
    #[serde(flatten)]
    halo: HaloOptions,
    exchange_every: u64,
}

/// With `by_rank`, one more run finds where each rank's time goes.
pub fn time_deck(
    problem: &Rc<Problem>,
    comm: &Comm,
    adapter: &Adapter,
    repeats: usize,
    by_rank: bool,
) -> Result<DeckTiming> {
    let open = || comm.agree(Gpu::open(adapter.clone()));
    let copy_bytes_per_second = copy_bandwidth(&open()?, comm)?;
    let occasion = Occasion::now(comm)?;
    let start = || {
        let mut simulation = Simulation::new(problem.clone(), comm, &open()?)?;
        wake(&mut simulation).map(|()| simulation)
    };

    let mut seconds = Vec::new();
    let mut simulation = loop {
        let mut simulation = start()?;
        let gpu = simulation.fields.gpu.clone();
        seconds.push(time_on_all(&gpu, comm, || simulation.take_steps(u64::MAX))?);
        if seconds.len() == repeats {
            break simulation;
        }
    };
    let (outcome, repeats) = (simulation.outcome()?, Repeats::new(seconds.clone()));
    let job = Job::new(&simulation.fields, &simulation.exchange, comm)?;
    let least_traffic = 2 * simulation.fields.state.field_count * problem.scheme.precision.bytes();
    drop(simulation);
    // Last, since some drivers compile kernels in their first run.
    let rank_times = if by_rank { time_ranks(&mut start()?)? } else { None };
    let median_seconds = repeats.median();
    let cell_steps_per_second =
        problem.mesh.domain().count() as f64 * outcome.steps as f64 / median_seconds;
    Ok(DeckTiming {
        deck: problem.name.clone(),
        scheme: problem.scheme.to_string(),
        spread: repeats.spread(),
        bandwidth_share: least_traffic as f64 * cell_steps_per_second / copy_bytes_per_second,
        checks: outcome.checks(problem),
        parallel: ParallelKeys {
            ranks: job.rank_grid.clone(),
            tiles: job.tiles.clone(),
            halo: problem.parallel.halo,
            exchange_every: problem.parallel.exchange_every,
        },
        job,
        occasion,
        rank_times,
        seconds,
        median_seconds,
        cell_steps_per_second,
        copy_bytes_per_second,
        outcome,
    })
}

/// Keeps the device busy for a while, without changing the state.
fn wake(simulation: &mut Simulation) -> Result<()> {
    let (started, is_a_gpu) = (Instant::now(), !simulation.fields.gpu.is_software());
    while simulation.comm.any(is_a_gpu && started.elapsed() < TIME_TO_WAKE) {
        simulation.summary()?;
    }
    Ok(())
}
