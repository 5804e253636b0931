//! Which boxes each tile sends to which: one rule for faces, edges, corners and periodic images.

use crate::mesh::{Decomposition, IndexBox, TileId};
use glam::IVec3;
use itertools::Itertools;
use std::collections::BTreeMap;

/// All that one tile gives another in a round.
pub struct Parcel {
    pub source: TileId,
    pub target: TileId,
    /// Each box in the source's indices, and in the target's. They differ across a periodic side.
    pub boxes: Vec<(IndexBox, IndexBox)>,
}

/// A set of messages that can all travel at once.
#[derive(Clone, Copy)]
pub struct Round {
    /// The ghost layers that earlier rounds have filled, which this one passes on.
    pub filled: IVec3,
    /// The layers that this one fills.
    pub fills: IVec3,
}

impl Round {
    /// The parcels that leave or reach a rank, in an order that all ranks agree on.
    pub fn parcels(self, decomposition: &Decomposition, rank: usize) -> Vec<Parcel> {
        let mut parcels = BTreeMap::new();
        for own in decomposition.tiles_of(rank).points() {
            for other in
                decomposition.neighbours(own, self.fills).into_iter().map(|(tile, _)| tile).unique()
            {
                for (source, target) in [(own, other), (other, own)] {
                    let key = (source.to_array(), target.to_array());
                    parcels
                        .entry(key)
                        .or_insert_with(|| self.parcel(decomposition, source, target));
                }
            }
        }
        parcels.into_values().filter(|parcel| !parcel.boxes.is_empty()).collect()
    }

    fn parcel(self, decomposition: &Decomposition, source: TileId, target: TileId) -> Parcel {
        let mesh = &decomposition.mesh;
        let held = |tile, depth| mesh.points_near(decomposition.cells_of(tile), depth);
        let (offered, wanted) = (held(source, self.filled), held(target, self.filled + self.fills));
        let images = decomposition.neighbours(target, self.fills).into_iter();
        let boxes = images
            .filter(|&(tile, shift)| tile == source && (source != target || shift != IVec3::ZERO))
            .map(|(_, shift)| {
                (offered.intersect(wanted.shift(-shift)), offered.shift(shift).intersect(wanted))
            });
        Parcel { source, target, boxes: boxes.filter(|(sent, _)| !sent.is_empty()).collect() }
    }
}
