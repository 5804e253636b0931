//! Runs a step as marching kernels: one in 2D, and two in 3D.

use super::{Clock, composition, sweeps_in_reverse};
use crate::error::Result;
use crate::fields::{ColumnKernel, Fields, Part, Tile};
use crate::gpu::{Binding, Buffer, Shader, Word};
use crate::mesh::IndexBox;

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

    /// Runs the kernel before the last, if there is one, for a step that will update `points`.
    /// What the last reads is then the spare copy, and what it writes the state.
    pub fn begin(
        &self,
        fields: &mut Fields,
        clock: &Clock,
        step: u64,
        points: impl Fn(&Tile) -> IndexBox,
    ) {
        if let [first, second] = self.kernels_of(step) {
            fields.swap();
            // The second kernel also reads the fluxes through its last cells' high faces.
            let (low, high) = second.shape.reach();
            let tiles = fields.tiles.iter().zip(&self.handed);
            for (tile, handed) in tiles.filter(|(tile, _)| !points(tile).is_empty()) {
                let read = points(tile).extend(low, high + 1).intersect(tile.stored);
                first.launch(
                    tile,
                    read,
                    Part::Whole,
                    0,
                    &bindings(fields, tile, clock, [&self.unused, handed]),
                );
            }
        }
        fields.swap();
    }

    pub fn complete(
        &self,
        fields: &Fields,
        clock: &Clock,
        step: u64,
        points: impl Fn(&Tile) -> IndexBox,
        part: Part,
    ) {
        let last = &self.kernels_of(step)[self.kernels_per_step() - 1];
        for (tile, handed) in fields.tiles.iter().zip(&self.handed) {
            last.launch(
                tile,
                points(tile),
                part,
                0,
                &bindings(fields, tile, clock, [handed, &self.unused]),
            );
        }
    }

    fn kernels_of(&self, step: u64) -> &[ColumnKernel] {
        &self.kernels[usize::from(sweeps_in_reverse(step))]
    }
}

/// For a kernel that makes the state from the spare copy.
fn bindings(
    fields: &Fields,
    tile: &Tile,
    clock: &Clock,
    [handed_in, handed_on]: [&Buffer<Word>; 2],
) -> Vec<Binding> {
    let mut bindings = tile.step_bindings(fields.spare(tile), fields.state(tile));
    bindings.extend([clock.binding(), handed_in.named("handed_in"), handed_on.named("handed_on")]);
    bindings
}
