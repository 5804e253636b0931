//! Makes loose triangles into shells that share their vertices and face outwards.

use super::Bounds;
use glam::{DMat3, DVec3};
use itertools::Itertools;
use std::collections::HashMap;

/// Vertices this close, as a share of the model's size, are one. Files hold them as f32.
const WELD: f64 = 1e-6;

/// Shared vertices, and the triangles that still have three different ones.
pub fn weld(corners: &[DVec3]) -> (Vec<DVec3>, Vec<[u32; 3]>) {
    let bounds = Bounds::round(corners.iter().copied());
    let tolerance = WELD * bounds.size().length();
    let mut vertices = Vec::new();
    let mut known = HashMap::new();
    let mut index_of = |corner: DVec3| {
        // Within the tolerance of a vertex lie at most two buckets on each axis.
        let bucket =
            |offset: DVec3| ((corner + offset - bounds.min) / (4.0 * tolerance)).floor().as_ivec3();
        let near = crate::mesh::IndexBox::new(
            bucket(DVec3::splat(-tolerance)),
            bucket(DVec3::splat(tolerance)) + 1,
        );
        near.points().find_map(|bucket| known.get(&bucket).copied()).unwrap_or_else(|| {
            vertices.push(corner);
            known.insert(bucket(DVec3::ZERO), vertices.len() as u32 - 1);
            vertices.len() as u32 - 1
        })
    };
    let triangles =
        corners.as_chunks().0.iter().map(|corners: &[DVec3; 3]| corners.map(&mut index_of));
    let triangles = triangles.filter(|triangle| triangle.iter().all_unique()).collect();
    (vertices, triangles)
}

/// Turns triangles until each shell has one winding, and the whole encloses a positive volume.
pub fn orient(vertices: &[DVec3], triangles: &mut [[u32; 3]]) -> Result<(), String> {
    let edges = |[a, b, c]: [u32; 3]| [(a, b), (b, c), (c, a)];
    let unordered = |(a, b): (u32, u32)| (a.min(b), a.max(b));
    let sharing = (0..triangles.len())
        .flat_map(|index| edges(triangles[index]).map(|edge| (unordered(edge), index)));
    let sharing = sharing.into_group_map();
    match sharing.values().filter(|triangles| triangles.len() % 2 == 1).count() {
        0 => {}
        open => return Err(format!("it is open: {open} edges have a triangle on one side only")),
    }
    let mut is_visited = vec![false; triangles.len()];
    let mut shells = Vec::new();
    for seed in 0..triangles.len() {
        if std::mem::replace(&mut is_visited[seed], true) {
            continue;
        }
        let (mut shell, mut next) = (vec![seed], 0);
        while let Some(&index) = shell.get(next) {
            next += 1;
            for edge in edges(triangles[index]) {
                let pair =
                    Some(&sharing[&unordered(edge)]).filter(|triangles| triangles.len() == 2);
                for &other in pair.into_iter().flatten() {
                    if !std::mem::replace(&mut is_visited[other], true) {
                        if edges(triangles[other]).contains(&edge) {
                            triangles[other].reverse();
                        }
                        shell.push(other);
                    }
                }
            }
        }
        shells.push(shell);
    }
    let corners = |triangle: [u32; 3]| triangle.map(|vertex| vertices[vertex as usize]);
    let faces_inwards = |shell: &[usize]| {
        let cone = |&index: &usize| {
            DMat3::from_cols_array_2d(
                &corners(triangles[index]).map(|corner| (corner - vertices[0]).into()),
            )
        };
        shell.iter().map(cone).map(|cone| cone.determinant()).sum::<f64>() < 0.0
    };
    let bounds = shells
        .iter()
        .map(|shell| Bounds::round(shell.iter().flat_map(|&index| corners(triangles[index]))));
    let bounds = bounds.collect_vec();
    let largest = bounds
        .iter()
        .position_max_by(|a, b| a.size().length().total_cmp(&b.size().length()))
        .unwrap_or(0);
    // A shell within the largest that winds against it is a cavity.
    let outer_faces_inwards = faces_inwards(&shells[largest]);
    let turns = shells.iter().zip(&bounds).map(|(shell, own)| {
        if bounds[largest].contains(*own) { outer_faces_inwards } else { faces_inwards(shell) }
    });
    for (shell, _) in shells.iter().zip(turns.collect_vec()).filter(|(_, turns)| *turns) {
        shell.iter().for_each(|&index| triangles[index].reverse());
    }
    Ok(())
}
