//! Which adapter each rank takes.

use crate::comm::Comm;
use crate::error::{Context, Error, Result};
use itertools::Itertools;
use wgpu::Features;

const NEEDED_FEATURES: [(Features, &str); 4] = [
    (Features::SHADER_F64, "f64 arithmetic"),
    (Features::SHADER_INT64, "64-bit integers"),
    (Features::SHADER_INT64_ATOMIC_ALL_OPS, "64-bit atomics"),
    (Features::IMMEDIATES, "push constants"),
];

/// A scheduler or a user sets one of these when it gives a job GPUs.
const ALLOTMENT_VARIABLES: [&str; 4] =
    ["CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "SLURM_STEP_GPUS", "SLURM_JOB_GPUS"];

/// What `--device` asks for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum DeviceChoice {
    /// A GPU, or a software adapter if no rank has a GPU or was allotted one.
    #[default]
    Auto,
    Gpu,
    Cpu,
    Index(usize),
    NamePart(String),
}

impl From<&str> for DeviceChoice {
    fn from(text: &str) -> Self {
        match text.to_lowercase().as_str() {
            "auto" => Self::Auto,
            "gpu" => Self::Gpu,
            "cpu" => Self::Cpu,
            other => other.parse().map_or_else(|_| Self::NamePart(other.to_owned()), Self::Index),
        }
    }
}

#[derive(Clone)]
pub struct Adapter {
    handle: wgpu::Adapter,
    pub info: AdapterInfo,
    /// The most memory that this rank may take, if that is known before allocating.
    pub(super) memory_share: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct AdapterInfo {
    pub name: String,
    pub driver: String,
    pub is_software: bool,
    pub largest_binding: u64,
    pub largest_buffer: u64,
    pub workgroup_bytes: u32,
    /// What the kernels need and this adapter lacks.
    pub lacks: Vec<&'static str>,
}

impl Adapter {
    pub fn all() -> Vec<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty().with_env(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let handles = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::VULKAN));
        handles.into_iter().map(Self::new).collect()
    }

    fn new(handle: wgpu::Adapter) -> Self {
        let (about, limits) = (handle.get_info(), handle.limits());
        let missing =
            NEEDED_FEATURES.iter().filter(|(needed, _)| !handle.features().contains(*needed));
        let info = AdapterInfo {
            name: about.name,
            driver: format!("{} {}", about.driver, about.driver_info),
            is_software: about.device_type == wgpu::DeviceType::Cpu,
            // Kernels index a binding with an i32.
            largest_binding: limits.max_storage_buffer_binding_size.min(1 << 32),
            largest_buffer: limits.max_buffer_size,
            workgroup_bytes: limits.max_compute_workgroup_storage_size,
            lacks: missing.map(|(_, name)| *name).collect(),
        };
        Self { handle, info, memory_share: None }
    }

    pub(super) fn request_device(&self) -> Result<(wgpu::Device, wgpu::Queue)> {
        let optional = self.handle.features() & super::timers::FEATURES;
        let request = self.handle.request_device(&wgpu::DeviceDescriptor {
            required_features: NEEDED_FEATURES.iter().fold(optional, |all, (one, _)| all | *one),
            required_limits: self.handle.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        });
        pollster::block_on(request).or_failure(format_args!("cannot open {}", self.info.name))
    }
}

impl DeviceChoice {
    /// This rank's adapter. The ranks of a node take the matching adapters in turn.
    pub fn adapter_for(&self, comm: &Comm) -> Result<Adapter> {
        let mut adapters = Adapter::all();
        let infos = adapters.iter().map(|adapter| adapter.info.clone()).collect_vec();
        let gpu_expected =
            comm.any(was_allotted_a_gpu() || infos.iter().any(|info| !info.is_software));
        let index = comm.agree(self.pick(&infos, gpu_expected, comm.node_rank))?;
        let mut adapter = adapters.swap_remove(index);
        // A software driver never refuses memory: the system kills the process instead.
        adapter.memory_share = host_memory()
            .filter(|_| adapter.info.is_software)
            .map(|bytes| bytes / comm.node_size as u64);
        Ok(adapter)
    }

