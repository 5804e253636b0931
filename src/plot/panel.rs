//! A chart of named curves, with its legend.

use super::picture::{self, Area, Drawn};
use plotters::prelude::*;

pub const PANEL: (u32, u32) = (1000, 270);

pub type Curve = Vec<(f64, f64)>;

pub fn draw_panel(area: &Area, axes: [&str; 2], curves: &[(String, &Curve)]) -> Drawn {
    let points = || curves.iter().flat_map(|(_, curve)| curve.iter());
    let (across, values) = (
        picture::range_of(points().map(|point| point.0)),
        picture::range_of(points().map(|point| point.1)),
    );
    let (area, legend) = area.split_horizontally(PANEL.0 - 200);
    let mut chart = picture::chart_of_curves(&area, across, picture::padded(values, 0.05))?;
    picture::draw_axes(&mut chart, axes, [9, 6], picture::GRID)?;
    for (index, (label, curve)) in curves.iter().enumerate() {
        let style = picture::add_to_legend(&legend, index, label.trim())?;
        for stretch in stretches(curve) {
            chart.draw_series(LineSeries::new(stretch.iter().copied(), style))?;
            let alone = stretch.iter().filter(|_| stretch.len() == 1);
            chart.draw_series(alone.map(|&point| Circle::new(point, 2, style.filled())))?;
        }
    }
    Ok(())
}

/// A curve has a gap where it has no number.
fn stretches(curve: &Curve) -> impl Iterator<Item = &[(f64, f64)]> {
    curve.split(|(place, value)| !(place + value).is_finite()).filter(|stretch| !stretch.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;
    use itertools::Itertools;

    #[test]
    fn no_line_is_drawn_across_what_has_no_number() {
        let curve = vec![(0.0, 1.0), (1.0, 2.0), (2.0, f64::NAN), (3.0, f64::NAN), (4.0, 1.0)];
        assert_eq!(stretches(&curve).collect_vec(), [&curve[..2], &curve[4..]]);
    }
}
