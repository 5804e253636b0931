//! Closed surfaces of triangles.

use super::features::Features;
use super::tree::Tree;
use super::weld::{Welded, edges};
use super::{Bounds, UnitMass, axes};
use glam::DVec3;
use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::query::{PointQueryWithLocation, Ray, RayCast};
use parry3d_f64::shape::{TriMesh, Triangle, TrianglePointLocation};
use rayon::prelude::*;
use std::sync::OnceLock;

/// Along no edge or diagonal that a model is likely to have, and too flat to leave the walls of a
/// 2D shape by the top.
const PROBING_RAYS: [DVec3; 3] = [
    DVec3::new(0.801_783_725_737_273, 0.472_135_954_999_579, 0.366_025_403_784_439),
    DVec3::new(-0.732_050_807_568_877, 0.618_033_988_749_895, -0.284_271_247_461_901),
    DVec3::new(0.162_277_660_168_379, -0.959_591_794_226_543, 0.229_752_920_547_361),
];
/// A triangle with less than twice this area has no normal to trust.
const SLIVER: f64 = 1e-9;
/// Samples are a cell apart, or this many to the diagonal of a larger shape.
const MOST_SAMPLES_ACROSS: f64 = 64.0;
/// From this many triangles up, a [`Tree`] finds the nearest sooner than the mesh itself.
const MANY_TRIANGLES: usize = 20_000;

/// Its triangles are counter-clockwise from outside. Narrow cracks may lie between them.
pub struct Surface {
    pub(super) mesh: TriMesh,
    tree: Option<Tree>,
    is_all_cracks: bool,
    samples: OnceLock<Vec<(DVec3, DVec3)>>,
    features: OnceLock<Features>,
}

impl Surface {
    pub(super) fn new(vertices: Vec<DVec3>, triangles: Vec<[u32; 3]>) -> Result<Self, String> {
        let mesh = TriMesh::new(vertices, triangles).map_err(|error| error.to_string())?;
        let is_all_cracks = is_all_cracks(mesh.indices());
        let needs_tree = is_all_cracks || mesh.num_triangles() >= MANY_TRIANGLES;
        let tree = needs_tree.then(|| Tree::new(mesh.triangles()));
        Ok(Self { mesh, tree, is_all_cracks, samples: OnceLock::new(), features: OnceLock::new() })
    }

    pub(super) fn of(triangles: &[Triangle]) -> Result<Self, String> {
        let Welded { vertices, triangles } = Welded::exactly(triangles);
        Self::new(vertices, triangles).map_err(|_| "it holds no volume".to_owned())
    }

    pub(super) fn vertices(&self) -> &[DVec3] {
        self.mesh.vertices()
    }

    pub(super) fn mass(&self) -> UnitMass {
        UnitMass::of_mesh(self.mesh.vertices(), self.mesh.indices())
    }

    /// As [`super::Shape::distance`].
    pub(super) fn distance(&self, point: DVec3) -> (f64, DVec3) {
        let tree = self.tree.as_ref().filter(|_| self.mesh.num_triangles() >= MANY_TRIANGLES);
        let (nearest, (triangle, place)) = if let Some(tree) = tree {
            let foot = tree.nearest(point, 0.0)[0];
            let (nearest, place) = foot.triangle.project_local_point_and_get_location(point, false);
            (nearest, (foot.number as u32, place))
        } else {
            self.mesh.project_local_point_and_get_location(point, false)
        };
        let (away, normal) = (point - nearest.point, self.normal_of(triangle));
        // At an edge or a vertex one triangle cannot tell, and with slivers nor can all together.
        let is_inside = match (place, normal) {
            (TrianglePointLocation::OnFace(..), Some(normal)) => away.dot(normal) < 0.0,
            _ => self.contains(point),
        };
        let sign = if is_inside { -1.0 } else { 1.0 };
        (sign * away.length(), (sign * away).normalize_or(normal.unwrap_or(DVec3::X)))
    }

    /// Among long triangles rays are far quicker than a winding number, and a vote bears a few cracks.
    pub(super) fn contains(&self, point: DVec3) -> bool {
        if let Some(tree) = self.tree.as_ref().filter(|_| self.is_all_cracks) {
            return tree.winding_number(point) > 0.5;
        }
        let leaves = |ray: usize| self.exit_distance(point, PROBING_RAYS[ray]).is_some();
        let first = leaves(0);
        if first == leaves(1) { first } else { leaves(2) }
    }

    fn normal_of(&self, triangle: u32) -> Option<DVec3> {
        normal_of(&self.mesh.triangle(triangle))
    }

    /// At least the triangles that reach into `region`, with their normals.
    pub(super) fn faces_in<'a>(
        &'a self,
        region: &'a Aabb,
    ) -> impl Iterator<Item = (Triangle, DVec3)> {
        let triangles = self.mesh.bvh().intersect_aabb(region).map(|face| self.mesh.triangle(face));
        triangles.filter_map(|triangle| Some((triangle, normal_of(&triangle)?)))
    }

    pub(super) fn features(&self, dim: usize) -> &Features {
        self.features.get_or_init(|| Features::of(self.mesh.triangles(), dim))
    }

    /// How far a ray goes before it leaves the solid, if it starts inside.
    pub(super) fn exit_distance(&self, from: DVec3, direction: DVec3) -> Option<f64> {
        let hit =
            self.mesh.cast_local_ray_and_get_normal(&Ray::new(from, direction), f64::MAX, false)?;
        (self.mesh.triangle(hit.subshape).scaled_normal().dot(direction) > 0.0)
            .then_some(hit.time_of_impact)
    }

    /// Points spread evenly over the surface, or in 2D over its outline, with their normals.
    pub(super) fn samples(&self, dim: usize) -> &[(DVec3, DVec3)] {
        self.samples.get_or_init(|| self.spread(dim).collect())
    }

    /// Those samples, one at a time. Every triangle has some.
    pub(super) fn spread(&self, dim: usize) -> impl Iterator<Item = (DVec3, DVec3)> {
        let flatten = axes(dim);
        let size = Bounds::round(self.vertices().iter().map(|&vertex| vertex * flatten)).size();
        let spacing = (size.length() / MOST_SAMPLES_ACROSS).max(1.0);
        let faces = (0..).zip(self.mesh.triangles()).filter_map(move |(number, triangle)| {
            let normal =
                self.normal_of(number).filter(|normal| dim == 3 || normal.z.abs() < 0.5)?;
            let corners = triangle.vertices().map(|vertex| vertex * flatten);
            Some(spread_over(corners, spacing).map(move |point| (point, normal)))
        });
        faces.flatten()
    }
}

/// A sliver has none.
pub(super) fn normal_of(triangle: &Triangle) -> Option<DVec3> {
    Some(triangle.scaled_normal()).filter(|normal| normal.length() > SLIVER).map(DVec3::normalize)
}

/// Whether most edges belong to one triangle only.
fn is_all_cracks(triangles: &[[u32; 3]]) -> bool {
    let mut uses: Vec<_> = triangles.iter().copied().flat_map(edges).collect();
    uses.par_sort_unstable();
    2 * uses.chunk_by(|a, b| a.0 == b.0).filter(|uses| uses.len() == 1).count() > uses.len()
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
