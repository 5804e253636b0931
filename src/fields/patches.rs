//! Kernels that do a table of boxes in one launch, as `patches.wgsl` describes.

use super::tile::{Launch, Tile};
use crate::error::Result;
use crate::gpu::{Binding, Gpu, Hints, Kernel, Shader, StreamedBuffer};
use crate::mesh::IndexBox;
use bytemuck::{Pod, Zeroable};
use glam::{IVec3, UVec3};

/// Of a workgroup.
const LANES: usize = 128;

/// Vulkan promises no more workgroups than this on an axis.
const MOST_GROUPS: u32 = 65_535;

/// At least so many workgroups, as x and y.
pub fn as_grid(groups: u32) -> UVec3 {
    let rows = groups.div_ceil(MOST_GROUPS);
    UVec3::new(groups.div_ceil(rows.max(1)), rows, 1)
}

/// `Patch` of `patches.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Patch {
    first: IVec3,
    first_group: u32,
    size: IVec3,
    tag: i32,
    offset: i32,
    channels: i32,
    candidates: [u32; 2],
}

/// A table in the making.
#[derive(Default)]
pub struct PatchList {
    patches: Vec<Patch>,
    groups: u32,
    values: usize,
}

impl PatchList {
    pub fn push(&mut self, points: IndexBox, tag: usize) {
        self.push_with_room(points, tag, 0);
    }

    /// Also makes room in the flat buffer, for `channels` values at each point.
    pub fn push_with_room(&mut self, points: IndexBox, tag: usize, channels: usize) {
        if points.is_empty() {
            return;
        }
        self.patches.push(Patch {
            first: points.min,
            first_group: self.groups,
            size: points.size(),
            tag: tag as i32,
            offset: self.values as i32,
            channels: channels as i32,
            ..Patch::zeroed()
        });
        self.groups += points.count().div_ceil(LANES) as u32;
        self.values += channels * points.count();
    }

    /// The length of the flat buffer.
    pub fn values(&self) -> usize {
        self.values
    }

    /// The workgroups of a launch come in runs of this many, and no more runs than patches.
    fn run_length(&self) -> u32 {
        as_grid(self.groups).element_product().div_ceil(self.patches.len().max(1) as u32)
    }

    /// With the index that spares each workgroup a search of the whole table.
    fn entries(&self) -> Vec<Patch> {
        let (run, mut passed) = (self.run_length(), 0);
        let mut count_starts_up_to = |group: u32| {
            passed +=
                self.patches[passed..].iter().take_while(|next| next.first_group <= group).count();
            passed as u32
        };
        let indexed = |(patch, number): (&Patch, u32)| {
            let first = count_starts_up_to(number * run) - 1;
            Patch { candidates: [first, count_starts_up_to((number + 1) * run - 1)], ..*patch }
        };
        self.patches.iter().zip(0..).map(indexed).collect()
    }
}

pub struct PatchTable {
    buffer: StreamedBuffer<Patch>,
    groups: u32,
    run_length: u32,
}

impl PatchTable {
    pub fn new(gpu: &Gpu, list: &PatchList) -> Result<Self> {
        Ok(Self {
            buffer: StreamedBuffer::holding(gpu, &list.entries())?,
            run_length: list.run_length(),
            groups: list.groups,
        })
    }

    pub fn empty(gpu: &Gpu) -> Result<Self> {
        Self::new(gpu, &PatchList::default())
    }

    pub fn rewrite(&mut self, list: &PatchList) -> Result<()> {
        (self.groups, self.run_length) = (list.groups, list.run_length());
        self.buffer.replace(&list.entries())
    }
}

pub struct PatchKernel {
    kernel: Kernel,
}

impl PatchKernel {
    pub fn new(gpu: &Gpu, shader: Shader, name: &'static str) -> Result<Self> {
        Self::tuned(gpu, shader, name, None)
    }

    /// The same, with registers for `resident` workgroups on a multiprocessor.
    pub fn tuned(
        gpu: &Gpu,
        shader: Shader,
        name: &'static str,
        resident: Option<usize>,
    ) -> Result<Self> {
        let shader = shader.constant("PATCH_LANES", LANES);
        Ok(Self { kernel: Kernel::tuned(gpu, &shader, name, Hints::resident(resident))? })
    }

    pub fn launch(&self, tile: &Tile, table: &PatchTable, bindings: &[Binding]) {
        self.launch_for_slot(tile, table, 0, bindings);
    }

    /// For a kernel that writes to `slot` of a `StepLog`.
    pub fn launch_for_slot(
        &self,
        tile: &Tile,
        table: &PatchTable,
        slot: usize,
        bindings: &[Binding],
    ) {
        self.run(tile.launch(slot), table, bindings);
    }

    /// For a kernel that has several ways to work.
    pub fn launch_in_mode(&self, tile: &Tile, table: &PatchTable, mode: i32, bindings: &[Binding]) {
        let mut launch = tile.launch(0);
        launch.mode = mode;
        self.run(launch, table, bindings);
    }

    fn run(&self, mut launch: Launch, table: &PatchTable, bindings: &[Binding]) {
        launch.rows = table.run_length as i32;
        self.kernel.launch(
            &[bindings, &[table.buffer.named("patches")]].concat(),
            &launch,
            as_grid(table.groups),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn each_workgroup_has_its_patch_among_its_candidates(sizes in prop::collection::vec(1..1_000_000, 1..40)) {
            let mut list = PatchList::default();
            sizes.iter().for_each(|&size| list.push(IndexBox::new(IVec3::ZERO, IVec3::ONE.with_x(size)), 0));
            let (entries, run) = (list.entries(), list.run_length());
            let last = as_grid(list.groups).element_product() - 1;
            let starts = entries.iter().flat_map(|entry| [entry.first_group.max(1) - 1, entry.first_group]);
            for group in starts.chain([last]) {
                let [first, end] = entries[(group / run) as usize].candidates;
                let own = entries.partition_point(|entry| entry.first_group <= group) - 1;
                prop_assert!((first..end).contains(&(own as u32)) && end as usize <= entries.len());
            }
        }
    }
}
