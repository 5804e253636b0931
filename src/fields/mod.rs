//! A rank's share of the state on its device, and the ways to run kernels over it.

mod bands;
mod bricks;
mod column_shape;
mod columns;
mod exact_sum;
pub mod exposure;
mod packer;
mod patches;
mod tile;
mod totals;
mod transfer;

pub use bricks::{BrickKernel, BrickLaunch, BrickLayout, Bricks};
pub use column_shape::{ColumnShape, Tuning};
pub use columns::{ColumnKernel, Part};
pub use exact_sum::{DeviceSum, ExactSum};
pub use packer::Packer;
pub use patches::{PatchKernel, PatchList, PatchTable, as_grid};
pub use tile::{Tile, TileBuffers, Variable};
pub use totals::{STREAMING, TotalsKernel};
pub use transfer::Transfer;

use crate::error::Result;
use crate::gpu::{Gpu, Shader};
use crate::mesh::{Decomposition, Extent, IndexBox, Mesh};
use crate::problem::{Centring, Medium, StateField, Units};
use glam::IVec3;

/// A part of a tile that is small enough for the host to hold.
pub type Slab<'a> = (&'a Tile, IndexBox);

pub struct Fields {
    pub gpu: Gpu,
    pub decomposition: Decomposition,
    pub units: Units,
    /// The layers of ghosts round each tile.
    pub halo: IVec3,
    pub tiles: Vec<Tile>,
    pub medium: Medium,
    pub state_fields: Vec<StateField>,
    pub state: TileBuffers,
    /// Like the state: the one before it, or scratch.
    pub spare: TileBuffers,
    /// Which of the two is the state, for what else is kept twice.
    pub newest: usize,
}

impl Fields {
    pub fn new(
        gpu: &Gpu,
        decomposition: Decomposition,
        rank: usize,
        halo: IVec3,
        units: Units,
        medium: Medium,
        state_fields: Vec<StateField>,
    ) -> Result<Self> {
        let mesh = &decomposition.mesh;
        let tile = |(index, id)| {
            let cells = decomposition.cells_of(id);
            Tile { index, cells, owned: mesh.points_of(cells), stored: cells.grow(halo) }
        };
        let tiles: Vec<_> = decomposition.tiles_of(rank).points().enumerate().map(tile).collect();
        let copy = || TileBuffers::new(gpu, &tiles, state_fields.len());
        let (state, spare) = (copy()?, copy()?);
        Ok(Self {
            gpu: gpu.clone(),
            decomposition,
            units,
            halo,
            tiles,
            medium,
            state_fields,
            state,
            spare,
            newest: 0,
        })
    }

    pub fn mesh(&self) -> &Mesh {
        &self.decomposition.mesh
    }

    /// Room for `field_count` more fields, which are zero.
    pub fn allocate(&self, field_count: usize) -> Result<TileBuffers> {
        TileBuffers::new(&self.gpu, &self.tiles, field_count)
    }

    /// One for each tile.
    pub fn empty_tables(&self) -> Result<Vec<PatchTable>> {
        self.tiles.iter().map(|_| PatchTable::empty(&self.gpu)).collect()
    }

    /// This rank's cells and their ghosts.
    pub fn stored(&self) -> IndexBox {
        let of_tiles = self.tiles.iter().map(|tile| tile.stored);
        of_tiles.reduce(IndexBox::hull).expect("a rank has a tile")
    }

    /// Each field of the state, and where it is kept.
    pub fn variables(&self) -> impl Iterator<Item = (StateField, Variable<'_>)> {
        let numbered = self.state_fields.iter().copied().enumerate();
        numbered
            .map(|(number, field)| (field, self.state.variable(number, (field.unit)(self.units))))
    }

    /// This rank's part of a global array.
    pub fn slabs(&self, extent: Extent) -> impl Iterator<Item = Slab<'_>> {
        self.slabs_within(extent, IndexBox::ALL)
    }

    pub fn slabs_within(&self, extent: Extent, points: IndexBox) -> impl Iterator<Item = Slab<'_>> {
        self.tiles.iter().flat_map(move |tile| {
            let own = extent(self.mesh(), tile.cells).intersect(points);
            Transfer::slabs(own).map(move |slab| (tile, slab))
        })
    }

    /// Makes the state the spare copy, for a kernel to make the next state from.
    pub fn swap(&mut self) {
        std::mem::swap(&mut self.state, &mut self.spare);
        self.newest ^= 1;
    }

    /// The constants of the files in `shaders/fields` that describe the mesh and the gas.
    pub fn shader(&self) -> Shader {
        let (mesh, medium) = (self.mesh(), &self.medium);
        let width = mesh.width / self.units.length * mesh.axes().as_dvec3();
        let numbered = || self.state_fields.iter().copied().enumerate();
        let bits_of = |has: &dyn Fn(StateField) -> bool| -> i32 {
            numbered().map(|(number, field)| i32::from(has(field)) << number).sum()
        };
        let components =
            IVec3::from([0, 1, 2].map(|axis| bits_of(&|field| field.axis == Some(axis))));
        let shader = Shader::default()
            .constant("DIM", mesh.dim)
            .constant("PERIODIC", mesh.periodic | mesh.axes().cmpeq(IVec3::ZERO))
            .parameter("CELLS", mesh.cells)
            .parameter("HALO", self.halo)
            .factor("PER_WIDTH", width.map(|width| if width > 0.0 { width.recip() } else { 0.0 }))
            .constant("THIN", mesh.cells.cmple(self.halo).any())
            .constant("LOW_WALLS", mesh.walls[0])
            .constant("HIGH_WALLS", mesh.walls[1])
            .constant("AXISYMMETRIC", mesh.is_axisymmetric)
            .constant(
                "LEAST_RADIUS",
                if mesh.is_axisymmetric { mesh.min.y / mesh.width.y } else { 0.0 },
            )
            .constant("HAS_GRAVITY", medium.has_gravity())
            .constant("GRAVITY", medium.gravity * self.units.length / self.units.energy())
            .constant("GAMMA", medium.gamma)
            .constant("HAS_TRACER", medium.has_tracer)
            .constant("HAS_SEVERAL_GASES", medium.has_several_gases)
            .constant("REMAPS_BY_VOLUME", medium.remaps_by_volume)
            .constant("FIELDS", self.state.field_count)
            .constant("CELL_FIELDS", bits_of(&|field| field.centring == Centring::Cell))
            .constant("COMPONENT_FIELDS", components);
        let leading = numbered().take_while(|(_, field)| field.axis.is_none_or(|axis| axis == 0));
        leading.fold(shader, |shader, (number, field)| {
            shader.constant(&field.name.to_uppercase(), number)
        })
    }
}
