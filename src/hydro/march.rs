//! Runs a step as marching kernels: one in 2D, and two in 3D.

use super::{Clock, composition, sweeps_in_reverse};
use crate::error::Result;
use crate::fields::{ColumnKernel, Fields, Part};
use crate::gpu::{Buffer, Shader, Word};
use crate::mesh::IndexBox;
use glam::IVec3;

/// The first of two kernels hands the second two fluxes, and the energy lost so far.
pub fn handed_fields(dim: usize, conserve_energy: bool) -> usize {
    if dim == 2 { 0 } else { 2 + usize::from(conserve_energy) }
}

pub struct March {
    /// For a step that sweeps in order, and for one that sweeps in reverse.
    kernels: [Vec<ColumnKernel>; 2],
    /// For each tile, what the first of two kernels hands the second beside the state.
    handed: Vec<Buffer<Word>>,
    /// Bound where a kernel has nothing handed to it, or hands nothing on.
    unused: Buffer<Word>,
}

impl March {
    pub fn new(fields: &Fields, shader: &Shader, conserve_energy: bool) -> Result<Self> {
        let gpu = &fields.gpu;
        let handed_fields = handed_fields(fields.mesh().dim, conserve_energy);
        let handed = fields.tiles.iter().map(|tile| gpu.reals(handed_fields * tile.stored.count()));
        let handed = handed.collect::<Result<_>>()?;
        let [in_order, in_reverse] = composition::steps(fields.mesh().dim).map(|step| {
            step.iter()
                .map(|kernel| kernel.compile(fields, shader, conserve_energy))
                .collect::<Result<_>>()
        });
        Ok(Self { kernels: [in_order?, in_reverse?], handed, unused: gpu.reals(0)? })
    }

    pub fn kernels_per_step(&self) -> usize {
        self.kernels[0].len()
    }

    pub fn begin(&self, fields: &mut Fields, clock: &Clock, step: u64, depth: IVec3) {
        if let [first, second] = &self.kernels[usize::from(sweeps_in_reverse(step))][..] {
            fields.swap();
            // The second kernel also reads the fluxes through its last cells' high faces.
            let shape = &second.shape;
            let read = |points: IndexBox| {
                points.extend(shape.swap(shape.rim_low), shape.swap(shape.rim_high) + 1)
            };
            for (tile, handed) in fields.tiles.iter().zip(&self.handed) {
                let mut bindings = fields.update_bindings(tile);
                bindings.extend([
                    clock.binding(),
                    self.unused.named("handed_in"),
                    handed.named("handed_on"),
                ]);
                let points =
                    read(fields.mesh().points_near(tile.cells, depth)).intersect(tile.stored);
                first.launch(tile, points, Part::Whole, 0, &bindings);
            }
        }
        fields.swap();
    }

    pub fn complete(&self, fields: &Fields, clock: &Clock, step: u64, depth: IVec3, part: Part) {
        let last = &self.kernels[usize::from(sweeps_in_reverse(step))][self.kernels_per_step() - 1];
        for (tile, handed) in fields.tiles.iter().zip(&self.handed) {
            let mut bindings = fields.update_bindings(tile);
            bindings.extend([
                clock.binding(),
                handed.named("handed_in"),
                self.unused.named("handed_on"),
            ]);
            last.launch(tile, fields.mesh().points_near(tile.cells, depth), part, 0, &bindings);
        }
    }
}
