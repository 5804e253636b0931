//! States that give a `total_mass` or a `total_energy`, all of which the gas must get.

use super::entry::{Entry, entry};
use super::scope::{Checked, Scope};
use crate::deck::schema::{self, Deck};
use crate::deck::value::Real;
use crate::mesh::Mesh;
use crate::problem::{Body, CellFrame, Charge, InitialState, Region, Side};
use crate::shape::{Bounds, BoundsTree};
use glam::DVec3;

/// A total is spread by counting cells, which every rank does for the whole shape.
const MOST_CELLS_TO_COUNT: usize = 1 << 32;
/// A body changes no gas further than this many cells from it.
const BODY_REACH: f64 = 5.0;

/// Spreads each total over those of its state's cells that no later state paints over.
pub fn spread(
    scope: &Scope,
    written: &[schema::State],
    initial: &mut InitialState,
    mesh: &Mesh,
) -> Checked<()> {
    if !written.iter().any(is_charge) {
        return Ok(());
    }
    let regions: Vec<_> = initial.states.iter().map(|state| state.region).collect();
    let bounds: Vec<_> = regions.iter().map(|region| bounds_in_cells(region, mesh)).collect();
    let tree = BoundsTree::new(&bounds, DVec3::ZERO);
    for (index, state) in written.iter().enumerate().filter(|(_, state)| is_charge(state)) {
        let (scope, region) = (scope.at(index), regions[index]);
        let near = tree.touching(bounds[index]);
        let total_and_volume = |total: Entry<Real>, paints_over: fn(&schema::State) -> bool| {
            total.optional(|total| {
                let later =
                    near.iter().filter(|&&other| other > index && paints_over(&written[other]));
                let later: Vec<_> = later.map(|&other| regions[other]).collect();
                let counted =
                    if matches!(region, Region::Everywhere) { &later[..] } else { &[region] };
                total.require(
                    counted.iter().all(|region| region.bounds(mesh).count() <= MOST_CELLS_TO_COUNT),
                    "cannot be spread over or round a shape of more than 2^32 cells",
                )?;
                let size = region.size_of_cells(mesh, initial.painting, &later);
                total.require(
                    size > 0.0,
                    "has no cell to be spread over that later states leave it",
                )?;
                Ok((total.positive()?, size * mesh.cell_volume()))
            })
        };
        let (mass, of_mass) =
            total_and_volume(entry!(scope, state.total_mass), sets_density)?.unzip();
        let (energy, of_energy) =
            total_and_volume(entry!(scope, state.total_energy), paints_energy)?.unzip();
        let charge = Charge { state: index, mass, energy };
        charge.spread(
            &mut initial.states[index],
            [of_mass, of_energy].map(Option::unwrap_or_default),
        );
        initial.charges.push(charge);
    }
    Ok(())
}

pub fn is_charge(state: &schema::State) -> bool {
    state.total_mass.is_some() || state.total_energy.is_some()
}

pub fn sets_density(state: &schema::State) -> bool {
    state.density.is_some() || state.total_mass.is_some() || state.shock.is_some()
}

pub fn sets_energy(state: &schema::State) -> bool {
    [&state.pressure, &state.energy, &state.total_energy].iter().any(|key| key.is_some())
        || state.shock.is_some()
}

fn paints_energy(state: &schema::State) -> bool {
    sets_energy(state) || state.hydrostatic == Some(true)
}

/// Leaves `initial` with only the charges that a body may take room from.
pub fn keep_those_near(bodies: &[Body], initial: &mut InitialState, mesh: &Mesh) {
    if initial.charges.is_empty() {
        return;
    }
    let frame = CellFrame::of(mesh);
    let reach = |body: &Body| body.placed(&frame, &body.start).bounds().grow(BODY_REACH);
    let tree = BoundsTree::new(&bodies.iter().map(reach).collect::<Vec<_>>(), frame.period);
    initial.charges.retain(|charge| {
        !tree.touching(bounds_in_cells(&initial.states[charge.state].region, mesh)).is_empty()
    });
}

/// What is derived from a charge is derived before the bodies' share of it is known.
pub fn warning(deck: &Deck, initial: &InitialState, sides: &[[Side; 2]; 3]) -> Option<String> {
    let shocks = deck.state.iter().filter_map(|state| state.shock.as_ref());
    let mut sources: Vec<_> = shocks.map(|shock| shock.into.unwrap_or(0)).collect();
    sources.extend(sides.iter().flatten().any(Side::has_gas).then_some(0));
    let charge = initial.charges.iter().find(|charge| sources.contains(&charge.state))?;
    Some(format!(
        "state.{} spreads a total round bodies, but a side or a shock that takes its gas from it \
         does as if there were none; give it a `density` and a `pressure` instead",
        charge.state
    ))
}

fn bounds_in_cells(region: &Region, mesh: &Mesh) -> Bounds {
    let points = region.bounds(mesh);
    Bounds::round(
        [points.min, points.max].map(|point| point.as_dvec3() * CellFrame::of(mesh).spacing),
    )
}
