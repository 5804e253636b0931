//! Where the strips along the walls lie, and how a launch cuts them into a piece for each workgroup.

use super::pass::{Pass, Reach, lasting_channels};
use crate::error::Result;
use crate::fields::{Fields, as_grid};
use crate::gpu::Buffer;
use crate::mesh::{IndexBox, Mesh};
use bytemuck::{Pod, Zeroable};
use glam::{IVec3, UVec3, ivec3};
use itertools::iproduct;

/// At a wall, mirror images reach this many layers of points.
const MIRRORED: i32 = 2;

/// Starting a row of points costs about as much memory traffic as this many more.
const ROW_START: i32 = 4;

/// `Block` of `scratch.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Block {
    first: IVec3,
    offset: i32,
    size: IVec3,
    count: i32,
}

impl Block {
    fn new(points: IndexBox, offset: usize) -> Self {
        let (offset, count) = (offset as i32, points.count() as i32);
        Self { first: points.min, offset, size: points.size(), count }
    }
}

/// `Piece` of `scratch.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Piece {
    stored: Block,
    lanes: Block,
    room: Block,
}

/// `points`, and those within `reach` of them or their mirror images, up to `beyond` the walls.
fn surroundings(mesh: &Mesh, points: IndexBox, reach: Reach, beyond: IVec3) -> IndexBox {
    let all = mesh.points_of(mesh.domain());
    let widened = points.hull(IndexBox::new(all.max - MIRRORED, all.min + MIRRORED));
    mesh.clip(widened.intersect(all).extend(reach.0, reach.1), beyond)
}

/// A box of points along a wall.
pub struct Strip {
    points: IndexBox,
    /// What its first pass leaves in the scratch buffer.
    room: Block,
}

impl Strip {
    /// Also returns the length of that buffer.
    pub fn lay_out(mesh: &Mesh, boxes: Vec<IndexBox>, first: &Pass) -> (Vec<Self>, usize) {
        let mut values = 0;
        let strip = |points| {
            let room = Block::new(stored_by(first, mesh, points), values);
            values +=
                if first.is_last() { 0 } else { lasting_channels(mesh) * room.count as usize };
            Self { points, room }
        };
        (boxes.into_iter().map(strip).collect(), values)
    }
}

fn stored_by(pass: &Pass, mesh: &Mesh, strip: IndexBox) -> IndexBox {
    if pass.is_last() { strip } else { surroundings(mesh, strip, pass.margin(mesh), IVec3::ZERO) }
}

pub struct Pieces {
    pub table: Buffer<Piece>,
    pub groups: UVec3,
}

impl Pieces {
    pub fn new(fields: &Fields, strips: &[Strip], pass: &Pass, lanes: usize) -> Result<Self> {
        let (gpu, mesh) = (&fields.gpu, fields.mesh());
        let (apron, beyond, mut pieces) = (pass.apron(mesh), pass.beyond_walls(mesh), Vec::new());
        for &Strip { points, room } in strips {
            let wanted = stored_by(pass, mesh, points);
            let needed = surroundings(mesh, points, pass.reach(mesh), beyond);
            let round = |stored| surroundings(mesh, stored, apron, beyond).intersect(needed);
            let size = piece_size(wanted.size(), round(wanted).size(), apron, lanes);
            pieces.extend(wanted.blocks(size.ok_or_else(|| gpu.too_few_lanes())?).map(|stored| {
                Piece { stored: Block::new(stored, 0), lanes: Block::new(round(stored), 0), room }
            }));
        }
        let groups = as_grid(pieces.len() as u32);
        pieces.resize(groups.element_product() as usize, Piece::zeroed());
        Ok(Self { table: Buffer::holding(gpu, &pieces)?, groups })
    }
}

/// The size that covers `wanted` with the least work, among those whose aprons fit `lanes` too. With
/// its own apron, `wanted` has the size `whole`.
fn piece_size(wanted: IVec3, whole: IVec3, apron: Reach, lanes: usize) -> Option<IVec3> {
    let (lanes, apron) = (lanes as i32, apron.0 + apron.1);
    let spread = |size: IVec3| whole.min(size.max(IVec3::splat(MIRRORED)) + apron);
    let longest_with = |(y, z)| {
        let room = lanes / spread(ivec3(1, y, z)).with_x(1).element_product();
        let size = ivec3(if whole.x <= room { wanted.x } else { room - apron.x }, y, z);
        (size.x > 0 && spread(size).element_product() <= lanes).then_some(size)
    };
    let work = |&size: &IVec3| {
        let (count, row) = (((wanted + size - 1) / size).as_i64vec3(), spread(size).x);
        count.element_product() * i64::from(lanes + lanes * ROW_START / row)
    };
    let most = wanted.min(IVec3::splat(lanes));
    iproduct!(1..=most.y, 1..=most.z).filter_map(longest_with).min_by_key(work)
}
