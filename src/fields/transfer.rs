//! Moves one variable of a tile between host and device, a slab of bounded size at a time.

use super::{Fields, Packer, PatchList, PatchTable, Tile};
use crate::error::Result;
use crate::gpu::{Buffer, Download, Upload, Word};
use crate::mesh::IndexBox;

const MOST_SLAB_POINTS: usize = 1 << 20;

/// A value that a tile keeps at each of its points.
#[derive(Clone, Copy)]
pub enum Variable {
    Density,
    Energy,
    Velocity(usize),
    Viscosity,
    SolidFraction,
}

impl Variable {
    /// In the order of their fields.
    pub fn of_state(dim: usize) -> impl Iterator<Item = Self> {
        [Self::Density, Self::Energy].into_iter().chain((0..dim).map(Self::Velocity))
    }

    /// Its buffer, its place among that buffer's fields, and its unit.
    fn locate<'a>(self, fields: &Fields, tile: &'a Tile) -> (&'a Buffer<Word>, usize, f64) {
        let (state, units) = (fields.state(tile), fields.units);
        match self {
            Self::Density => (state, 0, units.density),
            Self::Energy => (state, 1, units.energy()),
            Self::Velocity(axis) => (state, 2 + axis, units.speed),
            Self::Viscosity => (&tile.viscosity, 0, units.pressure()),
            Self::SolidFraction => {
                (tile.solid_fraction.as_ref().expect("the problem has bodies"), 0, 1.0)
            }
        }
    }
}

pub struct Transfer {
    pack: Packer,
    unpack: Packer,
    table: PatchTable,
    parcel: Buffer<Word>,
    upload: Upload<Word>,
    download: Download<Word>,
}

impl Transfer {
    pub fn new(fields: &Fields) -> Result<Self> {
        let gpu = &fields.gpu;
        let largest_tile = fields.tiles.iter().map(|tile| tile.stored.count()).max().unwrap_or(0);
        let len = gpu.words_for(largest_tile.min(MOST_SLAB_POINTS));
        Ok(Self {
            pack: Packer::packing(fields)?,
            unpack: Packer::unpacking(fields)?,
            table: PatchTable::new(gpu, &PatchList::default())?,
            parcel: Buffer::new(gpu, len)?,
            upload: Upload::new(gpu, len)?,
            download: Download::new(gpu, len)?,
        })
    }

    /// `points` in pieces that can each be read or written at once.
    pub fn slabs(points: IndexBox) -> impl Iterator<Item = IndexBox> {
        points.slabs(MOST_SLAB_POINTS)
    }

    /// A variable over `slab`, in the deck's units.
    pub fn read(
        &mut self,
        fields: &Fields,
        tile: &Tile,
        variable: Variable,
        slab: IndexBox,
    ) -> Result<Vec<f64>> {
        let (buffer, field, unit) = variable.locate(fields, tile);
        self.select(field, slab)?;
        self.pack.launch(tile, buffer, 1, &self.table, self.parcel.named("parcel"));
        self.download.request(&self.parcel, fields.gpu.words_for(slab.count()));
        self.download.receive(|words| fields.gpu.decode_reals(words, slab.count(), unit))
    }

    /// The inverse of [`Self::read`].
    pub fn write(
        &mut self,
        fields: &Fields,
        tile: &Tile,
        variable: Variable,
        slab: IndexBox,
        values: &[f64],
    ) -> Result<()> {
        let (buffer, field, unit) = variable.locate(fields, tile);
        self.select(field, slab)?;
        self.upload.send(&fields.gpu.encode_reals(values, unit), &self.parcel)?;
        self.unpack.launch(tile, buffer, 1, &self.table, self.parcel.named("parcel"));
        Ok(())
    }

    fn select(&mut self, field: usize, slab: IndexBox) -> Result<()> {
        let mut list = PatchList::default();
        list.push(slab, field);
        self.table.rewrite(&list)
    }
}
