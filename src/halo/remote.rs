//! A round's messages: packed on the device, carried by a transport, and unpacked.

use super::pack_layout::PackLayout;
use super::traffic::{Lap, Laps, Traffic};
use super::transport::{self, Setup, Transport};
use crate::comm::Comm;
use crate::error::Result;
use crate::fields::{Fields, Packer, TileBuffers};
use crate::gpu::Word;
use crate::problem::HaloOptions;

pub struct Remote {
    sent: PackLayout,
    received: PackLayout,
    transport: Box<dyn Transport>,
}

impl Remote {
    /// Every rank must call this.
    pub fn new(
        fields: &Fields,
        [sent, received]: [PackLayout; 2],
        options: HaloOptions,
        comm: &Comm,
    ) -> Result<Self> {
        let messages = [&sent, &received].map(|layout| layout.messages.clone());
        let setup = Setup { gpu: &fields.gpu, comm, scheme: options.scheme, messages };
        Ok(Self { transport: transport::open(options.staging, setup)?, sent, received })
    }

    /// Queues the packing of every message.
    pub fn post(&mut self, fields: &Fields, buffers: &TileBuffers, pack: &Packer) -> Result<()> {
        self.sent.copy(pack, fields, buffers, &self.transport.boxes()[0]);
        self.transport.start()
    }

    /// Waits for the messages, and queues their unpacking.
    pub fn collect(
        &mut self,
        fields: &Fields,
        buffers: &TileBuffers,
        unpack: &Packer,
        traffic: &mut Traffic,
    ) -> Result<()> {
        let mut laps = Laps::default();
        self.transport.finish(&mut laps)?;
        laps.time(Lap::Stage, || {
            self.received.copy(unpack, fields, buffers, &self.transport.boxes()[1])
        });
        traffic.add(laps);
        traffic.bytes += (self.sent.len * size_of::<Word>()) as u64;
        traffic.shared_bytes += (self.transport.shared_words() * size_of::<Word>()) as u64;
        traffic.messages += self.sent.messages.len() as u64;
        Ok(())
    }
}
