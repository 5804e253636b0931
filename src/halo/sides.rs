//! Walls, inflows and open sides, as fills of the ghosts beyond the domain.

use super::side_tables::{SideTables, bit_of};
use crate::error::Result;
use crate::fields::{Fields, PatchKernel, PatchList, PatchTable};
use crate::mesh::{IndexBox, Mesh};
use crate::problem::{Problem, Side, SideKind};
use glam::IVec3;

pub struct Sides {
    kernel: PatchKernel,
    pub tables: SideTables,
    depth: IVec3,
    /// For each tile, its points on and beyond the sides.
    patches: Vec<PatchTable>,
    /// The boxes of the last refill, and each tile's patches for them.
    changed: Vec<IndexBox>,
    refilled: Vec<PatchTable>,
}

impl Sides {
    /// An open side reads the next point along itself.
    pub fn reach(problem: &Problem) -> IVec3 {
        let is_open =
            |axis: &usize| problem.sides[*axis].iter().any(|side| side.has(SideKind::Open));
        let along = (0..3).filter(is_open).map(|axis| problem.mesh.axes() - IVec3::AXES[axis]);
        along.fold(IVec3::ZERO, IVec3::max)
    }

    /// Fills `depth` layers beyond each side.
    pub fn new(fields: &Fields, problem: &Problem, depth: IVec3) -> Result<Self> {
        let (gpu, mesh) = (&fields.gpu, fields.mesh());
        let patches = fields.tiles.iter().map(|tile| {
            PatchTable::new(gpu, &with_ends_joined(on_and_beyond_sides(mesh, tile.stored, depth)))
        });
        let kinds = |end: usize| {
            let of_side =
                |side: &Side| side.parts.iter().fold(0, |bits, part| bits | bit_of(part.kind));
            IVec3::from(problem.sides.each_ref().map(|sides| of_side(&sides[end])))
        };
        let shader = fields
            .shader()
            .constant("LOW_KINDS", kinds(0))
            .constant("HIGH_KINDS", kinds(1))
            .constant("SIDES_VARY", !problem.sides.iter().flatten().all(Side::is_plain))
            .constant("LEAKY_WALLS", problem.scheme.compat);
        Ok(Self {
            kernel: PatchKernel::new(gpu, shader.file("halo/sides"), "fill_sides")?,
            tables: SideTables::new(fields, problem)?,
            depth,
            patches: patches.collect::<Result<_>>()?,
            changed: Vec::new(),
            refilled: fields.empty_tables()?,
        })
    }

    pub fn fill(&self, fields: &Fields) {
        self.launch(fields, &self.patches);
    }

    /// Fills again what follows from the points of these boxes, which have `changed` since.
    pub fn refill(&mut self, fields: &Fields, changed: &[IndexBox]) -> Result<()> {
        if changed.is_empty() {
            return Ok(());
        }
        if self.changed != changed {
            self.changed = changed.to_vec();
            self.list_refilled(fields)?;
        }
        self.launch(fields, &self.refilled);
        Ok(())
    }

    fn list_refilled(&mut self, fields: &Fields) -> Result<()> {
        let (mesh, changed) = (fields.mesh(), &self.changed);
        for (tile, table) in fields.tiles.iter().zip(&mut self.refilled) {
            let mut list = PatchList::default();
            let images = changed
                .iter()
                .flat_map(|&points| mesh.images_in(shadow(mesh, points, self.depth), tile.stored));
            let boxes = images.flat_map(|image| on_and_beyond_sides(mesh, image, self.depth));
            boxes.for_each(|points| list.push(points, 0));
            table.rewrite(&list)?;
        }
        Ok(())
    }

    fn launch(&self, fields: &Fields, patches: &[PatchTable]) {
        for (tile, patches) in fields.tiles.iter().zip(patches) {
            let [sides, tables] = self.tables.bindings();
            self.kernel.launch(tile, patches, &[fields.state.named(tile, "state"), sides, tables]);
        }
    }
}

/// Those of `points`, as far as `depth` layers out.
fn on_and_beyond_sides(mesh: &Mesh, points: IndexBox, depth: IVec3) -> Vec<IndexBox> {
    mesh.clip(points, depth).without(mesh.clip(points, -mesh.bounded_axes()))
}

/// A box that holds every ghost, to `depth` layers, that the sides make from `points`.
fn shadow(mesh: &Mesh, points: IndexBox, depth: IVec3) -> IndexBox {
    let read = points.grow(mesh.axes());
    let [unread, all] = [-depth, depth].map(|layers| mesh.clip(IndexBox::ALL, layers));
    IndexBox::new(
        IVec3::select(read.min.cmple(unread.min), all.min, read.min),
        IVec3::select(read.max.cmpge(unread.max), all.max, read.max),
    )
}

/// The end of one row and the start of the next lie together in memory, and one patch for both
/// fetches them once.
fn with_ends_joined(mut boxes: Vec<IndexBox>) -> PatchList {
    let mut list = PatchList::default();
    if let [.., low, high] = boxes[..]
        && low.max.x == 1
        && high == low.with_range(0, high.min.x, high.max.x)
    {
        boxes.truncate(boxes.len() - 2);
        let gap = high.min.x - low.max.x;
        list.push(low.with_range(0, low.min.x, high.max.x - gap), gap as usize);
    }
    boxes.into_iter().for_each(|points| list.push(points, 0));
    list
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::deck::DeckText;
    use glam::ivec3;
    use itertools::iproduct;

    #[test]
    fn a_shadow_holds_every_ghost_that_is_made_from_its_box() {
        let depth = ivec3(5, 5, 0);
        for cells in [1, 2, 5, 14] {
            let size = [format!("mesh.cells=[{cells}, 20]")];
            let mesh = DeckText::find("sod".as_ref()).unwrap().to_problem(&size).unwrap().mesh;
            let mirrored = |x: i32, gap: i32| {
                let phase = x.rem_euclid(2 * cells);
                phase.min(2 * cells - gap - phase)
            };
            for (source, ghost) in iproduct!(0..=cells, (-5..0).chain(cells..=cells + 5)) {
                // A wall's node, a wall's cell, and what an open side reads.
                let nearest = ghost.clamp(0, cells);
                let sources = [mirrored(ghost, 0), mirrored(ghost, 1), nearest, nearest - 1];
                let shadow = shadow(&mesh, IndexBox::point(ivec3(source, 10, 0)), depth);
                let is_held = (9..=11).all(|y| shadow.contains(ivec3(ghost, y, 0)));
                assert!(is_held || !sources.contains(&source), "{cells}: {source}, {ghost}");
            }
        }
    }
}
