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

/// Several timings of one piece of work, the fastest first.
#[derive(Clone)]
pub struct Repeats(Vec<f64>);

impl Repeats {
    /// There must be at least one.
    pub fn new(seconds: impl IntoIterator<Item = f64>) -> Self {
        Self(seconds.into_iter().sorted_by(f64::total_cmp).collect())
    }

    pub fn median(&self) -> f64 {
        f64::midpoint(self.0[(self.0.len() - 1) / 2], self.0[self.0.len() / 2])
    }

    /// The slowest less the fastest, over the median.
    pub fn spread(&self) -> f64 {
        (self.slowest() - self.0[0]) / self.median()
    }

    /// Whether even the slowest of these beats the fastest of the `others`.
    pub fn all_beat(&self, others: &Self) -> bool {
        self.slowest() < others.0[0]
    }

    fn slowest(&self) -> f64 {
        self.0[self.0.len() - 1]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_of_an_even_count_is_the_mean_of_the_middle_two() {
        let median = |seconds: &[f64]| Repeats::new(seconds.to_vec()).median();
        let all = [&[3.0][..], &[4.0, 1.0], &[9.0, 1.0, 2.0], &[9.0, 1.0, 4.0, 2.0]];
        assert_eq!(all.map(median), [3.0, 2.5, 2.0, 3.0]);
        assert_eq!(Repeats::new([5.0, 3.0]).spread(), 0.5);
    }
}
