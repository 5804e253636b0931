//! A hash of every bit of some fields, the same for any ranks and tiles.

use crate::comm::Comm;
use crate::error::Result;
use crate::fields::{ColumnKernel, ColumnShape, Fields, Part, STREAMING, TileBuffers};
use crate::gpu::{Buffer, Download};
use crate::problem::{Centring, StateField};

pub struct StateHasher {
    kernel: ColumnKernel,
    field_units: Buffer<f64>,
    hash: Buffer<u64>,
    download: Download<u64>,
}

impl StateHasher {
    /// For buffers that hold the fields `hashed`.
    pub fn new(fields: &Fields, hashed: &[StateField]) -> Result<Self> {
        let gpu = &fields.gpu;
        let units = hashed.iter().map(|field| (field.unit)(fields.units));
        let on_cells = hashed.iter().map(|field| i32::from(field.centring == Centring::Cell));
        let shader = fields
            .shader()
            .constant("HASHED_FIELDS", hashed.len())
            .constant("HASHED_CELL_FIELDS", on_cells.rfold(0, |bits, bit| bits << 1 | bit))
            .file("diagnostics/state_hash");
        Ok(Self {
            kernel: ColumnKernel::new(
                fields,
                shader,
                "hash_state",
                ColumnShape::independent(fields, STREAMING),
            )?,
            field_units: Buffer::holding(gpu, &units.collect::<Vec<_>>())?,
            hash: Buffer::new(gpu, 1)?,
            download: Download::new(gpu, 1)?,
        })
    }

    pub fn hash(&mut self, fields: &Fields, buffers: &TileBuffers, comm: &Comm) -> Result<u64> {
        self.hash.clear(1);
        for tile in &fields.tiles {
            let bindings = [
                buffers.named(tile, "state"),
                self.field_units.named("field_units"),
                self.hash.named("hash"),
            ];
            self.kernel.launch(tile, tile.owned, Part::Whole, &bindings);
        }
        let of_each_rank = comm.concatenate(self.download.fetch(&self.hash, 1)?)?;
        Ok(of_each_rank.into_iter().fold(0, u64::wrapping_add))
    }
}
