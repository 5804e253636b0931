//! Ranks the ways of exchanging halos.

use super::Arguments;
use crate::cli::job;
use crate::cli::table::{percent, table};
use crate::comm::Comm;
use crate::deck::DeckText;
use crate::driver::bench::{HaloSurvey, HaloTiming, time_halo_options};
use crate::error::Result;
use crate::gpu::{Backend, DeviceChoice, Gpu};
use crate::output::{Occasion, Versions};
use crate::problem::{HaloOptions, Problem, Staging};
use itertools::Itertools;
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// The keys of `[parallel]` that are tried.
const KEYS: [&str; 5] = ["halo", "staging", "route", "overlap", "exchange_every"];

#[derive(Serialize)]
struct Ranking {
    deck: String,
    cells: Vec<i32>,
    ranks: usize,
    device: String,
    backend: Backend,
    versions: Versions,
    #[serde(flatten)]
    occasion: Occasion,
    /// What `staging = "auto"` takes, if there are messages.
    auto_staging: Option<Staging>,
    /// Why some stagings were not timed.
    left_out: Vec<String>,
    /// Fastest first.
    timings: Vec<Row>,
}

/// Each time is the median of its repeats.
#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    options: HaloOptions,
    exchange_every: u64,
    step_seconds: f64,
    step_spread: f64,
    forward_seconds: f64,
    forward_spread: f64,
    reverse_seconds: f64,
    reverse_spread: f64,
    /// Whether its steps' timings overlap those of the first row.
    may_be_fastest: bool,
}

impl Row {
    /// As a deck writes it.
    fn value(&self, key: &str) -> String {
        serde_json::json!(self)[key].to_string()
    }

    fn changes_to_the_defaults(&self, auto_staging: Option<Staging>) -> usize {
        let (own, default) = (self.options, HaloOptions::default());
        let changes = [
            own.scheme != default.scheme,
            Some(own.staging) != auto_staging,
            own.route != default.route,
            own.overlap != default.overlap,
            self.exchange_every != 1,
        ];
        changes.into_iter().filter(|&is_changed| is_changed).count()
    }
}

pub fn run(arguments: &Arguments, device: &DeviceChoice, comm: &Comm) -> Result<()> {
    let decks = if arguments.decks.is_empty() {
        &[PathBuf::from("vortices")][..]
    } else {
        &arguments.decks
    };
    let rankings: Vec<_> =
        decks.iter().map(|deck| rank_options(deck, arguments, device, comm)).try_collect()?;
    arguments.save(&rankings, comm)
}

fn rank_options(
    deck: &Path,
    arguments: &Arguments,
    device: &DeviceChoice,
    comm: &Comm,
) -> Result<Ranking> {
    let (occasion, mut all, mut last) = (Occasion::now(comm)?, Vec::new(), None);
    let (steps, repeats) = (arguments.steps.get().into(), arguments.repeat.get().into());
    for &every in &arguments.exchange_every {
        let problem = load(deck, every, &arguments.settings, comm)?;
        let cells = problem.mesh.trim(problem.mesh.cells);
        let gpu = comm.agree(Gpu::open(device.adapter_for(comm, problem.scheme.precision)?))?;
        let HaloSurvey { auto_staging, left_out, timings } =
            time_halo_options(problem, comm, &gpu, steps, repeats)?;
        all.extend(timings);
        last = Some((cells, gpu.adapter().info.clone(), auto_staging, left_out));
    }
    let (cells, adapter, auto_staging, left_out) = last.expect("--exchange-every has a value");
    let ranking = Ranking {
        deck: deck.display().to_string(),
        cells,
        ranks: comm.size,
        versions: Versions::new(&adapter),
        device: adapter.name,
        backend: adapter.backend,
        occasion,
        auto_staging,
        left_out,
        timings: ranked(all),
    };
    if comm.is_root() {
        arguments.show(&describe(&ranking, repeats));
    }
    Ok(ranking)
}

/// The deck with no end, since none may cut a timing short.
fn load(deck: &Path, exchange_every: u64, asked: &[String], comm: &Comm) -> Result<Rc<Problem>> {
    // A single rank has only its own periodic images to send.
    let own = [
        format!("parallel.exchange_every={exchange_every}"),
        format!("parallel.self_via_mpi={}", comm.size == 1),
    ];
    // A deck must state some end. A distant time would have its formulas tried until then.
    let overriding = ["time.steps=1", "output={ summary_every = 0 }"].map(str::to_owned);
    let settings = [&own[..], asked, &overriding].concat();
    let mut problem = job::load_problem(DeckText::find(deck), &settings, comm)?;
    let timing = &mut Rc::get_mut(&mut problem).expect("it has just been read").timing;
    (timing.end, timing.steps) = (None, None);
    Ok(problem)
}

