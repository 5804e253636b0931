//! Moves one variable of a tile between host and device, a slab of bounded size at a time.

use super::{Fields, Packer, PatchList, PatchTable, Slab, Variable};
use crate::error::Result;
use crate::gpu::{Buffer, Download, Gpu, Upload, Word};
use crate::mesh::IndexBox;

const MOST_SLAB_POINTS: usize = 1 << 20;

pub struct Transfer {
    gpu: Gpu,
    pack: Packer,
    unpack: Packer,
    table: PatchTable,
    packed: Buffer<Word>,
    upload: Upload<Word>,
    download: Download<Word>,
}

impl Transfer {
    pub fn new(fields: &Fields) -> Result<Self> {
        let gpu = &fields.gpu;
        let largest_tile = fields.tiles.iter().map(|tile| tile.stored.count()).max().unwrap_or(0);
        let len = gpu.words_for(largest_tile.min(MOST_SLAB_POINTS));
        Ok(Self {
            gpu: gpu.clone(),
            pack: Packer::packing(fields)?,
            unpack: Packer::unpacking(fields)?,
            table: PatchTable::empty(gpu)?,
            packed: Buffer::new(gpu, len)?,
            upload: Upload::new(gpu, len)?,
            download: Download::new(gpu, len)?,
        })
    }

    /// `points` in pieces that can each be read or written at once.
    pub fn slabs(points: IndexBox) -> impl Iterator<Item = IndexBox> {
        points.slabs(MOST_SLAB_POINTS)
    }

    /// A variable over a slab, in the deck's units.
    pub fn read(&mut self, variable: Variable, (tile, points): Slab) -> Result<Vec<f64>> {
        self.select(variable, points)?;
        self.pack.launch(tile, variable.buffers, &self.table, self.packed.named("packed"));
        self.download.request(&self.packed, self.gpu.words_for(points.count()));
        self.download.receive(|words| self.gpu.decode_reals(words, points.count(), variable.unit))
    }

    /// The inverse of [`Self::read`].
    pub fn write(
        &mut self,
        variable: Variable,
        (tile, points): Slab,
        values: &[f64],
    ) -> Result<()> {
        self.select(variable, points)?;
        self.upload.send(&self.gpu.encode_reals(values, variable.unit), &self.packed)?;
        self.unpack.launch(tile, variable.buffers, &self.table, self.packed.named("packed"));
        Ok(())
    }

    fn select(&mut self, variable: Variable, points: IndexBox) -> Result<()> {
        let mut list = PatchList::default();
        list.push_with_room(points, variable.field, 1);
        self.table.rewrite(&list)
    }
}
