//! The step loop, and what is due between steps.

mod fault;
mod layout;
mod run;
mod schedule;
mod simulation;

pub use run::{Observer, RunOptions, run};
