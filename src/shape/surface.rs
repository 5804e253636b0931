//! Closed surfaces of triangles.

use super::{Bounds, UnitMass};
use glam::DVec3;
use parry3d_f64::mass_properties::MassProperties;
use parry3d_f64::query::{PointQueryWithLocation, Ray, RayCast};
use parry3d_f64::shape::{TriMesh, TrianglePointLocation};
use std::sync::OnceLock;

/// Along no edge or diagonal that a model is likely to have.
const PROBING_RAY: DVec3 =
    DVec3::new(0.801_783_725_737_273, 0.472_135_954_999_579, 0.366_025_403_784_439);
/// A triangle with less than twice this area has no normal to trust.
const SLIVER: f64 = 1e-9;
/// Samples are a cell apart, or this many to the diagonal of a larger shape.
const MOST_SAMPLES_ACROSS: f64 = 64.0;
const MOST_THICKNESS_PROBES: usize = 2000;
/// No check asks for more, and the middle of a round shape is equally near all its triangles.
const AMPLE_DEPTH: f64 = 4.0;

/// Its triangles are counter-clockwise from outside.
pub struct Surface {
    pub(super) mesh: TriMesh,
    samples: OnceLock<Vec<(DVec3, DVec3)>>,
}

impl Surface {
    pub(super) fn new(vertices: Vec<DVec3>, triangles: Vec<[u32; 3]>) -> Result<Self, String> {
        let mesh = TriMesh::new(vertices, triangles).map_err(|error| error.to_string())?;
        Ok(Self { mesh, samples: OnceLock::new() })
    }

    pub(super) fn vertices(&self) -> &[DVec3] {
        self.mesh.vertices()
    }

    pub(super) fn mass(&self) -> UnitMass {
        MassProperties::from_trimesh(1.0, self.mesh.vertices(), self.mesh.indices()).into()
    }

    /// As [`super::Shape::distance`].
    pub(super) fn distance(&self, point: DVec3) -> (f64, DVec3) {
        let (nearest, (triangle, place)) =
            self.mesh.project_local_point_and_get_location(point, false);
        let (away, normal) = (point - nearest.point, self.normal_of(triangle));
        // At an edge or a vertex one triangle cannot tell, and with slivers nor can all together.
        let is_inside = match (place, normal) {
            (TrianglePointLocation::OnFace(..), Some(normal)) => away.dot(normal) < 0.0,
            _ => self.exit_distance(point, PROBING_RAY).is_some(),
        };
        let sign = if is_inside { -1.0 } else { 1.0 };
        (sign * away.length(), (sign * away).normalize_or(normal.unwrap_or(DVec3::X)))
    }

    fn normal_of(&self, triangle: u32) -> Option<DVec3> {
        Some(self.mesh.triangle(triangle).scaled_normal())
            .filter(|normal| normal.length() > SLIVER)
            .map(DVec3::normalize)
    }

    /// How far a ray goes before it leaves the solid, if it starts inside.
    fn exit_distance(&self, from: DVec3, direction: DVec3) -> Option<f64> {
        let hit =
            self.mesh.cast_local_ray_and_get_normal(&Ray::new(from, direction), f64::MAX, false)?;
        (self.mesh.triangle(hit.subshape).scaled_normal().dot(direction) > 0.0)
            .then_some(hit.time_of_impact)
    }

    /// Points spread evenly over the surface, or in 2D over its outline, with their normals.
    pub(super) fn samples(&self, dim: usize) -> &[(DVec3, DVec3)] {
        self.samples.get_or_init(|| {
            let flatten = DVec3::ONE.with_z(if dim == 2 { 0.0 } else { 1.0 });
            let size = Bounds::round(self.vertices().iter().map(|&vertex| vertex * flatten)).size();
            let spacing = (size.length() / MOST_SAMPLES_ACROSS).max(1.0);
            let mut samples = Vec::new();
            for (index, triangle) in self.mesh.triangles().enumerate() {
                if let Some(normal) =
                    self.normal_of(index as u32).filter(|normal| dim == 3 || normal.z.abs() < 0.5)
                {
                    let corners = triangle.vertices().map(|vertex| vertex * flatten);
                    samples.extend(spread_over(corners, spacing).map(|point| (point, normal)));
                }
            }
            samples
        })
    }

    /// As [`super::Shape::thickness`], from chords along the normals.
    pub(super) fn thickness(&self, dim: usize) -> (f64, f64) {
        let samples = self.samples(dim);
        let (mut deepest, mut thinnest) = (0.0_f64, f64::INFINITY);
        for &(point, normal) in
            samples.iter().step_by(samples.len().div_ceil(MOST_THICKNESS_PROBES).max(1))
        {
            let Some(chord) = self.exit_distance(point - 1e-6 * normal, -normal) else { continue };
            thinnest = thinnest.min(chord);
            for depth in [chord / 2.0, chord / 3.0, chord / 4.0] {
                if depth > deepest && deepest < AMPLE_DEPTH {
                    deepest = deepest.max(-self.distance(point - depth * normal).0);
                }
            }
        }
        (2.0 * deepest, thinnest)
    }
}

/// Points inside a triangle, about `spacing` apart, in rows from its sharpest corner.
fn spread_over(mut corners: [DVec3; 3], spacing: f64) -> impl Iterator<Item = DVec3> {
    let opposite = |index: usize| corners[(index + 1) % 3].distance(corners[(index + 2) % 3]);
    let sharpest = (0..3).min_by(|&a, &b| opposite(a).total_cmp(&opposite(b))).unwrap_or(0);
    corners.rotate_left(sharpest);
    let [apex, left, right] = corners;
    let middles = move |length: f64| {
        let count = (length / spacing).ceil().max(1.0) as u32;
        (0..count).map(move |index| (f64::from(index) + 0.5) / f64::from(count))
    };
    middles(apex.distance(left).max(apex.distance(right))).flat_map(move |down| {
        let (from, to) = (apex.lerp(left, down), apex.lerp(right, down));
        middles(from.distance(to)).map(move |across| from.lerp(to, across))
    })
}
