//! The tables of a deck that hold plain settings.

use super::entry::{Entry, MOST_NAME_BYTES, entry};
use super::scope::{Checked, Scope, given};
use crate::deck::schema::{self, Deck, Geometry};
use crate::mesh::Mesh;
use crate::problem::{ContactLaw, HaloOptions, Parallel, Precision, Scheme, Timing};
use glam::DVec3;

const MOST_STEPS_AN_EXCHANGE: u64 = 64;

pub fn name(root: &Scope, deck: &Deck) -> Checked<String> {
    let entry = entry!(root, deck.name);
    let name = entry.required()?;
    let is_fit = (1..=MOST_NAME_BYTES).contains(&name.len())
        && !name.contains(|c: char| c.is_control() || c == '/');
    entry.require(
        is_fit,
        format_args!(
            "names a folder, so it needs 1 to {MOST_NAME_BYTES} bytes and no `/` or control \
             character"
        ),
    )?;
    Ok(name.clone())
}

/// The sides say later which are periodic, and which are walls.
pub fn mesh(scope: &Scope, mesh: &schema::Mesh) -> Checked<Mesh> {
    let cells = entry!(scope, mesh.cells).counts()?;
    let (min, max) = (entry!(scope, mesh.min).vector()?, entry!(scope, mesh.max).vector()?);
    let mut width = DVec3::ONE;
    for axis in 0..scope.dim {
        let bound = scope.at("max").at(axis);
        bound.require(
            max[axis] > min[axis],
            format_args!("must be above mesh.min, which is {:?}", min[axis]),
        )?;
        width[axis] = (max[axis] - min[axis]) / f64::from(cells[axis]);
        let resolution = (1e-14 * min[axis].abs().max(max[axis].abs())).max(1e-75);
        bound.require(
            width[axis] > resolution,
            "makes cells too narrow to tell their positions apart",
        )?;
    }
    let is_axisymmetric = mesh.geometry == Some(Geometry::Axisymmetric);
    let mesh = Mesh { is_axisymmetric, ..Mesh::new(scope.dim, cells, min, width) };
    scope.at("cells").require(
        mesh.greatest_width() <= 1e9 * mesh.least_width(),
        "makes cells over 1e9 times as long as wide",
    )?;
    Ok(mesh)
}

pub fn timing(scope: &Scope, deck: &Deck) -> Checked<Timing> {
    let time = &deck.time;
    scope.require(!given!(time: end, steps).is_empty(), "needs `end`, `steps` or both")?;
    let timing = Timing {
        end: entry!(scope, time.end).optional(|end| end.at_least(0.0))?,
        steps: time.steps,
        initial_dt: entry!(scope, time.initial_dt).optional(Entry::positive)?,
        max_dt: entry!(scope, time.max_dt).optional(Entry::positive)?,
        min_dt: entry!(scope, time.min_dt).optional(|least| least.at_least(0.0))?,
        fixed_dt: entry!(scope, time.fixed_dt).optional(Entry::positive)?,
        rise: entry!(scope, time.rise).at_least(1.0)?,
        sound_safety: entry!(scope, time.sound_safety).positive()?,
        transport_safety: entry!(scope, time.transport_safety).positive()?,
        divergence_safety: entry!(scope, time.divergence_safety).positive()?,
        wall_limit: entry!(scope, time.wall_limit).optional(Entry::duration)?,
        legacy: deck.legacy.as_ref().is_some_and(|legacy| legacy.timing == Some(true)),
    };
    if let (Some(least), Some(most)) = (timing.min_dt, timing.max_dt) {
        scope.at("max_dt").require(
            least <= most,
            format_args!("must be at least time.min_dt, which is {least:?}"),
        )?;
    }
    Ok(timing)
}

/// For the checks of other keys. A fault in it is that of [`timing`].
pub fn end(scope: &Scope, deck: &Deck) -> Option<f64> {
    scope.entry("time.end", deck.time.end.as_ref()).real().ok()
}

pub fn scheme(root: &Scope, deck: &Deck) -> Checked<Scheme> {
    let compat = deck.scheme.compat == Some(true);
    let conserve_energy = deck.scheme.conserve_energy == Some(true);
    root.at("scheme.conserve_energy").require(
        !(compat && conserve_energy),
        "cannot be on with scheme.compat; set one to false",
    )?;
    let floor = deck.legacy.as_ref().and_then(|legacy| legacy.floor.as_ref());
    Ok(Scheme {
        tolerates_negative_energy: deck
            .legacy
            .as_ref()
            .is_some_and(|legacy| legacy.negative_energy == Some(true)),
        compat,
        conserve_energy,
        precision: deck.scheme.precision.unwrap_or(Precision::F64),
        walls: deck.scheme.walls.filter(|_| deck.has_bodies()),
        gradient_floor: root.entry("legacy.floor", floor).optional(Entry::positive)?,
    })
}

pub fn parallel(scope: &Scope, parallel: &schema::Parallel) -> Checked<Parallel> {
    let exchange_every = parallel.exchange_every.unwrap_or(1);
    scope.at("exchange_every").require(
        (1..=MOST_STEPS_AN_EXCHANGE).contains(&exchange_every),
        format_args!("must be from 1 to {MOST_STEPS_AN_EXCHANGE}"),
    )?;
    let default = HaloOptions::default();
    Ok(Parallel {
        exchange_every,
        halo: HaloOptions {
            scheme: parallel.halo.unwrap_or(default.scheme),
            staging: parallel.staging.unwrap_or(default.staging),
            route: parallel.route.unwrap_or(default.route),
            overlap: parallel.overlap.unwrap_or(default.overlap),
            self_via_mpi: parallel.self_via_mpi.unwrap_or(default.self_via_mpi),
        },
        ranks: entry!(scope, parallel.ranks).optional(Entry::counts)?,
        tiles: entry!(scope, parallel.tiles).optional(Entry::counts)?,
    })
}

/// `None` if there are no contacts.
pub fn contact(scope: &Scope, deck: &Deck) -> Checked<Option<ContactLaw>> {
    let Some(contact) = &deck.contact else { return Ok(None) };
    let restitution = entry!(scope, contact.restitution).optional(|entry| {
        let restitution = entry.at_least(0.0)?;
        entry.require(restitution <= 1.0, "must be at most 1").map(|()| restitution)
    })?;
    let friction = entry!(scope, contact.friction).optional(|entry| entry.at_least(0.0))?;
    let law = restitution
        .zip(friction)
        .map(|(restitution, friction)| ContactLaw { restitution, friction });
    Ok(law.filter(|_| contact.enabled == Some(true)))
}
