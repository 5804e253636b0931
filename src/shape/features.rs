//! The corners and ridges of a surface: the parts of it that can touch something first.

use super::axes;
use super::weld::{Welded, edges};
use glam::DVec3;
use itertools::Itertools;
use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};
use parry3d_f64::shape::Triangle;
use std::f64::consts::TAU;

/// What a corner or a ridge lies over is judged from this far inside it. So a box stands on its
/// like, corner on corner, and slides over a seam without catching.
pub const INSET: f64 = 0.25;
/// The sine of the angle by which a feature may lean away from a push and still take it.
const LEAN: f64 = 0.25;
/// In radians, the least that counts as a bend: at a ridge, and missing round a corner.
const LEAST_BEND: f64 = 1e-4;
const LEAST_DEFECT: f64 = 1e-7;

pub struct Corner {
    pub at: DVec3,
    pub inward: DVec3,
    /// Unit vectors along its edges.
    edges: Vec<DVec3>,
}

/// A convex edge.
pub struct Ridge {
    pub ends: [DVec3; 2],
    pub inset_ends: [DVec3; 2],
    inward: DVec3,
    /// Unit vectors across it, along its two faces.
    wings: [DVec3; 2],
}

impl Corner {
    pub fn takes(&self, push: DVec3) -> bool {
        is_foremost(self.inward, &self.edges, push)
    }
}

impl Ridge {
    pub fn takes(&self, push: DVec3) -> bool {
        is_foremost(self.inward, &self.wings, push)
    }
}

/// Whether `push` meets a feature before the surface that leaves it in these `directions`.
pub fn is_foremost(inward: DVec3, directions: &[DVec3], push: DVec3) -> bool {
    inward.dot(push) > 1e-3 && directions.iter().all(|along| along.dot(push) >= -LEAN)
}

pub struct Features {
    pub corners: Vec<Corner>,
    /// None in 2D.
    pub ridges: Vec<Ridge>,
    ridge_tree: Bvh,
}

/// The triangles round a vertex.
#[derive(Clone, Default)]
struct Fan {
    angle: f64,
    /// Their normals, each weighted by its angle.
    outward: DVec3,
    neighbours: Vec<u32>,
}

impl Features {
    pub fn of(triangles: impl Iterator<Item = Triangle>, dim: usize) -> Self {
        let is_wall = |triangle: &Triangle| {
            super::surface::normal_of(triangle)
                .is_some_and(|normal| dim == 3 || normal.z.abs() < 0.5)
        };
        let mesh = Welded::to_rounding(&triangles.filter(is_wall).collect_vec());
        let fans = fans(&mesh);
        let corners = (mesh.vertices.iter().zip(&fans))
            .filter_map(|(&vertex, fan)| corner(vertex, fan, &mesh, dim));
        let ridges = if dim == 3 { ridges(&mesh, &fans) } else { Vec::new() };
        let boxes = ridges.iter().map(|ridge| Aabb::from_points(ridge.ends)).enumerate();
        Self {
            corners: corners.collect(),
            ridge_tree: Bvh::from_iter(BvhBuildStrategy::Binned, boxes),
            ridges,
        }
    }

    pub fn ridges_in<'a>(&'a self, region: &'a Aabb) -> impl Iterator<Item = &'a Ridge> {
        self.ridge_tree.intersect_aabb(region).map(|ridge| &self.ridges[ridge as usize])
    }
}

fn fans(mesh: &Welded) -> Vec<Fan> {
    let mut fans = vec![Fan::default(); mesh.vertices.len()];
    for &corners in &mesh.triangles {
        let normal = mesh.triangle(corners).scaled_normal().normalize_or_zero();
        for (own, next, last) in corners.into_iter().circular_tuple_windows() {
            let [a, b] =
                [next, last].map(|to| mesh.vertices[to as usize] - mesh.vertices[own as usize]);
            let (angle, fan) =
                (libm::atan2(a.cross(b).length(), a.dot(b)), &mut fans[own as usize]);
            fan.angle += angle;
            fan.outward += angle * normal;
            fan.neighbours.extend([next, last]);
        }
    }
    fans
}

/// A vertex within a flat face or a straight ridge is none.
fn corner(vertex: DVec3, fan: &Fan, mesh: &Welded, dim: usize) -> Option<Corner> {
    let flatten = axes(dim);
    let inward = -(fan.outward * flatten).try_normalize()?;
    let edges = (fan.neighbours.iter().sorted_unstable().dedup())
        .map(|&other| (mesh.vertices[other as usize] - vertex) * flatten)
        .filter(|edge| edge.length() > 1e-6)
        .map(DVec3::normalize)
        .collect_vec();
    let is_corner = if dim == 2 {
        vertex.z > 0.0 && edges.iter().any(|edge| edge.dot(inward) > LEAST_DEFECT)
    } else {
        (fan.angle - TAU).abs() > LEAST_DEFECT
    };
    is_corner.then_some(Corner { at: vertex * flatten, inward, edges })
}

fn ridges(mesh: &Welded, fans: &[Fan]) -> Vec<Ridge> {
    let sides = mesh.triangles.iter().flat_map(|&corners| {
        let triangle = mesh.triangle(corners);
        edges(corners).map(|(ends, _)| (ends, triangle))
    });
    let sides = sides.sorted_by_key(|&(ends, _)| ends).collect_vec();
    let ridge = |faces: &[([u32; 2], Triangle)]| {
        let numbers = faces[0].0.map(|end| end as usize);
        let ends = numbers.map(|end| mesh.vertices[end]);
        // Beside a crack it has one face only.
        let pair = [faces[0].1, faces[faces.len() - 1].1];
        let normals = pair.map(|face| face.scaled_normal().normalize_or_zero());
        let wings = pair.map(|face| {
            (face.center() - ends[0]).reject_from(ends[1] - ends[0]).normalize_or_zero()
        });
        (faces.len() == 1 || wings[1].dot(normals[0]) < -LEAST_BEND).then(|| Ridge {
            ends,
            inset_ends: numbers
                .map(|end| mesh.vertices[end] - INSET * fans[end].outward.normalize_or_zero()),
            inward: -(normals[0] + normals[1]).normalize_or_zero(),
            wings,
        })
    };
    sides.chunk_by(|a, b| a.0 == b.0).filter_map(ridge).collect()
}
