//! Finds the bricks that the correction needs, and the bodies that each must ask.
//!
//! A list holds while the bodies move a little. More bricks or bodies than needed change no result.

use super::MOVING_FRINGE;
use crate::bodies::rigid::Rigid;
use crate::fields::{Bricks, PatchList};
use crate::mesh::{IndexBox, Mesh};
use crate::problem::{CellFrame, Kinematics};
use crate::shape::{Bounds, Placed};
use glam::{DVec3, IVec3};
use itertools::Itertools;
use rayon::prelude::*;
use std::collections::HashSet;

/// A corrected point depends on the bricks' values this many points from a cell of the fringe.
pub const READS_ROUND_FRINGE: i32 = 4;
/// In cells: how far a surface may move before the bricks are listed again.
pub const SLACK: f64 = 1.0;
/// In cells: how far the device's distance to a shape may be from the true one.
const SAMPLING_ERROR: f64 = 0.5;
/// Fewer bricks than this are not worth waking a thread for.
const BRICKS_A_THREAD: usize = 1 << 14;

pub struct Listing {
    /// Bricks are needed for every cell this near to a surface.
    margin: f64,
    /// Where the bodies were when last listed.
    listed_at: Option<Vec<Kinematics>>,
}

/// The bricks of one body.
#[derive(Default)]
pub struct Found {
    near: Vec<IVec3>,
    /// Those of them that may hold some of the fringe.
    on_fringe: Vec<IVec3>,
    /// Boxes of those that lie deep inside it.
    inside: Vec<IndexBox>,
}

impl Listing {
    pub fn new(fringe: f64, bodies_move: bool) -> Self {
        let margin = fringe + SAMPLING_ERROR + if bodies_move { SLACK } else { 0.0 };
        Self { margin, listed_at: None }
    }

    /// The points, before any periodic shift, that may lie in a brick of a body with these bounds.
    pub fn points_round(&self, bounds: Bounds, mesh: &Mesh, frame: &CellFrame) -> IndexBox {
        frame.points_round(bounds.grow(self.margin)).grow(READS_ROUND_FRINGE * mesh.axes())
    }

    /// The bodies have been numbered anew, so the last list no longer holds.
    pub fn forget(&mut self) {
        self.listed_at = None;
    }

    /// In cells: the farthest that a surface has moved since the bodies were listed.
    pub fn travel(&self, rigids: &[Rigid], frame: &CellFrame) -> f64 {
        let Some(listed_at) = &self.listed_at else { return f64::INFINITY };
        let travels = rigids.iter().zip(listed_at).map(|(rigid, then)| rigid.travel_since(then));
        travels.fold(0.0, f64::max) / frame.unit
    }

    /// Says whether the last list no longer holds, and if so takes it that a new one is made.
    pub fn renew(&mut self, rigids: &[Rigid], frame: &CellFrame) -> bool {
        let is_stale = self.travel(rigids, frame) > SLACK;
        if is_stale {
            self.listed_at = Some(rigids.iter().map(|rigid| rigid.now).collect());
        }
        is_stale
    }

    /// Each body's bricks that hold any of `region`.
    pub fn search(&self, region: IndexBox, rigids: &[Rigid], mesh: &Mesh) -> Vec<Found> {
        let frame = CellFrame::of(mesh);
        let search = Search { margin: self.margin, size: Bricks::size(mesh), mesh, frame };
        let of_body = |rigid: &Rigid| {
            let home = -frame.periods_in(rigid.bounds.center());
            let points = self.points_round(rigid.bounds.shift(home), mesh, &frame);
            let mut found = Found::default();
            for shift in mesh.shifts_onto(points, region) {
                let placed = rigid.body.placed(&frame, &rigid.now);
                let image = placed.shifted(home + shift.as_dvec3() * frame.spacing);
                let bricks = Bricks::covering(mesh, points.shift(shift).intersect(region));
                search.within(bricks, image, &mut found);
            }
            found.on_fringe.sort_unstable_by_key(|&brick| in_rows(brick));
            found.on_fringe.dedup();
            found
        };
        rigids.par_iter().map(of_body).collect()
    }
}

fn in_rows(brick: IVec3) -> [i32; 3] {
    [brick.z, brick.y, brick.x]
}

