//! Which stages of a step each marching kernel holds, and the shape of its workgroups.

use super::fusion;
use crate::error::Result;
use crate::fields::{ColumnKernel, ColumnShape, Fields, Tuning};
use crate::gpu::{Backend, Shader};
use crate::mesh::{IndexBox, Mesh};
use crate::problem::{Precision, StateField};
use glam::{IVec3, ivec3};

const X: usize = 0;
const Y: usize = 1;
const Z: usize = 2;
const LONG: i32 = Tuning::LONG;

/// The stages of one kernel. It has at most one sweep across its lanes and one along its columns.
pub struct Composition {
    name: &'static str,
    pub starts_step: bool,
    /// The mesh axes that it sweeps, and those that the step's second kernel sweeps after it.
    pub sweeps: &'static [usize],
    later: &'static [usize],
    /// The mesh axis of its columns.
    along: usize,
    /// More lanes waste less on the apron, but leave each fewer registers.
    plain: Tuning,
    /// With the energy fix, a radius or a make-up, each of which takes registers.
    laden: Tuning,
    single: Tuning,
}

/// The stages that only some steps end with.
#[derive(Clone, Copy)]
pub struct Extras {
    pub conserves_energy: bool,
    pub is_fused: bool,
}

impl Extras {
    /// Whether these, a radius or a make-up take more registers than a plain step does.
    fn is_laden(self, fields: &Fields) -> bool {
        self.conserves_energy || fields.medium.has_makeup() || fields.mesh().is_axisymmetric
    }
}

const LAGRANGE_X_Y: Composition = Composition {
    name: "lagrange_x_y",
    starts_step: true,
    sweeps: &[X, Y],
    later: &[],
    along: Y,
    plain: Tuning { lanes: [128, 1], resident: 4, most_rows: LONG },
    laden: Tuning { lanes: [128, 1], resident: 3, most_rows: LONG },
    single: Tuning { lanes: [128, 1], resident: 6, most_rows: 80 },
};
const LAGRANGE_Y_X: Composition =
    Composition { name: "lagrange_y_x", sweeps: &[Y, X], ..LAGRANGE_X_Y };
const LAGRANGE_X: Composition = Composition {
    name: "lagrange_x",
    starts_step: true,
    sweeps: &[X],
    later: &[Y, Z],
    along: Z,
    plain: Tuning { lanes: [40, 12], resident: 1, most_rows: LONG },
    laden: Tuning { lanes: [40, 12], resident: 1, most_rows: LONG },
    single: Tuning { lanes: [64, 8], resident: 2, most_rows: LONG },
};
const SWEEP_Y_Z: Composition = Composition {
    name: "sweep_y_z",
    starts_step: false,
    sweeps: &[Y, Z],
    later: &[],
    along: Z,
    plain: Tuning { lanes: [16, 24], resident: 1, most_rows: 100 },
    laden: Tuning { lanes: [16, 24], resident: 1, most_rows: 100 },
    single: Tuning { lanes: [32, 20], resident: 1, most_rows: LONG },
};
const LAGRANGE_Z: Composition = Composition {
    name: "lagrange_z",
    starts_step: true,
    sweeps: &[Z],
    later: &[Y, X],
    along: Z,
    plain: Tuning { lanes: [32, 12], resident: 1, most_rows: LONG },
    laden: Tuning { lanes: [32, 12], resident: 1, most_rows: LONG },
    single: Tuning { lanes: [32, 20], resident: 1, most_rows: LONG },
};
const SWEEP_Y_X: Composition = Composition {
    name: "sweep_y_x",
    starts_step: false,
    sweeps: &[Y, X],
    later: &[],
    along: Y,
    plain: Tuning { lanes: [48, 8], resident: 1, most_rows: LONG },
    laden: Tuning { lanes: [32, 12], resident: 1, most_rows: LONG },
    single: Tuning { lanes: [48, 8], resident: 2, most_rows: LONG },
};

/// The kernels of a step that sweeps in order, and of one that sweeps in reverse.
pub fn steps(dim: usize) -> [&'static [Composition]; 2] {
    match dim {
        2 => [&[LAGRANGE_X_Y], &[LAGRANGE_Y_X]],
        _ => [&[LAGRANGE_X, SWEEP_Y_Z], &[LAGRANGE_Z, SWEEP_Y_X]],
    }
}

/// A CPU pays for every lane of the apron and every idle one, so it takes the workgroups that cover
/// the mesh with the fewest. That is the whole mesh: the bits must not depend on the tiles. There
/// are few to choose from, so that meshes share compiled kernels.
fn tuning_on_a_cpu(mesh: &Mesh, shape: ColumnShape, extras: Extras) -> Tuning {
    let choices: &[_] = match mesh.dim {
        2 if extras.is_fused => &[[64, 1]],
        2 => &[[64, 1], [216, 1]],
        _ => &[[16, 10], [24, 16]],
    };
    let lanes_spent = |&tuning: &Tuning| {
        let shape = ColumnShape { tuning, ..shape };
        let blocks = shape.blocks_in(mesh.cells + mesh.axes()).with_y(1);
        (blocks.as_i64vec3() * shape.lanes().as_i64vec3()).element_product()
    };
    let tunings = choices.iter().map(|&lanes| Tuning::on_a_cpu(lanes));
    tunings.min_by_key(lanes_spent).expect("there are choices")
}

