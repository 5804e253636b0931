//! `"shared"`: the devices' copy engines move the messages, a fragment at a time, and no core does.
//!
//! For a peer on its node, a sender's engine writes a segment that the receiver's reads, and MPI
//! carries only a word to say so. For other peers the engines use pinned memory of our own, which
//! MPI sends and receives.
//!
//! Exchanges take a segment's two slots in turn, and need no reply. A rank that has packed for
//! one has read all of the one before, so a sender that also hears from its receiver never gets two
//! ahead. One that does not may tear its message, but that holds only deep ghosts which have no say:
//! any point that depended on them would lie in their zone, and travel the other way.

use super::segments::{self, SLOTS, Segments};
use super::{Setup, Transport, fragments};
use crate::comm::{Boxes, HostMemory, Message, MessageSet};
use crate::error::Result;
use crate::gpu::{Buffer, Copies, Region, Towards, Word};
use crate::halo::traffic::{Lap, Laps};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

pub struct CopyEngines {
    boxes: [Buffer<Word>; 2],
    for_mpi: Boxes,
    fragments: Vec<Fragment>,
    slot: usize,
    shared_words: usize,
}

/// One fragment of each message.
struct Fragment {
    /// For each slot.
    leaving: Vec<Box<dyn Copies>>,
    messages: MessageSet,
    arriving: Vec<Box<dyn Copies>>,
}

/// Where the messages of one direction rest on the host.
struct HostSide {
    segments: Segments,
    /// For MPI: all of each message to or from another node, and a word for each fragment of the rest.
    pinned: Buffer<Word>,
    memory: Arc<HostMemory>,
    /// Each message as it lies in its box, and where its words start in `pinned`.
    messages: Vec<(Message, usize)>,
}

fn shifted(words: &Range<usize>, by: usize) -> Range<usize> {
    words.start + by..words.end + by
}

impl HostSide {
    fn new(setup: &Setup, messages: &[Message], segments: Segments) -> Result<Self> {
        let mut len = 0;
        let placed = messages.iter().map(|message| {
            let is_shared = segments.contains_key(&message.peer);
            let words = if is_shared { fragments::count(message) } else { message.values.len() };
            len += words;
            (message.clone(), len - words)
        });
        let messages = placed.collect();
        let memory = HostMemory::private(len)?;
        Ok(Self { segments, pinned: Buffer::registering(setup.gpu, &memory)?, memory, messages })
    }

    /// The messages that have such a fragment, with its words and the start of theirs in `pinned`.
    fn with_fragment(
        &self,
        fragment: usize,
    ) -> impl Iterator<Item = (&Message, Range<usize>, usize)> {
        let messages = self.messages.iter();
        messages.filter_map(move |(message, start)| {
            Some((message, fragments::words(message, fragment)?, *start))
        })
    }

    fn for_mpi(&self, fragment: usize) -> Vec<Message> {
        let messages = self.with_fragment(fragment).map(|(&Message { peer, .. }, words, start)| {
            let words =
                if self.segments.contains_key(&peer) { fragment..fragment + 1 } else { words };
            Message { peer, values: shifted(&words, start) }
        });
        messages.collect()
    }

    /// Each part of the fragment in its box on the device, and on the host.
    fn regions(&self, on_device: &Buffer<Word>, fragment: usize, slot: usize) -> Vec<[Region; 2]> {
        let regions = self.with_fragment(fragment).map(|(message, words, start)| {
            let on_host = match self.segments.get(&message.peer) {
                Some(segment) => segment.region(shifted(&words, slot * message.values.len())),
                None => self.pinned.region(shifted(&words, start)),
            };
            [on_device.region(shifted(&words, message.values.start)), on_host]
        });
        regions.collect()
    }
}

impl CopyEngines {
    pub fn new(setup: &Setup) -> Result<Self> {
        let Setup { gpu, comm, scheme, messages: [sends, receives] } = setup;
        let boxes = setup.for_each_box(|len| Buffer::for_engines(gpu, len))?;
        let [written, read] = segments::share(setup)?;
        let shared = sends.iter().filter(|message| written.contains_key(&message.peer));
        let shared_words = shared.map(|message| message.values.len()).sum();
        let outgoing = comm.agree(HostSide::new(setup, sends, written))?;
        let incoming = comm.agree(HostSide::new(setup, receives, read))?;
        let fragment = |fragment: usize| {
            let leaving = (0..SLOTS).map(|slot| {
                gpu.plan_copies(Towards::Host, outgoing.regions(&boxes[0], fragment, slot))
            });
            let arriving = (0..SLOTS).map(|slot| {
                let regions = incoming.regions(&boxes[1], fragment, slot).into_iter();
                gpu.plan_copies(Towards::Device, regions.map(|[to, from]| [from, to]).collect())
            });
            Ok(Fragment {
                leaving: comm.agree(leaving.collect())?,
                messages: MessageSet::new(
                    comm,
                    *scheme,
                    [outgoing.for_mpi(fragment), incoming.for_mpi(fragment)],
                )?,
                arriving: comm.agree(arriving.collect())?,
            })
        };
        // A collective needs every rank, even one that has no such fragment.
        let count = comm.greatest(sends.iter().map(fragments::count).max().unwrap_or(0) as u64);
        let fragments = (0..count as usize).map(fragment).collect::<Result<_>>()?;
        let for_mpi = [outgoing, incoming].map(|side| Rc::new(side.memory) as _);
        Ok(Self { boxes, for_mpi, fragments, slot: 0, shared_words })
    }
}

impl Transport for CopyEngines {
    fn boxes(&self) -> &[Buffer<Word>; 2] {
        &self.boxes
    }

    fn start(&mut self) -> Result<()> {
        self.slot = (self.slot + 1) % SLOTS;
        self.fragments.iter_mut().try_for_each(|fragment| fragment.leaving[self.slot].start())
    }

    /// Passes each fragment on as soon as it can. It blocks only when there is one thing to wait for.
    fn finish(&mut self, laps: &mut Laps) -> Result<()> {
        let (count, mut sent, mut arrived) = (self.fragments.len(), 0, 0);
        while arrived < count {
            if let Some(Fragment { leaving, messages, .. }) = self.fragments.get_mut(sent) {
                let has_left = laps.time(Lap::Wait, || match sent == arrived {
                    true => leaving[self.slot].wait().map(|()| true),
                    false => leaving[self.slot].have_finished(),
                })?;
                if has_left {
                    laps.time(Lap::Transfer, || messages.start(self.for_mpi.clone()));
                    sent += 1;
                }
            }
            let Fragment { messages, arriving, .. } = &mut self.fragments[arrived];
            let has_arrived = laps.time(Lap::Transfer, || {
                if sent == count {
                    messages.wait();
                }
                messages.is_done()
            });
            if has_arrived {
                laps.time(Lap::Stage, || arriving[self.slot].start())?;
                arrived += 1;
            }
        }
        Ok(())
    }

    fn shared_words(&self) -> usize {
        self.shared_words
    }
}
