//! Which boxes each tile sends to which: one rule for faces, edges, corners and periodic images.

use super::cargo::{Cargo, FieldBox};
use crate::mesh::{Decomposition, IndexBox, TileId};
use crate::problem::Route;
use glam::IVec3;
use itertools::Itertools;
use std::collections::BTreeMap;

/// All that one tile gives another in a round.
#[derive(Clone, PartialEq)]
pub struct TileCopy {
    pub source: TileId,
    pub target: TileId,
    /// Each box in the source's indices, and in the target's. They differ across a periodic side.
    pub boxes: Vec<(IndexBox, IndexBox)>,
}

impl TileCopy {
    /// The boxes that stay where they are, and those that cross a periodic side, if there are any.
    pub fn split_by_wrapping(self) -> [Option<Self>; 2] {
        let (direct, wrapping): (Vec<_>, _) =
            self.boxes.into_iter().partition(|(sent, received)| sent == received);
        [direct, wrapping].map(|boxes| (!boxes.is_empty()).then_some(Self { boxes, ..self }))
    }

    /// What travels of its boxes, in the source's indices and in the target's.
    pub fn field_boxes(&self, cargo: &Cargo, decomposition: &Decomposition) -> Vec<[FieldBox; 2]> {
        let (cells, mesh) = (decomposition.cells_of(self.target), &decomposition.mesh);
        let of_box = |&(sent, received): &(IndexBox, IndexBox)| {
            cargo.field_boxes(received, cells, mesh).into_iter().map(move |ghosts| {
                let points = ghosts.points.shift(sent.min - received.min);
                [FieldBox { points, ..ghosts.clone() }, ghosts]
            })
        };
        self.boxes.iter().flat_map(of_box).collect()
    }

    /// The way back, a box at a time: boxes that are added to may overlap, and must take turns.
    fn reversed(self) -> impl Iterator<Item = Self> {
        let (source, target) = (self.target, self.source);
        self.boxes.into_iter().map(move |(sent, received)| Self {
            source,
            target,
            boxes: vec![(received, sent)],
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// Copies each point into its ghosts.
    Forward,
    /// Adds each ghost into its point: the transpose of the forward exchange.
    Reverse,
}

/// For each round of an exchange, the copies that leave or reach `rank`.
pub fn rounds(
    decomposition: &Decomposition,
    rank: usize,
    halo: IVec3,
    route: Route,
    direction: Direction,
) -> Vec<Vec<TileCopy>> {
    let by_axis = |axis| Layers {
        filled: halo * IVec3::AXES[..axis].iter().sum::<IVec3>(),
        fills: halo * IVec3::AXES[axis],
    };
    let rounds = match route {
        Route::Direct => vec![Layers { filled: IVec3::ZERO, fills: halo }],
        Route::ByAxis => (0..decomposition.mesh.dim).map(by_axis).collect(),
    };
    let forward = rounds.into_iter().map(|layers| layers.copies(decomposition, rank));
    match direction {
        Direction::Forward => forward.collect(),
        Direction::Reverse => forward
            .rev()
            .map(|copies| copies.into_iter().flat_map(TileCopy::reversed).collect())
            .collect(),
    }
}

/// The ghosts that one round deals with.
#[derive(Clone, Copy)]
struct Layers {
    /// The ghost layers that earlier rounds have filled, which this one passes on.
    filled: IVec3,
    /// The layers that this one fills.
    fills: IVec3,
}

impl Layers {
    /// The copies that leave or reach a rank, in an order that all ranks agree on.
    fn copies(self, decomposition: &Decomposition, rank: usize) -> Vec<TileCopy> {
        let mut copies = BTreeMap::new();
        for own in decomposition.tiles_of(rank).points() {
            for other in
                decomposition.neighbours(own, self.fills).into_iter().map(|(tile, _)| tile).unique()
            {
                for (source, target) in [(own, other), (other, own)] {
                    let key = (source.to_array(), target.to_array());
                    copies.entry(key).or_insert_with(|| self.copy(decomposition, source, target));
                }
            }
        }
        copies.into_values().filter(|copy| !copy.boxes.is_empty()).collect()
    }

    fn copy(self, decomposition: &Decomposition, source: TileId, target: TileId) -> TileCopy {
        let mesh = &decomposition.mesh;
        let held = |tile, depth| mesh.points_near(decomposition.cells_of(tile), depth);
        let (offered, wanted) = (held(source, self.filled), held(target, self.filled + self.fills));
        let images = decomposition.neighbours(target, self.fills).into_iter();
        let boxes = images
            .filter(|&(tile, shift)| tile == source && (source != target || shift != IVec3::ZERO))
            .map(|(_, shift)| {
                (offered.intersect(wanted.shift(-shift)), offered.shift(shift).intersect(wanted))
            });
        TileCopy { source, target, boxes: boxes.filter(|(sent, _)| !sent.is_empty()).collect() }
    }
}
