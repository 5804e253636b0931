//! What a run says about its state.

mod probes;
mod quantities;
mod state_hash;
mod summary;

pub use probes::{ProbeTotals, Probes, Sample};
pub use quantities::read_quantity;
pub use state_hash::StateHasher;
pub use summary::{Summarizer, Summary};

use crate::fields::Fit;

/// For a kernel that adds up the state, in 2D and in 3D.
const FITS: [Fit; 2] = [
    Fit { lanes: [128, 1], resident: 5, most_rows: 96 },
    Fit { lanes: [32, 2], resident: 8, most_rows: 64 },
];
