//! The pressure along a 2D body.

use super::picture::{self, Area, Drawn, Picture};
use crate::error::Result;
use crate::output::{PRESSURE_COEFFICIENT, StoredSnapshot, StoredSurface};
use glam::DVec3;
use itertools::{Itertools, izip};
use plotters::prelude::*;

const PANEL: (u32, u32) = (1000, 420);
/// A body is drawn along its own x, unless it is this many times as tall as it is long.
const UPRIGHT: f64 = 1.5;
/// An element with under this share of the median's area is a sliver, which would only scatter.
const SLIVER: f64 = 0.1;

/// The elements that face one way: where each is along the body, and its number.
struct Flank {
    name: &'static str,
    elements: Vec<(f64, usize)>,
}

/// There is no picture of a body that the gas does not touch.
pub fn along_surface(
    surface: &StoredSurface,
    snapshot: &StoredSnapshot,
) -> Result<Option<Picture>> {
    if surface.elements == 0 {
        return Ok(None);
    }
    let (axis, flanks) = flanks(surface, snapshot.is_axisymmetric)?;
    let pressure =
        if surface.has(PRESSURE_COEFFICIENT) { PRESSURE_COEFFICIENT } else { "pressure" };
    let shown = [pressure, "peak_pressure", "positive_impulse"]
        .into_iter()
        .filter(|name| surface.has(name));
    let shown: Vec<_> =
        shown.map(|name| surface.values(name).map(|values| (name, values))).try_collect()?;
    let title = format!("{} at time {}", surface.name, picture::short(snapshot.time));
    let drawn = Picture::draw((PANEL.0, PANEL.1 * shown.len() as u32), |area| {
        let panels = area.titled(&title, picture::TITLE_FONT)?.split_evenly((shown.len(), 1));
        panels.iter().zip(&shown).try_for_each(|(area, (name, values))| {
            draw_panel(area, [axis, &name.replace('_', " ")], &flanks, values)
        })
    });
    drawn.map(Some)
}

/// With the name of the axis that they run along.
fn flanks(surface: &StoredSurface, is_axisymmetric: bool) -> Result<(&'static str, [Flank; 2])> {
    let vectors = |name| -> Result<Vec<_>> {
        Ok(surface.values(name)?.as_chunks().0.iter().copied().map(DVec3::from_array).collect())
    };
    let (positions, back) = (vectors("own_position")?, surface.rotation()?.inverse());
    // A ring near the axis is small, but no sliver.
    let in_plane =
        |(area, at): (DVec3, DVec3)| if is_axisymmetric { area / at.y.abs() } else { area };
    let areas = vectors("area")?.into_iter().zip(vectors("position")?).map(in_plane).collect_vec();
    let [length, height] = [0, 1].map(|axis| {
        let range = picture::range_of(positions.iter().map(|position| position[axis]));
        range.end - range.start
    });
    let (along, axis, names) = match height > UPRIGHT * length {
        true => (1, "the body's own y", ["facing +x", "facing -x"]),
        false => (0, "the body's own x", ["upper", "lower"]),
    };
    let median =
        areas.iter().map(|area| area.length()).sorted_by(f64::total_cmp).nth(areas.len() / 2);
    let mut flanks = names.map(|name| Flank { name, elements: Vec::new() });
    for (number, position, area) in izip!(0.., positions, areas) {
        if area.length() >= SLIVER * median.unwrap_or(0.0) {
            // An end, which faces along the body, goes with the first.
            let is_second = (back * area)[1 - along] < -1e-3 * area.length();
            flanks[usize::from(is_second)].elements.push((position[along], number));
        }
    }
    Ok((axis, flanks))
}

fn draw_panel(area: &Area, names: [&str; 2], flanks: &[Flank], values: &[f64]) -> Drawn {
    let all = || flanks.iter().flat_map(|flank| &flank.elements);
    let places = picture::range_of(all().map(|&(place, _)| place));
    let heights = picture::range_of(all().map(|&(_, number)| values[number]));
    let (places, heights) = (picture::padded(places, 0.02), picture::padded(heights, 0.05));
    let (area, legend) = area.split_horizontally(PANEL.0 - 130);
    let mut chart = picture::chart_of_curves(&area, places, heights)?;
    picture::draw_axes(&mut chart, names, [9, 8], picture::GRID)?;
    for (index, flank) in flanks.iter().filter(|flank| !flank.elements.is_empty()).enumerate() {
        let style = picture::add_to_legend(&legend, index, flank.name)?.filled();
        let points = flank.elements.iter().map(|&(place, number)| (place, values[number]));
        let finite = points.filter(|(place, value)| (place + value).is_finite());
        chart.draw_series(finite.map(|point| Circle::new(point, 2, style)))?;
    }
    Ok(())
}
