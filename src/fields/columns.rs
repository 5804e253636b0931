//! Kernels whose lanes march up columns of a box, as `columns.wgsl` describes.

use super::{Fields, Tile, tile::Launch};
use crate::error::Result;
use crate::gpu::{Binding, Gpu, Kernel, Shader, wgsl};
use crate::mesh::IndexBox;
use glam::{IVec3, Vec3Swizzles};
use std::thread::available_parallelism;

/// With more than these, too much of a box would count as its rim.
const MOST_ROWS_OF_A_PART: i32 = 64;
const FEWEST_ROWS: i32 = 4;
/// As an H100 has.
const MULTIPROCESSORS: usize = 132;

/// The workgroups that suit a kernel on a GPU: the fastest found on an H100.
#[derive(Clone, Copy)]
pub struct Fit {
    /// Along x, and along the axis that is neither that nor the columns'.
    pub lanes: [i32; 2],
    /// How many a multiprocessor has the registers to run at once.
    pub resident: usize,
    /// Long columns spread the cost of starting one. Short ones keep neighbours in the cache.
    pub most_rows: i32,
}

impl Fit {
    /// Rows beyond which a column gains nothing.
    pub const LONG: i32 = 200;

    pub const fn on_a_cpu(lanes: [i32; 2]) -> Self {
        Self { lanes, resident: 1, most_rows: Self::LONG }
    }
}

/// A workgroup, in local axes: lanes across x and z, and columns along y.
#[derive(Clone, Copy)]
pub struct ColumnShape {
    pub fit: Fit,
    /// The points on either side of a workgroup's block that it computes but does not store.
    pub rim_low: IVec3,
    pub rim_high: IVec3,
    /// Columns run along the mesh's z, and not its y.
    pub swapped: bool,
}

impl ColumnShape {
    /// For a kernel that reads `low` and `high` beyond its points, on the mesh's axes.
    pub fn new(fit: Fit, swapped: bool, (low, high): (IVec3, IVec3)) -> Self {
        let [rim_low, rim_high] = [low, high].map(|rim| swap(swapped, rim));
        Self { fit, rim_low, rim_high, swapped }
    }

    /// For a kernel whose lanes need nothing from each other, given its fit in 2D and in 3D.
    pub fn independent(fields: &Fields, fits: [Fit; 2]) -> Self {
        const ON_A_CPU: [Fit; 2] = [Fit::on_a_cpu([32, 1]), Fit::on_a_cpu([32, 2])];
        let fit = if fields.gpu.is_software() { ON_A_CPU } else { fits }[fields.mesh().dim - 2];
        Self::new(fit, false, (IVec3::ZERO, IVec3::ZERO))
    }

    /// With fewer rows of lanes if it has more than `most_lanes`, unless all would then be rim.
    pub fn within(mut self, most_lanes: usize) -> Option<Self> {
        let [across, aside] = self.fit.lanes;
        self.fit.lanes = [across, aside.min(most_lanes as i32 / across)];
        (self.useful_lanes().min_element() > 0).then_some(self)
    }

    /// Takes mesh axes to local ones, and back.
    pub fn swap(&self, vector: IVec3) -> IVec3 {
        swap(self.swapped, vector)
    }

    /// How far the kernel reads below and above the points that it stores, on the mesh's axes.
    pub fn reach(&self) -> (IVec3, IVec3) {
        (self.swap(self.rim_low), self.swap(self.rim_high))
    }

    fn lanes(&self) -> IVec3 {
        IVec3::new(self.fit.lanes[0], 1, self.fit.lanes[1])
    }

    fn useful_lanes(&self) -> IVec3 {
        (self.lanes() - self.rim_low - self.rim_high).with_y(1)
    }
}

fn swap(swapped: bool, vector: IVec3) -> IVec3 {
    if swapped { vector.xzy() } else { vector }
}

/// Which blocks of a box a launch does. A rim and a core with the same box make up the whole.
#[derive(Clone, Copy)]
pub enum Part {
    Whole,
    /// The blocks that reach outside this box.
    Rim(IndexBox),
    /// The blocks that lie inside it.
    Core(IndexBox),
}

pub struct ColumnKernel {
    kernel: Kernel,
    pub shape: ColumnShape,
    /// The workgroups that the device runs at once.
    wave: usize,
}

impl ColumnKernel {
    pub fn new(gpu: &Gpu, shader: Shader, name: &'static str, shape: ColumnShape) -> Result<Self> {
        let shader = shader
            .constant("LANES", shape.lanes())
            .constant("USEFUL", shape.useful_lanes())
            .constant("RIM_LOW", shape.rim_low)
            .constant("RIM_HIGH", shape.rim_high)
            .constant("SWAPPED", shape.swapped)
            .files(wgsl!["fields/columns", "fields/load"]);
        let wave = match gpu.is_software() {
            true => available_parallelism().map_or(1, usize::from),
            false => MULTIPROCESSORS * shape.fit.resident,
        };
        Ok(Self { kernel: Kernel::new(gpu, &shader, name)?, shape, wave })
    }

    /// The length of column that is soonest done. A part-filled wave takes as long as a full one.
    fn best_rows(&self, layers: IVec3, most: i32) -> i32 {
        let ColumnShape { rim_low, rim_high, .. } = self.shape;
        let band = layers.x as usize * layers.z as usize;
        let time = |rows: &i32| {
            let bands = (layers.y as usize).div_ceil(*rows as usize);
            (bands * band).div_ceil(self.wave) * (rim_low.y + rows + rim_high.y + 1) as usize
        };
        (FEWEST_ROWS..=most).min_by_key(time).unwrap_or(most)
    }

    pub fn launch(
        &self,
        tile: &Tile,
        points: IndexBox,
        part: Part,
        argument: usize,
        bindings: &[Binding],
    ) {
        if points.is_empty() {
            return;
        }
        let divide_up = |size: IVec3, block: IVec3| (size + block - 1) / block;
        let layers = divide_up(self.shape.swap(points.size()), self.shape.useful_lanes());
        let (core, does_core, most_rows) = match part {
            Part::Whole => (IndexBox::EMPTY, 0, i32::MAX),
            Part::Rim(core) => (core, 0, MOST_ROWS_OF_A_PART),
            Part::Core(core) => (core, 1, MOST_ROWS_OF_A_PART),
        };
        let longest = self.best_rows(layers, most_rows.min(self.shape.fit.most_rows));
        let groups = divide_up(layers, IVec3::new(1, longest, 1));
        let mut launch: Launch = tile.launch(argument);
        (launch.first, launch.end) = (points.min, points.max);
        launch.rows = divide_up(layers, groups).y;
        (launch.core, launch.does_core) = ([core.min.extend(0), core.max.extend(0)], does_core);
        self.kernel.launch(bindings, &launch, groups.as_uvec3());
    }
}
