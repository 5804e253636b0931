//! The deck's `[[output.slice]]`s.

use super::Faults;
use super::entry::entry;
use super::output::{interval, listed_fields, unless_zero};
use super::scope::{Checked, Scope, given};
use super::settings;
use crate::deck::schema::{self, Deck};
use crate::mesh::{AXIS_NAMES, IndexBox, Mesh};
use crate::problem::{Output, Slice};
use glam::DVec3;
use std::collections::HashSet;

const MOST_SLICES: usize = 100;
/// In cells: a plane this near to a face lies on it.
const SLACK: f64 = 1e-6;

/// `output`, with its slices.
pub fn added_to(
    output: Output,
    root: &Scope,
    deck: &Deck,
    mesh: &Mesh,
    faults: &mut Faults,
) -> Option<Output> {
    let (scope, all) = (root.at("output.slice"), &deck.output.slice);
    let cause = "a 2D mesh is a plane already; use snapshots, or a line of probes";
    faults.keep(scope.require(all.is_empty() || mesh.dim == 3, cause))?;
    let cause = format_args!("a deck may have at most {MOST_SLICES} slices");
    faults.keep(scope.require(all.len() <= MOST_SLICES, cause))?;
    let mut names = HashSet::new();
    let slices = faults.keep_all(all.iter().enumerate().map(|(index, slice)| {
        let scope = scope.at(index);
        let name = entry!(scope, slice.name).label()?;
        let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        scope
            .at("name")
            .require(is_plain, "names a folder, so it takes only letters, digits, _ and -")?;
        // Some file systems do not tell cases apart.
        scope
            .at("name")
            .require(names.insert(name.to_lowercase()), "another slice has this name too")?;
        scope.at_most_one(&given!(slice: every, interval))?;
        let fields = entry!(scope, slice.fields).optional(listed_fields)?;
        Ok(Slice {
            name: name.to_owned(),
            cells: layer(&scope, slice, mesh)?,
            every: unless_zero(slice.every),
            interval: entry!(scope, slice.interval)
                .optional(|entry| interval(entry, settings::end(root, deck)))?,
            fields: fields.unwrap_or_else(|| output.fields.clone()),
        })
    }))?;
    Some(Output { slices, ..output })
}

/// The cells that the plane passes through. On a face, they are those above it, if there are any.
fn layer(scope: &Scope, slice: &schema::Slice, mesh: &Mesh) -> Checked<IndexBox> {
    scope.at_most_one(&given!(slice: x, y, z))?;
    let places = [&slice.x, &slice.y, &slice.z].map(Option::as_ref);
    let axis = places.iter().position(Option::is_some);
    let axis = axis.ok_or_else(|| scope.fault("needs its plane's `x`, `y` or `z`"))?;
    let entry = scope.entry(AXIS_NAMES[axis], places[axis]);
    let (place, cells) =
        (mesh.in_cells(DVec3::splat(entry.real()?))[axis] + SLACK, mesh.cells[axis]);
    entry
        .require((0.0..f64::from(cells) + 2.0 * SLACK).contains(&place), "lies outside the mesh")?;
    let layer = (place as i32).min(cells - 1);
    Ok(mesh.domain().with_range(axis, layer, layer + 1))
}
