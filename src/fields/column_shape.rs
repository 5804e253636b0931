//! The shape of a marching kernel's workgroups.

use super::Fields;
use crate::mesh::IndexBox;
use glam::{IVec3, Vec3Swizzles};

/// The workgroups that suit a kernel. Those for a GPU are the fastest found on an H100.
#[derive(Clone, Copy)]
pub struct Tuning {
    /// Along x, and along the axis that is neither that nor the columns'.
    pub lanes: [i32; 2],
    /// How many a multiprocessor has the registers to run at once.
    pub resident: usize,
    /// Long columns spread the cost of starting one. Short ones keep neighbours in the cache.
    /// Only a launch of a single wave may have more.
    pub most_rows: i32,
}

impl Tuning {
    /// Rows beyond which a column gains nothing.
    pub const LONG: i32 = 200;

    pub const fn on_a_cpu(lanes: [i32; 2]) -> Self {
        Self { lanes, resident: 1, most_rows: Self::LONG }
    }
}

/// A workgroup, in local axes: lanes across x and z, and columns along y.
#[derive(Clone, Copy)]
pub struct ColumnShape {
    pub tuning: Tuning,
    /// The points on either side of a workgroup's block that it computes but does not store.
    pub apron_low: IVec3,
    pub apron_high: IVec3,
    /// Columns run along the mesh's z, and not its y.
    pub swapped: bool,
    /// The first band may be short, which keeps a rim thin but takes a register.
    pub clips_first_band: bool,
}

impl ColumnShape {
    /// For a kernel that reads `low` and `high` beyond its points, on the mesh's axes.
    pub fn new(tuning: Tuning, swapped: bool, (low, high): (IVec3, IVec3)) -> Self {
        let [apron_low, apron_high] = [low, high].map(|apron| swap(swapped, apron));
        Self { tuning, apron_low, apron_high, swapped, clips_first_band: true }
    }

    /// For a kernel whose lanes need nothing from each other, given its tuning in 2D and in 3D.
    pub fn independent(fields: &Fields, tunings: [Tuning; 2]) -> Self {
        const ON_A_CPU: [Tuning; 2] = [Tuning::on_a_cpu([32, 1]), Tuning::on_a_cpu([32, 2])];
        let tunings = if fields.gpu.is_tuned_for_a_gpu() { tunings } else { ON_A_CPU };
        Self::new(tunings[fields.mesh().dim - 2], false, (IVec3::ZERO, IVec3::ZERO))
    }

    /// With fewer rows of lanes if it has more than `most_lanes`, unless all would then be apron.
    pub fn within(mut self, most_lanes: usize) -> Option<Self> {
        let [across, aside] = self.tuning.lanes;
        self.tuning.lanes = [across, aside.min(most_lanes as i32 / across)];
        (self.useful_lanes().min_element() > 0).then_some(self)
    }

    /// Takes mesh axes to local ones, and back.
    pub fn swap(&self, vector: IVec3) -> IVec3 {
        swap(self.swapped, vector)
    }

    pub fn swap_box(&self, points: IndexBox) -> IndexBox {
        IndexBox::new(self.swap(points.min), self.swap(points.max))
    }

    /// How far the kernel reads below and above the points that it stores, on the mesh's axes.
    pub fn reach(&self) -> (IVec3, IVec3) {
        (self.swap(self.apron_low), self.swap(self.apron_high))
    }

    pub fn lanes(&self) -> IVec3 {
        IVec3::new(self.tuning.lanes[0], 1, self.tuning.lanes[1])
    }

    /// The points of one layer that a workgroup stores.
    pub fn useful_lanes(&self) -> IVec3 {
        (self.lanes() - self.apron_low - self.apron_high).with_y(1)
    }

    /// The workgroups across a box of `size`, with its layers as y.
    pub fn blocks_in(&self, size: IVec3) -> IVec3 {
        (self.swap(size) + self.useful_lanes() - 1) / self.useful_lanes()
    }
}

fn swap(swapped: bool, vector: IVec3) -> IVec3 {
    if swapped { vector.xzy() } else { vector }
}
