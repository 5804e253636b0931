//! The step loop, and what is due between steps.

mod batch;
pub mod bench;
mod device_check;
mod energy_audit;
mod fault;
mod halo_share;
mod instruments;
mod layout;
mod painting;
mod readings;
mod restart;
mod run;
mod schedule;
mod sequence;
mod simulation;
mod stage;
mod step;
mod watch;

pub use device_check::VARIANTS;
pub use layout::Layout;
pub use run::{Observer, RunOptions, run};
pub use simulation::Simulation;
pub use watch::StopRequest;
