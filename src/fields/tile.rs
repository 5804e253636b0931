//! A box of a rank's chunk, with its own buffers and ghosts.

use super::state_fields;
use crate::error::Result;
use crate::gpu::{Binding, Buffer, Gpu, Word};
use crate::mesh::{Decomposition, IndexBox, TileId};
use bytemuck::{Pod, Zeroable};
use glam::IVec3;

pub struct Tile {
    pub cells: IndexBox,
    /// The points that this tile, and no other, is the source of.
    pub owned: IndexBox,
    /// Its cells and their ghosts: what each field of its buffers holds.
    pub stored: IndexBox,
    pub viscosity: Buffer<Word>,
    /// Of the velocity. Finding it again would cost a step's kernel many loads and registers.
    pub divergence: Buffer<Word>,
    /// The share of each cell that bodies fill, if there are any.
    pub solid_fraction: Option<Buffer<Word>>,
    pub(super) copies: [Buffer<Word>; 2],
}

/// `Launch` of `tile.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Launch {
    origin: IVec3,
    field_length: i32,
    extent: IVec3,
    argument: i32,
    pub first: IVec3,
    pub rows: i32,
    pub end: IVec3,
    pub does_core: u32,
    pub core: [glam::IVec4; 2],
}

impl Tile {
    pub(super) fn new(
        gpu: &Gpu,
        decomposition: &Decomposition,
        id: TileId,
        halo: IVec3,
    ) -> Result<Self> {
        let (mesh, cells) = (&decomposition.mesh, decomposition.cells_of(id));
        let stored = cells.grow(halo);
        let copy = || gpu.reals(state_fields(mesh) * stored.count());
        let copies = [copy()?, copy()?];
        Ok(Self {
            cells,
            owned: mesh.points_of(cells),
            stored,
            viscosity: gpu.reals(stored.count())?,
            divergence: gpu.reals(stored.count())?,
            solid_fraction: None,
            copies,
        })
    }

    /// For a kernel that steps from one copy of the state to the other.
    pub fn step_bindings(&self, from: &Buffer<Word>, to: &Buffer<Word>) -> Vec<Binding> {
        vec![
            from.named("state"),
            to.named("new_state"),
            self.viscosity.named("viscosity"),
            self.divergence.named("divergence"),
        ]
    }

    /// Without bodies no kernel reads it, and any buffer will do.
    pub fn solid_binding(&self) -> Binding {
        self.solid_fraction.as_ref().unwrap_or(&self.viscosity).named("solid_fraction")
    }

    pub(super) fn launch(&self, argument: usize) -> Launch {
        Launch {
            origin: self.stored.min,
            field_length: self.stored.count() as i32,
            extent: self.stored.size(),
            argument: argument as i32,
            ..Launch::default()
        }
    }
}
