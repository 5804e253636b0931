//! A rank's share of the state on its device, and the ways to run kernels over it.

mod columns;
mod exact_sum;
mod parcel;
mod patches;
mod tile;
mod transfer;

pub use columns::{ColumnKernel, ColumnShape, Fit, Part};
pub use exact_sum::ExactSum;
pub use parcel::Packer;
pub use patches::{PatchKernel, PatchList, PatchTable};
pub use tile::Tile;
pub use transfer::{Transfer, Variable};

use crate::error::Result;
use crate::gpu::{Buffer, Gpu, Shader, Word, wgsl};
use crate::mesh::{Decomposition, Extent, IndexBox, Mesh};
use crate::problem::Units;
use glam::IVec3;

/// A part of a tile that is small enough for the host to hold.
pub type Slab<'a> = (&'a Tile, IndexBox);

/// Picks one of each tile's buffers, as [`Fields::state`] does.
pub type FieldSet = for<'a> fn(&'a Fields, &'a Tile) -> &'a Buffer<Word>;

pub struct Fields {
    pub gpu: Gpu,
    pub decomposition: Decomposition,
    pub units: Units,
    /// The layers of ghosts round each tile.
    pub halo: IVec3,
    pub tiles: Vec<Tile>,
    pub gamma: f64,
    /// Which of each tile's two copies holds the state.
    current: usize,
}

impl Fields {
    pub fn new(
        gpu: &Gpu,
        decomposition: Decomposition,
        rank: usize,
        halo: IVec3,
        units: Units,
        gamma: f64,
    ) -> Result<Self> {
        let tiles = decomposition
            .tiles_of(rank)
            .points()
            .map(|id| Tile::new(gpu, &decomposition, id, halo));
        let tiles = tiles.collect::<Result<_>>()?;
        Ok(Self { gpu: gpu.clone(), decomposition, units, halo, tiles, gamma, current: 0 })
    }

    pub fn mesh(&self) -> &Mesh {
        &self.decomposition.mesh
    }

    /// How many fields the state has.
    pub fn count(&self) -> usize {
        state_fields(self.mesh())
    }

    /// This rank's part of a global array.
    pub fn slabs(&self, extent: Extent) -> impl Iterator<Item = Slab<'_>> {
        self.tiles.iter().flat_map(move |tile| {
            Transfer::slabs(extent(self.mesh(), tile.cells)).map(move |slab| (tile, slab))
        })
    }

    pub fn state<'a>(&self, tile: &'a Tile) -> &'a Buffer<Word> {
        &tile.copies[self.current]
    }

    /// The copy that is not the state: the one before it, or scratch.
    pub fn spare<'a>(&self, tile: &'a Tile) -> &'a Buffer<Word> {
        &tile.copies[1 - self.current]
    }

    /// Makes the state the spare copy, for a kernel to make the next state from.
    pub fn swap(&mut self) {
        self.current = 1 - self.current;
    }

    /// What every kernel over tiles starts with.
    pub fn shader(&self) -> Shader {
        let mesh = self.mesh();
        let width = mesh.width / self.units.length * mesh.axes().as_dvec3();
        Shader::default()
            .constant("DIM", mesh.dim)
            .constant("CELLS", mesh.cells)
            .constant("PERIODIC", mesh.periodic | mesh.axes().cmpeq(IVec3::ZERO))
            .constant("PER_WIDTH", width.map(|width| if width > 0.0 { width.recip() } else { 0.0 }))
            .constant("GAMMA", self.gamma)
            .files(wgsl!["fields/mesh", "fields/tile", "fields/ideal_gas"])
    }

    /// Adds to `shader` the reflection of points up to `depth` beyond the domain.
    pub fn with_mirrors(&self, shader: Shader, depth: IVec3) -> Shader {
        shader.constant("THIN", self.mesh().cells.cmple(depth).any()).files(wgsl!["fields/mirror"])
    }
}

/// Density, energy, and a velocity for each axis.
pub fn state_fields(mesh: &Mesh) -> usize {
    2 + mesh.dim
}
