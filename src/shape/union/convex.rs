//! Convex polygons in space, and the planes that cut them.

use crate::shape::Segment;
use glam::DVec3;
use itertools::Itertools;
use parry3d_f64::shape::Triangle;

pub fn sides_of(&Triangle { a, b, c }: &Triangle) -> [Segment; 3] {
    [[a, b], [b, c], [c, a]]
}

/// The side of a plane that its unit normal points to.
#[derive(Clone, Copy)]
pub struct HalfSpace {
    pub point: DVec3,
    pub normal: DVec3,
}

impl HalfSpace {
    /// To the left of `segment`, as seen from `above`.
    pub fn left_of([from, to]: Segment, above: DVec3) -> Self {
        Self { point: from, normal: above.cross(to - from).normalize() }
    }

    pub fn height(self, point: DVec3) -> f64 {
        self.normal.dot(point - self.point)
    }

    pub fn raised(self, by: f64) -> Self {
        Self { point: self.point + by * self.normal, ..self }
    }

    pub fn opposite(self) -> Self {
        Self { normal: -self.normal, ..self }
    }

    /// Whether any of `points` is more than `margin` inside.
    pub fn holds_any(self, points: &[DVec3], margin: f64) -> bool {
        points.iter().any(|&point| self.height(point) > margin)
    }

    /// Where a segment with an end on each side passes through the plane.
    pub fn crossing(self, [from, to]: Segment) -> Option<DVec3> {
        let (first, second) = (self.height(from), self.height(to));
        ((first < 0.0) != (second < 0.0)).then(|| from + first / (first - second) * (to - from))
    }

    pub fn part_of(self, segment: Segment) -> Option<Segment> {
        let crossing = self.crossing(segment);
        let end = |end: DVec3| if self.height(end) >= 0.0 { Some(end) } else { crossing };
        Some([end(segment[0])?, end(segment[1])?])
    }
}

#[derive(Clone)]
pub struct Convex(pub Vec<DVec3>);

impl Convex {
    pub fn of(triangle: &Triangle) -> Self {
        Self(triangle.vertices().to_vec())
    }

    pub fn edges(&self) -> impl Iterator<Item = Segment> {
        (0..self.0.len()).map(|index| [self.0[index], self.0[(index + 1) % self.0.len()]])
    }

    pub fn within(&self, side: HalfSpace) -> Self {
        let mut corners = Vec::with_capacity(self.0.len() + 1);
        for edge in self.edges() {
            corners.extend((side.height(edge[0]) >= 0.0).then_some(edge[0]));
            corners.extend(side.crossing(edge));
        }
        corners.dedup();
        Self(corners)
    }

    pub fn within_all(self, sides: impl IntoIterator<Item = HalfSpace>) -> Self {
        sides.into_iter().fold(self, |polygon, side| polygon.within(side))
    }

    pub fn triangles(&self) -> impl Iterator<Item = Triangle> {
        self.0.iter().skip(1).tuple_windows().map(|(&b, &c)| Triangle::new(self.0[0], b, c))
    }

    /// Along its normal.
    pub fn area(&self) -> DVec3 {
        0.5 * self.triangles().map(|triangle| triangle.scaled_normal()).sum::<DVec3>()
    }

    /// Roughly. It is NaN for a point.
    pub fn width(&self) -> f64 {
        4.0 * self.area().length() / self.edges().map(|[from, to]| from.distance(to)).sum::<f64>()
    }

    pub fn centroid(&self) -> DVec3 {
        let area = |triangle: &Triangle| triangle.scaled_normal().length();
        let moment = self.triangles().map(|triangle| area(&triangle) * triangle.center());
        moment.sum::<DVec3>() / self.triangles().map(|triangle| area(&triangle)).sum::<f64>()
    }
}
