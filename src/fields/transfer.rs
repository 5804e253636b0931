//! Moves boxes of a tile between host and device, a slab of bounded size at a time.

use super::{Fields, Packer, PatchList, PatchTable, Tile};
use crate::error::Result;
use crate::gpu::{Buffer, Download, Upload};
use crate::mesh::IndexBox;

const MOST_SLAB_POINTS: usize = 1 << 19;

pub struct Transfer {
    pack: Packer,
    unpack: Packer,
    table: PatchTable,
    parcel: Buffer<f64>,
    upload: Upload<f64>,
    download: Download<f64>,
}

impl Transfer {
    pub fn new(fields: &Fields) -> Result<Self> {
        let gpu = &fields.gpu;
        let largest_tile = fields.tiles.iter().map(|tile| tile.stored.count()).max().unwrap_or(0);
        let len = fields.count() * largest_tile.min(MOST_SLAB_POINTS);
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

    /// Every field of `buffer` over `slab`, one after another, times its unit.
    pub fn read(
        &mut self,
        tile: &Tile,
        buffer: &Buffer<f64>,
        slab: IndexBox,
        units: &[f64],
    ) -> Result<Vec<f64>> {
        self.table.rewrite(&PatchList::packed([slab], units.len()))?;
        self.pack.launch(tile, buffer, &self.table, self.parcel.named("parcel"));
        let mut values = self.download.fetch(&self.parcel, units.len() * slab.count())?;
        scale(&mut values, units.iter().copied());
        Ok(values)
    }

    /// The inverse of [`Self::read`].
    pub fn write(
        &mut self,
        tile: &Tile,
        buffer: &Buffer<f64>,
        slab: IndexBox,
        units: &[f64],
        mut values: Vec<f64>,
    ) -> Result<()> {
        scale(&mut values, units.iter().map(|unit| unit.recip()));
        self.table.rewrite(&PatchList::packed([slab], units.len()))?;
        self.upload.send(&values, &self.parcel)?;
        self.unpack.launch(tile, buffer, &self.table, self.parcel.named("parcel"));
        Ok(())
    }
}

fn scale(fields: &mut [f64], factors: impl ExactSizeIterator<Item = f64>) {
    for (field, factor) in fields.chunks_mut(fields.len() / factors.len()).zip(factors) {
        field.iter_mut().for_each(|value| *value *= factor);
    }
}
