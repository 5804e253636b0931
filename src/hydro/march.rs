//! Composes the stages of a step into marching kernels: one in 2D, and two in 3D.

use super::{Clock, sweeps_in_reverse};
use crate::error::Result;
use crate::fields::{ColumnKernel, ColumnShape, Fields, Part};
use crate::gpu::{Buffer, Shader, Word, wgsl};
use crate::mesh::IndexBox;
use glam::{IVec3, ivec3};

const X: usize = 0;
const Y: usize = 1;
const Z: usize = 2;

/// The stages of one kernel. It has at most one sweep across its lanes and one along its columns.
struct Composition {
    name: &'static str,
    starts_step: bool,
    /// The mesh axes that it sweeps, and those that the step's second kernel sweeps after it.
    sweeps: &'static [usize],
    later: &'static [usize],
    /// The mesh axis of its columns.
    along: usize,
    /// Lanes along x and along the third axis: the fastest found on an H100, without the energy
    /// fix and with it. It takes more registers.
    lanes: [[i32; 2]; 2],
}

/// The kernels of a step that sweeps in order, and of one that sweeps in reverse.
const STEPS_2D: [&[Composition]; 2] = [
    &[Composition {
        name: "lagrange_x_y",
        starts_step: true,
        sweeps: &[X, Y],
        later: &[],
        along: Y,
        lanes: [[128, 1], [128, 1]],
    }],
    &[Composition {
        name: "lagrange_y_x",
        starts_step: true,
        sweeps: &[Y, X],
        later: &[],
        along: Y,
        lanes: [[128, 1], [128, 1]],
    }],
];
const STEPS_3D: [&[Composition]; 2] = [
    &[
        Composition {
            name: "lagrange_x",
            starts_step: true,
            sweeps: &[X],
            later: &[Y, Z],
            along: Z,
            lanes: [[32, 8], [32, 8]],
        },
        Composition {
            name: "sweep_y_z",
            starts_step: false,
            sweeps: &[Y, Z],
            later: &[],
            along: Z,
            lanes: [[16, 24], [16, 24]],
        },
    ],
    &[
        Composition {
            name: "lagrange_z",
            starts_step: true,
            sweeps: &[Z],
            later: &[Y, X],
            along: Z,
            lanes: [[32, 12], [32, 12]],
        },
        Composition {
            name: "sweep_y_x",
            starts_step: false,
            sweeps: &[Y, X],
            later: &[],
            along: Y,
            lanes: [[32, 4], [32, 12]],
        },
    ],
];

/// The first of two kernels hands the second two fluxes, and the energy lost so far.
pub fn handed_fields(dim: usize, conserve_energy: bool) -> usize {
    if dim == 2 { 0 } else { 2 + usize::from(conserve_energy) }
}

fn mask_of(axes: &[usize]) -> IVec3 {
    axes.iter().map(|&axis| IVec3::AXES[axis]).sum()
}

impl Composition {
    /// How far the stages read, below and above a point, on each mesh axis.
    fn reach(&self, axes: IVec3, conserve_energy: bool) -> (IVec3, IVec3) {
        let both_ways = axes * i32::from(self.starts_step) + 2 * mask_of(self.sweeps);
        // A node takes its mass from the cells below it, and a cell its heat from the nodes above.
        (both_ways + axes, both_ways + axes * i32::from(conserve_energy && self.later.is_empty()))
    }

    fn shape(&self, fields: &Fields, conserve_energy: bool) -> ColumnShape {
        let (low, high) = self.reach(fields.mesh().axes(), conserve_energy);
        let [across, aside] = match (fields.gpu.adapter().info.is_software, fields.mesh().dim) {
            (false, _) => self.lanes[usize::from(conserve_energy)],
            // A CPU pays for every idle lane, and the meshes that it runs are small.
            (true, 2) => [64, 1],
            (true, _) => [24, if self.starts_step || self.along == Z { 16 } else { 8 }],
        };
        let lanes = ivec3(across, 1, aside);
        let mut shape =
            ColumnShape { lanes, rim_low: low, rim_high: high, swapped: self.along == Z };
        (shape.rim_low, shape.rim_high) = (shape.swap(low), shape.swap(high));
        // `lanes.wgsl` keeps two banks, each with a channel for each field.
        let row_bytes =
            shape.lanes.x * (2 * fields.count() * fields.gpu.precision().bytes()) as i32;
        shape.lanes.z =
            shape.lanes.z.min(fields.gpu.adapter().info.workgroup_bytes as i32 / row_bytes);
        shape
    }

    fn compile(
        &self,
        fields: &Fields,
        shader: &Shader,
        conserve_energy: bool,
    ) -> Result<ColumnKernel> {
        let shape = self.shape(fields, conserve_energy);
        let place =
            |is_along: bool| self.sweeps.iter().position(|&axis| (axis == self.along) == is_along);
        let (across, along) = (place(false), place(true));
        let still_to_come = |place: Option<usize>| {
            let own = place.map_or(&[][..], |place| &self.sweeps[place + 1..]);
            shape.swap(mask_of(own) + mask_of(self.later)).cmpgt(IVec3::ZERO)
        };
        let handed = if self.starts_step { self.later } else { self.sweeps };
        let handed = |slot: usize| handed.get(slot).map_or(0, |&axis| axis as i32);
        let shader = shader
            .clone()
            .constant("STARTS_STEP", self.starts_step)
            .constant("ENDS_STEP", self.later.is_empty())
            .constant("SWEEPS_ACROSS_FIRST", across == Some(0))
            .constant("SWEEPS_ALONG", along.is_some())
            .constant("SWEEPS_ACROSS_LAST", across == Some(1))
            .constant("ACROSS", if self.sweeps.contains(&X) { X } else { Z })
            .constant("LATER_ACROSS", still_to_come(across))
            .constant("LATER_ALONG", still_to_come(along))
            .constant("HANDED_AXES", ivec3(handed(0), handed(1), 0))
            .constant("CONSERVES_ENERGY", conserve_energy)
            .files(wgsl![
                "hydro/lanes",
                "hydro/lagrange",
                "hydro/sweeps",
                "hydro/energy_fix",
                "hydro/march"
            ]);
        ColumnKernel::new(&fields.gpu, shader, self.name, shape)
    }
}

pub struct March {
    /// In the order of the tables above.
    kernels: [Vec<ColumnKernel>; 2],
    /// For each tile, what the first of two kernels hands the second beside the state.
    handed: Vec<Buffer<Word>>,
    /// Bound where a kernel has nothing handed to it, or hands nothing on.
    unused: Buffer<Word>,
}

impl March {
    pub fn new(fields: &Fields, shader: &Shader, conserve_energy: bool) -> Result<Self> {
        let gpu = &fields.gpu;
        let steps = if fields.mesh().dim == 2 { STEPS_2D } else { STEPS_3D };
        let handed_fields = handed_fields(fields.mesh().dim, conserve_energy);
        let handed = fields.tiles.iter().map(|tile| gpu.reals(handed_fields * tile.stored.count()));
        let handed = handed.collect::<Result<_>>()?;
        let [in_order, in_reverse] = steps.map(|step| {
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
