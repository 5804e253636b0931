//! The device: its choice, typed buffers, and kernels assembled from WGSL files.
//!
//! `backend.rs` is the seam. `vulkan` and `cuda` lie behind it, and the rest serves both.

mod adapter;
mod allotment;
mod backend;
mod buffer;
mod choice;
mod cuda;
mod hints;
mod kernel;
mod literal;
mod pick;
mod pruning;
mod reals;
mod shader;
mod staging;
mod step_log;
mod timers;
mod vulkan;

pub use adapter::{Adapter, AdapterInfo};
pub use backend::{Backend, Copies, Region, Towards};
pub use buffer::{Binding, Buffer};
pub use choice::DeviceChoice;
pub use hints::{Hints, Loads};
pub use kernel::Kernel;
pub use reals::Word;
pub use shader::Shader;
pub use staging::{Download, StreamedBuffer, Upload, copy_in_parallel};
pub use step_log::StepLog;
pub use timers::{DeviceTimers, Tallies};
#[cfg(test)]
pub use {cuda::tests::compile_all_with_nvrtc, shader::tests::with_miscompiled};

use crate::error::{Error, Result};
use backend::Device;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::thread::available_parallelism;

/// A handle on one rank's device. Work is recorded in order, and runs once it is submitted.
#[derive(Clone)]
pub struct Gpu(Rc<Shared>);

struct Shared {
    adapter: Adapter,
    device: Box<dyn Device>,
    allocated_bytes: Cell<u64>,
    /// While work is being timed: the name of each piece whose time has not been read.
    timed: RefCell<Option<Vec<&'static str>>>,
}

impl Gpu {
    pub fn open(adapter: Adapter) -> Result<Self> {
        let device = adapter.open()?;
        Ok(Self(Rc::new(Shared {
            adapter,
            device,
            allocated_bytes: Cell::new(0),
            timed: RefCell::default(),
        })))
    }

    pub fn adapter(&self) -> &Adapter {
        &self.0.adapter
    }

    fn device(&self) -> &dyn Device {
        &*self.0.device
    }

    /// The most lanes of a workgroup, in whole warps, whose memory holds `each` reals for each lane
    /// and `besides` more.
    pub fn most_lanes(&self, each: usize, besides: usize) -> usize {
        const WARP: usize = 32;
        let info = &self.adapter().info;
        let fitting = (info.workgroup_bytes as usize / self.precision().bytes() - besides) / each;
        fitting.min(info.workgroup_lanes as usize) / WARP * WARP
    }

    /// How many workgroups run at once, if a multiprocessor holds `resident` of them.
    pub fn wave(&self, resident: usize) -> usize {
        const AS_AN_H100_HAS: usize = 132;
        let info = &self.adapter().info;
        match info.is_software {
            true => available_parallelism().map_or(1, usize::from),
            false => {
                resident * info.multiprocessors.map_or(AS_AN_H100_HAS, |count| count.get() as usize)
            }
        }
    }

    pub fn too_few_lanes(&self) -> Error {
        Error::input(format!(
            "the workgroups of {} are too small for this problem's kernels",
            self.adapter().info.name
        ))
    }

    pub fn is_software(&self) -> bool {
        self.adapter().info.is_software
    }

    /// Whether kernels take the forms that suit a GPU, and not those that compile quickly.
    pub fn is_tuned_for_a_gpu(&self) -> bool {
        self.adapter().is_tuned_for_a_gpu
    }

    /// The bytes of all buffers that are alive.
    pub fn allocated_bytes(&self) -> u64 {
        self.0.allocated_bytes.get()
    }

    /// Copies, each from a region to another, that a copy engine will make again and again.
    pub fn plan_copies(
        &self,
        towards: Towards,
        copies: Vec<[Region; 2]>,
    ) -> Result<Box<dyn Copies>> {
        self.device().plan_copies(towards, copies)
    }

    /// Starts the work recorded so far, without waiting for it.
    pub fn submit(&self) {
        self.device().submit();
    }

    /// Waits for all work recorded so far.
    pub fn finish(&self) -> Result<()> {
        self.device().finish()
    }
}

#[cfg(test)]
impl Gpu {
    pub fn for_tests() -> Self {
        let choice = DeviceChoice::new("auto", None).unwrap();
        let adapter =
            choice.adapter_for(&crate::comm::Comm::alone(), crate::problem::Precision::F64);
        Self::open(adapter.unwrap()).unwrap()
    }

    pub fn lose(&self) {
        self.device().lose();
    }
}
