//! Speed and efficiency against the number of ranks.

use super::{Series, StoredTiming};
use crate::error::Result;
use crate::plot::picture::{self, Area, Drawn, Picture};
use itertools::Itertools;
use plotters::prelude::*;

const SIZE: (u32, u32) = (1200, 720);
const LEGEND_WIDTH: u32 = 400;

/// A value of a timing, and what it would be if the series scaled perfectly.
type Measure = fn(&Series, &StoredTiming) -> [f64; 2];

pub fn draw_scaling(all: &[Series]) -> Result<Picture> {
    let speed: Measure = |series, timing| {
        let speed = timing.cell_steps_per_second;
        [speed.log10(), (speed / series.efficiency(timing)).log10()]
    };
    let efficiency: Measure = |series, timing| [100.0 * series.efficiency(timing), 100.0];
    Picture::draw(SIZE, |area| {
        let (upper, lower) = area.split_vertically(SIZE.1 / 2);
        draw_panel(&upper, all, "cell-steps a second", speed, |power| {
            format!("{:.1e}", 10_f64.powf(power))
        })?;
        draw_panel(&lower, all, "efficiency, %", efficiency, picture::short)
    })
}

fn draw_panel(
    area: &Area,
    all: &[Series],
    name: &str,
    measure: Measure,
    label: fn(f64) -> String,
) -> Drawn {
    // For each series, what was measured and what is ideal, against the doublings of the ranks.
    let curves = all.iter().map(|series| {
        [0, 1].map(|which| {
            let point = |timing: &&StoredTiming| {
                (timing.rank_count().log2(), measure(series, timing)[which])
            };
            series.timings.iter().map(point).collect_vec()
        })
    });
    let curves = curves.collect_vec();
    let points = || curves.iter().flatten().flatten();
    let doublings = picture::range_of(points().map(|point| point.0));
    let doublings = doublings.start.floor()..doublings.end.ceil();
    let values = picture::range_of(points().map(|point| point.1));
    let ticks = [(doublings.end - doublings.start) as usize + 2, 6];

    let (area, legend) = area.split_horizontally(SIZE.0 - LEGEND_WIDTH);
    let [doublings, values] = [doublings, values].map(|range| picture::padded(range, 0.04));
    let mut chart = picture::chart_of_curves(&area, doublings, values)?;
    let ranks = |doublings: f64| match doublings.fract() {
        0.0 => doublings.exp2().to_string(),
        _ => String::new(),
    };
    picture::draw_labelled_axes(
        &mut chart,
        ["ranks", name],
        ticks,
        picture::GRID,
        [&ranks, &label],
    )?;
    for (index, (series, [measured, ideal])) in all.iter().zip(curves).enumerate() {
        let style = picture::add_to_legend(&legend, index, &series.name)?;
        chart.draw_series(DashedLineSeries::new(ideal, 5, 5, style.stroke_width(1)))?;
        chart.draw_series(LineSeries::new(measured, style.filled()).point_size(4))?;
    }
    Ok(())
}
