//! The command line: a file for each subcommand.

mod bench;
mod devices;
mod progress;
mod run;

use crate::comm::Comm;
use crate::deck::DeckText;
use crate::error::{Error, Exit, Result};
use crate::gpu::DeviceChoice;
use crate::problem::Problem;
use clap::{Parser, Subcommand};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::rc::Rc;

/// CloverLeaf's hydrodynamics with immersed rigid bodies, on GPUs, over MPI.
#[derive(Parser)]
#[command(name = "cloverleaf-rs", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a deck, alone or under mpirun or srun
    Run(run::Arguments),
    /// Time every way of exchanging halos, on the ranks of this job
    Bench(bench::Arguments),
    /// List the adapters, their limits, and which rank takes which
    Devices(devices::Arguments),
}

#[derive(clap::Args)]
struct DeviceArgument {
    /// auto, gpu, cpu, an adapter's index, or part of its name
    #[arg(long, value_name = "WHICH", default_value = "auto")]
    device: String,
}

impl DeviceArgument {
    fn choice(&self) -> DeviceChoice {
        self.device.as_str().into()
    }
}

/// The whole program.
pub fn main() -> ExitCode {
    let exit = match Arguments::parse().command {
        Command::Run(arguments) => run::run(&arguments),
        Command::Bench(arguments) => {
            in_job(true, |comm| bench::run(&arguments, comm).map(|()| Exit::Finished))
        }
        Command::Devices(arguments) => in_job(false, |comm| devices::run(&arguments, comm)),
    };
    ExitCode::from(exit as u8)
}

/// Runs `command` on every rank, and sees that an error is told once and ends them all.
fn in_job(force_mpi: bool, command: impl FnOnce(&Comm) -> Result<Exit>) -> Exit {
    let (comm, outcome) = match Comm::join(force_mpi) {
        Ok(comm) => (comm.clone(), command(&comm)),
        Err(error) => (Comm::alone(), Err(error)),
    };
    let error = match outcome {
        Ok(exit) => return exit,
        Err(error) => error,
    };
    if comm.size > 1 && !error.on_all_ranks {
        complain(&format!("error: on rank {}: {error}", comm.rank));
        comm.abort_others(error.exit);
    } else if comm.is_root() {
        complain(&format!("error: {error}"));
    }
    error.exit
}

/// Each rank reads the deck for itself, so check that all found the same one.
fn load_problem(deck: &Path, settings: &[String], comm: &Comm) -> Result<Rc<Problem>> {
    let problem = comm.agree(DeckText::find(deck).and_then(|deck| deck.to_problem(settings)))?;
    let digests = comm.gather(
        &BuildHasherDefault::<DefaultHasher>::new().hash_one((&problem.deck, &problem.inputs)),
    )?;
    match digests.iter().position(|digest| *digest != digests[0]) {
        Some(rank) => Err(Error::input(format!("ranks 0 and {rank} read different decks or input files; check that all nodes see the same ones")).on_all_ranks()),
        None => Ok(Rc::new(problem)),
    }
}

// A closed pipe must not end a run, so these two ignore it.

fn say(text: &str) {
    writeln!(std::io::stdout(), "{text}").ok();
}

fn complain(text: &str) {
    std::io::stderr().write_all(format!("{text}\n").as_bytes()).ok();
}
