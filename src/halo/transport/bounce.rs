//! `"copy"`: the host copies between the driver's memory and its own. Any driver can do that.

use super::{Setup, Transport};
use crate::comm::{HostMemory, MessageSet};
use crate::error::Result;
use crate::gpu::{Buffer, Download, Upload, Word, copy_in_parallel};
use crate::halo::traffic::{Lap, Laps};
use std::rc::Rc;
use std::sync::Arc;

pub struct Bounce {
    boxes: [Buffer<Word>; 2],
    download: Download<Word>,
    upload: Upload<Word>,
    on_the_host: [Arc<HostMemory>; 2],
    messages: MessageSet,
}

impl Bounce {
    pub fn new(setup: &Setup) -> Result<Self> {
        let Setup { gpu, comm, .. } = setup;
        let messages = setup.all_messages()?;
        let boxes = setup.for_each_box(|len| Buffer::new(gpu, len))?;
        Ok(Self {
            download: comm.agree(Download::new(gpu, boxes[0].len()))?,
            upload: comm.agree(Upload::new(gpu, boxes[1].len()))?,
            on_the_host: setup.for_each_box(HostMemory::private)?,
            boxes,
            messages,
        })
    }
}

impl Transport for Bounce {
    fn boxes(&self) -> &[Buffer<Word>; 2] {
        &self.boxes
    }

    fn start(&mut self) -> Result<()> {
        self.download.request(&self.boxes[0], self.boxes[0].len());
        Ok(())
    }

    fn finish(&mut self, laps: &mut Laps) -> Result<()> {
        let Self { boxes: [_, inbox], download, upload, on_the_host, messages } = self;
        laps.time(Lap::Wait, || {
            download.receive(|packed| {
                let outgoing = &mut on_the_host[0].words_mut()[..packed.len()];
                let outgoing: &mut [u8] = bytemuck::cast_slice_mut(outgoing);
                copy_in_parallel(outgoing, bytemuck::cast_slice(packed));
            })
        })?;
        laps.time(Lap::Transfer, || {
            messages.start(on_the_host.clone().map(|memory| Rc::new(memory) as _));
            messages.wait();
        });
        laps.time(Lap::Stage, || upload.send(&on_the_host[1].words_mut()[..inbox.len()], inbox))
    }
}
