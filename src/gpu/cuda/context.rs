//! A GPU's context, with its streams, their events, and the first error that the driver gave.

use super::adapters;
use crate::error::{Error, Result};
use cudarc::driver::result::{self, DriverError, stream::StreamKind};
use cudarc::driver::sys::{self, CUevent_flags, CUresult, CUstream};
use std::cell::OnceCell;
use std::rc::Rc;

pub struct Context {
    raw: sys::CUcontext,
    /// Its compute capability, major and minor.
    pub capability: [u32; 2],
    pub queue: CUstream,
    /// For copies in each direction.
    pub engines: [CUstream; 2],
    trouble: OnceCell<DriverError>,
}

pub fn explain(error: DriverError) -> String {
    let words = error.error_string().map(|words| words.to_string_lossy()).unwrap_or_default();
    format!("{words} ({:?})", error.0)
}

impl Context {
    /// The GPU's primary context, which a GPU-aware MPI uses too. It is never released, since MPI
    /// needs it until the end.
    pub fn open(index: usize) -> Result<Self> {
        let open = || {
            // SAFETY: both handles come straight from the driver.
            let raw = unsafe {
                let raw = result::primary_ctx::retain(result::device::get(index as i32)?)?;
                result::ctx::set_current(raw).map(|()| raw)?
            };
            let stream = || result::stream::create(StreamKind::NonBlocking);
            Ok(Self {
                raw,
                capability: adapters::capability(index)?,
                queue: stream()?,
                engines: [stream()?, stream()?],
                trouble: OnceCell::new(),
            })
        };
        open().map_err(|error| {
            Error::failure(format!("cannot open CUDA's GPU {index}: {}", explain(error)))
        })
    }

    /// Makes a call to the driver, in this context: a thread may hold several.
    pub fn call<T>(&self, call: impl FnOnce() -> Result<T, DriverError>) -> Result<T, DriverError> {
        // SAFETY: the context is never released.
        unsafe { result::ctx::set_current(self.raw) }.and_then(|()| call())
    }

    /// The same, keeping an error for [`Self::check`].
    pub fn record(&self, call: impl FnOnce() -> CUresult) {
        if let Err(error) = self.call(|| call().result()) {
            self.trouble.get_or_init(|| error);
        }
    }

    /// The same, for a call that may find no room.
    pub fn allocate<T>(&self, call: impl FnOnce() -> Result<T, DriverError>) -> Result<Option<T>> {
        match self.call(call) {
            Err(DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY)) => Ok(None),
            outcome => outcome.map(Some).map_err(lost),
        }
    }

    pub fn check(&self) -> Result<()> {
        self.trouble.get().map_or(Ok(()), |&error| Err(lost(error)))
    }

    /// Waits for all its streams, so that what they use can be freed.
    pub fn drain(&self) {
        for stream in [self.queue, self.engines[0], self.engines[1]] {
            // SAFETY: the streams live as long as `self`.
            self.record(|| unsafe { sys::cuStreamSynchronize(stream) });
        }
    }
}

fn lost(error: DriverError) -> Error {
    Error::failure(format!("the device was lost: {}", explain(error)))
}

impl Drop for Context {
    fn drop(&mut self) {
        for stream in [self.queue, self.engines[0], self.engines[1]] {
            // SAFETY: nothing can use the stream again, and the driver lets its work finish.
            self.record(|| unsafe { sys::cuStreamDestroy_v2(stream) });
        }
    }
}

/// A place in a stream. If it could not be made it is null, which the driver refuses.
pub struct Event {
    context: Rc<Context>,
    raw: sys::CUevent,
}

// SAFETY, for all below: an event lives as long as `self`, and the streams are the context's.
impl Event {
    pub fn new(context: &Rc<Context>) -> Self {
        Self::with_flags(context, CUevent_flags::CU_EVENT_DISABLE_TIMING)
    }

    pub fn timed(context: &Rc<Context>) -> Self {
        Self::with_flags(context, CUevent_flags::CU_EVENT_DEFAULT)
    }

    fn with_flags(context: &Rc<Context>, flags: CUevent_flags) -> Self {
        let mut raw = std::ptr::null_mut();
        context.record(|| unsafe { sys::cuEventCreate(&raw mut raw, flags as u32) });
        Self { context: context.clone(), raw }
    }

    /// Moves it to the end of the work in `stream` so far.
    pub fn record(&self, stream: CUstream) {
        self.context.record(|| unsafe { sys::cuEventRecord(self.raw, stream) });
    }

    pub fn recorded(self, stream: CUstream) -> Self {
        self.record(stream);
        self
    }

    /// Makes the later work of `waiting` follow the work of `ahead` so far.
    pub fn order(&self, ahead: CUstream, waiting: CUstream) {
        self.record(ahead);
        self.context.record(|| unsafe { sys::cuStreamWaitEvent(waiting, self.raw, 0) });
    }

    pub fn has_passed(&self) -> Result<bool> {
        self.context.check()?;
        match self.context.call(|| unsafe { result::event::query(self.raw) }) {
            Err(DriverError(CUresult::CUDA_ERROR_NOT_READY)) => Ok(false),
            outcome => outcome.map(|()| true).map_err(lost),
        }
    }

    pub fn wait(&self) -> Result<()> {
        self.context.record(|| unsafe { sys::cuEventSynchronize(self.raw) });
        self.context.check()
    }

    /// Both must be timed, and have passed.
    pub fn seconds_since(&self, earlier: &Self) -> Result<f64> {
        let mut milliseconds = 0.0;
        self.context
            .record(|| unsafe { elapsed_time()(&raw mut milliseconds, earlier.raw, self.raw) });
        self.context.check().map(|()| f64::from(milliseconds) * 1e-3)
    }
}

type ElapsedTime = unsafe extern "C" fn(*mut f32, sys::CUevent, sys::CUevent) -> CUresult;

/// cudarc binds only the second version of this call, which drivers before CUDA 12.8 lack.
fn elapsed_time() -> ElapsedTime {
    // SAFETY: every driver has this function, with this signature.
    unsafe { *sys::culib().get(c"cuEventElapsedTime").expect("the driver has timers") }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: nothing can use it again, and the driver lets work that waits for it finish.
        self.context.record(|| unsafe { sys::cuEventDestroy_v2(self.raw) });
    }
}
