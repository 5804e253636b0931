//! A device as a back end shows it, and what the kernels need of it.

use super::backend::{Backend, Device};
use super::{cuda, vulkan};
use crate::error::Result;
use crate::problem::Precision;
use itertools::Itertools;
use std::cmp::Reverse;
use std::num::NonZero;

pub(super) const F64: &str = "f64 arithmetic";

const FUSING_VARIABLE: &str = "CLOVERLEAF_ALWAYS_FUSE";

pub(super) fn is_needed(feature: &str, precision: Precision) -> bool {
    feature != F64 || precision == Precision::F64
}

#[derive(Clone)]
pub struct Adapter {
    /// Its place among its back end's, which `--device` knows it by.
    pub index: usize,
    pub info: AdapterInfo,
    /// What it has been chosen for.
    pub precision: Precision,
    /// Only tests set this for a software adapter.
    pub is_tuned_for_a_gpu: bool,
    /// Whether kernels that are fused only on a large mesh are so on any, in order to try them.
    pub always_fuses: bool,
    /// Whether all the job's ranks take turns on this one.
    pub serves_every_rank: bool,
    /// The most memory that this rank may take, if that is known before allocating.
    pub(super) memory_share: Option<u64>,
    /// How the job could make better use of its GPUs.
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Maker {
    Nvidia,
    Amd,
    Intel,
    #[default]
    Other,
}

#[derive(Clone, Debug, Default)]
pub struct AdapterInfo {
    pub backend: Backend,
    pub maker: Maker,
    pub name: String,
    pub driver: String,
    pub is_software: bool,
    pub is_discrete: bool,
    /// Empty if the driver gives none.
    pub pci_address: String,
    /// As its maker's tools show it.
    pub uuid: String,
    pub largest_binding: u64,
    pub largest_buffer: u64,
    pub workgroup_bytes: u32,
    pub workgroup_lanes: u32,
    /// Or AMD's compute units. Other makers' drivers do not say.
    pub multiprocessors: Option<NonZero<u32>>,
    /// The size of its L2 cache, which only CUDA tells.
    pub cache_bytes: Option<u32>,
    /// What the kernels need and this adapter lacks.
    pub lacks: Vec<&'static str>,
}

impl Backend {
    /// The error says why this back end cannot start here.
    pub fn adapters(self) -> Result<Vec<AdapterInfo>> {
        match self {
            Self::Vulkan => Ok(vulkan::adapters()),
            Self::Cuda => cuda::adapters(),
        }
    }
}

impl Adapter {
    pub(super) fn new(index: usize, info: AdapterInfo, precision: Precision) -> Self {
        let is_tuned_for_a_gpu = !info.is_software;
        Self {
            index,
            info,
            precision,
            is_tuned_for_a_gpu,
            always_fuses: std::env::var_os(FUSING_VARIABLE).is_some(),
            serves_every_rank: true,
            memory_share: None,
            warnings: Vec::new(),
        }
    }

    /// Whether a function rounds alike in every kernel, and at every place in one. The translation to
    /// CUDA sees to that. No Vulkan driver promises it, but the suite holds the software driver to it.
    pub fn rounds_as_written(&self) -> bool {
        self.info.backend == Backend::Cuda || self.info.is_software
    }

    /// The same card through the other back end, if that can run it too.
    pub fn on_other_backend(&self) -> Option<Self> {
        let is_same =
            |other: &AdapterInfo| other.is_same_card(&self.info) && other.is_usable(self.precision);
        let others = self.info.is_discrete.then(|| self.info.backend.other().adapters().ok())??;
        let (index, info) = others.into_iter().enumerate().find(|(_, other)| is_same(other))?;
        Some(Self::new(index, info, self.precision))
    }

    pub(super) fn open(&self) -> Result<Box<dyn Device>> {
        Ok(match self.info.backend {
            Backend::Vulkan => Box::new(vulkan::Vulkan::open(self.index, self.precision)?),
            Backend::Cuda => Box::new(cuda::Cuda::open(self.index)?),
        })
    }
}

impl AdapterInfo {
    /// What tells it from a node's other GPUs. The MIG slices of a card share an address.
    pub fn card(&self) -> String {
        format!("{} {}", self.pci_address, self.uuid)
    }

    /// Two drivers need not give a card the same UUID, and virtual cards may all give their host's.
    fn is_same_card(&self, other: &Self) -> bool {
        // Ranks that took two software drivers in turn would not have the bits of one rank.
        if self.is_software || other.is_software {
            return self.is_software == other.is_software;
        }
        let has_same_uuid = !self.uuid.is_empty() && self.uuid == other.uuid;
        if self.pci_address.is_empty() || other.pci_address.is_empty() {
            return has_same_uuid;
        }
        self.pci_address == other.pci_address && (has_same_uuid || self.driver != other.driver)
    }

    fn is_usable(&self, precision: Precision) -> bool {
        !self.lacks.iter().any(|feature| is_needed(feature, precision))
    }
}

/// In the order of their addresses. Of a card's drivers, the one that lacks least is taken, and then
/// the last by name, so that nodes that list them in other orders still agree.
pub(super) fn one_for_each_card(
    indices: impl IntoIterator<Item = usize>,
    adapters: &[AdapterInfo],
) -> Vec<usize> {
    let rank = |&index: &usize| (adapters[index].lacks.len(), Reverse(&adapters[index].driver));
    let mut cards: Vec<usize> = Vec::new();
    for index in indices.into_iter().sorted_by_key(rank) {
        if !cards.iter().any(|&taken| adapters[taken].is_same_card(&adapters[index])) {
            cards.push(index);
        }
    }
    cards.sort_by_key(|&index| (&adapters[index].pci_address, index));
    cards
}

pub(super) fn pci_address(domain: u32, bus: u32, device: u32, function: u32) -> String {
    match (domain, bus, device) {
        (0, 0, 0) => String::new(),
        _ => format!("{domain:04x}:{bus:02x}:{device:02x}.{function}"),
    }
}

/// As NVIDIA's tools write it.
pub(super) fn uuid(bytes: [u8; 16]) -> String {
    let digits = bytes.map(|byte| format!("{byte:02x}"));
    let groups = [0..4, 4..6, 6..8, 8..10, 10..16].map(|group| digits[group].concat());
    format!("GPU-{}", groups.join("-"))
}
