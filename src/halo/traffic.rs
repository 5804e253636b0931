//! What a rank's exchanges have cost on the host, for `--profile`.

use crate::gpu::Tallies;
use std::time::Instant;

#[derive(Default)]
pub struct Traffic {
    pub phases: Tallies,
    pub bytes: u64,
    /// Those of `bytes` that went through memory shared with their receiver.
    pub shared_bytes: u64,
    pub messages: u64,
}

#[derive(Clone, Copy)]
pub enum Lap {
    /// For the device to pack, and to copy towards the host.
    Wait,
    /// In MPI.
    Transfer,
    /// Copying on the host, and starting the device's copies and its unpacking.
    Stage,
}

const LAP_NAMES: [&str; 3] = ["wait", "transfer", "stage"];

/// The seconds of one exchange, by lap.
#[derive(Default)]
pub struct Laps([f64; LAP_NAMES.len()]);

impl Laps {
    pub fn time<T>(&mut self, lap: Lap, work: impl FnOnce() -> T) -> T {
        let (started, outcome) = (Instant::now(), work());
        self.0[lap as usize] += started.elapsed().as_secs_f64();
        outcome
    }
}

impl Traffic {
    /// All but the time spent waiting for the device.
    pub fn seconds_on_messages(&self) -> f64 {
        let phases = self.phases.iter().filter(|(name, _)| *name != LAP_NAMES[Lap::Wait as usize]);
        phases.fold(0.0, |sum, (_, tally)| sum + tally.seconds)
    }

    pub(super) fn add(&mut self, laps: Laps) {
        for (name, seconds) in LAP_NAMES.into_iter().zip(laps.0) {
            self.phases.entry(name.to_owned()).or_default().add(seconds);
        }
    }
}
