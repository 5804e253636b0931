//! `cloverleaf-rs run`.

use super::progress::Progress;
use crate::comm::Comm;
use crate::driver::{self, RunOptions};
use crate::error::{Error, Exit, Result};
use crate::output::{Destination, RunReport};
use itertools::Itertools;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A .toml deck, a clover.in (any other file), or the name of a built-in deck
    deck: PathBuf,
    /// Change one key of the deck, such as mesh.cells=[64,64]
    #[arg(long = "set", value_name = "KEY=VALUE")]
    settings: Vec<String>,
    /// The folder for the results [default: the next free output/NAME-001]
    #[arg(long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Replace the results that the folder holds
    #[arg(long)]
    overwrite: bool,
    /// auto, gpu, cpu, an adapter's index, or part of its name
    #[arg(long, value_name = "WHICH", default_value = "auto")]
    device: String,
    /// Start MPI even if no launcher is detected
    #[arg(long)]
    pub mpi: bool,
    /// Time each kernel and each phase of the halo exchange, into profile.json
    #[arg(long)]
    profile: bool,
    /// Print only warnings and errors
    #[arg(long)]
    quiet: bool,
}

pub fn run(arguments: &Arguments, comm: &Comm) -> Result<()> {
    let problem = super::load_problem(&arguments.deck, &arguments.settings, comm)?;
    let needs_mpi = problem.parallel.halo.self_via_mpi && comm.world().is_none();
    let comm = &if needs_mpi { Comm::join(true)? } else { comm.clone() };
    let options = RunOptions {
        destination: Destination {
            folder: arguments.output.clone(),
            overwrite: arguments.overwrite,
        },
        device: arguments.device.as_str().into(),
        profile: arguments.profile,
    };
    let mut progress =
        Progress::new(problem.clone(), &options.device, comm.is_root(), arguments.quiet);
    let report = driver::run(problem, &options, comm, &mut progress)?;
    progress.finished(&report);
    verdict(&report)
}

fn verdict(report: &RunReport) -> Result<()> {
    let failed = report.checks.iter().filter(|check| !check.passed).map(|check| {
        format!(
            "{} is {:?}, not {:?} to a relative {:e}",
            check.name, check.found, check.expected, check.rtol
        )
    });
    match failed.format("; ").to_string() {
        none if none.is_empty() => Ok(()),
        some => {
            Err(Error::new(Exit::CheckFailed, format!("the result is not as expected: {some}"))
                .on_all_ranks())
        }
    }
}
