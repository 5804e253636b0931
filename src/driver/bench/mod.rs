//! What `bench` times.

pub(super) mod bandwidth;
mod decks;
mod halo;
mod rank_times;
mod stopwatch;

pub use decks::{DeckTiming, time_deck};
pub use halo::{HaloSurvey, HaloTiming, time_halo_options};
#[cfg(test)]
pub use stopwatch::Repeats;
