//! Compares two snapshots, a slab at a time.

use super::{Comparison, file_name, on_both, slabs};
use crate::error::Result;
use crate::output::folder::SLICES;
use crate::output::{StoredField, StoredSnapshot, StoredSurface};
use itertools::Itertools;
use ndarray::Dimension;
use std::path::Path;

pub fn compare(pair: [&Path; 2], comparison: &mut Comparison) -> Result<()> {
    let (file, [a, b]) = (name_in_its_run(pair[0]), &on_both(pair, StoredSnapshot::open)?);
    let [cells, other_cells] = [a, b].map(StoredSnapshot::describe_mesh);
    if cells != other_cells {
        comparison.mismatch("the mesh", format_args!("{cells} and {other_cells} cells in {file}"));
        comparison.has_two_meshes = true;
        return Ok(());
    }
    if a.step != b.step {
        comparison.mismatch("the step", format_args!("{} and {} in {file}", a.step, b.step));
    }
    comparison.gap("time", 1).note([a.time, b.time], || file.clone());
    for nodes in a.nodes.concat().into_iter().zip(b.nodes.concat()) {
        comparison.gap("the mesh's nodes", 1).note(nodes.into(), || file.clone());
    }
    for name in a.fields.iter().chain(&b.fields).map(|field| &field.name).unique() {
        match comparison.both(name, [a, b].map(|side| Some((side, side.field(name)?)))) {
            Some([a, b]) if a.1.shape != b.1.shape => comparison.mismatch(name, "its shape"),
            Some(fields) => compare_field(fields, &file, comparison)?,
            None => {}
        }
    }
    // Rounding decides which cells have a sliver of a surface, so only its bits can be compared.
    let surfaces = a.surfaces.iter().chain(&b.surfaces).filter(|_| comparison.rtol == 0.0);
    for name in surfaces.map(|surface| &surface.name).unique().collect_vec() {
        let sides = [a, b].map(|side| side.surfaces.iter().find(|surface| surface.name == *name));
        if let Some(surfaces) = comparison.both(&format!("the surface {name}"), sides) {
            compare_surface(surfaces, &file, comparison)?;
        }
    }
    Ok(())
}

fn compare_surface(
    pair: [&StoredSurface; 2],
    file: &str,
    comparison: &mut Comparison,
) -> Result<()> {
    let ([a, b], subject) = (pair, format!("the surface {}", pair[0].name));
    if a.elements != b.elements {
        let counts = format_args!("{} and {} elements in {file}", a.elements, b.elements);
        comparison.mismatch(&subject, counts);
        return Ok(());
    }
    for (quantity, is_vector) in a.quantities.iter().filter(|(quantity, _)| b.has(quantity)) {
        let [a, b] = on_both(pair, |surface| surface.values(quantity))?;
        let gap = comparison.gap(&format!("{subject}, {quantity}"), a.len());
        for (index, values) in a.into_iter().zip(b).enumerate() {
            gap.note(values.into(), || {
                format!("{file}, element {}", index / if *is_vector { 3 } else { 1 })
            });
        }
    }
    Ok(())
}

/// Slices number their snapshots alike, so theirs go by the slice's name too.
fn name_in_its_run(path: &Path) -> String {
    let slice =
        path.parent().filter(|folder| folder.parent().is_some_and(|all| all.ends_with(SLICES)));
    slice.into_iter().chain([path]).map(file_name).join("/")
}

fn compare_field(
    pair: [(&StoredSnapshot, &StoredField); 2],
    file: &str,
    comparison: &mut Comparison,
) -> Result<()> {
    let (snapshot, field) = pair[0];
    let (layers, rest) = (field.shape[0], &field.shape[1..]);
    let quantity =
        format!("the field {}", field.name.trim_end_matches("_x").trim_end_matches("_y"));
    for slab in slabs(layers, rest.iter().product()) {
        let ranges = || std::iter::once(slab.clone()).chain(rest.iter().map(|&length| 0..length));
        let [a, b] = on_both(pair, |(snapshot, field)| {
            snapshot.values(field, ranges().map(|range| (range, 1)))
        })?;
        let gap = comparison.gap(&quantity, a.len());
        for ((mut index, &a), &b) in a.indexed_iter().zip(&b) {
            gap.note([a, b], || {
                index[0] += slab.start;
                let point = index.slice()[..snapshot.nodes.len()].iter().rev().collect_vec();
                let position = point
                    .iter()
                    .enumerate()
                    .map(|(axis, &&index)| snapshot.coordinate(field, axis, index));
                let kind = if field.is_on_nodes { "node" } else { "cell" };
                format!("{file}, {kind} {point:?} at {:?}", position.collect_vec())
            });
        }
    }
    Ok(())
}