/// Each brick that is needed, once with the solid of each body near it or round it.
pub fn items(found: &[Found], solid_of: impl Fn(usize) -> usize) -> Vec<(IVec3, i32)> {
    let of_solids = || found.iter().zip((0..).map(|body| solid_of(body) as i32));
    let near =
        of_solids().flat_map(|(found, solid)| found.near.iter().map(move |&brick| (brick, solid)));
    let mut items = near.collect_vec();
    if found.len() > 1 {
        let needed: HashSet<_> = items.iter().map(|&(brick, _)| brick).collect();
        for (found, solid) in of_solids() {
            let inside = found.inside.iter().flat_map(|bricks| bricks.points());
            items.extend(inside.filter(|brick| needed.contains(brick)).map(|brick| (brick, solid)));
        }
    }
    items.par_sort_unstable_by_key(|&(brick, solid)| (in_rows(brick), solid));
    items.dedup();
    items
}

/// The patches of `cells` that `walls/loads.wgsl` works through.
pub fn loaded(found: &[Found], rigids: &[Rigid], cells: IndexBox, mesh: &Mesh) -> PatchList {
    let mut list = PatchList::default();
    for (body, (found, rigid)) in found.iter().zip(rigids).enumerate() {
        found.rows(cells, mesh).for_each(|row| list.push(row, body));
        bases(rigid, cells, mesh).into_iter().for_each(|base| list.push_with_room(base, body, 1));
    }
    list
}

/// The cells that touch no side.
pub fn clear_of_sides(mesh: &Mesh) -> IndexBox {
    mesh.cells_within(IndexBox::ALL).grow(-mesh.bounded_axes())
}

/// A free body's surface is closed where a side cuts it, or pressure would glue it there. These are
/// the boxes of `cells` in which that may be.
pub fn bases(rigid: &Rigid, cells: IndexBox, mesh: &Mesh) -> Vec<IndexBox> {
    if !rigid.body.is_free() {
        return Vec::new();
    }
    let near = rigid.bounds.grow(SLACK + MOVING_FRINGE + 1.0);
    let points = CellFrame::of(mesh).points_round_image(near);
    let along_sides = cells.without(clear_of_sides(mesh)).into_iter();
    along_sides.flat_map(|layer| mesh.images_in(points, layer)).collect()
}

impl Found {
    /// Boxes that hold all of the fringe within `cells`.
    pub fn rows(&self, cells: IndexBox, mesh: &Mesh) -> impl Iterator<Item = IndexBox> {
        let size = Bricks::size(mesh);
        let rows = self.on_fringe.chunk_by(|&brick, &next| next == brick + IVec3::X);
        rows.map(move |row| {
            IndexBox::new(row[0] * size, (row[row.len() - 1] + 1) * size).intersect(cells)
        })
    }

    fn add(&mut self, more: Self) {
        self.near.extend(more.near);
        self.on_fringe.extend(more.on_fringe);
        self.inside.extend(more.inside);
    }
}

struct Search<'a> {
    margin: f64,
    size: IVec3,
    mesh: &'a Mesh,
    frame: CellFrame,
}

impl Search<'_> {
    /// Halves the box of `bricks` until it is one, or is clear of the surface.
    fn within(&self, bricks: IndexBox, placed: Placed, found: &mut Found) {
        let cells = IndexBox::new(bricks.min * self.size, bricks.max * self.size);
        let in_cells = |doubled: IVec3| -> DVec3 { 0.5 * doubled.as_dvec3() * self.frame.spacing };
        let (distance, _) = placed.distance(in_cells(cells.min + cells.max));
        let clearance = |cells: IndexBox| distance.abs() - in_cells(cells.size() - 1).length();
        if clearance(cells.grow(READS_ROUND_FRINGE * self.mesh.axes())) > self.margin {
            return found.inside.extend((distance < 0.0).then_some(bricks));
        }
        if bricks.count() == 1 {
            found.near.push(bricks.min);
            // A surface that is continued to a side may cut cells a little further off.
            return found
                .on_fringe
                .extend((clearance(cells) <= self.margin + 0.5).then_some(bricks.min));
        }
        let axis = bricks.size().max_position();
        let (min, max) = (bricks.min[axis], bricks.max[axis]);
        let middle = min + (max - min) / 2;
        let half =
            |min, max, found: &mut _| self.within(bricks.with_range(axis, min, max), placed, found);
        if bricks.count() <= BRICKS_A_THREAD {
            half(min, middle, found);
            return half(middle, max, found);
        }
        let mut high = Found::default();
        rayon::join(|| half(min, middle, found), || half(middle, max, &mut high));
        found.add(high);
    }
}
