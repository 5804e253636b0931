//! A shape, somewhere.

use super::{Bounds, Shape};
use glam::{DQuat, DVec3};
use parry3d_f64::math::Pose;

#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub shape: &'a Shape,
    /// Where the shape's own origin is.
    pub origin: DVec3,
    pub rotation: DQuat,
}

impl Placed<'_> {
    pub(super) fn pose(&self) -> Pose {
        Pose::from_parts(self.origin, self.rotation)
    }

    pub fn shifted(self, by: DVec3) -> Self {
        Self { origin: self.origin + by, ..self }
    }

    pub fn corners(&self) -> (impl Iterator<Item = DVec3>, f64) {
        let (corners, radius) = self.shape.corners();
        (corners.map(|corner| self.origin + self.rotation * corner), radius)
    }

    pub fn bounds(&self) -> Bounds {
        let (corners, radius) = self.corners();
        Bounds::round(corners).grow(radius)
    }

    pub fn distance(&self, point: DVec3) -> (f64, DVec3) {
        let (distance, normal) =
            self.shape.distance(self.rotation.inverse() * (point - self.origin));
        (distance, self.rotation * normal)
    }
}
