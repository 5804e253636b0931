//! Halo messages between neighbouring ranks.

use super::Comm;
use mpi::traits::{Communicator, Destination, Source};
use std::ops::Range;

/// The values that go to, or come from, one peer, as a part of the buffer for all peers.
#[derive(Clone, Debug)]
pub struct Message {
    pub peer: usize,
    pub values: Range<usize>,
}

impl Comm {
    /// Sends and receives all messages at once. `receives` must lie in `inbox` in order.
    pub fn exchange(
        &self,
        sends: &[Message],
        outbox: &[f64],
        receives: &[Message],
        inbox: &mut [f64],
    ) {
        let world = self.world().expect("only ranks of an MPI job have peers");
        let process = |message: &Message| world.process_at_rank(message.peer as i32);
        mpi::request::multiple_scope(sends.len() + receives.len(), |scope, requests| {
            let mut rest = inbox;
            for message in receives {
                let values =
                    rest.split_off_mut(..message.values.len()).expect("the inbox holds all");
                requests.add(process(message).immediate_receive_into(scope, values));
            }
            for message in sends {
                requests
                    .add(process(message).immediate_send(scope, &outbox[message.values.clone()]));
            }
            requests.wait_all(&mut Vec::new());
        });
    }
}
