//! Carries out a command, and sees that an error is told once and ends every rank.

use super::complain;
use crate::comm::Comm;
use crate::deck::DeckText;
use crate::error::{Error, Exit, Result};
use crate::problem::Problem;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;
use std::rc::Rc;

/// For a command that has no use for MPI.
pub fn alone(command: impl FnOnce() -> Result<()>) -> Exit {
    command().map_or_else(|error| tell(&error, &Comm::alone()), |()| Exit::Finished)
}

pub fn on_all(force_mpi: bool, command: impl FnOnce(&Comm) -> Result<Exit>) -> Exit {
    match Comm::join(force_mpi) {
        Ok(comm) => command(&comm).unwrap_or_else(|error| tell(&error, &comm)),
        Err(error) => tell(&error, &Comm::alone()),
    }
}

fn tell(error: &Error, comm: &Comm) -> Exit {
    if comm.size > 1 && !error.on_all_ranks {
        comm.abort_with(error);
    }
    if comm.is_root() {
        complain(&format!("error: {error}"));
    }
    if error.must_abort {
        // Every rank waits here until the first has told it.
        comm.any(true);
        comm.abort(error.exit);
    }
    error.exit
}

/// Each rank reads the deck for itself, so check that all found the same one.
pub fn load_problem(deck: &Path, settings: &[String], comm: &Comm) -> Result<Rc<Problem>> {
    let problem = comm.agree(DeckText::find(deck).and_then(|deck| deck.to_problem(settings)))?;
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    let digests = comm.gather(&hasher.hash_one((&problem.deck, &problem.inputs)))?;
    let Some(rank) = digests.iter().position(|digest| *digest != digests[0]) else {
        return Ok(Rc::new(problem));
    };
    let message = format!(
        "ranks 0 and {rank} read different decks or input files; check that all nodes see the \
         same ones"
    );
    Err(Error::input(message).on_all_ranks())
}
