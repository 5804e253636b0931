//! What an exchange carries. Bodies need deeper halos and more fields, but only where they are.

use crate::mesh::{IndexBox, Mesh};
use glam::IVec3;
use std::ops::Range;

/// The deeper layers travel in blocks of this many points along each edge.
const BLOCK: i32 = 16;

#[derive(Clone)]
pub struct Cargo {
    field_count: usize,
    /// Without it, every ghost gets every field.
    far_from_zones: Option<Lean>,
    /// Those that reach this rank. On a periodic axis each stands for its images too.
    zones: Vec<IndexBox>,
}

/// The layers of ghosts, and the first fields, that are needed everywhere.
#[derive(Clone, Copy)]
pub struct Lean {
    pub depth: IVec3,
    pub field_count: usize,
}

/// Some fields over some points.
#[derive(Clone, PartialEq)]
pub struct FieldBox {
    pub points: IndexBox,
    pub fields: Range<usize>,
}

impl Cargo {
    pub fn new(field_count: usize, far_from_zones: Option<Lean>) -> Self {
        Self { field_count, far_from_zones, zones: Vec::new() }
    }

    pub fn is_lean(&self) -> bool {
        self.far_from_zones.is_some()
    }

    /// A cargo that has everything within `zones`.
    pub fn covering(&self, zones: Vec<IndexBox>) -> Self {
        Self { zones, ..*self }
    }

    /// What travels of these `ghosts` of a tile with these `cells`. No two boxes share a value.
    pub fn field_boxes(&self, ghosts: IndexBox, cells: IndexBox, mesh: &Mesh) -> Vec<FieldBox> {
        let whole = |points| FieldBox { points, fields: 0..self.field_count };
        let Some(lean) = self.far_from_zones else { return vec![whole(ghosts)] };
        let near = self.blocks_in_zones(ghosts, mesh);
        if near.iter().map(|block| block.count()).sum::<usize>() == ghosts.count() {
            return vec![whole(ghosts)];
        }
        let shallow = ghosts.intersect(mesh.points_near(cells, lean.depth));
        let mut boxes = vec![FieldBox { points: shallow, fields: 0..lean.field_count }];
        for block in near {
            let fields = lean.field_count..self.field_count;
            boxes.push(FieldBox { points: block.intersect(shallow), fields });
            boxes.extend(block.without(shallow).into_iter().map(whole));
        }
        boxes.retain(|sent| !sent.points.is_empty() && !sent.fields.is_empty());
        boxes
    }

    /// Whether any zone reaches these ghosts.
    pub fn has_zone_in(&self, ghosts: IndexBox, mesh: &Mesh) -> bool {
        self.zones.iter().any(|&zone| mesh.images_in(zone, ghosts).next().is_some())
    }

    fn blocks_in_zones(&self, ghosts: IndexBox, mesh: &Mesh) -> Vec<IndexBox> {
        let blocks_of = |points: IndexBox| {
            IndexBox::new(
                (points.min - ghosts.min) / BLOCK,
                (points.max - 1 - ghosts.min) / BLOCK + 1,
            )
        };
        let all = blocks_of(ghosts);
        let mut is_reached = vec![false; all.count()];
        for image in self.zones.iter().flat_map(|&zone| mesh.images_in(zone, ghosts)) {
            blocks_of(image).points().for_each(|block| is_reached[all.index_of(block)] = true);
        }
        let blocks = ghosts.blocks(IVec3::splat(BLOCK)).zip(is_reached);
        blocks.filter_map(|(block, is_reached)| is_reached.then_some(block)).collect()
    }
}
