//! Values on a plane of the domain.

use crate::error::{Error, Result};
use crate::mesh::AXIS_NAMES;
use glam::DVec2;
use ndarray::Array2;
use std::ops::Range;

/// A plane keeps no more points than this on an axis, which is twice what a picture shows.
pub const MOST_POINTS: usize = 2400;

/// Where a 3D domain is cut.
#[derive(Clone, Copy)]
pub struct Cut {
    pub axis: usize,
    pub place: f64,
}

impl std::str::FromStr for Cut {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let slice = text.split_once('=').and_then(|(name, place)| {
            let axis = AXIS_NAMES.iter().position(|axis| axis.eq_ignore_ascii_case(name.trim()))?;
            Some(Self { axis, place: place.trim().parse().ok()? })
        });
        slice.ok_or("needs an axis and a place on it, such as z=0.5")
    }
}

impl std::fmt::Display for Cut {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}={}", AXIS_NAMES[self.axis], super::picture::short(self.place))
    }
}

/// The rectangle that a picture shows.
#[derive(Clone)]
pub struct Window {
    /// The mesh's axes that run across the picture and up it, and the domain's extent on them.
    pub axes: [usize; 2],
    pub ranges: [Range<f64>; 2],
    pub slice: Option<Cut>,
}

impl Window {
    /// `domain` has a range for each axis.
    pub fn new(domain: &[Range<f64>], asked: Option<Cut>) -> Result<Self> {
        let slice = match (domain, asked) {
            ([_, _, z], None) => Some(Cut { axis: 2, place: z.start.midpoint(z.end) }),
            ([_, _], Some(_)) => return Err(Error::input("--slice: a 2D mesh is a plane already")),
            _ => asked,
        };
        if let Some(Cut { axis, place }) = slice {
            let Range { start, end } = domain[axis];
            let slack = 1e-9 * (end - start);
            if !(start - slack..=end + slack).contains(&place) {
                let name = AXIS_NAMES[axis];
                return Err(Error::input(format!(
                    "--slice: {name} runs from {start:?} to {end:?}"
                )));
            }
        }
        let axes = [[1, 2], [0, 2], [0, 1]][slice.map_or(2, |slice| slice.axis)];
        Ok(Self { axes, ranges: axes.map(|axis| domain[axis].clone()), slice })
    }
}

#[derive(Clone)]
pub struct Plane {
    /// Rows from the bottom up.
    pub values: Array2<f64>,
    pub first: DVec2,
    pub spacing: DVec2,
}

impl Plane {
    pub fn position(&self, (row, column): (usize, usize)) -> DVec2 {
        self.first + self.spacing * DVec2::new(column as f64, row as f64)
    }

    /// Interpolates between points, and holds the last value beyond them, or halfway to one without.
    pub fn at(&self, position: DVec2) -> f64 {
        let last = DVec2::new(self.values.ncols() as f64, self.values.nrows() as f64) - 1.0;
        let place = ((position - self.first) / self.spacing).clamp(DVec2::ZERO, last);
        let (low, high, share) =
            (place.floor().as_usizevec2(), place.ceil().as_usizevec2(), place.fract());
        let blend = |low: f64, high: f64, share: f64| match low + share * (high - low) {
            blended if !blended.is_nan() => blended,
            _ if share < 0.5 => low,
            _ => high,
        };
        let in_row = |row| blend(self.values[(row, low.x)], self.values[(row, high.x)], share.x);
        blend(in_row(low.y), in_row(high.y), share.y)
    }

    /// The size of the gradient within the plane.
    pub fn steepness(&self) -> Self {
        let values = Array2::from_shape_fn(self.values.dim(), |point| {
            let slope = |step: DVec2| {
                let middle = self.position(point);
                (self.at(middle + step) - self.at(middle - step)) / (2.0 * step.length())
            };
            slope(self.spacing * DVec2::X).hypot(slope(self.spacing * DVec2::Y))
        });
        Self { values, ..*self }
    }
}
