//! Fixed solids, laid out for `fixed_solids.wgsl`. A rank works out only the points that it stores.

use super::footprints;
use super::lookout::{BRICK, Lookout, Point};
use super::walls::MOVING_FRINGE;
use crate::error::Result;
use crate::fields::Fields;
use crate::gpu::{Binding, Buffer, Gpu};
use crate::mesh::IndexBox;
use crate::problem::{Body, CellFrame, FixedSolid};
use crate::progress::Chore;
use crate::shape::Bounds;
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3};
use rayon::prelude::*;
use std::collections::BTreeSet;

/// `Entry` of `fixed_solids.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Entry {
    cell_normal: DVec3,
    cell_distance: f64,
    node_normal: DVec3,
    node_distance: f64,
    owners: [i32; 2],
    other: i32,
    samples: i32,
    padding: [i32; 4],
}

impl Entry {
    const FAR: Self = Self::new([1e9; 2], [DVec3::ZERO; 2]);

    /// The cell comes before the node.
    const fn new(distances: [f64; 2], normals: [DVec3; 2]) -> Self {
        let ([cell_distance, node_distance], [cell_normal, node_normal]) = (distances, normals);
        let (owners, other, samples, padding) = ([0; 2], 0, 0, [0; 4]);
        Self {
            cell_normal,
            cell_distance,
            node_normal,
            node_distance,
            owners,
            other,
            samples,
            padding,
        }
    }
}

/// `Ownership` of `fixed_solids.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Ownership {
    share: DVec3,
    body: [i32; 2],
}

impl Ownership {
    fn new(body: usize, share: DVec3) -> Self {
        Self { share, body: [body as i32, 0] }
    }
}

pub struct SolidTables {
    words: Vec<i32>,
    entries: Vec<Entry>,
    /// It starts with each body as a sole owner.
    ownerships: Vec<Ownership>,
    /// The first is unused. Only conservative walls have more.
    samples: Vec<f64>,
    has_samples: bool,
}

impl SolidTables {
    pub fn new(body_count: usize, has_samples: bool) -> Self {
        let ownerships = (0..body_count).map(|body| Ownership::new(body, DVec3::ONE)).collect();
        Self {
            words: Vec::new(),
            entries: vec![Entry::FAR],
            ownerships,
            samples: vec![0.0],
            has_samples,
        }
    }

    /// Returns where the solid's table starts.
    pub fn add(
        &mut self,
        solid: &FixedSolid,
        bodies: &[Body],
        fields: &Fields,
    ) -> Result<i32, String> {
        let (frame, start) = (CellFrame::of(fields.mesh()), self.words.len() as i32);
        let parts = solid.parts(bodies, &frame);
        let bounds = Bounds::round_all(parts.iter().map(|(part, _)| part.bounds()));
        let stored = stored_bricks(
            footprints::affected(bounds, &frame).grow(if self.has_samples {
                MOVING_FRINGE
            } else {
                0.0
            }),
            fields,
        );
        let ends = stored.each_ref().map(|bricks| Some((*bricks.first()?, *bricks.last()? + 1)));
        let [Some(x), Some(y), Some(z)] = ends else {
            self.words.extend([0; 6]);
            return Ok(start);
        };
        let bricks = IndexBox::new(IVec3::new(x.0, y.0, z.0), IVec3::new(x.1, y.1, z.1));
        self.words.extend(bricks.min.to_array().into_iter().chain(bricks.size().to_array()));

        let lookout = Lookout::new(&parts, fields.mesh(), self.has_samples)?;
        let chore = Chore::new("Laying a solid on the mesh", bricks.count());
        let most_entries = Buffer::<Entry>::most_bound(&fields.gpu);
        for slab in bricks.slabs(1 << 12) {
            let seen = (0..slab.count()).into_par_iter().map(|index| {
                chore.start_part();
                let brick = slab.point_at(index);
                let is_stored = (0..3).all(|axis| stored[axis].contains(&brick[axis]));
                if is_stored { lookout.brick(brick) } else { Vec::new() }
            });
            seen.collect::<Vec<_>>().into_iter().for_each(|points| self.push_brick(points));
            if self.entries.len() > most_entries.min(i32::MAX as usize / 2) {
                return Err("its distances do not fit the adapter's largest buffer; use more \
                            ranks, or coarsen the mesh"
                    .to_owned());
            }
        }
        Ok(start)
    }

    fn push_brick(&mut self, points: Vec<Point>) {
        let first = if points.is_empty() { 0 } else { self.entries.len() as i32 };
        self.words.push(2 * first + i32::from(points.len() > 1));
        let (end, mut others) = (self.entries.len() + points.len(), Vec::new());
        for Point { surfaces, owners, samples } in points {
            let distances = surfaces.map(|surface| surface.distance);
            let mut entry = Entry::new(distances, surfaces.map(|surface| surface.normal));
            entry.owners = self.push_owners(&owners);
            entry.samples = if samples.is_empty() { 0 } else { self.samples.len() as i32 };
            self.samples.extend(samples);

            let other_normals = surfaces.map(|surface| surface.other_normal);
            if other_normals != [None; 2] {
                entry.other = (end + others.len()) as i32;
                others.push(Entry::new(distances, other_normals.map(Option::unwrap_or_default)));
            }
            self.entries.push(entry);
        }
        self.entries.extend(others);
    }

    /// Returns where they start and end.
    fn push_owners(&mut self, owners: &[(usize, DVec3)]) -> [i32; 2] {
        let first = if let [(sole, _)] = *owners {
            sole
        } else {
            self.ownerships.extend(owners.iter().map(|&(body, share)| Ownership::new(body, share)));
            self.ownerships.len() - owners.len()
        };
        [first, first + owners.len()].map(|place| place as i32)
    }

    pub fn upload(&self, gpu: &Gpu) -> Result<Vec<Binding>> {
        Ok(vec![
            Buffer::holding(gpu, &self.words)?.named("table_words"),
            Buffer::holding(gpu, &self.entries)?.named("table_entries"),
            Buffer::holding(gpu, &self.ownerships)?.named("ownerships"),
            Buffer::holding(gpu, &self.samples)?.named("table_samples"),
        ])
    }
}

/// On each axis, the bricks near `bounds` that hold a point which this rank stores an image of.
fn stored_bricks(bounds: Bounds, fields: &Fields) -> [BTreeSet<i32>; 3] {
    let (mesh, frame) = (fields.mesh(), CellFrame::of(fields.mesh()));
    let stored = fields.stored();
    std::array::from_fn(|axis| {
        if axis >= mesh.dim {
            return BTreeSet::from([0]);
        }
        let (cells, spacing) = (mesh.cells[axis], frame.spacing[axis]);
        let near = bounds.min[axis] - 2.0 * spacing..=bounds.max[axis] + 2.0 * spacing;
        (stored.min[axis]..=stored.max[axis])
            .map(|point| if mesh.periodic.test(axis) { point.rem_euclid(cells) } else { point })
            .filter(|&point| {
                (0..=cells).contains(&point) && near.contains(&(f64::from(point) * spacing))
            })
            .map(|point| point / BRICK)
            .collect()
    })
}
