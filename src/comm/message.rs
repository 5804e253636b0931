//! One message of a halo.

use crate::error::{Error, Result};
use std::ops::Range;

/// MPI counts in `int`, and not every library gets the bytes of a longer message right.
const MOST_BYTES: usize = i32::MAX as usize;

/// The values that go to, or come from, one peer, as a part of the buffer for all peers.
#[derive(Clone, Debug)]
pub struct Message {
    pub peer: usize,
    pub values: Range<usize>,
}

impl Message {
    pub fn check_length(&self) -> Result<()> {
        if self.values.len() * size_of::<u64>() <= MOST_BYTES
            && i32::try_from(self.values.end).is_ok()
        {
            return Ok(());
        }
        Err(Error::input(
            "a halo message would pass the limit of 2 GiB; use more ranks, or a smaller \
             parallel.exchange_every",
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_over_2_gib_is_refused() {
        assert!(Message { peer: 0, values: 5..(1 << 28) }.check_length().is_ok());
        assert!(
            Message { peer: 0, values: 0..(1 << 28) }
                .check_length()
                .unwrap_err()
                .message
                .contains("2 GiB")
        );
    }
}
