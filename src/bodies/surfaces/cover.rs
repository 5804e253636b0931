//! The cells in which some bodies' surfaces are looked for, as those bodies move.

use super::sheet::{Channels, ElementBox, Sheet};
use crate::bodies::rigid::Rigid;
use crate::bodies::walls::{self, listing, listing::Listing};
use crate::error::Result;
use crate::fields::{Fields, PatchList, PatchTable, Tile};
use crate::problem::{CellFrame, Problem};
use itertools::Itertools;

/// A body that the rank knows, with its place among those that are watched.
pub struct Covered {
    pub number: usize,
    pub keeps_elements: bool,
}

pub struct Cover {
    listing: Listing,
    /// The bodies that it was laid for.
    numbers: Vec<usize>,
    /// For each tile.
    pub tables: Vec<PatchTable>,
    pub sheets: Vec<Sheet>,
    /// As the last step that was taken left them. One that is only queued writes nothing, but may
    /// have had the cover laid anew.
    pub filled: Vec<Sheet>,
}

impl Cover {
    pub fn new(fields: &Fields, problem: &Problem, bodies_move: bool) -> Result<Self> {
        Ok(Self {
            listing: Listing::new(walls::fringe(problem), bodies_move),
            numbers: Vec::new(),
            tables: fields.empty_tables()?,
            sheets: Vec::new(),
            filled: Vec::new(),
        })
    }

    /// Lays it anew if the bodies are others, or have moved far.
    pub fn follow(
        &mut self,
        (covered, rigids): (Vec<Covered>, Vec<Rigid>),
        fields: &Fields,
        problem: &Problem,
        channels: Channels,
    ) -> Result<()> {
        let (mesh, numbers) = (fields.mesh(), covered.iter().map(|body| body.number).collect_vec());
        if std::mem::replace(&mut self.numbers, numbers) != self.numbers {
            self.listing.forget();
        }
        if !self.listing.renew(&rigids, &CellFrame::of(mesh)) {
            return Ok(());
        }
        let mut lay = |tile: &Tile| {
            let (mut list, mut boxes) = (PatchList::default(), Vec::new());
            let found = self.listing.search(tile.cells, &rigids, mesh);
            for ((body, rigid), found) in covered.iter().zip(&rigids).zip(found) {
                let bases = listing::bases(rigid, tile.cells, mesh);
                // For mirror walls, a cell of the base has its piece of the wall too.
                let walled = match bases.is_empty() || problem.has_conservative_walls() {
                    true => tile.cells,
                    false => tile.cells.intersect(listing::clear_of_sides(mesh)),
                };
                let rows = found.rows(walled, mesh).map(|row| (row, false));
                let count = if body.keeps_elements { channels.count(rigid.moves()) } else { 0 };
                for (cells, is_base) in rows.chain(bases.into_iter().map(|base| (base, true))) {
                    let kept = ElementBox { cells, body: rigid.id, is_base, first: list.values() };
                    boxes.extend((body.keeps_elements && !cells.is_empty()).then_some(kept));
                    list.push_with_room(cells, 2 * body.number + usize::from(is_base), count);
                }
            }
            self.tables[tile.index].rewrite(&list)?;
            Sheet::new(fields, boxes, &list, self.sheets.get(tile.index))
        };
        self.sheets = fields.tiles.iter().map(&mut lay).try_collect()?;
        Ok(())
    }
}