    fn pick(
        &self,
        adapters: &[AdapterInfo],
        gpu_expected: bool,
        node_rank: usize,
    ) -> Result<usize> {
        let matches = |&index: &usize| match self {
            Self::Auto => adapters[index].is_software != gpu_expected,
            Self::Gpu => !adapters[index].is_software,
            Self::Cpu => adapters[index].is_software,
            Self::Index(wanted) => index == *wanted,
            Self::NamePart(part) => adapters[index].name.to_lowercase().contains(part),
        };
        let (usable, lacking): (Vec<_>, Vec<_>) = (0..adapters.len())
            .filter(matches)
            .partition(|&index| adapters[index].lacks.is_empty());
        if !usable.is_empty() {
            return Ok(usable[node_rank % usable.len()]);
        }
        let cause = match (lacking.first().map(|&index| &adapters[index]), self) {
            (Some(adapter), _) => format!(
                "{} lacks {}; choose another adapter with --device, or --device cpu for Mesa's \
                 software driver",
                adapter.name,
                adapter.lacks.join(" and "),
            ),
            (None, Self::Auto) if gpu_expected => "this job has GPUs, but Vulkan shows none to \
                some rank; install the GPU's Vulkan driver there, or pass --device cpu"
                .to_owned(),
            (None, _) if adapters.is_empty() => "there is no Vulkan adapter; install the GPU's \
                Vulkan driver, or Mesa's software driver (mesa-vulkan-drivers)"
                .to_owned(),
            (None, _) => "no adapter matches --device".to_owned(),
        };
        let listed = adapters
            .iter()
            .enumerate()
            .map(|(index, info)| format!("\n  adapter {index}: {}", info.name));
        Err(Error::input(cause + &listed.collect::<String>()))
    }
}

fn was_allotted_a_gpu() -> bool {
    let names_a_gpu = |value: String| !["", "-1", "NoDevFiles"].contains(&value.as_str());
    ALLOTMENT_VARIABLES.iter().any(|name| std::env::var(name).is_ok_and(names_a_gpu))
}

fn host_memory() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    Some(system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn adapter(name: &str, lacks: &[&'static str]) -> AdapterInfo {
        AdapterInfo {
            name: name.to_owned(),
            driver: String::new(),
            is_software: name == "llvmpipe",
            largest_binding: 1 << 27,
            largest_buffer: 1 << 30,
            workgroup_bytes: 1 << 15,
            lacks: lacks.to_vec(),
        }
    }

    #[test]
    fn ranks_of_a_node_share_out_its_gpus() {
        let node = [adapter("llvmpipe", &[]), adapter("Card A", &[]), adapter("Card B", &[])];
        let taken = [0, 1, 2, 3].map(|rank| DeviceChoice::Auto.pick(&node, true, rank).unwrap());
        assert_eq!(taken, [1, 2, 1, 2]);
        assert_eq!(DeviceChoice::from("cpu").pick(&node, true, 1).unwrap(), 0);
        assert_eq!(DeviceChoice::from("CARD b").pick(&node, true, 0).unwrap(), 2);
        assert_eq!(DeviceChoice::from("1").pick(&node, true, 1).unwrap(), 1);
    }

    #[test]
    fn a_gpu_without_f64_is_refused_and_not_replaced_by_the_cpu() {
        let node = [adapter("Laptop GPU", &["f64 arithmetic"]), adapter("llvmpipe", &[])];
        let message = DeviceChoice::Auto.pick(&node, true, 0).unwrap_err().message;
        assert!(message.starts_with("Laptop GPU lacks f64 arithmetic; choose"), "{message}");
    }

    #[test]
    fn software_is_automatic_only_in_a_job_without_gpus() {
        let node = [adapter("llvmpipe", &[])];
        assert_eq!(DeviceChoice::Auto.pick(&node, false, 0).unwrap(), 0);
        assert!(
            DeviceChoice::Auto.pick(&node, true, 0).unwrap_err().message.contains("--device cpu")
        );
    }
}
