//! Kernels that do a table of boxes in one launch, as `patches.wgsl` describes.

use super::Tile;
use crate::error::Result;
use crate::gpu::{Binding, Gpu, Kernel, Shader, StreamedBuffer, wgsl};
use crate::mesh::IndexBox;
use bytemuck::{Pod, Zeroable};
use glam::{IVec3, UVec3};

const PATCH_LANES: usize = 128;
/// Vulkan promises no more workgroups than this on an axis.
const MOST_GROUPS: u32 = 65_535;

/// `Patch` of `patches.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Patch {
    first: IVec3,
    first_group: u32,
    size: IVec3,
    tag: i32,
    frame_first: IVec3,
    offset: i32,
    frame_size: IVec3,
    table_length: u32,
}

/// A table in the making.
#[derive(Default)]
pub struct PatchList {
    patches: Vec<Patch>,
    groups: u32,
    values: usize,
}

impl PatchList {
    /// Each box with `channels` values a point, one box after another in the flat buffer.
    pub fn packed(boxes: impl IntoIterator<Item = IndexBox>, channels: usize) -> Self {
        let mut list = Self::default();
        boxes.into_iter().for_each(|points| list.push_framed(points, points, channels));
        list
    }

    /// Adds `points`, and room in the flat buffer for `channels` values at each point of `frame`.
    pub fn push_framed(&mut self, points: IndexBox, frame: IndexBox, channels: usize) {
        self.push(points, 0, frame, channels);
    }

    pub fn push_tagged(&mut self, points: IndexBox, tag: usize) {
        self.push(points, tag, points, 0);
    }

    fn push(&mut self, points: IndexBox, tag: usize, frame: IndexBox, channels: usize) {
        if points.is_empty() {
            return;
        }
        self.patches.push(Patch {
            first: points.min,
            first_group: self.groups,
            size: points.size(),
            tag: tag as i32,
            frame_first: frame.min,
            offset: self.values as i32,
            frame_size: frame.size(),
            table_length: 0,
        });
        self.patches[0].table_length += 1;
        self.groups += points.count().div_ceil(PATCH_LANES) as u32;
        self.values += channels * frame.count();
    }

    /// The length of the flat buffer.
    pub fn values(&self) -> usize {
        self.values
    }
}

pub struct PatchTable {
    buffer: StreamedBuffer<Patch>,
    groups: u32,
}

impl PatchTable {
    pub fn new(gpu: &Gpu, list: &PatchList) -> Result<Self> {
        Ok(Self { buffer: StreamedBuffer::holding(gpu, &list.patches)?, groups: list.groups })
    }

    pub fn rewrite(&mut self, list: &PatchList) -> Result<()> {
        self.groups = list.groups;
        self.buffer.replace(&list.patches)
    }
}

pub struct PatchKernel(Kernel);

impl PatchKernel {
    pub fn new(gpu: &Gpu, shader: Shader, name: &'static str) -> Result<Self> {
        let shader = shader.constant("PATCH_LANES", PATCH_LANES).files(wgsl!["fields/patches"]);
        Kernel::new(gpu, &shader, name).map(Self)
    }

    pub fn launch(&self, tile: &Tile, table: &PatchTable, argument: usize, bindings: &[Binding]) {
        let rows = table.groups.div_ceil(MOST_GROUPS);
        let groups = UVec3::new(table.groups.div_ceil(rows.max(1)), rows, 1);
        self.0.launch(
            &[bindings, &[table.buffer.named("patches")]].concat(),
            &tile.launch(argument),
            groups,
        );
    }
}
