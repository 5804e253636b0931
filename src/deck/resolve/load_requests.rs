//! The keys that ask for more of the loads: surfaces, patches, coefficients, means and a steady end.

use super::Faults;
use super::entry::{Entry, entry};
use super::scope::{Checked, Scope, given};
use super::settings;
use crate::deck::schema::{self, Deck};
use crate::mesh::Mesh;
use crate::problem::{
    Body, BodyRequest, Flow, InitialState, LoadRequests, Problem, Side, SideKind, Steady,
    SurfacePatch, WindAxes,
};
use glam::DVec3;
use itertools::Itertools;

/// The queued sums of this many fit any adapter's largest binding.
const MOST_PATCHES: usize = 500;
/// One loop on the device goes through them, and a software driver ends a long one.
const MOST_PATCHES_A_BODY: usize = 100;
/// Of what a load is divided by.
const LEAST_SCALE: f64 = 1e-200;
/// In cells. Each of them has a tap, whose reading all ranks share at every step.
const MOST_TAPPED_AREA: f64 = 2e6;

/// The gas that the bodies meet unless the deck says otherwise, if that is uniform: that of the
/// inflows if there are any, else the far field of the open sides, and else the first state.
pub fn free_stream(sides: &[[Side; 2]; 3], initial: &InitialState) -> Option<Flow> {
    let flows_of = |kind| {
        let of_the_kind = sides.iter().flatten().filter(|side| side.has(kind));
        of_the_kind.map(Side::flow).collect_vec()
    };
    let first_state = vec![initial.states[0].uniform_flow()];
    let choices = [flows_of(SideKind::Inflow), flows_of(SideKind::Open), first_state];
    choices.into_iter().find(|flows| !flows.is_empty())?.into_iter().all_equal_value().ok()?
}

/// What the deck asks of the loads. It also gives the bodies with coefficients their default
/// reference pressure.
pub fn load_requests(
    root: &Scope,
    deck: &Deck,
    (mesh, stream): (&Mesh, Option<Flow>),
    bodies: &mut [Body],
    faults: &mut Faults,
) -> Option<LoadRequests> {
    for (index, cloud) in deck.cloud.iter().enumerate() {
        let given = given!(cloud: surface, patch, coefficients);
        faults.keep(root.at("cloud").at(index).only(&given, &[], "a cloud"));
    }
    let asking = deck.body.iter().zip(bodies).enumerate();
    let asking =
        asking.filter(|(_, (keys, _))| !given!(keys: surface, patch, coefficients).is_empty());
    let requests = faults.keep_all(asking.map(|(id, (keys, body))| {
        let request = body_request(&root.at("body").at(id), id, keys, body, (mesh, stream));
        request.map_err(|fault| fault.about(&body.name))
    }));
    let mean_from = faults.keep(mean_from(root, deck));
    let steady = faults.keep(steady(&root.at("time"), deck, mesh, stream));
    let requests = LoadRequests { bodies: requests?, mean_from: mean_from?, steady: steady? };
    faults.keep(root.at("body").require(
        requests.patches().count() <= MOST_PATCHES,
        format_args!("a deck may have at most {MOST_PATCHES} patches"),
    ))?;
    Some(requests)
}

pub fn check_tapped_area(root: &Scope, problem: &Problem) -> Checked<()> {
    let mut area = 0.0;
    problem.tapped_bodies().try_for_each(|id| {
        area += problem.bodies[id].shape.area();
        root.at("body").at(id).at("surface").require(
            area <= MOST_TAPPED_AREA,
            format_args!(
                "with running fields, the surfaces of bodies that move may have an area of at most \
                 {MOST_TAPPED_AREA} cells, their parts outside the mesh included"
            ),
        )
    })
}

fn body_request(
    scope: &Scope,
    id: usize,
    keys: &schema::Body,
    body: &mut Body,
    (mesh, stream): (&Mesh, Option<Flow>),
) -> Checked<BodyRequest> {
    let has_surface = keys.surface == Some(true);
    let is_plain = |c: char| c.is_alphanumeric() || "_-.".contains(c);
    scope.at("name").require(
        !has_surface || body.name.chars().all(is_plain) && !body.name.starts_with('.'),
        "with `surface` it names a group in snapshots, so it may have only letters, digits, `_`, \
         `-` and, but for the first, `.`",
    )?;

    let wind =
        keys.coefficients.as_ref().map(|keys| wind(&scope.at("coefficients"), keys, mesh, stream));
    let wind = wind.transpose()?;
    if wind.is_some() && keys.reference_pressure.is_none() {
        body.reference_pressure =
            or_the_streams(scope, "reference_pressure", None, stream)?.pressure;
    }
    let patches = keys.patch.as_deref().unwrap_or_default();
    let patches = surface_patches(&scope.at("patch"), patches, body, mesh.greatest_width())?;
    Ok(BodyRequest { id, has_surface, wind, patches })
}

fn or_the_streams<T>(scope: &Scope, key: &str, own: Option<T>, default: Option<T>) -> Checked<T> {
    let cause = "this key is missing, and the free stream is not uniform, so it has no default";
    own.or(default).ok_or_else(|| scope.at(key).fault(cause))
}

