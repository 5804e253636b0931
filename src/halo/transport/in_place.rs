//! `"mapped"` and `"device"`: kernels and MPI use the very same memory, the host's or the device's.

use super::{Setup, Transport};
use crate::comm::{self, Boxes, HostMemory, MessageSet};
use crate::error::{Error, Result};
use crate::gpu::{Buffer, Copies, Towards, Word};
use crate::halo::traffic::{Lap, Laps};
use std::rc::Rc;

pub struct InPlace {
    boxes: [Buffer<Word>; 2],
    for_mpi: Boxes,
    /// It copies nothing, and so only says when the packing is done.
    packed: Box<dyn Copies>,
    messages: MessageSet,
}

impl InPlace {
    pub fn on_the_host(setup: &Setup) -> Result<Self> {
        Self::new(setup, |len| {
            let memory = HostMemory::private(len)?;
            Ok((Buffer::registering(setup.gpu, &memory)?, Rc::new(memory)))
        })
    }

    pub fn on_the_device(setup: &Setup) -> Result<Self> {
        Self::new(setup, |len| {
            let buffer = Buffer::new(setup.gpu, len)?;
            let lent = buffer.lend().ok_or_else(|| Error::input("it needs --backend cuda"))?;
            if setup.comm.is_gpu_aware() {
                return Ok((buffer, lent));
            }
            Err(Error::input(format!(
                "{} says that it is not GPU-aware; use an MPI that is built for CUDA, with that \
                 support turned on",
                comm::library()
            )))
        })
    }

    fn new(
        setup: &Setup,
        make_box: impl Fn(usize) -> Result<(Buffer<Word>, Rc<dyn comm::MessageMemory>)>,
    ) -> Result<Self> {
        let messages = setup.all_messages()?;
        let [outbox, inbox] = setup.for_each_box(make_box)?;
        let packed = setup.comm.agree(setup.gpu.plan_copies(Towards::Host, Vec::new()))?;
        Ok(Self { boxes: [outbox.0, inbox.0], for_mpi: [outbox.1, inbox.1], packed, messages })
    }
}

impl Transport for InPlace {
    fn boxes(&self) -> &[Buffer<Word>; 2] {
        &self.boxes
    }

    fn start(&mut self) -> Result<()> {
        self.packed.start()
    }

    fn finish(&mut self, laps: &mut Laps) -> Result<()> {
        laps.time(Lap::Wait, || self.packed.wait())?;
        laps.time(Lap::Transfer, || {
            self.messages.start(self.for_mpi.clone());
            self.messages.wait();
        });
        Ok(())
    }
}
