//! Which stages of a step each marching kernel holds, and the shape of its workgroups.

use crate::error::Result;
use crate::fields::{ColumnKernel, ColumnShape, Fields, Fit};
use crate::gpu::{Shader, wgsl};
use crate::mesh::Mesh;
use crate::problem::Precision;
use glam::{IVec3, ivec3};

const X: usize = 0;
const Y: usize = 1;
const Z: usize = 2;

/// The stages of one kernel. It has at most one sweep across its lanes and one along its columns.
pub struct Composition {
    name: &'static str,
    starts_step: bool,
    /// The mesh axes that it sweeps, and those that the step's second kernel sweeps after it.
    sweeps: &'static [usize],
    later: &'static [usize],
    /// The mesh axis of its columns.
    along: usize,
    /// In f64, in f64 with the energy fix, and in f32. More lanes waste less on the rim, but leave
    /// each fewer registers.
    fits: [Fit; 3],
}

const LAGRANGE_X_Y: Composition = Composition {
    name: "lagrange_x_y",
    starts_step: true,
    sweeps: &[X, Y],
    later: &[],
    along: Y,
    fits: [Fit::new([128, 1], 4), Fit::new([128, 1], 3), Fit::new([128, 1], 6).with_most_rows(80)],
};
const LAGRANGE_Y_X: Composition =
    Composition { name: "lagrange_y_x", sweeps: &[Y, X], ..LAGRANGE_X_Y };
const LAGRANGE_X: Composition = Composition {
    name: "lagrange_x",
    starts_step: true,
    sweeps: &[X],
    later: &[Y, Z],
    along: Z,
    fits: [Fit::new([40, 12], 1), Fit::new([40, 12], 1), Fit::new([64, 8], 2)],
};
const SWEEP_Y_Z: Composition = Composition {
    name: "sweep_y_z",
    starts_step: false,
    sweeps: &[Y, Z],
    later: &[],
    along: Z,
    fits: [Fit::new([16, 24], 1), Fit::new([16, 24], 1), Fit::new([32, 20], 1)],
};
const LAGRANGE_Z: Composition = Composition {
    name: "lagrange_z",
    starts_step: true,
    sweeps: &[Z],
    later: &[Y, X],
    along: Z,
    fits: [Fit::new([32, 12], 1), Fit::new([32, 12], 1), Fit::new([32, 20], 1)],
};
const SWEEP_Y_X: Composition = Composition {
    name: "sweep_y_x",
    starts_step: false,
    sweeps: &[Y, X],
    later: &[],
    along: Y,
    fits: [Fit::new([48, 8], 1), Fit::new([32, 12], 1), Fit::new([48, 8], 2)],
};

/// The kernels of a step that sweeps in order, and of one that sweeps in reverse.
pub fn steps(dim: usize) -> [&'static [Composition]; 2] {
    match dim {
        2 => [&[LAGRANGE_X_Y], &[LAGRANGE_Y_X]],
        _ => [&[LAGRANGE_X, SWEEP_Y_Z], &[LAGRANGE_Z, SWEEP_Y_X]],
    }
}

/// A CPU pays for every lane of the rim and every idle one, so its blocks are large and divide the
/// mesh evenly. That is the whole mesh: the bits must not depend on the tiles.
fn lanes_on_a_cpu(mesh: &Mesh, shape: &ColumnShape) -> [i32; 2] {
    const VECTOR_WIDTH: u32 = 8;
    let most = if mesh.dim == 2 { ivec3(256, 1, 1) } else { ivec3(24, 1, 16) };
    let (points, rim) = (shape.swap(mesh.cells + mesh.axes()), shape.rim_low + shape.rim_high);
    let evenly = |axis: usize| {
        let blocks = (points[axis] as u32).div_ceil((most - rim)[axis] as u32);
        (points[axis] as u32).div_ceil(blocks) + rim[axis] as u32
    };
    [evenly(X).next_multiple_of(VECTOR_WIDTH), evenly(Z)].map(|lanes| lanes as i32)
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
        let (mesh, gpu) = (fields.mesh(), &fields.gpu);
        let [plain, with_fix, single] = self.fits;
        let fit = match (gpu.precision(), conserve_energy) {
            (Precision::F64, false) => plain,
            (Precision::F64, true) => with_fix,
            (Precision::F32, _) => single,
        };
        let (rim_low, rim_high) = self.reach(mesh.axes(), conserve_energy);
        let mut shape = ColumnShape { fit, rim_low, rim_high, swapped: self.along == Z };
        (shape.rim_low, shape.rim_high) = (shape.swap(rim_low), shape.swap(rim_high));
        if gpu.is_software() {
            shape.fit = Fit::new(lanes_on_a_cpu(mesh, &shape), 1);
        }
        // `lanes.wgsl` keeps two banks with a channel for each field, between two margins.
        let [across, aside] = shape.fit.lanes;
        let most = gpu.most_lanes(2 * fields.count(), 4 * across as usize + 2) as i32;
        shape.fit.lanes = [across, aside.min(most / across)];
        shape
    }

    pub fn compile(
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
            // A software driver gains nothing by it, and takes twice as long to compile.
            .constant("UNROLLS", !fields.gpu.is_software())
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