fn ranked(mut timings: Vec<HaloTiming>) -> Vec<Row> {
    timings.sort_by(|a, b| a.step.median().total_cmp(&b.step.median()));
    let row = |HaloTiming { options, exchange_every, step, forward, reverse }: &HaloTiming| Row {
        options: *options,
        exchange_every: *exchange_every,
        step_seconds: step.median(),
        step_spread: step.spread(),
        forward_seconds: forward.median(),
        forward_spread: forward.spread(),
        reverse_seconds: reverse.median(),
        reverse_spread: reverse.spread(),
        may_be_fastest: !timings[0].step.all_beat(step),
    };
    timings.iter().map(row).collect()
}

fn describe(ranking: &Ranking, repeats: usize) -> String {
    const TIMES: [&str; 7] =
        ["step ms", "spread", "exchange ms", "spread", "reverse ms", "spread", ""];
    const COLUMNS: usize = KEYS.len() + TIMES.len();
    let titles = KEYS.into_iter().chain(TIMES).collect_array::<COLUMNS>();
    let cells = |row: &Row| {
        let times = [
            (row.step_seconds, row.step_spread),
            (row.forward_seconds, row.forward_spread),
            (row.reverse_seconds, row.reverse_spread),
        ];
        let times =
            times.map(|(seconds, spread)| [format!("{:.3}", 1e3 * seconds), percent(spread)]);
        let mark = if row.may_be_fastest { "*" } else { "" };
        let values = KEYS.into_iter().map(|key| row.value(key).replace('"', ""));
        let cells = values.chain(times.into_iter().flatten()).chain([mark.to_owned()]);
        cells.collect_array().expect("there is a cell for each title")
    };
    let auto = ranking.auto_staging.map_or_else(
        || "There are no messages to time: use more ranks, or a periodic deck.".to_owned(),
        |staging| format!("The default, staging = \"auto\", takes \"{staging}\"."),
    );
    let notes =
        ranking.left_out.iter().map(|cause| format!("Left out: {cause}\n")).join("") + &auto;
    format!(
        "{}: {} cells on {} rank(s) with {} through {}\n{}\n\n{notes}\n\n{}",
        ranking.deck,
        ranking.cells.iter().join(" x "),
        ranking.ranks,
        ranking.device,
        ranking.backend,
        table(titles.expect("they are counted"), ranking.timings.iter().map(cells)),
        advice(&ranking.timings, ranking.auto_staging, repeats),
    )
}

/// Names a winner only if the timings can tell it from every other.
fn advice(rows: &[Row], auto_staging: Option<Staging>, repeats: usize) -> String {
    let tied = rows.iter().filter(|row| row.may_be_fastest).collect_vec();
    let plainest = tied.iter().min_by_key(|row| row.changes_to_the_defaults(auto_staging));
    let (finding, row) = match (repeats, tied.len(), plainest) {
        (1, ..) => (
            "One timing shows no spread, so this order may be chance. The first row".to_owned(),
            &rows[0],
        ),
        (_, count @ 2.., Some(&plainest)) => (
            format!(
                "There is no winner: the {count} rows marked * lie within the spreads. Of those, \
                 the nearest to the defaults"
            ),
            plainest,
        ),
        _ => ("The fastest".to_owned(), &rows[0]),
    };
    let lines = KEYS.iter().map(|key| format!("{key} = {}", row.value(key))).join("\n");
    format!("{finding}, as deck lines:\n\n[parallel]\n{lines}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::driver::bench::Repeats;

    /// For the steps' timings with `exchange_every` 1, 2 and 3.
    fn advice_on<const REPEATS: usize>(seconds: [[f64; REPEATS]; 3]) -> String {
        let timing = |(seconds, exchange_every)| {
            let [step, forward, reverse] = [seconds; 3].map(Repeats::new);
            HaloTiming { options: HaloOptions::default(), exchange_every, step, forward, reverse }
        };
        advice(&ranked(seconds.into_iter().zip(1..).map(timing).collect()), None, REPEATS)
    }

    #[test]
    fn a_winner_must_lie_clear_of_the_spreads() {
        for (advice, start, end) in [
            (advice_on([[3.0, 4.0], [1.0, 2.9], [5.0, 6.0]]), "The fastest", "= 2"),
            (advice_on([[3.0, 4.0], [1.0, 3.1], [5.0, 6.0]]), "There is no winner: the 2", "= 1"),
            (advice_on([[4.0, 4.1], [1.0, 3.1], [2.0, 9.0]]), "There is no winner: the 2", "= 2"),
            (advice_on([[3.0], [1.0], [5.0]]), "One timing", "= 2"),
        ] {
            assert!(advice.starts_with(start) && advice.ends_with(end), "{advice}");
        }
    }

    #[test]
    fn a_formula_need_hold_only_until_the_decks_own_end() {
        let inflow = "boundary.x_min={ type = 'inflow', pressure = '1 + t^9' }".to_owned();
        let problem = load(Path::new("sod"), 1, &[inflow], &Comm::alone()).unwrap();
        assert!(!problem.timing.is_over(u64::MAX, f64::MAX));
    }
}
