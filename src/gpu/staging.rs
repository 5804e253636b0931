//! Buffers that the host can map: the way between host and device that allocates nothing.

use super::{Binding, Buffer, Gpu, Receipt};
use crate::error::{Context, Error, Result};
use bytemuck::Pod;
use wgpu::{BufferUsages, MapMode};

struct Staging<T> {
    buffer: Buffer<T>,
    /// The work after which the buffer is the host's.
    receipt: Receipt,
}

impl<T: Pod> Staging<T> {
    fn new(gpu: &Gpu, len: usize, usage: BufferUsages) -> Result<Self> {
        Ok(Self { buffer: Buffer::with_usage(gpu, len, usage)?, receipt: gpu.receipt() })
    }

    /// One that kernels can bind.
    fn bindable(gpu: &Gpu, len: usize, usage: BufferUsages) -> Result<Self> {
        if !gpu.0.device.features().contains(wgpu::Features::MAPPABLE_PRIMARY_BUFFERS) {
            return Err(Error::input(format!(
                "parallel.staging: kernels on {} cannot use mapped memory; use \"copy\"",
                gpu.adapter().info.name
            )));
        }
        Self::new(gpu, len, usage | BufferUsages::STORAGE)
    }

    fn map_after_recorded_work(&mut self, mode: MapMode) {
        let Buffer { gpu, raw, .. } = &self.buffer;
        // A mapping that fails shows when its range is asked for.
        gpu.encode(|encoder| encoder.map_buffer_on_submit(raw, mode, .., drop));
        self.receipt = gpu.receipt();
    }

    fn wait(&self) -> Result<()> {
        self.buffer.gpu.wait_for(&self.receipt)
    }
}

/// Brings a buffer's values to the host.
pub struct Download<T> {
    staging: Staging<T>,
    requested: usize,
}

impl<T: Pod> Download<T> {
    pub fn new(gpu: &Gpu, len: usize) -> Result<Self> {
        let staging = Staging::new(gpu, len, BufferUsages::MAP_READ | BufferUsages::COPY_DST)?;
        Ok(Self { staging, requested: 0 })
    }

    /// For [`Self::request_in_place`].
    pub fn in_place(gpu: &Gpu, len: usize) -> Result<Self> {
        Ok(Self { staging: Staging::bindable(gpu, len, BufferUsages::MAP_READ)?, requested: len })
    }

    /// Asks for what the kernels that `fill` launches write straight into the mapped memory.
    pub fn request_in_place(&mut self, fill: impl FnOnce(&Buffer<T>)) {
        let buffer = &self.staging.buffer;
        fill(buffer);
        // wgpu puts no barrier between a kernel's writes and the host's reads by itself.
        let transition =
            wgpu::BufferTransition { buffer: &buffer.raw, state: wgpu::BufferUses::MAP_READ };
        buffer.gpu.encode(|encoder| {
            encoder.transition_resources(std::iter::once(transition), std::iter::empty())
        });
        self.staging.map_after_recorded_work(MapMode::Read);
    }

    /// Asks for the first `len` values of `source`, as the work recorded so far leaves them.
    pub fn request(&mut self, source: &Buffer<T>, len: usize) {
        source.copy_to(&self.staging.buffer, len, "copy_to_host");
        self.staging.map_after_recorded_work(MapMode::Read);
        self.requested = len;
    }

    /// Waits for the values requested, but not for work submitted after them.
    pub fn receive<R>(&mut self, read: impl FnOnce(&[T]) -> R) -> Result<R> {
        self.staging.wait()?;
        let raw = &self.staging.buffer.raw;
        let view = raw.get_mapped_range(..).or_failure("cannot read from the device")?;
        let result = read(&bytemuck::cast_slice(&view)[..self.requested]);
        drop(view);
        raw.unmap();
        Ok(result)
    }

    pub fn fetch(&mut self, source: &Buffer<T>, len: usize) -> Result<Vec<T>> {
        self.request(source, len);
        self.receive(<[T]>::to_vec)
    }
}

/// Takes the host's values to a buffer.
pub struct Upload<T> {
    staging: Staging<T>,
}

impl<T: Pod> Upload<T> {
    pub fn new(gpu: &Gpu, len: usize) -> Result<Self> {
        Staging::new(gpu, len, BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC).map(Self::mapped)
    }

    /// For [`Self::send_in_place`].
    pub fn in_place(gpu: &Gpu, len: usize) -> Result<Self> {
        Staging::bindable(gpu, len, BufferUsages::MAP_WRITE).map(Self::mapped)
    }

    fn mapped(mut staging: Staging<T>) -> Self {
        staging.map_after_recorded_work(MapMode::Write);
        Self { staging }
    }

    /// Overwrites the first elements of `target`, after the work recorded so far.
    pub fn send(&mut self, values: &[T], target: &Buffer<T>) -> Result<()> {
        self.send_in_place(values, |staged| staged.copy_to(target, values.len(), "copy_to_device"))
    }

    /// Offers `values` in mapped memory to the work that `read` records.
    pub fn send_in_place(&mut self, values: &[T], read: impl FnOnce(&Buffer<T>)) -> Result<()> {
        self.staging.wait()?;
        let raw = &self.staging.buffer.raw;
        let bytes: &[u8] = bytemuck::cast_slice(values);
        let mut view = raw.get_mapped_range_mut(..).or_failure("cannot write to the device")?;
        copy_in_parallel(view.slice(..bytes.len()), bytes);
        drop(view);
        raw.unmap();
        read(&self.staging.buffer);
        self.staging.map_after_recorded_work(MapMode::Write);
        Ok(())
    }
}

/// One core cannot fill the bus to the device, so a large copy uses all that the rank has.
fn copy_in_parallel(mut target: wgpu::WriteOnly<'_, [u8]>, source: &[u8]) {
    const PIECE: usize = 1 << 20;
    if source.len() < 4 * PIECE {
        return target.copy_from_slice(source);
    }
    let ((pieces, mut rest), (sources, source_rest)) =
        (target.into_chunks::<PIECE>(), source.as_chunks::<PIECE>());
    rest.copy_from_slice(source_rest);
    rayon::scope(|scope| {
        for (piece, source) in pieces.into_iter().zip(sources) {
            scope.spawn(move |_| wgpu::WriteOnly::<[u8]>::from(piece).copy_from_slice(source));
        }
    });
}

/// A buffer whose values the host replaces now and then. It grows when they outgrow it.
pub struct StreamedBuffer<T> {
    buffer: Buffer<T>,
    upload: Option<Upload<T>>,
}

impl<T: Pod> StreamedBuffer<T> {
    pub fn holding(gpu: &Gpu, values: &[T]) -> Result<Self> {
        Ok(Self { buffer: Buffer::holding(gpu, values)?, upload: None })
    }

    /// Takes effect after the work recorded so far.
    pub fn replace(&mut self, values: &[T]) -> Result<()> {
        let gpu = self.buffer.gpu.clone();
        if values.len() > self.buffer.len() {
            *self = Self { buffer: Buffer::new(&gpu, values.len() * 3 / 2)?, upload: None };
        }
        let upload = match &mut self.upload {
            Some(upload) => upload,
            none => none.insert(Upload::new(&gpu, self.buffer.len())?),
        };
        upload.send(values, &self.buffer)
    }

    pub fn named(&self, name: &'static str) -> Binding {
        self.buffer.named(name)
    }
}
