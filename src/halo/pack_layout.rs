//! Where copies lie in a flat buffer, with each peer's together as one message.

use super::cargo::{Cargo, FieldBox};
use super::plan::TileCopy;
use crate::comm::Message;
use crate::error::Result;
use crate::fields::{Fields, Packer, PatchList, PatchTable, TileBuffers};
use crate::gpu::{Buffer, Word};
use crate::mesh::TileId;
use itertools::Itertools;
use std::ops::Range;

pub struct PackLayout {
    pub messages: Vec<Message>,
    /// In words.
    pub len: usize,
    items: Vec<Item>,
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
    /// The tile at this end of a copy, and the one at the other.
    pub fn tiles_of(self, copy: &TileCopy) -> (TileId, TileId) {
        match self {
            Self::Source => (copy.source, copy.target),
            Self::Target => (copy.target, copy.source),
        }
    }
}

impl PackLayout {
    /// For the rank that holds this `end` of the copies.
    pub fn new<'a>(
        fields: &Fields,
        cargo: &Cargo,
        copies: impl IntoIterator<Item = &'a TileCopy>,
        end: End,
    ) -> Result<Self> {
        let decomposition = &fields.decomposition;
        let gpu = &fields.gpu;
        let peer_of = |copy: &&TileCopy| decomposition.rank_of(end.tiles_of(copy).1);
        let mut pack_layout = Self { messages: Vec::new(), len: 0, items: Vec::new() };
        for (peer, copies) in &copies.into_iter().sorted_by_key(peer_of).chunk_by(peer_of) {
            let start = pack_layout.len;
            for copy in copies {
                let mut list = PatchList::default();
                for ends in copy.field_boxes(cargo, decomposition) {
                    let FieldBox { points, fields } = &ends[end as usize];
                    list.push_with_room(*points, fields.start, fields.len());
                }
                let words = gpu.words_for(list.values());
                let own = end.tiles_of(copy).0;
                pack_layout.items.push(Item {
                    tile: decomposition.tiles_of(decomposition.rank_of(own)).index_of(own),
                    table: PatchTable::new(gpu, &list)?,
                    values: pack_layout.len..pack_layout.len + words,
                });
                pack_layout.len += words.next_multiple_of(Buffer::<Word>::ALIGNMENT);
            }
            pack_layout.messages.push(Message { peer, values: start..pack_layout.len });
        }
        Ok(pack_layout)
    }

    /// Packs or unpacks every copy, in order.
    pub fn copy(
        &self,
        packer: &Packer,
        fields: &Fields,
        buffers: &TileBuffers,
        flat: &Buffer<Word>,
    ) {
        for item in &self.items {
            let tile = &fields.tiles[item.tile];
            packer.launch(
                tile,
                buffers,
                &item.table,
                flat.part_named(item.values.clone(), "packed"),
            );
        }
    }
}
