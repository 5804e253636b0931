//! Times a deck's step loop, with its summaries but no files, against the device's own speed.

use super::simulation::Simulation;
use crate::comm::Comm;
use crate::error::Result;
use crate::gpu::{Adapter, Buffer, Gpu, Kernel, Shader, wgsl};
use crate::output::{Check, Job, Outcome};
use crate::problem::Problem;
use glam::{UVec3, UVec4};
use itertools::Itertools;
use std::rc::Rc;
use std::time::Instant;

/// Far more than any cache holds.
const COPIED_BYTES: u64 = 1 << 29;
const COPIES: usize = 40;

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
}

pub fn time_deck(
    problem: &Rc<Problem>,
    comm: &Comm,
    adapter: &Adapter,
    repeats: usize,
) -> Result<DeckTiming> {
    let open = || comm.agree(Gpu::open(adapter.clone()));
    let copy_bytes_per_second = copy_bandwidth(&open()?, comm)?;
    let mut seconds = Vec::new();
    let mut simulation = loop {
        let gpu = open()?;
        let mut simulation = Simulation::new(problem.clone(), comm, &gpu)?;
        seconds.push(time_on_all(&gpu, comm, || simulation.take_steps(u64::MAX))?);
        if seconds.len() == repeats {
            break simulation;
        }
    };
    let (outcome, median_seconds) = (simulation.outcome()?, median(&seconds));
    let (fastest, slowest) = seconds.iter().minmax().into_option().expect("there is a repeat");
    let cell_steps_per_second =
        problem.mesh.domain().count() as f64 * outcome.steps as f64 / median_seconds;
    let least_traffic = 2 * simulation.fields.count() * problem.scheme.precision.bytes();
    Ok(DeckTiming {
        deck: problem.name.clone(),
        scheme: problem.scheme.to_string(),
        spread: (slowest - fastest) / median_seconds,
        bandwidth_share: least_traffic as f64 * cell_steps_per_second / copy_bytes_per_second,
        checks: outcome.checks(problem),
        job: Job::new(&simulation.fields, comm)?,
        seconds,
        median_seconds,
        cell_steps_per_second,
        copy_bytes_per_second,
        outcome,
    })
}

fn copy_bandwidth(gpu: &Gpu, comm: &Comm) -> Result<f64> {
    const LANES: usize = 256;
    const GROUPS_A_ROW: usize = 1024;
    let most = comm.least(COPIED_BYTES.min(gpu.adapter().info.largest_binding)) as usize;
    let row_bytes = GROUPS_A_ROW * LANES * size_of::<UVec4>();
    let (rows, bytes) = (most / row_bytes, most - most % row_bytes);
    let buffer = || comm.agree(Buffer::<UVec4>::new(gpu, bytes / size_of::<UVec4>()));
    let bindings = [buffer()?.named("source"), buffer()?.named("copied")];
    let shader = Shader::default().constant("LANES", LANES).files(wgsl!["driver/copy"]);
    let kernel = comm.agree(Kernel::new(gpu, &shader, "copy"))?;
    let groups = UVec3::new(GROUPS_A_ROW as u32, rows as u32, 1);
    let copy = |times| {
        (0..times).for_each(|_| kernel.launch(&bindings, &groups.x, groups));
        Ok(())
    };
    // The first use of a buffer clears it.
    copy(1)?;
    let copies = if gpu.is_software() { 1 } else { COPIES };
    let seconds = time_on_all(gpu, comm, || copy(copies))?;
    Ok((2 * copies * comm.size) as f64 * bytes as f64 / seconds)
}

/// The seconds that `work` takes, on the device too, on the slowest of the ranks.
pub(super) fn time_on_all(
    gpu: &Gpu,
    comm: &Comm,
    work: impl FnOnce() -> Result<()>,
) -> Result<f64> {
    comm.agree(gpu.finish())?;
    let started = Instant::now();
    work().and_then(|()| gpu.finish())?;
    Ok(f64::from_bits(comm.greatest(started.elapsed().as_secs_f64().to_bits())))
}

pub(super) fn median(seconds: &[f64]) -> f64 {
    seconds.iter().copied().sorted_by(f64::total_cmp).collect_vec()[seconds.len() / 2]
}
