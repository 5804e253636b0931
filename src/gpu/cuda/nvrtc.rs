//! NVIDIA's compiler library. It needs no GPU.

use crate::error::{Context, Error, Result};
use cudarc::nvrtc::result::{self, NvrtcError};
use cudarc::nvrtc::sys;
use std::ffi::CString;
use std::sync::LazyLock;

pub const MISSING: &str = "NVRTC";
pub const WHERE_TO_GET: &str = "NVRTC (libnvrtc.so) is part of the CUDA toolkit: load its module, or `pip install \
    nvidia-cuda-nvrtc` and add that package's lib folder to LD_LIBRARY_PATH";

/// With `--fmad=false` only the translation joins products to sums. The last two affect f32 alone,
/// and do as Vulkan's drivers do. `--ftz` would slow each conversion from f64.
pub const OPTIONS: [&str; 6] = [
    "--std=c++17",
    "--device-as-default-execution-space",
    "--disable-warnings",
    "--fmad=false",
    "--prec-div=false",
    "--prec-sqrt=false",
];

/// Its major and minor version, if it is installed.
pub fn version() -> Option<[i32; 2]> {
    // SAFETY: the library is made to be loaded at any time, and the call writes two integers.
    static VERSION: LazyLock<Option<[i32; 2]>> = LazyLock::new(|| unsafe {
        let [mut major, mut minor] = [0; 2];
        sys::is_culib_present()
            .then(|| sys::nvrtcVersion(&raw mut major, &raw mut minor))?
            .result()
            .ok()?;
        Some([major, minor])
    });
    *VERSION
}

/// The machine code for a GPU of `architecture`. A virtual one, such as `compute_90`, has none.
pub fn compile(source: &str, name: &str, architecture: &str, options: &[&str]) -> Result<Vec<u8>> {
    let [major, minor] = version().ok_or_else(|| Error::input(WHERE_TO_GET))?;
    let cannot =
        format!("NVRTC {major}.{minor} cannot compile the kernel {name} for {architecture}");
    let source = CString::new(source).or_failure(&cannot)?;
    let architecture = format!("--gpu-architecture={architecture}");
    let program = result::create_program(&source, None).or_failure(&cannot)?;
    // SAFETY: the program lives until the end of the block, and the image gets the room that it asks for.
    unsafe {
        let build = || -> Result<_, NvrtcError> {
            result::compile_program(program, &[options, &[&architecture]].concat())?;
            let mut size = 0;
            sys::nvrtcGetCUBINSize(program, &raw mut size).result()?;
            let mut cubin = vec![0_u8; size];
            sys::nvrtcGetCUBIN(program, cubin.as_mut_ptr().cast()).result().map(|()| cubin)
        };
        let cubin = build().map_err(|error| {
            let log = result::get_program_log(program).unwrap_or_default();
            let log = String::from_utf8_lossy(bytemuck::cast_slice(&log));
            Error::failure(format!(
                "{cannot}: {:?}\n{}",
                error.0,
                log.trim_end_matches(['\0', '\n'])
            ))
        });
        result::destroy_program(program).ok();
        cubin
    }
}
