//! What each line of probes has met, against the distance along it.

use super::curves::MOST_CURVES;
use super::panel::{Curve, PANEL, draw_panel};
use super::picture::Picture;
use crate::error::Result;
use crate::output::StoredSummary;
use glam::DVec3;
use itertools::Itertools;
use serde_json::Value;
use std::path::Path;

const FIGURES: [&str; 3] = ["peak_pressure", "positive_impulse", "arrival_time"];

/// There is no picture of a run's `summary` that has no line.
pub fn along_lines(summary: &Path) -> Result<Option<Picture>> {
    let summary = StoredSummary::open(summary)?.json;
    let probes = summary["probes"].as_array().map_or(&[][..], Vec::as_slice);
    let lines = probes.chunk_by(|a, b| line_of(a).is_some() && line_of(a) == line_of(b));
    let lines = lines.filter(|line| line.len() > 1).take(MOST_CURVES).collect_vec();
    if lines.is_empty() {
        return Ok(None);
    }
    let drawn = Picture::draw((PANEL.0, PANEL.1 * FIGURES.len() as u32), |area| {
        area.split_evenly((FIGURES.len(), 1)).iter().zip(FIGURES).try_for_each(|(area, figure)| {
            let curves = lines.iter().map(|line| curve(line, figure)).collect_vec();
            let names = lines.iter().filter_map(|line| line_of(&line[0])).map(str::to_owned);
            let axes = ["distance along the line", &figure.replace('_', " ")];
            draw_panel(area, axes, &names.zip(&curves).collect_vec())
        })
    });
    drawn.map(Some)
}

/// A line's probes are named `NAME.0`, `NAME.1` and so on.
fn line_of(probe: &Value) -> Option<&str> {
    let (line, number) = probe["name"].as_str()?.rsplit_once('.')?;
    number.parse::<usize>().is_ok().then_some(line)
}

fn curve(line: &[Value], figure: &str) -> Curve {
    let position = |probe: &Value| {
        DVec3::from([0, 1, 2].map(|axis| probe["position"][axis].as_f64().unwrap_or(f64::NAN)))
    };
    let point = |probe: &Value| {
        (position(probe).distance(position(&line[0])), probe[figure].as_f64().unwrap_or(f64::NAN))
    };
    line.iter().map(point).collect()
}
