//! Packs boxes of a tile's fields into a flat parcel, and unpacks them.

use super::{Fields, PatchKernel, PatchTable, Tile};
use crate::error::Result;
use crate::gpu::{Binding, Buffer, Word, wgsl};

pub struct Packer(PatchKernel);

impl Packer {
    /// From fields to a parcel.
    pub fn packing(fields: &Fields) -> Result<Self> {
        Self::new(fields, "pack")
    }

    /// From a parcel to fields.
    pub fn unpacking(fields: &Fields) -> Result<Self> {
        Self::new(fields, "unpack")
    }

    /// The same, adding to what the fields hold.
    pub fn adding(fields: &Fields) -> Result<Self> {
        Self::new(fields, "unpack_adding")
    }

    fn new(fields: &Fields, name: &'static str) -> Result<Self> {
        PatchKernel::new(&fields.gpu, fields.shader().files(wgsl!["fields/parcel"]), name).map(Self)
    }

    /// Copies `field_count` fields of `buffer` over each box of `table`, from that of its tag on.
    pub fn launch(
        &self,
        tile: &Tile,
        buffer: &Buffer<Word>,
        field_count: usize,
        table: &PatchTable,
        parcel: Binding,
    ) {
        self.0.launch(tile, table, field_count, &[buffer.named("fields"), parcel]);
    }
}
