//! The boxes of each tile that lie round bodies. All work on bodies is confined to them.

use super::BODIES_A_THREAD;
use super::rigid::Rigid;
use crate::error::Result;
use crate::fields::{Fields, PatchList, PatchTable};
use crate::mesh::IndexBox;
use crate::problem::CellFrame;
use crate::shape::{Bounds, PairList};
use glam::{DVec3, IVec3};
use rayon::prelude::*;

/// In cells: a body affects the nodes within half a cell of it.
const MARGIN: f64 = 0.501;
/// Continued through a side, it can reach further.
const MARGIN_NEAR_A_SIDE: f64 = 3.0;

/// All that a body with these bounds may affect, in cells.
pub fn affected(bounds: Bounds, frame: &CellFrame) -> Bounds {
    let is_near_a_side = bounds.min.cmplt(DVec3::ONE) | bounds.max.cmpgt(frame.size - 1.0);
    bounds.grow(if (frame.has_sides() & is_near_a_side).any() {
        MARGIN_NEAR_A_SIDE
    } else {
        MARGIN
    })
}

/// Two bodies whose claims do not touch affect no point of each other's patches, which reach up to
/// a cell beyond what their own body affects.
pub fn claim(bounds: Bounds, frame: &CellFrame) -> Bounds {
    affected(bounds, frame).grow(0.5)
}

pub struct Footprints {
    /// For each tile: the points to fill, ghosts included. For conservative walls no two overlap.
    pub filled: Vec<PatchTable>,
    /// For mirror walls its own cells round those, where loads are read. For conservative ones, all
    /// that the fill reads.
    pub read: Vec<PatchTable>,
    /// The boxes in which the fill may change what the domain's sides make of the gas.
    pub near_sides: Vec<IndexBox>,
    is_conservative: bool,
}

impl Footprints {
    pub fn new(fields: &Fields, is_conservative: bool) -> Result<Self> {
        let (filled, read) = (fields.empty_tables()?, fields.empty_tables()?);
        Ok(Self { filled, read, near_sides: Vec::new(), is_conservative })
    }

    /// How near two bodies' claims must come for [`Self::update`] to need them as a pair.
    pub fn margin_of_pairs(&self) -> f64 {
        if self.is_conservative { 0.5 } else { 0.0 }
    }

    /// Covers `depth` layers of ghosts. Returns, for each body that touches this rank's cells, its
    /// place among those that do.
    pub fn update(
        &mut self,
        fields: &Fields,
        depth: IVec3,
        rigids: &[Rigid],
        pairs: &PairList,
        frame: &CellFrame,
    ) -> Result<Vec<Option<usize>>> {
        let mesh = fields.mesh();
        let boxes: Vec<_> = rigids
            .par_iter()
            .with_min_len(BODIES_A_THREAD)
            .map(|rigid| frame.points_round_image(affected(rigid.bounds, frame)))
            .collect();
        let clear_of_sides = mesh.clip(IndexBox::ALL, -(fields.halo + 1) * mesh.bounded_axes());
        let is_near_a_side = |&points: &IndexBox| points.intersect(clear_of_sides) != points;
        self.near_sides = boxes.iter().copied().filter(is_near_a_side).collect();
        let (mut records, mut places) = (vec![None; rigids.len()], 0..);
        for (index, tile) in fields.tiles.iter().enumerate() {
            let region = mesh.points_near(tile.cells, depth);
            let (mut filled, mut read) = (PatchList::default(), PatchList::default());
            let earlier_patches = |body: usize| {
                let earlier = pairs.near(body).iter().filter(move |&&other| other < body);
                earlier.flat_map(|&other| mesh.images_in(boxes[other], region))
            };
            let (is_conservative, probed) = (self.is_conservative, fields.halo - depth);
            let add_patches = |(mut to_fill, mut to_read): (Vec<_>, Vec<_>), (body, &points)| {
                let of_body = |patch| (patch, body);
                if is_conservative {
                    for patch in mesh.images_in(points, region) {
                        to_fill.extend(
                            uncovered(patch, earlier_patches(body)).into_iter().map(of_body),
                        );
                    }
                    to_read.extend(mesh.images_in(points.grow(probed), tile.stored).map(of_body));
                } else {
                    to_fill.extend(
                        mesh.images_in(changed_by(&rigids[body], frame), region).map(of_body),
                    );
                    to_read.extend(mesh.images_in(points, tile.cells).map(of_body));
                }
                (to_fill, to_read)
            };
            let near = boxes.par_iter().enumerate().with_min_len(BODIES_A_THREAD);
            let near = near.filter(|(_, points)| {
                mesh.periodic.any() || !points.intersect(tile.stored).is_empty()
            });
            for (to_fill, to_read) in near.fold(Default::default, add_patches).collect::<Vec<_>>() {
                to_fill.into_iter().for_each(|(patch, body)| filled.push(patch, body));
                for (patch, body) in to_read {
                    read.push(patch, body);
                    if !patch.intersect(tile.cells).is_empty() {
                        records[body] = records[body].or_else(|| places.next());
                    }
                }
            }
            self.filled[index].rewrite(&filled)?;
            self.read[index].rewrite(&read)?;
        }
        Ok(records)
    }
}

/// The points whose node, or the middle of whose cell, it affects.
fn changed_by(rigid: &Rigid, frame: &CellFrame) -> IndexBox {
    let bounds = affected(rigid.bounds, frame);
    frame.points_round_image(Bounds { min: bounds.min + 0.5 * frame.spacing, ..bounds })
}

/// What `others` leave of `patch`.
fn uncovered(patch: IndexBox, others: impl Iterator<Item = IndexBox>) -> Vec<IndexBox> {
    others.fold(vec![patch], |parts, other| {
        parts.into_iter().flat_map(|part| part.without(other)).collect()
    })
}
