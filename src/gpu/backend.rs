//! The seam: all that the program asks of Vulkan or of CUDA.
//!
//! A device has one queue, which does what is recorded in order, and copy engines beside it.
//! Recording cannot fail: a fault shows at the next wait.

use crate::comm::{HostMemory, MessageMemory};
use crate::error::Result;
use glam::UVec3;
use std::any::Any;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;
use wgpu::naga;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    #[default]
    Vulkan,
    Cuda,
}

impl Backend {
    pub fn other(self) -> Self {
        if self == Self::Vulkan { Self::Cuda } else { Self::Vulkan }
    }
}

/// As `--backend` spells it.
impl std::fmt::Display for Backend {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        serde::Serialize::serialize(self, formatter)
    }
}

/// An allocation. Only the device that made it knows its type.
pub type Memory = Rc<dyn Any>;

/// Some bytes of an allocation, which it keeps alive.
#[derive(Clone)]
pub struct Region {
    pub memory: Memory,
    pub bytes: Range<u64>,
}

impl Region {
    pub(super) fn len(&self) -> u64 {
        self.bytes.end - self.bytes.start
    }

    pub(super) fn memory_as<T: Any>(&self) -> &T {
        self.memory.downcast_ref().expect("the memory is this device's")
    }
}

/// A checked module with one entry point, whose buffers are numbered from 0.
pub struct Code {
    pub name: &'static str,
    pub module: naga::Module,
    pub info: naga::valid::ModuleInfo,
    pub hints: super::Hints,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Towards {
    Host,
    Device,
}

/// What makes memory gives `None` if there is no room for it.
pub trait Device {
    /// Zeroed memory on the device.
    fn allocate(&self, bytes: u64) -> Result<Option<Memory>>;
    /// Memory on the device that copy engines can use too. It need not be zeroed.
    fn allocate_for_engines(&self, bytes: u64) -> Result<Option<Memory>>;
    /// Pins our own memory, for kernels and copy engines.
    fn register(&self, memory: Arc<HostMemory>) -> Result<Memory>;
    /// Device memory as a GPU-aware MPI takes it, if this back end can lend it.
    fn lend(&self, memory: &Memory) -> Option<Rc<dyn MessageMemory>>;

    /// Some memory is no longer used, so nothing that is kept for speed should hold on to it.
    fn note_release(&self) {}

    fn downloader(&self, bytes: u64) -> Result<Option<Box<dyn Downloader>>>;
    fn uploader(&self, bytes: u64) -> Result<Option<Box<dyn Uploader>>>;
    /// Copies, each from a region to another, that an engine will make again and again.
    fn plan_copies(&self, towards: Towards, copies: Vec<[Region; 2]>) -> Result<Box<dyn Copies>>;
    fn compile(&self, code: Code) -> Result<Box<dyn Program>>;

    /// For memory that no recorded work uses.
    fn initialize(&self, target: &Region, bytes: &[u8]);
    fn clear(&self, target: &Region);
    /// Starts the work recorded so far, without waiting for it.
    fn submit(&self);
    fn finish(&self) -> Result<()>;

    fn has_timers(&self) -> bool;
    /// Notes when the queue gets this far.
    fn stamp(&self);
    /// Waits for the stamps so far, and gives the seconds between the two of each pair.
    fn take_intervals(&self) -> Result<Vec<f64>>;

    /// Makes all later work fail, as a fault of the hardware would.
    #[cfg(test)]
    fn lose(&self);
}

pub trait Program {
    /// Records a launch, with a region for each of the module's buffers in turn.
    fn launch(&self, buffers: &[&Region], immediates: &[u8], groups: UVec3);
}

/// Brings bytes to the host through the driver's own memory.
pub trait Downloader {
    fn request(&mut self, source: &Region);
    /// Waits for the bytes requested, but not for work recorded after them. Others may follow them.
    fn receive(&mut self, read: &mut dyn FnMut(&[u8])) -> Result<()>;
}

/// Takes bytes to the device through the driver's own memory, after the work recorded so far.
pub trait Uploader {
    fn send(&mut self, bytes: &[u8], target: &Region) -> Result<()>;
}

/// They run beside the queue.
pub trait Copies {
    /// Copies towards the host wait for the work recorded so far, and then the host sees all that
    /// it wrote. Those towards the device start at once, and work recorded later waits for them.
    fn start(&mut self) -> Result<()>;
    fn have_finished(&self) -> Result<bool>;
    fn wait(&self) -> Result<()>;
}
