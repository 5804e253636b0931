//! Where each rank's time goes, so that a slow one shows.

use super::stopwatch::time_on_all;
use crate::driver::Simulation;
use crate::error::Result;
use crate::gpu::DeviceTimers;
use crate::halo::Traffic;
use crate::hydro::MOST_QUEUED_STEPS;
use crate::problem::Staging;
use serde::{Deserialize, Serialize};

const PACKING: [&str; 2] = ["pack", "unpack"];
/// With any staging but `"copy"`, these carry only a few scalars.
const COPYING: [&str; 2] = ["copy_to_host", "copy_to_device"];

/// The first three are as the device sees them, and add up to the same time on every rank.
#[derive(Serialize, Deserialize)]
pub struct RankTimes {
    pub computing_seconds: f64,
    /// Packing and unpacking halos.
    pub halo_seconds: f64,
    /// Idle: for messages, for slower ranks, or for the host.
    pub waiting_seconds: f64,
    /// The host's time in passing halos on, while the device computes or waits.
    pub message_seconds: f64,
}

/// Takes all the deck's steps under the device's timers, which slow them a little. There are no
/// times if some rank's device has no timers.
pub fn time_ranks(simulation: &mut Simulation) -> Result<Option<Vec<RankTimes>>> {
    let (gpu, comm) = (simulation.fields.gpu.clone(), simulation.comm.clone());
    let Ok(mut timers) = comm.agree(DeviceTimers::start(&gpu)) else { return Ok(None) };
    simulation.exchange.traffic = Traffic::default();
    let mut seconds = 0.0;
    while !simulation.is_over() {
        seconds += time_on_all(&gpu, &comm, || simulation.take_steps(MOST_QUEUED_STEPS as u64))?;
        timers.collect()?;
    }
    let copies_halos = simulation.exchange.staging == Some(Staging::Copy);
    let is_for_halos = |name| PACKING.contains(&name) || copies_halos && COPYING.contains(&name);
    let [computing_seconds, halo_seconds] = [false, true].map(|for_halos| {
        let tallies = timers.tallies.iter().filter(|(name, _)| is_for_halos(name) == for_halos);
        tallies.fold(0.0, |sum, (_, tally)| sum + tally.seconds)
    });
    let own = RankTimes {
        computing_seconds,
        halo_seconds,
        waiting_seconds: (seconds - computing_seconds - halo_seconds).max(0.0),
        message_seconds: simulation.exchange.traffic.seconds_on_messages(),
    };
    comm.gather(&own).map(Some)
}
