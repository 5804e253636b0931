//! How a problem is cut up for a job, and how deep its halos are.

use super::sequence::Sequence;
use crate::diagnostics::RunningFields;
use crate::error::{Error, Result};
use crate::halo::{Cargo, Lean};
use crate::mesh::{Decomposition, IndexBox};
use crate::problem::{Problem, StateField};
use crate::{bodies, hydro};
use bytesize::ByteSize;
use glam::IVec3;

/// Keeps the workgroups on each axis of a launch within what Vulkan promises.
const LONGEST_TILE: i32 = 1 << 16;
/// Each pair of neighbouring tiles costs launches and tables, so many more would never finish.
const MOST_TILES_A_RANK: usize = 4096;

/// A halo much deeper than a periodic mesh has a box for each image of it.
const MOST_IMAGES: f64 = 1e5;

pub struct Layout {
    pub decomposition: Decomposition,
    pub halo: IVec3,
}

impl Layout {
    /// `largest_binding` is the adapter's limit in bytes.
    pub fn new(problem: &Problem, rank_count: usize, largest_binding: u64) -> Result<Self> {
        let halo = Sequence::of(problem).halo();
        let images =
            IVec3::select(problem.mesh.periodic, 2 * halo / problem.mesh.cells + 1, IVec3::ONE);
        if images.as_dvec3().element_product() > MOST_IMAGES {
            return Err(Error::input(format!(
                "parallel.exchange_every: a halo {} deep wraps round this mesh too often",
                halo.max_element()
            )));
        }
        let for_walls =
            problem.has_conservative_walls().then(|| bodies::largest_wall_buffer(problem));
        let fits = |cells: IVec3| {
            let stored = IndexBox::new(-halo, cells + halo);
            let of_walls = for_walls.as_ref().map_or(0, |values| values(stored.size()));
            let values = hydro::largest_buffer(problem, stored).max(of_walls);
            cells.max_element() <= LONGEST_TILE
                && (values * problem.scheme.precision.bytes()) as u64 <= largest_binding
        };
        let chunks = Decomposition::new(&problem.mesh, rank_count, problem.parallel.ranks)?;
        let decomposition = match problem.parallel.tiles {
            Some(tiles) => chunks.with_tiles(tiles)?,
            None => chunks.with_tiles_that(fits),
        };
        let tile_count = decomposition.tiles_of(0).count();
        let (tile, limit) =
            (problem.mesh.describe(decomposition.largest_tile()), ByteSize(largest_binding));
        let refusal = match (
            problem.parallel.tiles,
            fits(decomposition.largest_tile()),
            tile_count <= MOST_TILES_A_RANK,
        ) {
            (_, true, true) => return Ok(Self { decomposition, halo }),
            (Some(_), false, _) => format!(
                "parallel.tiles: a tile of {tile} cells passes the adapter's limit of {limit} a \
                 buffer; ask for more tiles, or remove the key"
            ),
            (Some(_), true, _) => format!(
                "parallel.tiles: makes {tile_count} tiles a rank, and the limit is {MOST_TILES_A_RANK}"
            ),
            (None, ..) => format!(
                "the problem does not fit the device: a rank's part needs more than \
                 {MOST_TILES_A_RANK} buffers of {limit}; use fewer mesh.cells, more ranks with \
                 a device each, or a smaller parallel.exchange_every"
            ),
        };
        Err(Error::input(refusal))
    }

    /// What the halo's exchange carries.
    pub fn cargo(&self, problem: &Problem) -> Cargo {
        let cut = &self.decomposition;
        let has_copies = problem.mesh.periodic.any() || cut.largest_tile() != problem.mesh.cells;
        let lean = (!problem.bodies.is_empty() && has_copies).then(|| Lean {
            depth: Sequence::of(problem).open_halo(),
            field_count: StateField::of_the_gas(&problem.mesh, &problem.medium).count(),
        });
        Cargo::new(StateField::of(problem).len(), lean)
    }

    /// The most that conservative walls can take on a rank's device. Most bodies need far less.
    pub fn most_wall_bytes(&self, problem: &Problem) -> Option<u64> {
        let cut = &self.decomposition;
        let values = || {
            bodies::most_wall_values(
                problem,
                cut.largest_tile() + 2 * self.halo,
                cut.tiles_of(0).count(),
            )
        };
        problem
            .has_conservative_walls()
            .then(|| (values() * problem.scheme.precision.bytes() as f64) as u64)
    }

    /// What the largest rank's fields and `compat`'s strips take on its device. Messages, tables and
    /// the fringe of conservative walls come on top.
    pub fn field_bytes(&self, problem: &Problem) -> u64 {
        let cut = &self.decomposition;
        let stored = IndexBox::new(-self.halo, cut.largest_tile() + self.halo).count();
        let fields = hydro::fields_kept(problem)
            + usize::from(!problem.bodies.is_empty())
            + RunningFields::fields_kept(problem);
        let values = cut.tiles_of(0).count() * stored * fields + self.most_scratch(problem);
        (values * problem.scheme.precision.bytes()) as u64
    }

    /// The strips lie along the walls, so a rank in one of the domain's corners has the most.
    fn most_scratch(&self, problem: &Problem) -> usize {
        let cut = &self.decomposition;
        let of_tile = |tile| hydro::scratch_values(problem, cut.cells_of(tile), self.halo);
        let of_corner = |corner: IVec3| {
            let rank = cut.rank_of(corner * (cut.ranks - 1) * cut.tiles);
            cut.tiles_of(rank).points().map(of_tile).sum()
        };
        IndexBox::new(IVec3::ZERO, 1 + problem.mesh.axes())
            .points()
            .map(of_corner)
            .max()
            .unwrap_or(0)
    }
}
