//! Fills each tile's ghosts: from other tiles by exchange, and beyond the domain from its sides.

mod exchange;
mod mailbox;
mod manifest;
mod plan;
mod round;
mod sides;
#[cfg(test)]
mod tests;

pub use exchange::Exchange;
pub use mailbox::Traffic;
pub use plan::Direction;
pub use sides::Sides;
