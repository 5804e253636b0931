//! A shape's area, and points that are spread over it.

use super::{Bounds, Shape, axes, outline};
use glam::DVec3;
use parry3d_f64::shape::Triangle;

/// The middle of the layer in which points are looked for. The layer lies outside, so that each side
/// of a thin part has its own, and no face at a round number has its points on the layer's border.
const HEIGHT: f64 = 0.61;

impl Shape {
    /// In 2D, the length of its outline. That of a round shape is right to a percent.
    pub fn area(&self) -> f64 {
        let facets = self.facets(64);
        match self.dim {
            2 => facets.iter().filter_map(outline::edge_under).map(|[a, b]| a.distance(b)).sum(),
            _ => facets.iter().map(Triangle::area).sum(),
        }
    }

    /// About one to a unit of area, each with its outward normal. They lie under those points of a
    /// unit lattice that are in a layer round the shape. Checkpoints go by their order.
    pub fn surface_points(&self) -> Vec<(DVec3, DVec3)> {
        let flatten = axes(self.dim);
        let bounds = self.own_bounds();
        let reach = (0.5 * bounds.size() + HEIGHT + 0.5).floor() * flatten;
        let (mut boxes, mut points) = (vec![Bounds { min: -reach, max: reach }], Vec::new());
        while let Some(lattice) = boxes.pop() {
            let (size, middle) = (lattice.size(), lattice.center() + bounds.center() * flatten);
            let (distance, normal) = self.distance(middle);
            if (distance - HEIGHT).abs() > 0.5 + 0.5 * size.length() {
                continue;
            }
            if size == DVec3::ZERO {
                points.push((middle - distance * normal, normal));
                continue;
            }
            let (axis, [mut low, mut high]) = (size.max_position(), [lattice; 2]);
            low.max[axis] = lattice.center()[axis].floor();
            high.min[axis] = low.max[axis] + 1.0;
            boxes.extend([low, high]);
        }
        points
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ball_has_a_point_to_a_unit_of_area() {
        let ball = Shape::capsule(3, 9.3, 0.0);
        let (points, area) = (ball.surface_points(), 4.0 * std::f64::consts::PI * 9.3 * 9.3);
        assert!((ball.area() / area - 1.0).abs() < 0.01);
        assert!((1.0..1.2).contains(&(points.len() as f64 / area)), "{}", points.len());
        assert!(points.iter().all(|(point, normal)| point.distance(9.3 * normal) < 1e-12));
    }

    #[test]
    fn both_sides_of_a_thin_plate_have_theirs() {
        let plate = Shape::cuboid(2, DVec3::new(8.0, 0.6, 0.0)).unwrap();
        assert!((plate.area() - 17.2).abs() < 1e-12);
        for side in [DVec3::Y, DVec3::NEG_Y] {
            let is_on_it = |(point, normal): &(DVec3, DVec3)| {
                normal.distance(side) < 1e-9 && (point.dot(side) - 0.3).abs() < 1e-9
            };
            assert_eq!(plate.surface_points().into_iter().filter(is_on_it).count(), 9);
        }
    }
}
