//! A compiled kernel, loaded on the GPU.

use super::context::{Context, explain};
use super::memory::address_of;
use super::translate::Translation;
use crate::error::{Error, Result};
use crate::gpu::backend::{Program, Region};
use cudarc::driver::{result, sys};
use glam::UVec3;
use std::ffi::{CString, c_void};
use std::rc::Rc;

pub struct Function {
    context: Rc<Context>,
    module: sys::CUmodule,
    function: sys::CUfunction,
    lanes: [u32; 3],
    /// Whether it may start as soon as the last kernel's lanes end, which saves 2 µs. It then awaits
    /// their stores itself, in `AwaitEarlierKernels` of the prelude.
    starts_early: bool,
}

impl Function {
    /// `cubin` must be what NVRTC made of `translation`.
    pub fn load(context: &Rc<Context>, cubin: &[u8], translation: &Translation) -> Result<Self> {
        let name = CString::new(&*translation.name).expect("it is an identifier");
        // SAFETY: the image is whole, having come from NVRTC or passed the cache's checksum.
        let loaded = context.call(|| unsafe {
            let module = result::module::load_data(cubin.as_ptr().cast())?;
            Ok((module, result::module::get_function(module, name)?))
        });
        let (module, function) = loaded.map_err(|error| {
            Error::failure(format!(
                "cannot load the kernel {}: {}; NVRTC must not be of a later CUDA than the driver",
                translation.name,
                explain(error)
            ))
        })?;
        Ok(Self {
            context: context.clone(),
            module,
            function,
            lanes: translation.lanes,
            starts_early: context.capability >= [9, 0],
        })
    }
}

impl Program for Function {
    fn launch(&self, buffers: &[&Region], immediates: &[u8], groups: UVec3) {
        let addresses: Vec<_> = buffers.iter().map(|region| address_of(region)).collect();
        let arguments =
            addresses.iter().map(|address| std::ptr::from_ref(address).cast::<c_void>());
        let mut arguments: Vec<_> =
            arguments.chain([immediates.as_ptr().cast()]).map(<*const _>::cast_mut).collect();
        let mut early_start = sys::CUlaunchAttribute {
            id: sys::CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
            pad: [0; 4],
            value: sys::CUlaunchAttributeValue { programmaticStreamSerializationAllowed: 1 },
        };
        let launch = sys::CUlaunchConfig {
            gridDimX: groups.x,
            gridDimY: groups.y,
            gridDimZ: groups.z,
            blockDimX: self.lanes[0],
            blockDimY: self.lanes[1],
            blockDimZ: self.lanes[2],
            sharedMemBytes: 0,
            hStream: self.context.queue,
            attrs: &raw mut early_start,
            numAttrs: self.starts_early.into(),
        };
        // SAFETY: `Kernel` has checked the arguments against the shader's, and the driver copies
        // them. The source is our own and keeps its indices within its buffers, which wait for the
        // queue before they are freed.
        self.context.record(|| unsafe {
            let (arguments, none) = (arguments.as_mut_ptr(), std::ptr::null_mut());
            sys::cuLaunchKernelEx(&raw const launch, self.function, arguments, none)
        });
    }
}

impl Drop for Function {
    fn drop(&mut self) {
        self.context.drain();
        // SAFETY: none of its launches is left.
        self.context.record(|| unsafe { sys::cuModuleUnload(self.module) });
    }
}
