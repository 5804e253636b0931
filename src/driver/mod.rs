//! The step loop, and what is due between steps.

mod fault;
mod halo_bench;
mod layout;
mod run;
mod schedule;
mod simulation;
mod step;

pub use halo_bench::{HaloTiming, time_halo_options};
pub use run::{Observer, RunOptions, run};
