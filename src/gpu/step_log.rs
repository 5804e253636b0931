//! Records that kernels write step by step, and that the host collects many steps later.

use super::{Binding, Buffer, Download, Gpu};
use crate::error::Result;
use bytemuck::Pod;

/// Each step gets a slot of records, which are zero until a kernel writes them.
pub struct StepLog<T> {
    records: Buffer<T>,
    download: Download<T>,
    slot_len: usize,
    slots_taken: usize,
    /// The end of the records in use.
    len: usize,
}

impl<T: Pod> StepLog<T> {
    pub fn new(gpu: &Gpu, slots: usize, slot_len: usize) -> Result<Self> {
        Ok(Self {
            records: Buffer::bound_whole(gpu, slots * slot_len, 0)?,
            download: Download::new(gpu, slots * slot_len)?,
            slot_len,
            slots_taken: 0,
            len: 0,
        })
    }

    pub fn named(&self, name: &'static str) -> Binding {
        self.records.named(name)
    }

    /// The slot for the kernels that are about to be launched.
    pub fn next_slot(&mut self) -> usize {
        self.next_slot_using(self.slot_len)
    }

    /// The same, if they write only its first `len` records.
    pub fn next_slot_using(&mut self, len: usize) -> usize {
        self.len = self.slots_taken * self.slot_len + len;
        assert!(self.len <= self.records.len(), "more steps are queued than the log holds");
        self.slots_taken += 1;
        self.slots_taken - 1
    }

    /// Asks for the slots taken so far, and goes on after them.
    pub fn request_so_far(&mut self) {
        self.download.request(&self.records, self.len);
    }

    /// Asks for the slots taken so far, and starts again from the first.
    pub fn request(&mut self) {
        self.request_so_far();
        self.records.clear(self.len);
        (self.slots_taken, self.len) = (0, 0);
    }

    /// Waits for the records requested, but not for work queued after them.
    pub fn receive<R>(&mut self, read: impl FnOnce(&[T]) -> R) -> Result<R> {
        self.download.receive(read)
    }
}
