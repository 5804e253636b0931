//! Typed buffers that kernels can bind.

use super::backend::{Device, Memory, Region};
use super::{AdapterInfo, Gpu};
use crate::comm::{HostMemory, MessageMemory};
use crate::error::{Error, Result};
use bytemuck::Pod;
use bytesize::ByteSize;
use std::marker::PhantomData;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

/// An array of `T` on the device.
pub struct Buffer<T> {
    pub(super) gpu: Gpu,
    memory: Memory,
    len: usize,
    element: PhantomData<T>,
    _counted: Option<Counted>,
}

/// Bytes that count against the device's memory until this is dropped.
pub(super) struct Counted {
    gpu: Gpu,
    bytes: u64,
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.gpu.0.allocated_bytes.update(|total| total - self.bytes);
        self.gpu.device().note_release();
    }
}

/// A buffer, or a part of one, under the name that a shader knows it by.
#[derive(Clone)]
pub struct Binding {
    pub(super) name: &'static str,
    pub(super) region: Region,
    pub(super) element_bytes: u32,
}

impl<T: Pod> Buffer<T> {
    /// A binding may start only at a multiple of this many elements.
    pub const ALIGNMENT: usize = 256 / size_of::<T>();

    /// It is zero at first.
    pub fn new(gpu: &Gpu, len: usize) -> Result<Self> {
        let (memory, counted) =
            gpu.allocate::<T, _>(len, |device, bytes| device.allocate(bytes))?;
        Ok(Self::of(gpu, memory, len, Some(counted)))
    }

    /// The most elements that a kernel can bind.
    pub fn most_bound(gpu: &Gpu) -> usize {
        gpu.adapter().info.largest_binding as usize / size_of::<T>()
    }

    /// One that a kernel binds whole, with up to `spare` more elements as far as a binding has room.
    pub fn bound_whole(gpu: &Gpu, len: usize, spare: usize) -> Result<Self> {
        let AdapterInfo { name, largest_binding, .. } = &gpu.adapter().info;
        let most = Self::most_bound(gpu);
        if len > most {
            let [size, largest] = [(len * size_of::<T>()) as u64, *largest_binding].map(ByteSize);
            return Err(Error::input(format!(
                "the problem does not fit {name}: a rank's bodies, probes or sides need a table of \
                 {size}, which passes its limit of {largest}; use fewer of them, or more ranks"
            )));
        }
        Self::new(gpu, (len + spare).min(most))
    }

    pub fn holding(gpu: &Gpu, values: &[T]) -> Result<Self> {
        let buffer = Self::bound_whole(gpu, values.len(), 0)?;
        gpu.device().initialize(&buffer.region(0..values.len()), bytemuck::cast_slice(values));
        Ok(buffer)
    }

    /// One that copy engines can use too. It holds anything at first.
    pub fn for_engines(gpu: &Gpu, len: usize) -> Result<Self> {
        let (memory, counted) =
            gpu.allocate::<T, _>(len, |device, bytes| device.allocate_for_engines(bytes))?;
        Ok(Self::of(gpu, memory, len, Some(counted)))
    }

    /// The host's own memory, as kernels and copy engines reach it.
    pub fn registering(gpu: &Gpu, memory: &Arc<HostMemory>) -> Result<Self> {
        let len = memory.bytes() / size_of::<T>();
        Ok(Self::of(gpu, gpu.device().register(memory.clone())?, len, None))
    }

    fn of(gpu: &Gpu, memory: Memory, len: usize, counted: Option<Counted>) -> Self {
        Self { gpu: gpu.clone(), memory, len, element: PhantomData, _counted: counted }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Sets the first `len` elements to zero.
    pub fn clear(&self, len: usize) {
        self.gpu.device().clear(&self.region(0..len));
    }

    pub fn region(&self, part: Range<usize>) -> Region {
        assert!(part.end <= self.len.max(1), "the part lies beyond its buffer");
        let [start, end] = [part.start, part.end].map(|index| (index * size_of::<T>()) as u64);
        Region { memory: self.memory.clone(), bytes: start..end }
    }

    pub fn named(&self, name: &'static str) -> Binding {
        self.part_named(0..self.len.max(1), name)
    }

    pub fn part_named(&self, part: Range<usize>, name: &'static str) -> Binding {
        Binding { name, region: self.region(part), element_bytes: size_of::<T>() as u32 }
    }

    /// As a GPU-aware MPI takes it, if the back end can lend it.
    pub fn lend(&self) -> Option<Rc<dyn MessageMemory>> {
        self.gpu.device().lend(&self.memory)
    }
}

impl Gpu {
    /// Counts the room for `len` of `T` that `make` takes, or explains that there is none.
    pub(super) fn allocate<T, M>(
        &self,
        len: usize,
        make: impl FnOnce(&dyn Device, u64) -> Result<Option<M>>,
    ) -> Result<(M, Counted)> {
        // A binding cannot be empty.
        let (adapter, size) = (self.adapter(), (len.max(1) * size_of::<T>()) as u64);
        let total = self.allocated_bytes() + size;
        let too_much = |cause: String| {
            Error::input(format!(
                "the problem does not fit {}: {cause}; use fewer mesh.cells, more ranks with a \
                 device each, or a smaller parallel.exchange_every",
                adapter.info.name,
            ))
        };
        let out_of_memory = || too_much(format!("its memory ran out before {}", ByteSize(total)));
        if size > adapter.info.largest_buffer {
            let largest = ByteSize(adapter.info.largest_buffer);
            return Err(too_much(format!(
                "a buffer of {} passes its limit of {largest}",
                ByteSize(size)
            )));
        }
        if adapter.memory_share.is_some_and(|share| total > share) {
            return Err(out_of_memory());
        }
        let made = make(self.device(), size)?.ok_or_else(out_of_memory)?;
        self.0.allocated_bytes.set(total);
        Ok((made, Counted { gpu: self.clone(), bytes: size }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::{StepLog, StreamedBuffer};

    #[test]
    fn tables_may_fill_a_binding_and_are_refused_beyond_it() {
        let mut adapter = Gpu::for_tests().adapter().clone();
        adapter.info.largest_binding = 1024;
        let gpu = Gpu::open(adapter).unwrap();
        let mut table = StreamedBuffer::holding(&gpu, &[]).unwrap();
        table.replace(&[0_u32; 256]).unwrap();
        assert_eq!(table.named("table").region.len(), 1024);
        let refusals = [
            table.replace(&[0; 257]),
            Buffer::holding(&gpu, &[0_u32; 257]).map(drop),
            StepLog::<u32>::new(&gpu, 2, 129).map(drop),
        ];
        for refusal in refusals {
            assert!(refusal.unwrap_err().message.contains("passes its limit of 1.0 KiB"));
        }
    }
}
