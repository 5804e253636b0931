//! Halo messages between neighbouring ranks, by any of MPI's schemes.

use super::Comm;
use super::neighbourhood::Neighbourhood;
use crate::error::{Error, Result};
use crate::problem::MessageScheme;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, Source};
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

/// A fixed set of messages, exchanged again and again.
pub enum Postman {
    PointToPoint { world: SimpleCommunicator, sends: Vec<Message>, receives: Vec<Message> },
    Collective(Neighbourhood),
}

impl Postman {
    /// Every rank must call this. `receives` must follow one another from the inbox's start.
    pub fn new(
        comm: &Comm,
        scheme: MessageScheme,
        sends: &[Message],
        receives: &[Message],
    ) -> Result<Self> {
        let world = comm
            .world()
            .ok_or_else(|| Error::input("parallel.self_via_mpi: MPI has not been started"))?;
        Ok(match scheme {
            MessageScheme::P2p => {
                Self::PointToPoint { world, sends: sends.to_vec(), receives: receives.to_vec() }
            }
            MessageScheme::Neighbor => Self::Collective(Neighbourhood::new(comm, sends, receives)),
            MessageScheme::Persistent => {
                Self::Collective(Neighbourhood::new(comm, sends, receives).persistent()?)
            }
        })
    }

    /// Sends and receives all messages at once, and returns when they are done.
    pub fn deliver(&mut self, outbox: &[u64], mut inbox: &mut [u64]) {
        match self {
            Self::Collective(neighbourhood) => neighbourhood.exchange(outbox, inbox),
            Self::PointToPoint { world, sends, receives } => {
                mpi::request::multiple_scope(sends.len() + receives.len(), |scope, requests| {
                    let process = |message: &Message| world.process_at_rank(message.peer as i32);
                    for message in receives.iter() {
                        let values = inbox
                            .split_off_mut(..message.values.len())
                            .expect("the inbox holds all");
                        requests.add(process(message).immediate_receive_into(scope, values));
                    }
                    for message in sends.iter() {
                        requests.add(
                            process(message).immediate_send(scope, &outbox[message.values.clone()]),
                        );
                    }
                    requests.wait_all(&mut Vec::new());
                })
            }
        }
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
