//! Walls, inflows and open sides, as fills of the ghosts beyond the domain.

use super::side_tables::{SideTables, bit_of};
use crate::error::Result;
use crate::fields::{Fields, PatchKernel, PatchList, PatchTable};
use crate::mesh::IndexBox;
use crate::problem::{Problem, Side, SideKind};
use glam::IVec3;

pub struct Sides {
    kernel: PatchKernel,
    pub tables: SideTables,
    patches: Vec<PatchTable>,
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
            let inside = mesh.clip(tile.stored, -mesh.bounded_axes());
            PatchTable::new(gpu, &with_ends_joined(mesh.clip(tile.stored, depth).without(inside)))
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
            patches: patches.collect::<Result<_>>()?,
        })
    }

    pub fn fill(&self, fields: &Fields) {
        for (tile, patches) in fields.tiles.iter().zip(&self.patches) {
            let [sides, tables] = self.tables.bindings();
            self.kernel.launch(tile, patches, &[fields.state.named(tile, "state"), sides, tables]);
        }
    }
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
