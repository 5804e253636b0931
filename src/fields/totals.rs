//! A kernel that finds a few exact sums over the mesh, at steps that the host collects later.

use super::{ColumnKernel, ColumnShape, DeviceSum, ExactSum, Fields, Tile, Tuning};
use crate::comm::Comm;
use crate::error::{Error, Result};
use crate::gpu::{Binding, Shader, StepLog};
use glam::IVec3;

/// For a kernel that reads the state once, in 2D and in 3D.
pub const STREAMING: [Tuning; 2] = [
    Tuning { lanes: [128, 1], resident: 5, most_rows: 96 },
    Tuning { lanes: [32, 2], resident: 8, most_rows: 64 },
];

/// Its shader ends with `add_totals`, of `column_sums.wgsl`.
pub struct TotalsKernel {
    count: usize,
    kernel: ColumnKernel,
    sums: StepLog<DeviceSum>,
}

impl TotalsKernel {
    pub fn new(
        fields: &Fields,
        shader: Shader,
        name: &'static str,
        count: usize,
        most_queued: usize,
    ) -> Result<Self> {
        let cells: usize = fields.tiles.iter().map(|tile| tile.cells.count()).sum();
        if cells > DeviceSum::MOST_TERMS {
            return Err(Error::input(format!(
                "a rank has {cells} cells, but can add up only {}; use more ranks",
                DeviceSum::MOST_TERMS
            )));
        }
        let shader = DeviceSum::include(shader).constant("TOTALS", count);
        let shape = ColumnShape::independent(fields, STREAMING);
        Ok(Self {
            kernel: ColumnKernel::new(fields, shader, name, shape)?,
            sums: StepLog::new(&fields.gpu, most_queued, count)?,
            count,
        })
    }

    /// Runs it over each tile and `depth` layers of its ghosts.
    pub fn queue(
        &mut self,
        fields: &Fields,
        depth: IVec3,
        bindings: impl Fn(&Tile) -> Vec<Binding>,
    ) {
        let slot = self.sums.next_slot();
        for tile in &fields.tiles {
            let bindings = [bindings(tile), vec![self.sums.named("sums")]].concat();
            self.kernel.launch_for_slot(tile, tile.cells.grow(depth), slot, &bindings);
        }
    }

    pub fn request(&mut self) {
        self.sums.request();
    }

    /// The totals requested, over all ranks, in the order in which they were queued.
    pub fn receive(&mut self, comm: &Comm) -> Result<Vec<Vec<f64>>> {
        let own = self.sums.receive(<[_]>::to_vec)?;
        Ok(ExactSum::over_ranks(&own, comm).chunks(self.count).map(<[_]>::to_vec).collect())
    }
}
