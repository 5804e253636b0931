//! Times every halo option on the ranks of this job.

use super::stopwatch::{Repeats, time_on_all};
use crate::comm::{self, Comm};
use crate::driver::Simulation;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::halo::{Cargo, Direction, Exchange};
use crate::problem::{HaloOptions, MessageScheme, Problem, Route, Staging};
use itertools::{Itertools, iproduct};
use std::rc::Rc;

/// The seconds are those of the slowest rank.
pub struct HaloTiming {
    pub options: HaloOptions,
    pub exchange_every: u64,
    pub step: Repeats,
    /// One exchange with nothing beside it, and one reverse exchange.
    pub forward: Repeats,
    pub reverse: Repeats,
}

pub struct HaloSurvey {
    /// What `staging = "auto"` takes, if there are messages.
    pub auto_staging: Option<Staging>,
    /// Why each staging that was not timed cannot work here.
    pub left_out: Vec<String>,
    pub timings: Vec<HaloTiming>,
}

/// Times `steps` steps of `problem` under each option but its depth of halo, `repeats` times.
pub fn time_halo_options(
    problem: Rc<Problem>,
    comm: &Comm,
    gpu: &Gpu,
    steps: usize,
    repeats: usize,
) -> Result<HaloSurvey> {
    let mut simulation = Simulation::new(problem.clone(), comm, gpu)?;
    let mut try_out = |staging| {
        simulation.set_halo_options(HaloOptions { staging, ..problem.parallel.halo })?;
        Ok(simulation.exchange.staging)
    };
    let auto_staging = try_out(Staging::Auto)?;
    let (stagings, left_out): (Vec<_>, Vec<_>) =
        [Staging::Shared, Staging::Device, Staging::Copy, Staging::Mapped]
            .into_iter()
            .map(|staging| try_out(staging).map(|_| staging).map_err(|error: Error| error.message))
            .partition_result();
    let schemes = [MessageScheme::P2p, MessageScheme::Neighbor, MessageScheme::Persistent];
    let schemes = schemes.into_iter().filter(|&scheme| {
        scheme != MessageScheme::Persistent || comm::has_persistent_collectives()
    });
    let seconds_each = |work: &mut dyn FnMut() -> Result<()>| -> Result<Repeats> {
        // The first time round makes bind groups and persistent requests, and is not counted.
        let seconds = (0..=repeats).map(|_| time_on_all(gpu, comm, &mut *work));
        let seconds: Vec<_> = seconds.try_collect()?;
        Ok(Repeats::new(seconds[1..].iter().map(|seconds| seconds / steps as f64)))
    };

    let mut timings = Vec::new();
    for (scheme, staging, route) in iproduct!(schemes, stagings, [Route::Direct, Route::ByAxis]) {
        let options = HaloOptions { scheme, staging, route, ..problem.parallel.halo };
        let fields = &simulation.fields;
        // Between steps the spare copy is scratch, so the reverse exchange may spoil it.
        let [forward, reverse] = [Direction::Forward, Direction::Reverse].map(|direction| {
            let cargo = match direction {
                Direction::Forward => simulation.exchange.cargo.clone(),
                Direction::Reverse => Cargo::new(fields.spare.field_count, None),
            };
            let mut exchange = Exchange::new(fields, cargo, direction, options, comm)?;
            seconds_each(&mut || (0..steps).try_for_each(|_| exchange.run(fields, &fields.spare)))
        });
        let (forward, reverse) = (forward?, reverse?);
        for overlap in [true, false] {
            let options = HaloOptions { overlap, ..options };
            simulation.set_halo_options(options)?;
            let step = seconds_each(&mut || {
                let last = simulation.now.step + steps as u64;
                while simulation.now.step < last {
                    simulation.advance((last - simulation.now.step) as usize, f64::INFINITY)?;
                    simulation.check_health()?;
                }
                Ok(())
            })?;
            timings.push(HaloTiming {
                options,
                exchange_every: problem.parallel.exchange_every,
                step,
                forward: forward.clone(),
                reverse: reverse.clone(),
            });
        }
    }
    Ok(HaloSurvey { auto_staging, left_out, timings })
}
