//! Where the strips along the walls lie, and how a launch cuts them into a piece for each workgroup.

use super::pass::{Pass, Reach, reach_of_a_step};
use super::{REACH, interior};
use crate::error::Result;
use crate::fields::{Fields, Tile, in_rows};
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

/// A tile's share of the points that feel a wall.
pub struct Strips(Vec<IndexBox>);

impl Strips {
    /// As deep in the ghosts as a step can ever update.
    pub fn new(fields: &Fields, tile: &Tile) -> Self {
        let mesh = fields.mesh();
        let depth = fields.halo - (REACH + 1) * mesh.axes();
        Self(mesh.points_near(tile.cells, depth).without(interior(mesh)))
    }

    /// For each, the points on which its step depends.
    fn rooms(&self, mesh: &Mesh) -> impl Iterator<Item = IndexBox> {
        self.0.iter().map(|&strip| surroundings(mesh, strip, reach_of_a_step(mesh), IVec3::ZERO))
    }

    pub fn scratch_values(&self, mesh: &Mesh, pass: Pass) -> usize {
        pass.channels()[1] * self.rooms(mesh).map(IndexBox::count).sum::<usize>()
    }
}

pub struct Pieces {
    pub table: Buffer<Piece>,
    pub groups: UVec3,
}

impl Pieces {
    pub fn new(fields: &Fields, strips: &Strips, pass: Pass, lanes: usize) -> Result<Self> {
        let (gpu, mesh) = (&fields.gpu, fields.mesh());
        let (mut pieces, mut offset) = (Vec::new(), 0);
        for (&strip, room) in strips.0.iter().zip(strips.rooms(mesh)) {
            let wanted = match pass.margin(mesh) {
                (IVec3::ZERO, IVec3::ZERO) => strip,
                margin => surroundings(mesh, strip, margin, IVec3::ZERO),
            };
            let round = |points| {
                let lanes = surroundings(mesh, points, pass.apron(mesh), pass.beyond_walls(mesh));
                lanes.intersect(surroundings(
                    mesh,
                    strip,
                    reach_of_a_step(mesh),
                    pass.beyond_walls(mesh),
                ))
            };
            let size = piece_size(wanted.size(), round(wanted).size(), pass.apron(mesh), lanes);
            pieces.extend(wanted.blocks(size.ok_or_else(|| gpu.too_few_lanes())?).map(|stored| {
                let [stored, lanes] = [stored, round(stored)].map(|points| Block::new(points, 0));
                Piece { stored, lanes, room: Block::new(room, offset) }
            }));
            offset += pass.channels()[1] * room.count();
        }
        // The two ends of the rows share pages of memory.
        pieces.sort_by_key(|piece| piece.stored.first.z);
        let groups = in_rows(pieces.len() as u32);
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
