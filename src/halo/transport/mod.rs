//! The ways from one rank's outbox to another's inbox: one for each `parallel.staging`.
//!
//! All rest on the queue's order. A transport lets messages into its inbox only once its own
//! outbox is packed, and by then the messages before them have been unpacked.

mod bounce;
mod engines;
mod fragments;
mod in_place;
mod segments;

use super::traffic::Laps;
use crate::comm::{Comm, Message, MessageSet};
use crate::error::Result;
use crate::gpu::{Buffer, Gpu, Word};
use crate::problem::{MessageScheme, Staging};

pub trait Transport {
    /// What kernels pack into, and what they unpack from.
    fn boxes(&self) -> &[Buffer<Word>; 2];
    /// Sends what the work recorded so far leaves in the outbox, as far as it can without waiting.
    fn start(&mut self) -> Result<()>;
    /// Keeps MPI going until the work that is recorded next will find the inbox filled.
    fn finish(&mut self, laps: &mut Laps) -> Result<()>;
    /// How much of the outbox goes through memory shared with its receivers.
    fn shared_words(&self) -> usize {
        0
    }
}

/// What a transport is made from.
pub struct Setup<'a> {
    pub gpu: &'a Gpu,
    pub comm: &'a Comm,
    pub scheme: MessageScheme,
    /// The sends in the outbox, and the receives in the inbox.
    pub messages: [Vec<Message>; 2],
}

/// Every rank must call this, and all get the same error.
pub fn open(staging: Staging, setup: Setup) -> Result<Box<dyn Transport>> {
    Ok(match staging {
        Staging::Copy => Box::new(bounce::Bounce::new(&setup)?),
        Staging::Mapped => Box::new(in_place::InPlace::on_the_host(&setup)?),
        Staging::Device => Box::new(in_place::InPlace::on_the_device(&setup)?),
        Staging::Shared => Box::new(engines::CopyEngines::new(&setup)?),
        Staging::Auto => unreachable!("the exchange has chosen"),
    })
}

impl Setup<'_> {
    /// One thing for the outbox and one for the inbox, each made for its length in words.
    fn for_each_box<T>(&self, make: impl Fn(usize) -> Result<T>) -> Result<[T; 2]> {
        let len = |end: usize| self.messages[end].last().map_or(0, |last| last.values.end);
        self.comm.agree(make(len(0)).and_then(|outbox| Ok([outbox, make(len(1))?])))
    }

    fn all_messages(&self) -> Result<MessageSet> {
        MessageSet::new(self.comm, self.scheme, self.messages.clone())
    }
}