fn wind(
    scope: &Scope,
    keys: &schema::Coefficients,
    mesh: &Mesh,
    flow: Option<Flow>,
) -> Checked<WindAxes> {
    let (area, length) =
        (entry!(scope, keys.area).positive()?, entry!(scope, keys.length).positive()?);
    let density = entry!(scope, keys.density).optional(Entry::positive)?;
    let density = or_the_streams(scope, "density", density, flow.map(|flow| flow.density))?;
    let velocity = entry!(scope, keys.velocity).optional(Entry::vector)?;
    let velocity = or_the_streams(scope, "velocity", velocity, flow.map(|flow| flow.velocity))?;
    let dynamic_pressure = 0.5 * density * velocity.length_squared();
    scope.at("velocity").require(
        dynamic_pressure.is_normal(),
        "the free stream is at rest; give its velocity as the body meets it",
    )?;
    scope.require(
        dynamic_pressure * area * length.min(1.0) > LEAST_SCALE,
        "its pressure, area and length are so small that the coefficients could overflow",
    )?;
    scope.at("velocity").require(
        !mesh.is_axisymmetric || velocity.y == 0.0,
        "in an axisymmetric mesh the free stream must run along x",
    )?;
    let downstream = velocity.normalize();
    let up = entry!(scope, keys.up).optional(Entry::direction)?.unwrap_or(DVec3::Y);
    let up = up.reject_from_normalized(downstream);
    scope
        .at("up")
        .require(up.length() > 1e-6, "lies along the stream; give the way that lift acts")?;
    Ok(WindAxes { dynamic_pressure, area, length, downstream, up: up.normalize() })
}

fn surface_patches(
    scope: &Scope,
    patches: &[schema::SurfacePatch],
    body: &Body,
    cell: f64,
) -> Checked<Vec<SurfacePatch>> {
    scope.require(
        patches.len() <= MOST_PATCHES_A_BODY,
        format_args!("a body may have at most {MOST_PATCHES_A_BODY} patches"),
    )?;
    let patches = patches.iter().enumerate();
    let patches = patches.map(|(index, patch)| surface_patch(&scope.at(index), patch, body, cell));
    let patches: Vec<_> = patches.try_collect()?;
    match patches.iter().enumerate().duplicates_by(|(_, patch)| &patch.name).next() {
        Some((index, _)) => {
            Err(scope.at(index).at("name").fault("another patch has this name too"))
        }
        None => Ok(patches),
    }
}

fn surface_patch(
    scope: &Scope,
    patch: &schema::SurfacePatch,
    body: &Body,
    cell: f64,
) -> Checked<SurfacePatch> {
    let name = entry!(scope, patch.name).label()?.to_owned();
    scope.require(
        !given!(patch: min, max, direction).is_empty(),
        "needs a box, from `min` to `max`, or a `direction`",
    )?;
    let min = entry!(scope, patch.min).optional(Entry::vector)?.unwrap_or(DVec3::NEG_INFINITY);
    let max = entry!(scope, patch.max).optional(Entry::vector)?.unwrap_or(DVec3::INFINITY);
    scope.at("max").require(min.cmple(max).all(), "must not be below `min`")?;
    let bounds = body.shape.own_bounds();
    let [low, high] = [bounds.min, bounds.max].map(|corner| corner * cell);
    let shown = |corner: DVec3| corner.as_vec3().to_array()[..scope.dim].to_vec();
    scope.require(
        (min.cmple(high + 0.25 * cell) & max.cmpge(low - 0.25 * cell)).all(),
        format_args!(
            "its box misses the shape, which spans {:?} to {:?} in its own coordinates",
            shown(low),
            shown(high)
        ),
    )?;
    let direction = entry!(scope, patch.direction).optional(Entry::direction)?;
    if direction.is_none() {
        scope.only(&given!(patch: within_deg), &[], "a patch with no `direction`")?;
    }
    let within = entry!(scope, patch.within_deg).optional(|entry| {
        let degrees = entry.at_least(2.0)?;
        entry.require(degrees < 180.0, "must be under 180").map(|()| degrees)
    })?;
    let facing = direction.map(|direction| (direction, within.unwrap_or(90.0).to_radians()));
    Ok(SurfacePatch { name, min, max, facing })
}

fn mean_from(root: &Scope, deck: &Deck) -> Checked<Option<f64>> {
    let end = settings::end(root, deck).unwrap_or(f64::INFINITY);
    root.entry("output.mean_from", deck.output.mean_from.as_ref()).optional(|entry| {
        entry.require(deck.has_bodies(), "is for the loads on bodies, and there are none")?;
        let from = entry.at_least(0.0)?;
        entry.require(from < end, format_args!("must be before time.end, which is {end:?}"))?;
        Ok(from)
    })
}

fn steady(
    scope: &Scope,
    deck: &Deck,
    mesh: &Mesh,
    stream: Option<Flow>,
) -> Checked<Option<Steady>> {
    let time = &deck.time;
    if time.steady.is_none() {
        scope.only(&given!(time: steady_window), &[], "a deck with no time.steady")?;
    }
    entry!(scope, time.steady).optional(|entry| {
        entry.require(deck.has_bodies(), "is for the loads on bodies, and there are none")?;
        let tolerance = entry.positive()?;
        entry
            .require(tolerance < 1.0, "is a share of the load, such as 1e-3, so must be under 1")?;
        let longest = (mesh.lengths() * mesh.axes().as_dvec3()).max_element();
        let crossing = stream.map(|stream| match stream.velocity.length() {
            0.0 => longest / stream.sound_speed(),
            speed => longest / speed,
        });
        let window = entry!(scope, time.steady_window).optional(Entry::positive)?;
        Ok(Steady { tolerance, window: or_the_streams(scope, "steady_window", window, crossing)? })
    })
}
