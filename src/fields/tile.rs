//! The boxes of a rank's chunk, and buffers that cover each with its ghosts.

use crate::error::Result;
use crate::gpu::{Binding, Buffer, Gpu, Word};
use crate::mesh::IndexBox;
use bytemuck::{Pod, Zeroable};
use glam::{IVec3, IVec4};

pub struct Tile {
    /// Its place among the rank's tiles.
    pub index: usize,
    pub cells: IndexBox,
    /// The points that this tile, and no other, is the source of.
    pub owned: IndexBox,
    /// Its cells and their ghosts: what each field of its buffers holds.
    pub stored: IndexBox,
}

/// `Launch` of `tile.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Launch {
    tile_origin: IVec3,
    field_length: i32,
    tile_extent: IVec3,
    slot: i32,
    first: IVec3,
    pub rows: i32,
    end: IVec3,
    pub bands_start: i32,
    core_first: IVec3,
    pub mode: i32,
    core_end: IVec4,
}

impl Launch {
    pub fn over(self, points: IndexBox, core: IndexBox) -> Self {
        Self {
            first: points.min,
            end: points.max,
            core_first: core.min,
            core_end: core.max.extend(0),
            ..self
        }
    }
}

impl Tile {
    pub fn launch(&self, slot: usize) -> Launch {
        Launch {
            tile_origin: self.stored.min,
            field_length: self.stored.count() as i32,
            tile_extent: self.stored.size(),
            slot: slot as i32,
            ..Launch::default()
        }
    }
}

/// A buffer for each tile, with one field after another.
pub struct TileBuffers {
    pub field_count: usize,
    buffers: Vec<Buffer<Word>>,
}

impl TileBuffers {
    pub(super) fn new(gpu: &Gpu, tiles: &[Tile], field_count: usize) -> Result<Self> {
        let buffers = tiles.iter().map(|tile| gpu.reals(field_count * tile.stored.count()));
        Ok(Self { field_count, buffers: buffers.collect::<Result<_>>()? })
    }

    pub fn clear(&self) {
        self.buffers.iter().for_each(|buffer| buffer.clear(buffer.len()));
    }

    pub fn named(&self, tile: &Tile, name: &'static str) -> Binding {
        self.buffers[tile.index].named(name)
    }

    /// Its field number `field`, whose values are in multiples of `unit`.
    pub fn variable(&self, field: usize, unit: f64) -> Variable<'_> {
        Variable { buffers: self, field, unit }
    }
}

/// One field on the device, as the host reads and writes it.
#[derive(Clone, Copy)]
pub struct Variable<'a> {
    pub(super) buffers: &'a TileBuffers,
    pub(super) field: usize,
    pub(super) unit: f64,
}
