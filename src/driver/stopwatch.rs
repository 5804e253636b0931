//! Times work on all ranks.

use crate::comm::Comm;
use crate::error::Result;
use crate::gpu::Gpu;
use itertools::Itertools;
use std::time::Instant;

/// The seconds that `work` takes, on the device too, on the slowest of the ranks.
pub fn time_on_all(gpu: &Gpu, comm: &Comm, work: impl FnOnce() -> Result<()>) -> Result<f64> {
    comm.agree(gpu.finish())?;
    let started = Instant::now();
    work().and_then(|()| gpu.finish())?;
    Ok(f64::from_bits(comm.greatest(started.elapsed().as_secs_f64().to_bits())))
}

pub fn median(seconds: &[f64]) -> f64 {
    seconds.iter().copied().sorted_by(f64::total_cmp).collect_vec()[seconds.len() / 2]
}
