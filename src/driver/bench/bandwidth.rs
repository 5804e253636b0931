//! Measures how fast a device's memory is.

use super::stopwatch::time_on_all;
use crate::comm::Comm;
use crate::error::Result;
use crate::gpu::{Buffer, Gpu, Kernel, Shader};
use glam::{UVec3, UVec4};

/// Far more than any cache holds.
const COPIED_BYTES: u64 = 1 << 29;
const COPIES: usize = 40;
const LANES: usize = 256;

/// Bytes read and written a second, by all ranks at once.
pub fn copy_bandwidth(gpu: &Gpu, comm: &Comm) -> Result<f64> {
    const GROUPS_A_ROW: usize = 1024;
    let most = comm.least(COPIED_BYTES.min(gpu.adapter().info.largest_binding)) as usize;
    let row_bytes = GROUPS_A_ROW * LANES * size_of::<UVec4>();
    let (rows, bytes) = (most / row_bytes, most - most % row_bytes);
    let buffer = || comm.agree(Buffer::<UVec4>::new(gpu, bytes / size_of::<UVec4>()));
    let bindings = [buffer()?.named("source"), buffer()?.named("copied")];
    let kernel = comm.agree(copy_kernel(gpu))?;
    let groups = UVec3::new(GROUPS_A_ROW as u32, rows as u32, 1);
    let copy = |times| {
        (0..times).for_each(|_| kernel.launch(&bindings, &groups.x, groups));
        Ok(())
    };
    // The first use of a buffer clears it.
    copy(1)?;
    let copies = if gpu.is_software() { 1 } else { COPIES };
    let seconds = time_on_all(gpu, comm, || copy(copies))?;
    Ok((2 * copies * comm.size) as f64 * bytes as f64 / seconds)
}

pub fn copy_kernel(gpu: &Gpu) -> Result<Kernel> {
    Kernel::new(gpu, &Shader::default().constant("LANES", LANES).file("driver/copy"), "copy")
}