/// The most values that lanes exchange at once: a face's two fluxes, a velocity and a make-up.
fn channels(fields: &Fields) -> usize {
    StateField::of_the_gas(fields.mesh(), &fields.medium).count()
}

/// The farthest lane that one reads: two away along a sweep, which in 3D may cross the rows.
fn margin(mesh: &Mesh, tuning: Tuning) -> usize {
    if mesh.dim == 2 { 2 } else { 2 * tuning.lanes[0] as usize }
}

pub fn mask_of(axes: &[usize]) -> IVec3 {
    axes.iter().map(|&axis| IVec3::AXES[axis]).sum()
}

/// What a kernel of this reach reads of an earlier one's result, to update `points`.
pub fn read_for(points: IndexBox, (low, high): (IVec3, IVec3)) -> IndexBox {
    // It also reads the fluxes through its last cells' high faces.
    points.extend(low, high + 1)
}

impl Composition {
    /// How far the stages read, below and above a point, on each mesh axis.
    pub fn reach(&self, axes: IVec3, conserve_energy: bool) -> (IVec3, IVec3) {
        let both_ways = axes * i32::from(self.starts_step) + 2 * mask_of(self.sweeps);
        // A node takes its mass from the cells below it, and a cell its heat from the nodes above.
        (both_ways + axes, both_ways + axes * i32::from(conserve_energy && self.later.is_empty()))
    }

    fn tuning(&self, fields: &Fields, extras: Extras) -> Tuning {
        let is_cuda = fields.gpu.adapter().info.backend == Backend::Cuda;
        match fields.gpu.precision() {
            Precision::F32 if extras.is_fused => self.plain,
            Precision::F32 => self.single,
            // In 2D CUDA spends the extra registers well, and a small mesh then has longer columns.
            Precision::F64 if extras.is_laden(fields) || (is_cuda && fields.mesh().dim == 2) => {
                self.laden
            }
            Precision::F64 => self.plain,
        }
    }

    fn shape(&self, fields: &Fields, extras: Extras) -> Result<ColumnShape> {
        let (mesh, gpu) = (fields.mesh(), &fields.gpu);
        let (low, high) = self.reach(mesh.axes(), extras.conserves_energy);
        let more = mesh.axes() * i32::from(extras.is_fused);
        let mut shape = ColumnShape::new(
            self.tuning(fields, extras),
            self.along == Z,
            (low + more, high + more),
        );
        // The other 2D kernels are at their limit of registers on Vulkan.
        shape.clips_first_band =
            mesh.dim == 3 || (extras.conserves_energy && gpu.precision() == Precision::F64);
        if !gpu.is_tuned_for_a_gpu() {
            shape.tuning = tuning_on_a_cpu(mesh, shape, extras);
        }
        let each = 2 * channels(fields) + fusion::REALS_OF_A_LANE * usize::from(extras.is_fused);
        let most = gpu.most_lanes(each, 2 * margin(mesh, shape.tuning) + fusion::OTHER_REALS);
        shape.within(most).ok_or_else(|| gpu.too_few_lanes())
    }

    /// How often the Lagrangian phase and the sweeps pass values between lanes, in one layer.
    fn exchanges(&self) -> usize {
        let of_sweeps = self.sweeps.iter().map(|&axis| if axis == self.along { 1 } else { 3 });
        2 * usize::from(self.starts_step) + of_sweeps.sum::<usize>()
    }

    /// A layer and its periodic images must meet the same of the two copies of the loop's body, unless
    /// those round alike. A software driver is spared the second copy, as it is slow to compile.
    fn unrolls(&self, fields: &Fields) -> bool {
        let mesh = fields.mesh();
        let has_odd_period = mesh.periodic.test(self.along) && mesh.cells[self.along] % 2 == 1;
        fields.gpu.is_tuned_for_a_gpu()
            && (fields.gpu.adapter().rounds_as_written() || !has_odd_period)
    }

    pub fn compile(
        &self,
        fields: &Fields,
        shader: &Shader,
        extras: Extras,
    ) -> Result<ColumnKernel> {
        let shape = self.shape(fields, extras)?;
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
            .constant("CONSERVES_ENERGY", extras.conserves_energy)
            .constant("SPREADS_STORES", fields.mesh().dim == 3)
            .constant("EXCHANGES", self.exchanges())
            .constant(
                "PARKS_CARRY",
                extras.is_laden(fields) && fields.gpu.precision() == Precision::F64,
            )
            .constant("UNROLLS", self.unrolls(fields))
            .constant("CHANNELS", channels(fields))
            .constant("MARGIN", margin(fields.mesh(), shape.tuning))
            .file("hydro/march");
        ColumnKernel::new(fields, shader, self.name, shape)
    }
}
