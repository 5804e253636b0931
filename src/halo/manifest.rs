//! Where parcels lie in a flat buffer, with each peer's together as one message.

use super::plan::Parcel;
use crate::comm::Message;
use crate::error::Result;
use crate::fields::{FieldSet, Fields, Packer, PatchList, PatchTable};
use crate::gpu::{Buffer, Word};
use crate::mesh::TileId;
use itertools::Itertools;
use std::ops::Range;

pub struct Manifest {
    pub messages: Vec<Message>,
    /// In words.
    pub len: usize,
    items: Vec<Item>,
    field_set: FieldSet,
    field_count: usize,
}

struct Item {
    tile: usize,
    table: PatchTable,
    values: Range<usize>,
}

#[derive(Clone, Copy)]
pub enum End {
    Source,
    Target,
}

impl End {
    /// The tile at this end of a parcel, and the one at the other.
    pub fn tiles_of(self, parcel: &Parcel) -> (TileId, TileId) {
        match self {
            Self::Source => (parcel.source, parcel.target),
            Self::Target => (parcel.target, parcel.source),
        }
    }
}

impl Manifest {
    /// For the rank that holds this `end` of the parcels.
    pub fn new<'a>(
        fields: &Fields,
        field_set: FieldSet,
        parcels: impl IntoIterator<Item = &'a Parcel>,
        end: End,
    ) -> Result<Self> {
        let decomposition = &fields.decomposition;
        let (gpu, tile) = (&fields.gpu, &fields.tiles[0]);
        let field_count = field_set(fields, tile).len() * gpu.reals_a_word() / tile.stored.count();
        let peer_of = |parcel: &&Parcel| decomposition.rank_of(end.tiles_of(parcel).1);
        let mut manifest =
            Self { messages: Vec::new(), len: 0, items: Vec::new(), field_set, field_count };
        for (peer, parcels) in &parcels.into_iter().sorted_by_key(peer_of).chunk_by(peer_of) {
            let start = manifest.len;
            for parcel in parcels {
                let boxes =
                    parcel.boxes.iter().map(|&(sent, received)| [sent, received][end as usize]);
                let list = PatchList::packed(boxes, field_count);
                let words = gpu.words_for(list.values());
                let own = end.tiles_of(parcel).0;
                manifest.items.push(Item {
                    tile: decomposition.tiles_of(decomposition.rank_of(own)).index_of(own),
                    table: PatchTable::new(gpu, &list)?,
                    values: manifest.len..manifest.len + words,
                });
                manifest.len += words.next_multiple_of(Buffer::<Word>::ALIGNMENT);
            }
            manifest.messages.push(Message { peer, values: start..manifest.len });
        }
        Ok(manifest)
    }

    /// Packs or unpacks every parcel, in order.
    pub fn copy(&self, packer: &Packer, fields: &Fields, flat: &Buffer<Word>) {
        for item in &self.items {
            let tile = &fields.tiles[item.tile];
            packer.launch(
                tile,
                (self.field_set)(fields, tile),
                self.field_count,
                &item.table,
                flat.part_named(item.values.clone(), "parcel"),
            );
        }
    }
}
