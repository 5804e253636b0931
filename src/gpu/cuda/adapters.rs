//! Loads the CUDA driver, and lists the GPUs that it shows.

use super::context::explain;
use super::nvrtc;
use crate::error::{Error, Result};
use crate::gpu::adapter::{self, Maker};
use crate::gpu::{AdapterInfo, Backend};
use cudarc::driver::result::{self, DriverError};
use cudarc::driver::sys::{self, CUdevice_attribute as Attribute};
use std::num::NonZero;

/// Kernels index a buffer with an i32, and its elements may be f32s.
const LARGEST_BINDING: u64 = i32::MAX as u64 * size_of::<f32>() as u64;

/// The first to have the call that launches our kernels, as it numbers itself and in words.
const OLDEST_DRIVER: (i32, &str) = (11_080, "a driver of CUDA 11.8 or later");

/// CUDA has applied `CUDA_VISIBLE_DEVICES` to them already.
pub fn adapters() -> Result<Vec<AdapterInfo>> {
    // SAFETY: this loads NVIDIA's library, which is made to be loaded at any time.
    if !unsafe { sys::is_culib_present() } {
        return Err(Error::input("there is no CUDA driver (libcuda.so.1)"));
    }
    let list = || {
        result::init()?;
        (0..result::device::get_count()? as usize).map(describe).collect::<Result<_, _>>()
    };
    list()
        .map_err(|error| Error::input(format!("the CUDA driver cannot start: {}", explain(error))))
}

pub fn capability(index: usize) -> Result<[u32; 2], DriverError> {
    Ok([
        attribute(index, Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
        attribute(index, Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
    ])
}

fn attribute(index: usize, attribute: Attribute) -> Result<u32, DriverError> {
    let device = result::device::get(index as i32)?;
    // SAFETY: the driver has just given this handle.
    unsafe { result::device::get_attribute(device, attribute) }.map(|value| value as u32)
}

fn describe(index: usize) -> Result<AdapterInfo, DriverError> {
    let (device, get) = (result::device::get(index as i32)?, |name| attribute(index, name));
    let mut version = 0;
    // SAFETY: it writes one integer.
    unsafe { sys::cuDriverGetVersion(&raw mut version) }.result()?;
    let compiler =
        nvrtc::version().map_or(String::new(), |[major, minor]| format!(", NVRTC {major}.{minor}"));
    Ok(AdapterInfo {
        backend: Backend::Cuda,
        maker: Maker::Nvidia,
        name: result::device::get_name(device)?,
        driver: format!("CUDA {}.{}{compiler}", version / 1000, version % 1000 / 10),
        is_software: false,
        is_discrete: true,
        pci_address: adapter::pci_address(
            get(Attribute::CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID)?,
            get(Attribute::CU_DEVICE_ATTRIBUTE_PCI_BUS_ID)?,
            get(Attribute::CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID)?,
            0,
        ),
        uuid: adapter::uuid(bytemuck::cast(result::device::get_uuid(device)?.bytes)),
        largest_binding: LARGEST_BINDING,
        largest_buffer: LARGEST_BINDING,
        workgroup_bytes: get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?,
        workgroup_lanes: get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
        multiprocessors: NonZero::new(get(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?),
        cache_bytes: Some(get(Attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?),
        lacks: [
            (version < OLDEST_DRIVER.0, OLDEST_DRIVER.1),
            (compiler.is_empty(), nvrtc::MISSING),
        ]
        .into_iter()
        .filter_map(|(is_lacking, name)| is_lacking.then_some(name))
        .collect(),
    })
}
