//! What a run says about its state.

mod loads;
mod probe_totals;
mod probes;
mod quantities;
mod running;
mod state_hash;
mod summary;

pub use loads::{LoadHistory, LoadReport, LoadTotals, PatchState};
pub use probe_totals::{ProbeReport, ProbeTotals};
pub use probes::{Probes, Sample};
pub use quantities::Quantities;
pub use running::{RunningFields, SavedRunning};
pub use state_hash::StateHasher;
pub use summary::{Summarizer, Summary};
