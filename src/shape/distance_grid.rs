//! A shape's distance, sampled once in its own frame, for shapes with no simple formula.

use super::{Shape, axes};
use crate::mesh::IndexBox;
use crate::progress::Chore;
use glam::{DVec3, IVec3};
use rayon::prelude::*;

/// The grid reaches this far beyond the shape.
const MARGIN: f64 = 4.0;
/// The intervals across a brick near the surface: a quarter of a cell each, since rounded edges
/// matter on a small shape, or half a cell on one that has more than this many such bricks.
const FINE_INTERVALS: [i32; 2] = [16, 8];
const MOST_FINEST_BRICKS: usize = 400;
/// Beyond this distance only the rough direction matters, so a brick there keeps just its corners.
const FINE_BAND: f64 = 2.5;
const MOST_BRICKS: f64 = (1 << 24) as f64;

/// Laid out as `shapes.wgsl` reads it.
pub struct DistanceGrid {
    pub min: DVec3,
    pub bricks: IVec3,
    /// For each brick, where its samples start and how many intervals it has; then the samples,
    /// as the bits of f32s.
    pub words: Vec<u32>,
}

impl DistanceGrid {
    pub const BRICK_WIDTH: f64 = 4.0;
    /// The most samples to a cell. The planes of all others are among theirs.
    pub const FINEST_SAMPLES: f64 = FINE_INTERVALS[0] as f64 / Self::BRICK_WIDTH;

    /// A 2D shape is sampled in its plane.
    pub fn sample(shape: &Shape, most_bytes: u64) -> Result<Self, String> {
        let axes = axes(shape.dim);
        let bounds = shape.own_bounds().grow(MARGIN);
        // With an even count, even the coarsest bricks have samples on a plane of symmetry.
        let pairs = (bounds.size() * axes / (2.0 * Self::BRICK_WIDTH)).ceil();
        let counts = (2.0 * pairs).max(DVec3::ONE);
        let too_large = || {
            Err("its distances do not fit the adapter's largest buffer; check its `scale`, cut away \
                 what lies outside the domain, or coarsen the mesh"
                .to_owned())
        };
        if counts.element_product() > MOST_BRICKS {
            return too_large();
        }
        let min = (bounds.center() - 0.5 * Self::BRICK_WIDTH * counts) * axes;
        let bricks = IndexBox::new(IVec3::ZERO, counts.as_ivec3());
        let distance = |brick: IVec3, within: DVec3| {
            shape.distance(min + Self::BRICK_WIDTH * (brick.as_dvec3() + within)).0
        };
        let lattice = |intervals: i32| IndexBox::new(IVec3::ZERO, intervals * axes.as_ivec3() + 1);

        let is_near = |index| {
            let middle = distance(bricks.point_at(index), 0.5 * axes);
            middle.abs() < FINE_BAND + 0.5 * Self::BRICK_WIDTH * axes.length()
        };
        let near: Vec<bool> = (0..bricks.count()).into_par_iter().map(is_near).collect();
        let fine = FINE_INTERVALS
            [usize::from(near.iter().filter(|&&is_near| is_near).count() > MOST_FINEST_BRICKS)];
        let intervals: Vec<i32> =
            near.into_iter().map(|is_near| if is_near { fine } else { 1 }).collect();
        let (mut words, mut length) = (Vec::new(), 2 * bricks.count());
        for &intervals in &intervals {
            words.extend([length as u32, intervals as u32]);
            length += lattice(intervals).count();
        }
        if (length * size_of::<u32>()) as u64 > most_bytes {
            return too_large();
        }
        let chore = Chore::new("Sampling a shape", bricks.count());
        words.par_extend(intervals.par_iter().enumerate().flat_map_iter(|(index, &intervals)| {
            chore.start_part();
            let sample = move |point: IVec3| {
                distance(bricks.point_at(index), point.as_dvec3() / f64::from(intervals))
            };
            lattice(intervals).points().map(move |point| (sample(point) as f32).to_bits())
        }));
        Ok(Self { min, bricks: bricks.max, words })
    }
}
