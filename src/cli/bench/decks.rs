//! Times whole decks, and checks their answers.

use super::Arguments;
use crate::cli::table::{percent, table, verdict};
use crate::cli::{job, warn};
use crate::comm::Comm;
use crate::deck::DeckText;
use crate::deck::have_one_result;
use crate::driver::bench::{DeckTiming, time_deck};
use crate::error::{Error, Exit, Result};
use crate::gpu::DeviceChoice;
use crate::problem::{Precision, Problem};
use bytesize::ByteSize;
use itertools::Itertools;
use std::path::Path;
use std::rc::Rc;

/// A deck, and the final kinetic energy of the consistent scheme if that is the one to run.
type Case<'a> = (&'a Path, Option<f64>);

/// The answers are those of independent implementations.
const ON_A_GPU: &[(&str, Option<f64>)] = &[
    ("bm16", None),
    ("bm16", Some(4.85373145291)),
    ("bm3d", None),
    ("bm3d", Some(13.2110589454258)),
];
const ON_A_CPU: &[(&str, Option<f64>)] = &[("bm_short", None)];

/// Repeats on a quiet GPU differ by well under 1%.
const LARGE_SPREAD: f64 = 0.05;

pub fn run(arguments: &Arguments, device: &DeviceChoice, comm: &Comm) -> Result<()> {
    let cases = cases(arguments, device, comm)?.into_iter();
    let problems: Vec<_> = cases.map(|case| load(case, &arguments.settings, comm)).try_collect()?;
    let (comm, mut timings) = (&job::with_mpi_for(&problems, comm)?, Vec::new());
    for problem in problems {
        let adapter = device.adapter_for(comm, problem.scheme.precision)?;
        if comm.is_root() && timings.is_empty() {
            adapter.warnings.iter().for_each(|warning| warn(warning));
        }
        let (repeats, by_rank) = (arguments.repeat.get().into(), arguments.json.is_some());
        timings.push(time_deck(&problem, comm, &adapter, repeats, by_rank)?);
    }
    if comm.is_root() {
        arguments.show(&describe(&timings));
        timings.iter().filter_map(describe_ranks).for_each(|line| arguments.show(&line));
        for timing in &timings {
            spread_warning(&timing.deck, timing.spread).iter().for_each(|warning| warn(warning));
        }
        if arguments.json.is_some() && timings[0].rank_times.is_none() {
            warn("a device has no timers, so each rank's times are not recorded");
        }
    }
    arguments.save(&timings, comm)?;
    let checks =
        timings.iter().flat_map(|timing| timing.checks.iter().map(|check| (&timing.deck, check)));
    let mut wrong =
        checks.filter(|(_, check)| !check.passed).map(|(deck, check)| format!("{deck}: {check}"));
    match wrong.join("; ") {
        none if none.is_empty() => Ok(()),
        some => Err(Error::new(Exit::CheckFailed, some).on_all_ranks()),
    }
}

fn cases<'a>(
    arguments: &'a Arguments,
    device: &DeviceChoice,
    comm: &Comm,
) -> Result<Vec<Case<'a>>> {
    if !arguments.decks.is_empty() {
        return Ok(arguments.decks.iter().map(|deck| (deck.as_path(), None)).collect());
    }
    let adapter = device.adapter_for(comm, Precision::F32)?;
    let standard = if comm.any(adapter.info.is_software) { ON_A_CPU } else { ON_A_GPU };
    Ok(standard.iter().map(|&(deck, answer)| (Path::new(deck), answer)).collect())
}

/// A known answer is expected unless the settings `asked` for change the physics.
fn load((deck, answer): Case, asked: &[String], comm: &Comm) -> Result<Rc<Problem>> {
    let load = |own: &[String], asked: &[String]| {
        job::load_problem(DeckText::find(deck), &[own, asked].concat(), comm)
    };
    let Some(answer) = answer else { return load(&[], asked) };
    let own = [
        "scheme.compat=false".to_owned(),
        format!("expect={{ kinetic_energy = {answer}, rtol = 1e-8 }}"),
    ];
    let checked = load(&own, asked)?;
    if have_one_result(&checked, &*load(&own, &[])?) { Ok(checked) } else { load(&own[..1], asked) }
}

fn describe(timings: &[DeckTiming]) -> String {
    let row = |timing: &DeckTiming| {
        [
            timing.deck.clone(),
            timing.scheme.replace(" scheme", ""),
            format!("{:.3}", timing.median_seconds),
            percent(timing.spread),
            format!("{:.3e}", timing.cell_steps_per_second),
            percent(timing.bandwidth_share),
            ByteSize(timing.job.device_bytes).to_string(),
            verdict(timing.checks.iter().map(|check| check.passed)),
        ]
    };
    let DeckTiming { job, copy_bytes_per_second, seconds, .. } = &timings[0];
    let versions = &job.versions;
    format!(
        "cloverleaf-rs {}, {}, HDF5 {}\n{} rank(s) on {} through {}, driver {}\n\
         Copy bandwidth {:.0} GB/s. The median of {} run(s):\n\n{}",
        versions.cloverleaf_rs,
        versions.mpi,
        versions.hdf5,
        job.ranks,
        job.devices.iter().unique().join(", "),
        job.backend,
        versions.driver,
        1e-9 * copy_bytes_per_second,
        seconds.len(),
        table(
            [
                "deck",
                "scheme",
                "seconds",
                "spread",
                "cell-steps/s",
                "of bandwidth",
                "memory",
                "answer"
            ],
            timings.iter().map(row),
        ),
    )
}

/// The ranks that computed for the shortest and the longest time, if there are several.
fn describe_ranks(timing: &DeckTiming) -> Option<String> {
    let ranks = timing.rank_times.as_ref().filter(|ranks| ranks.len() > 1)?.iter().enumerate();
    let ends = ranks.minmax_by_key(|(_, times)| times.computing_seconds).into_option()?;
    let [least, most] = <[_; 2]>::from(ends).map(|(rank, times)| {
        format!("{:.3} s on rank {rank} ({})", times.computing_seconds, timing.occasion.hosts[rank])
    });
    Some(format!("{}: computing took from {least} to {most}.", timing.deck))
}

fn spread_warning(deck: &str, spread: f64) -> Option<String> {
    (spread > LARGE_SPREAD).then(|| {
        format!(
            "the timings of {deck} spread over {} of their median, so do not rely on it; look for \
             other work on the machine, or raise --repeat",
            percent(spread)
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_large_spread_gets_a_warning() {
        assert_eq!(spread_warning("bm16", 0.04), None);
        assert!(spread_warning("bm16", 0.25).unwrap().contains("bm16 spread over 25.0%"));
    }
}
