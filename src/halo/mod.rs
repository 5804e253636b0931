//! Fills each tile's ghosts: from other tiles by exchange, and beyond the domain from its sides.

mod exchange;
mod plan;
mod sides;

pub use exchange::Exchange;
pub use sides::Sides;
