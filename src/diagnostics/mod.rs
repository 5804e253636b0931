//! What a run says about its state.

mod state_hash;
mod summary;

pub use state_hash::StateHasher;
pub use summary::{Summarizer, Summary};
