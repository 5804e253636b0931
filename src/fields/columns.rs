//! Kernels whose lanes march up columns of a box, as `columns.wgsl` describes.

use super::bands::Bands;
use super::{ColumnShape, Fields, Tile, as_grid};
use crate::error::Result;
use crate::gpu::{Binding, Hints, Kernel, Loads, Shader};
use crate::mesh::IndexBox;
use crate::problem::Precision;
use glam::Vec3Swizzles;
use std::cell::RefCell;
use std::collections::HashMap;

/// Which points of a box a launch does. A rim and a core with the same box make up the whole.
#[derive(Clone, Copy)]
pub enum Part {
    Whole,
    /// All outside this box, and what is inside but shares a workgroup with that.
    Rim(IndexBox),
    /// The rest.
    Core(IndexBox),
}

impl Part {
    /// The same part, round another core.
    pub fn map(self, change: impl FnOnce(IndexBox) -> IndexBox) -> Self {
        match self {
            Self::Whole => Self::Whole,
            Self::Rim(core) => Self::Rim(change(core)),
            Self::Core(core) => Self::Core(change(core)),
        }
    }
}

pub struct ColumnKernel {
    kernel: Kernel,
    pub shape: ColumnShape,
    /// The workgroups that the device runs at once.
    wave: usize,
    /// By box and core. Every other step asks for the same.
    bands: RefCell<HashMap<[IndexBox; 2], Bands>>,
}

impl ColumnKernel {
    pub fn new(
        fields: &Fields,
        shader: Shader,
        name: &'static str,
        shape: ColumnShape,
    ) -> Result<Self> {
        let shader = shader
            .constant("LANES", shape.lanes())
            .constant("USEFUL", shape.useful_lanes())
            .constant("APRON_LOW", shape.apron_low)
            .constant("APRON_HIGH", shape.apron_high)
            .constant("CLIPS_FIRST_BAND", shape.clips_first_band)
            .constant("SWAPPED", shape.swapped);
        let hints = Hints { resident: Some(shape.tuning.resident), loads: loads_for(fields) };
        Ok(Self {
            kernel: Kernel::tuned(&fields.gpu, &shader, name, hints)?,
            shape,
            wave: fields.gpu.wave(shape.tuning.resident),
            bands: RefCell::default(),
        })
    }

    /// The points that `Part::Core(core)` does: those of the workgroups that lie wholly in `core`.
    pub fn core_of(&self, points: IndexBox, core: IndexBox) -> IndexBox {
        self.bands(points, core).core
    }

    fn bands(&self, points: IndexBox, core: IndexBox) -> Bands {
        let best = || Bands::best(self.shape, self.wave, points, core);
        *self.bands.borrow_mut().entry([points, core]).or_insert_with(best)
    }

    pub fn launch(&self, tile: &Tile, points: IndexBox, part: Part, bindings: &[Binding]) {
        let (points, core) = match part {
            Part::Whole => (points, IndexBox::EMPTY),
            Part::Rim(core) => (points, core),
            Part::Core(core) => (self.core_of(points, core), IndexBox::EMPTY),
        };
        self.launch_round(tile, points, core, 0, bindings);
    }

    /// For a 2D kernel that gives a lane to each of `points` outside `core`, which lies within them.
    pub fn launch_on_frame(
        &self,
        tile: &Tile,
        points: IndexBox,
        core: IndexBox,
        bindings: &[Binding],
    ) {
        let core = if core.is_empty() { IndexBox::new(points.min, points.min) } else { core };
        let lanes = self.shape.lanes().element_product() as usize;
        let groups = (points.count() - core.count()).div_ceil(lanes) as u32;
        self.kernel.launch(bindings, &tile.launch(0).over(points, core), as_grid(groups));
    }

    /// For a kernel that writes to `slot` of a `StepLog`.
    pub fn launch_for_slot(
        &self,
        tile: &Tile,
        points: IndexBox,
        slot: usize,
        bindings: &[Binding],
    ) {
        self.launch_round(tile, points, IndexBox::EMPTY, slot, bindings);
    }

    fn launch_round(
        &self,
        tile: &Tile,
        points: IndexBox,
        core: IndexBox,
        slot: usize,
        bindings: &[Binding],
    ) {
        let Bands { rows, start, groups, core } = self.bands(points, core);
        if points.is_empty() || points == core {
            return;
        }
        let mut launch = tile.launch(slot).over(points, core);
        (launch.rows, launch.bands_start) = (rows, start);
        self.kernel.launch(bindings, &launch, groups.xzy().as_uvec3());
    }
}

/// Each hint is given only where it pays. In 3D workgroups share much of their aprons through the
/// cache. In 2D a small state can stay there from kernel to kernel, though f32 gains nothing by it.
fn loads_for(fields: &Fields) -> Loads {
    let points: usize = fields.tiles.iter().map(|tile| tile.stored.count()).sum();
    let cache_bytes = fields.gpu.adapter().info.cache_bytes.unwrap_or(0) as usize;
    let fits = points * fields.state.field_count * size_of::<f64>() <= cache_bytes;
    match (fields.mesh().dim, fields.gpu.precision()) {
        (3, _) => Loads::Wide,
        (_, Precision::F64) if fits => Loads::Fleeting,
        _ => Loads::Plain,
    }
}
