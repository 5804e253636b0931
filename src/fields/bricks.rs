//! Scratch fields that exist only in some small boxes of a tile, as `bricks.wgsl` describes.

use super::{Fields, Tile, patches};
use crate::error::Result;
use crate::gpu::{Binding, Buffer, Gpu, Kernel, Shader, StreamedBuffer, Word};
use crate::mesh::{IndexBox, Mesh};
use bytemuck::{Pod, Zeroable};
use glam::IVec3;
use itertools::Itertools;

const BRICK_POINTS: usize = 64;
const CHANNEL_BUFFERS: [&str; 4] = ["channels_0", "channels_1", "channels_2", "channels_3"];

/// `Brick` of `bricks.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct Brick {
    first: IVec3,
    items: [i32; 2],
    padding: [i32; 3],
}

/// `BrickGrid` of `bricks.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct Grid {
    origin: IVec3,
    slots: i32,
    counts: IVec3,
    padding: i32,
}

/// How channels are kept.
#[derive(Clone, Copy)]
pub struct BrickLayout {
    pub channels: usize,
    /// Among several buffers. That is slower, but holds more.
    pub is_split: bool,
}

impl BrickLayout {
    /// Kernels may round otherwise when it is split, so `most_bricks` must not depend on the tiles.
    pub fn new(gpu: &Gpu, channels: usize, most_bricks: f64) -> Self {
        let bytes =
            (most_bricks + 1.0) * (BRICK_POINTS * channels * gpu.precision().bytes()) as f64;
        Self { channels, is_split: bytes > gpu.adapter().info.largest_binding as f64 }
    }

    /// The values in each buffer.
    pub fn buffer_len(self, bricks: usize) -> usize {
        self.channels.div_ceil(self.buffers()) * (bricks + 1) * BRICK_POINTS
    }

    fn buffers(self) -> usize {
        if self.is_split { CHANNEL_BUFFERS.len() } else { 1 }
    }

    /// Adds the constants of `bricks.wgsl`.
    pub fn include(self, shader: Shader, mesh: &Mesh) -> Shader {
        shader.constant("BRICK", Bricks::size(mesh)).constant("IS_SPLIT", self.is_split)
    }
}

/// A tile's bricks, with their channels. Brick `n` starts at point `n` times its size.
pub struct Bricks {
    gpu: Gpu,
    size: IVec3,
    layout: BrickLayout,
    count: usize,
    bricks: StreamedBuffer<Brick>,
    items: StreamedBuffer<i32>,
    numbers: StreamedBuffer<i32>,
    grid: StreamedBuffer<Grid>,
    channels: Vec<Buffer<Word>>,
}

impl Bricks {
    /// The points along each edge of one.
    pub fn size(mesh: &Mesh) -> IVec3 {
        if mesh.dim == 2 { IVec3::new(8, 8, 1) } else { IVec3::splat(4) }
    }

    /// Those that hold any of `points`.
    pub fn covering(mesh: &Mesh, points: IndexBox) -> IndexBox {
        let size = Self::size(mesh);
        IndexBox::new(points.min.div_euclid(size), (points.max - 1).div_euclid(size) + 1)
    }

    /// There are none at first.
    pub fn new(fields: &Fields, layout: BrickLayout) -> Result<Self> {
        let gpu = &fields.gpu;
        let mut none = Self {
            gpu: gpu.clone(),
            size: Self::size(fields.mesh()),
            layout,
            count: 0,
            bricks: StreamedBuffer::holding(gpu, &[])?,
            items: StreamedBuffer::holding(gpu, &[])?,
            numbers: StreamedBuffer::holding(gpu, &[])?,
            grid: StreamedBuffer::holding(gpu, &[])?,
            channels: Vec::new(),
        };
        none.replace(&[]).map(|()| none)
    }

    /// Takes each brick once for each of its items, in order. All values are lost.
    pub fn replace(&mut self, listed: &[(IVec3, i32)]) -> Result<()> {
        let (mut bricks, mut end) = (vec![Brick::default()], 0);
        for (count, place) in listed.iter().map(|&(place, _)| place).dedup_with_count() {
            let items = [end, end + count as i32];
            bricks.push(Brick { first: place * self.size, items, padding: [0; 3] });
            end = items[1];
        }
        let places = bricks[1..].iter().map(|brick| brick.first / self.size);
        let whole = places.clone().map(IndexBox::point).reduce(IndexBox::hull);
        let whole = whole.unwrap_or(IndexBox::point(IVec3::ZERO));
        let mut numbers = vec![0; whole.count()];
        places.zip(1..).for_each(|(place, number)| numbers[whole.index_of(place)] = number);

        self.count = bricks.len() - 1;
        self.make_room()?;
        self.grid.replace(&[Grid {
            origin: whole.min * self.size,
            slots: (bricks.len() * BRICK_POINTS) as i32,
            counts: whole.size(),
            padding: 0,
        }])?;
        self.items.replace(&listed.iter().map(|&(_, item)| item).collect_vec())?;
        self.numbers.replace(&numbers)?;
        self.bricks.replace(&bricks)
    }

    fn make_room(&mut self) -> Result<()> {
        let Self { gpu, channels, .. } = self;
        let needed = gpu.words_for(self.layout.buffer_len(self.count));
        if channels.first().is_some_and(|buffer| buffer.len() >= needed) {
            channels.iter().for_each(|buffer| buffer.clear(needed));
            return Ok(());
        }
        // Bricks that have grown once are likely to do so again.
        let spare =
            if channels.iter().any(|buffer| buffer.len() > needed / 2) { needed / 8 } else { 0 };
        channels.clear();
        for _ in 0..self.layout.buffers() {
            channels.push(Buffer::bound_whole(gpu, needed, spare)?);
        }
        Ok(())
    }

    pub fn bindings(&self) -> impl Iterator<Item = Binding> {
        let tables = [
            self.bricks.named("bricks"),
            self.items.named("brick_items"),
            self.numbers.named("brick_numbers"),
            self.grid.named("brick_grid"),
        ];
        self.channels
            .iter()
            .cycle()
            .zip(CHANNEL_BUFFERS)
            .map(|(buffer, name)| buffer.named(name))
            .chain(tables)
    }
}

/// A launch works on the bricks' `points`. The kernel says what the rest means.
#[derive(Clone, Copy)]
pub struct BrickLaunch {
    pub slot: usize,
    pub mode: i32,
    pub points: IndexBox,
    pub core: IndexBox,
}

pub struct BrickKernel(Kernel);

impl BrickKernel {
    pub fn new(gpu: &Gpu, shader: &Shader, name: &'static str) -> Result<Self> {
        Kernel::new(gpu, shader, name).map(Self)
    }

    pub fn launch(&self, tile: &Tile, bricks: &Bricks, work: BrickLaunch, bindings: &[Binding]) {
        let mut launch = tile.launch(work.slot).over(work.points, work.core);
        (launch.rows, launch.mode) = (bricks.count as i32, work.mode);
        let bindings = bricks.bindings().chain(bindings.iter().cloned()).collect_vec();
        self.0.launch(&bindings, &launch, patches::as_grid(bricks.count as u32));
    }
}
