//! `cloverleaf-rs bench halo`.

use super::say;
use crate::comm::Comm;
use crate::driver::{self, HaloTiming};
use crate::error::{Context, Error, Result};
use crate::gpu::Gpu;
use itertools::Itertools;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// What to time
    #[arg(value_parser = ["halo"])]
    what: String,
    /// A deck to time the options on
    #[arg(long = "deck", value_name = "DECK", default_value = "vortices")]
    decks: Vec<PathBuf>,
    /// Change one key of each deck, such as mesh.cells=[64,64]
    #[arg(long = "set", value_name = "KEY=VALUE")]
    settings: Vec<String>,
    /// The values of parallel.exchange_every to try
    #[arg(long, value_name = "R,...", value_delimiter = ',', default_value = "1,2,4")]
    exchange_every: Vec<u64>,
    /// Steps in each timing
    #[arg(long, value_name = "N", default_value = "12", value_parser = clap::value_parser!(u8).range(1..))]
    steps: u8,
    /// Timings of each option, of which the median counts
    #[arg(long, value_name = "N", default_value = "3", value_parser = clap::value_parser!(u16).range(1..))]
    repeat: u16,
    /// Also write the timings to this new file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    device: super::arguments::DeviceArgument,
}

#[derive(serde::Serialize)]
struct Ranking {
    deck: String,
    cells: Vec<i32>,
    ranks: usize,
    device: String,
    /// Fastest first.
    timings: Vec<HaloTiming>,
}

pub fn run(arguments: &Arguments) -> crate::error::Exit {
    super::job::on_all(true, |comm| run_on(arguments, comm).map(|()| crate::error::Exit::Finished))
}
fn run_on(arguments: &Arguments, comm: &Comm) -> Result<()> {
    let taken = arguments.json.as_ref().filter(|path| path.exists());
    comm.agree(taken.map_or(Ok(()), |path| {
        Err(Error::input(format!("{} exists; choose another --json", path.display())))
    }))?;
    let rankings = arguments
        .decks
        .iter()
        .map(|deck| rank_options(deck, arguments, comm))
        .collect::<Result<Vec<_>>>()?;
    comm.on_root(|| {
        let Some(path) = &arguments.json else { return Ok(()) };
        let file = std::fs::File::create_new(path)
            .or_failure(format_args!("cannot create {}", path.display()))?;
        serde_json::to_writer_pretty(file, &rankings)
            .or_failure(format_args!("cannot write {}", path.display()))
    })
}

fn rank_options(deck: &std::path::Path, arguments: &Arguments, comm: &Comm) -> Result<Ranking> {
    let adapter = arguments.device.choice().adapter_for(comm)?;
    let mut ranking = Ranking {
        deck: deck.display().to_string(),
        cells: Vec::new(),
        ranks: comm.size,
        device: adapter.info.name.clone(),
        timings: Vec::new(),
    };
    for every in &arguments.exchange_every {
        // A single rank has only its own periodic images to send, and no end may cut a timing short.
        let own = [
            format!("parallel.exchange_every={every}"),
            format!("parallel.self_via_mpi={}", comm.size == 1),
            "time.end=1e70".to_owned(),
        ];
        let settings =
            [&own[..], &arguments.settings, &["output={ summary_every = 0 }".to_owned()]].concat();
        let problem = super::job::load_problem(deck, &settings, comm)?;
        ranking.cells = problem.mesh.trim(problem.mesh.cells);
        let gpu = comm.agree(Gpu::open(adapter.clone()))?;
        ranking.timings.extend(driver::time_halo_options(
            problem,
            comm,
            &gpu,
            arguments.steps.into(),
            arguments.repeat.into(),
        )?);
    }
    ranking.timings.sort_by(|a, b| a.step_seconds.total_cmp(&b.step_seconds));
    if comm.is_root() {
        say(&table(&ranking));
    }
    Ok(ranking)
}

fn table(ranking: &Ranking) -> String {
    const KEYS: [&str; 5] = ["halo", "staging", "route", "overlap", "exchange_every"];
    let values = |timing| KEYS.map(|key| serde_json::json!(timing)[key].to_string());
    let line = |cells: Vec<String>| {
        cells.iter().map(|cell| format!("{:>15}", cell.trim_matches('"'))).join("")
    };
    let row = |timing| {
        let &HaloTiming { step_seconds, forward_seconds, reverse_seconds, .. } = timing;
        let times = [step_seconds, forward_seconds, reverse_seconds]
            .map(|seconds| format!("{:.3}", 1e3 * seconds));
        line([&values(timing)[..], &times].concat())
    };
    format!(
        "{}: {} cells on {} rank(s) with {}\n{}\n{}\n\nThe fastest, as deck lines:\n\n[parallel]\n{}",
        ranking.deck,
        ranking.cells.iter().join(" x "),
        ranking.ranks,
        ranking.device,
        line(
            KEYS.iter()
                .chain(&["step ms", "exchange ms", "reverse ms"])
                .map(ToString::to_string)
                .collect()
        ),
        ranking.timings.iter().map(row).join("\n"),
        KEYS.iter()
            .zip(values(&ranking.timings[0]))
            .map(|(key, value)| format!("{key} = {value}"))
            .join("\n"),
    )
}
