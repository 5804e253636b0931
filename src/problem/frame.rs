//! The frame in which the geometry of bodies is done.

use crate::mesh::{IndexBox, Mesh};
use crate::shape::{Bounds, Placed};
use glam::{BVec3, DVec3};

/// Lengths in units of the widest cell, from the domain's low corner.
#[derive(Clone, Copy)]
pub struct CellFrame {
    pub dim: usize,
    pub unit: f64,
    pub min: DVec3,
    /// A cell's width on each axis, and the domain's. Both are 0 along z in 2D.
    pub spacing: DVec3,
    pub size: DVec3,
    /// The domain's size on periodic axes, else 0.
    pub period: DVec3,
}

impl CellFrame {
    pub fn of(mesh: &Mesh) -> Self {
        let unit = mesh.greatest_width();
        let spacing = mesh.width / unit * mesh.axes().as_dvec3();
        let size = spacing * mesh.cells.as_dvec3();
        Self {
            dim: mesh.dim,
            unit,
            min: mesh.min,
            spacing,
            size,
            period: DVec3::select(mesh.periodic, size, DVec3::ZERO),
        }
    }

    pub fn least_spacing(self) -> f64 {
        self.spacing.to_array()[..self.dim].iter().copied().fold(1.0, f64::min)
    }

    /// The axes that exist, and are not periodic.
    pub fn has_sides(self) -> BVec3 {
        self.period.cmpeq(DVec3::ZERO) & self.spacing.cmpgt(DVec3::ZERO)
    }

    pub fn to_cells(self, position: DVec3) -> DVec3 {
        (position - self.min) / self.unit
    }

    /// In the deck's units, for a message.
    pub fn describe(self, bounds: Bounds) -> String {
        format!("{} to {}", self.describe_point(bounds.min), self.describe_point(bounds.max))
    }

    pub fn describe_point(self, point: DVec3) -> String {
        // An f32 prints without the noise of rounding.
        let position = (self.min + (point * 1e6).round() * 1e-6 * self.unit).as_vec3();
        format!("{:?}", &position.to_array()[..self.dim])
    }

    /// The whole periods that bring `offset` closest to zero, once subtracted.
    pub fn periods_in(self, offset: DVec3) -> DVec3 {
        if self.period == DVec3::ZERO {
            return DVec3::ZERO;
        }
        DVec3::select(
            self.period.cmpgt(DVec3::ZERO),
            self.period * (offset / self.period).round(),
            DVec3::ZERO,
        )
    }

    /// The domain, and on periodic axes as much of its images as holds `bounds`.
    pub fn domain_round(self, bounds: Bounds) -> Bounds {
        let is_unbounded = self.period.cmpgt(DVec3::ZERO);
        Bounds {
            min: DVec3::select(is_unbounded, bounds.min - 1.0, DVec3::ZERO),
            max: DVec3::select(is_unbounded, bounds.max + 1.0, self.size),
        }
    }

    /// The nodes within `bounds`, and the cells round them.
    pub fn points_round(self, bounds: Bounds) -> IndexBox {
        let far = DVec3::splat(f64::from(1 << 29));
        let index = |position: DVec3| (position / self.spacing).clamp(-far, far);
        let points = IndexBox::new(
            index(bounds.min).ceil().as_ivec3() - 1,
            index(bounds.max).floor().as_ivec3() + 1,
        );
        if self.dim == 2 { points.with_range(2, 0, 1) } else { points }
    }

    /// The same for the image of `bounds` that is near the domain.
    pub fn points_round_image(self, bounds: Bounds) -> IndexBox {
        self.points_round(bounds.shift(-self.periods_in(bounds.center())))
    }

    /// The image of `placed` that is nearest to `other`.
    pub fn image_near<'a>(self, placed: Placed<'a>, own: Bounds, other: Bounds) -> Placed<'a> {
        placed.shifted(-self.periods_in(own.center() - other.center()))
    }
}
