//! Which adapter each rank takes.

use super::adapter::{Adapter, AdapterInfo, F64, is_needed};
use super::allotment::{self, Allotment};
use crate::comm::Comm;
use crate::error::{Error, Result};
use crate::problem::Precision;
use itertools::Itertools;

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

impl DeviceChoice {
    /// This rank's adapter. The ranks of a node take the matching adapters in turn.
    pub fn adapter_for(&self, comm: &Comm, precision: Precision) -> Result<Adapter> {
        let mut adapters = Adapter::all();
        let mut infos = adapters.iter().map(|adapter| adapter.info.clone()).collect_vec();
        infos.iter_mut().for_each(|info| info.lacks.retain(|name| is_needed(name, precision)));
        let allotment = Allotment::from_environment();
        let allowed = allotment.usable(&infos);
        let gpu_expected = comm
            .any(allotment.names_a_gpu() || allowed.iter().any(|&index| !infos[index].is_software));
        let index = comm.agree(self.pick(&infos, &allowed, gpu_expected, comm.node_rank))?;
        let mut adapter = Adapter { precision, ..adapters.swap_remove(index) };
        let taken = infos[index].is_discrete.then(|| infos[index].pci_address.clone());
        let present = infos.iter().filter(|info| info.is_discrete).count();
        adapter.crowding = allotment::crowding(&comm.gather(&(comm.node, taken, present))?);
        // A software driver never refuses memory: the system kills the process instead.
        adapter.memory_share = host_memory()
            .filter(|_| adapter.info.is_software)
            .map(|bytes| bytes / comm.node_size as u64);
        Ok(adapter)
    }

    fn pick(
        &self,
        adapters: &[AdapterInfo],
        allowed: &[usize],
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
        // Naming an adapter overrides the allotment.
        let is_named = matches!(self, Self::Index(_) | Self::NamePart(_));
        let candidates = if is_named { (0..adapters.len()).collect() } else { allowed.to_vec() };
        let (usable, lacking): (Vec<_>, Vec<_>) = candidates
            .into_iter()
            .filter(matches)
            .partition(|&index| adapters[index].lacks.is_empty());
        if !usable.is_empty() {
            return Ok(usable[node_rank % usable.len()]);
        }
        let cause = match (lacking.first().map(|&index| &adapters[index]), self) {
            (Some(adapter), _) => format!(
                "{} lacks {}; choose another adapter with --device, or --device cpu for Mesa's \
                 software driver{}",
                adapter.name,
                adapter.lacks.join(" and "),
                if adapter.lacks == [F64] { ", or --set scheme.precision=f32" } else { "" },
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
            is_software: name == "llvmpipe",
            lacks: lacks.to_vec(),
            ..AdapterInfo::default()
        }
    }

    fn pick(which: &str, node: &[AdapterInfo], gpu_expected: bool, rank: usize) -> Result<usize> {
        DeviceChoice::from(which).pick(node, &Allotment::default().usable(node), gpu_expected, rank)
    }

    #[test]
    fn ranks_of_a_node_share_out_its_gpus() {
        let node = [adapter("llvmpipe", &[]), adapter("Card A", &[]), adapter("Card B", &[])];
        let taken = |which| [0, 1, 2, 3].map(|rank| pick(which, &node, true, rank).unwrap());
        assert_eq!(taken("auto"), [1, 2, 1, 2]);
        assert_eq!(["cpu", "1", "CARD b"].map(taken), [[0; 4], [1; 4], [2; 4]]);
    }

    #[test]
    fn a_gpu_without_f64_is_refused_and_not_replaced_by_the_cpu() {
        let node = [adapter("Laptop GPU", &[F64]), adapter("llvmpipe", &[])];
        let message = pick("auto", &node, true, 0).unwrap_err().message;
        assert!(message.starts_with("Laptop GPU lacks f64 arithmetic; choose"), "{message}");
        assert!(message.contains("scheme.precision=f32"));
    }

    #[test]
    fn software_is_automatic_only_in_a_job_without_gpus() {
        let node = [adapter("llvmpipe", &[])];
        assert_eq!(pick("auto", &node, false, 0).unwrap(), 0);
        assert!(pick("auto", &node, true, 0).unwrap_err().message.contains("--device cpu"));
    }
}
