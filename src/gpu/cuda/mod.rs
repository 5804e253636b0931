//! The CUDA back end. WGSL is translated to CUDA C++, which NVRTC compiles as the program runs.
//!
//! The driver and NVRTC are loaded only when they are needed, so one binary serves every machine.

mod adapters;
mod cache;
mod context;
mod copies;
mod function;
mod memory;
mod nvrtc;
#[cfg(test)]
pub mod tests;
mod translate;

pub use adapters::adapters;
pub use nvrtc::{MISSING as NVRTC, WHERE_TO_GET as WHERE_TO_GET_NVRTC};

use super::backend::{
    Code, Copies, Device, Downloader, Memory, Program, Region, Towards, Uploader,
};
use crate::comm::{HostMemory, MessageMemory};
use crate::error::Result;
use context::{Context, Event};
use copies::{Staging, StreamCopies};
use function::Function;
use itertools::Itertools;
use memory::Allocation;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

pub struct Cuda {
    context: Rc<Context>,
    /// Such as `sm_90`.
    architecture: String,
    stamps: RefCell<Vec<Event>>,
}

impl Cuda {
    pub fn open(index: usize) -> Result<Self> {
        let context = Rc::new(Context::open(index)?);
        let [major, minor] = context.capability;
        Ok(Self { context, architecture: format!("sm_{major}{minor}"), stamps: RefCell::default() })
    }
}

fn as_memory(allocation: Allocation) -> Memory {
    Rc::new(allocation)
}

impl Device for Cuda {
    fn allocate(&self, bytes: u64) -> Result<Option<Memory>> {
        let memory = self.allocate_for_engines(bytes)?;
        Ok(memory.inspect(|memory| self.clear(&Region { memory: memory.clone(), bytes: 0..bytes })))
    }

    fn allocate_for_engines(&self, bytes: u64) -> Result<Option<Memory>> {
        Ok(Allocation::on_device(&self.context, bytes)?.map(as_memory))
    }

    fn register(&self, memory: Arc<HostMemory>) -> Result<Memory> {
        Allocation::registering(&self.context, memory).map(as_memory)
    }

    fn lend(&self, memory: &Memory) -> Option<Rc<dyn MessageMemory>> {
        Some(memory.clone().downcast::<Allocation>().ok()?)
    }

    fn downloader(&self, bytes: u64) -> Result<Option<Box<dyn Downloader>>> {
        Ok(Staging::new(&self.context, bytes)?.map(|staging| Box::new(staging) as _))
    }

    fn uploader(&self, bytes: u64) -> Result<Option<Box<dyn Uploader>>> {
        Ok(Staging::new(&self.context, bytes)?.map(|staging| Box::new(staging) as _))
    }

    fn plan_copies(&self, towards: Towards, copies: Vec<[Region; 2]>) -> Result<Box<dyn Copies>> {
        Ok(Box::new(StreamCopies::new(&self.context, towards, copies)))
    }

    fn compile(&self, code: Code) -> Result<Box<dyn Program>> {
        let translation = translate::to_cuda(&code)?;
        let cubin = cache::get_or_make(
            cache::folder().as_deref(),
            code.name,
            (&translation.source, &self.architecture, nvrtc::OPTIONS, nvrtc::version()),
            || nvrtc::compile(&translation.source, code.name, &self.architecture, &nvrtc::OPTIONS),
        )?;
        Ok(Box::new(Function::load(&self.context, &cubin, &translation)?))
    }

    fn initialize(&self, target: &Region, bytes: &[u8]) {
        copies::initialize(&self.context, target, bytes);
    }

    fn clear(&self, target: &Region) {
        copies::clear(&self.context, target);
    }

    /// CUDA starts work as it is recorded.
    fn submit(&self) {}

    fn finish(&self) -> Result<()> {
        Event::new(&self.context).recorded(self.context.queue).wait()
    }

    fn has_timers(&self) -> bool {
        true
    }

    fn stamp(&self) {
        self.stamps.borrow_mut().push(Event::timed(&self.context).recorded(self.context.queue));
    }

    fn take_intervals(&self) -> Result<Vec<f64>> {
        self.finish()?;
        self.stamps.take().iter().tuples().map(|(start, end)| end.seconds_since(start)).collect()
    }

    #[cfg(test)]
    fn lose(&self) {
        tests::trap(self);
    }
}
