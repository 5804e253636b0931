//! Lists Vulkan's adapters, and opens one.

use super::engines::Family;
use super::properties::Properties;
use crate::error::{Context, Result};
use crate::gpu::adapter::{F64, Maker, is_needed};
use crate::gpu::{AdapterInfo, Backend};
use crate::problem::Precision;
use std::sync::LazyLock;
use wgpu::Features;

const ATOMICS: Features = Features::SHADER_INT64_ATOMIC_ALL_OPS;
const NEEDED_FEATURES: [(Features, &str); 4] = [
    (Features::SHADER_F64, F64),
    (Features::SHADER_INT64, "64-bit integers"),
    (ATOMICS, "64-bit atomics in buffers"),
    (Features::IMMEDIATES, "push constants"),
];

/// Loading the drivers is slow, so it is done once.
static ADAPTERS: LazyLock<Vec<wgpu::Adapter>> = LazyLock::new(|| {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        flags: wgpu::InstanceFlags::empty().with_env(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    pollster::block_on(instance.enumerate_adapters(wgpu::Backends::VULKAN))
});

pub fn adapters() -> Vec<AdapterInfo> {
    ADAPTERS.iter().map(describe).collect()
}

fn describe(adapter: &wgpu::Adapter) -> AdapterInfo {
    let (about, limits) = (adapter.get_info(), adapter.limits());
    let properties = Properties::of(adapter);
    let mut features = adapter.features();
    // wgpu grants them only with those in workgroup memory, which no kernel uses.
    features.set(ATOMICS, properties.has_buffer_atomics);
    let missing = NEEDED_FEATURES.iter().filter(|(needed, _)| !features.contains(*needed));
    AdapterInfo {
        backend: Backend::Vulkan,
        maker: match about.vendor {
            0x10de => Maker::Nvidia,
            0x1002 => Maker::Amd,
            0x8086 => Maker::Intel,
            _ => Maker::Other,
        },
        name: about.name,
        is_discrete: about.device_type == wgpu::DeviceType::DiscreteGpu,
        uuid: rocm_uuid(&properties.pci_address).unwrap_or(properties.uuid),
        pci_address: properties.pci_address,
        driver: format!("{} {}", about.driver, about.driver_info),
        is_software: about.device_type == wgpu::DeviceType::Cpu,
        // Kernels index a binding with an i32.
        largest_binding: limits.max_storage_buffer_binding_size.min(1 << 32),
        largest_buffer: limits.max_buffer_size,
        workgroup_bytes: limits.max_compute_workgroup_storage_size,
        workgroup_lanes: limits.max_compute_invocations_per_workgroup,
        multiprocessors: properties.multiprocessors,
        cache_bytes: None,
        lacks: missing.map(|(_, name)| *name).collect(),
    }
}

/// With the family of queues that has been opened for copies, if any has.
pub fn open(
    index: usize,
    precision: Precision,
) -> Result<(wgpu::Device, wgpu::Queue, Option<Family>)> {
    let adapter = &ADAPTERS[index];
    let optional = adapter.features() & super::timers::FEATURES;
    let needed = NEEDED_FEATURES.iter().filter(|(_, name)| is_needed(name, precision));
    let descriptor = wgpu::DeviceDescriptor {
        required_features: needed.fold(optional, |all, (one, _)| all | *one),
        required_limits: adapter.limits(),
        memory_hints: wgpu::MemoryHints::MemoryUsage,
        ..Default::default()
    };
    super::device::open(adapter, &descriptor)
        .or_failure(format_args!("cannot open {}", adapter.get_info().name))
}

/// ROCm knows a card by a number that only AMD's kernel driver shows, and not by Vulkan's UUID.
fn rocm_uuid(pci_address: &str) -> Option<String> {
    let number = std::fs::read_to_string(format!("/sys/bus/pci/devices/{pci_address}/unique_id"));
    Some(format!("GPU-{}", number.ok()?.split_whitespace().next()?))
}
