//! `cloverleaf-rs check`.

use super::{arguments::DeckArguments, complain, print, warn};
use crate::driver::Layout;
use crate::error::Result;
use crate::fields::Transfer;
use crate::plot;
use crate::problem::{CellFrame, Problem};
use bytesize::ByteSize;
use std::path::PathBuf;

/// What GPUs commonly allow.
const LARGEST_BINDING: u64 = i32::MAX as u64;
/// Working out formulas at more points than this takes too long for a check.
const MOST_PAINTED_POINTS: usize = 1 << 25;
const MOST_LISTED_BODIES: usize = 5;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    deck: DeckArguments,
    /// The ranks of the job [default: those of parallel.ranks, or 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1 << 24))]
    ranks: Option<u32>,
    /// Draw the initial density, the bodies and the probes into this file
    #[arg(long, value_name = "PNG")]
    picture: Option<PathBuf>,
    /// The plane of a 3D deck to draw, such as z=0.5 [default: in z, through the first body]
    #[arg(long, value_name = "AXIS=PLACE", requires = "picture")]
    slice: Option<plot::Cut>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    crate::progress::listen(complain);
    let problem = arguments.deck.foresee(arguments.ranks.unwrap_or(1) as usize)?;
    problem.warnings.iter().for_each(|warning| warn(warning));
    let asked = problem.parallel.ranks.map(|ranks| ranks.as_usizevec3().element_product());
    let ranks = arguments.ranks.map(|ranks| ranks as usize).or(asked).unwrap_or(1);
    let layout = Layout::new(&problem, ranks, LARGEST_BINDING)?;
    layout.heavy_halo_warning(&problem).iter().for_each(|warning| warn(warning));
    check_states(&problem)?;
    if let Some(path) = &arguments.picture {
        plot::initial_state(&problem, arguments.slice)?.save(path)?;
    }
    let (mesh, cut) = (&problem.mesh, &layout.decomposition);
    let frame = CellFrame::of(mesh);
    let bodies = problem.bodies.iter().take(MOST_LISTED_BODIES).map(|body| {
        let bounds = frame.describe(body.placed(&frame, &body.start).bounds());
        format!("  body     `{}` spans {bounds}\n", body.name)
    });
    let bodies: String = bodies.collect();
    let for_walls = layout.most_wall_bytes(&problem).map(ByteSize);
    let for_walls =
        for_walls.map_or_else(String::new, |most| format!(", and at most {most} for the walls"));
    print(format!(
        "{} is a valid deck.\n  \
         problem  {} cells, {}, {} state(s), {} body(ies), {} probe(s)\n  \
         ranks    {}, each with {} tile(s) of up to {} cells, and a halo {} deep\n  \
         memory   {} for the fields of each rank, on its device{for_walls}\n{bodies}",
        problem.name,
        mesh.describe(mesh.cells),
        problem.scheme,
        problem.initial.states.len(),
        problem.bodies.len(),
        problem.probes.len(),
        mesh.describe(cut.ranks),
        cut.tiles.element_product(),
        mesh.describe(cut.largest_tile()),
        layout.halo.max_element(),
        ByteSize(layout.field_bytes(&problem)),
    ))
}

fn check_states(problem: &Problem) -> Result<()> {
    let Problem { mesh, initial, .. } = problem;
    let points = mesh.points_of(mesh.domain());
    if initial.is_plain() {
        return Ok(());
    }
    if points.count() <= MOST_PAINTED_POINTS {
        let paint = problem.painter(&problem.initial);
        return Transfer::slabs(points).try_for_each(|slab| paint(slab).map(drop));
    }
    if !initial.states.iter().all(|state| state.is_uniform()) {
        warn("the mesh is too large to try the states' formulas at every cell; a run does so");
    }
    Ok(())
}
