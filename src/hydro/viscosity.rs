//! The pass that readies a state for a step: its viscosity, and the rates that limit the step.

use super::{Clock, Limit};
use crate::comm::Comm;
use crate::error::Result;
use crate::fields::{ColumnKernel, ColumnShape, Fields, Fit, Part, Tile};
use crate::gpu::{Binding, Buffer, Download, Shader, wgsl};
use crate::problem::Problem;
use glam::{DVec3, IVec3};

/// Unless the deck sets a floor, viscosity fades where the pressure gradient is below this share
/// of the first state's pressure over the domain's length.
const FAINTEST_GRADIENT: f64 = 1e-8;

/// `rates.wgsl` notes a limiting cell in this many bits, below the leading ones of its rate.
const INDEX_BITS: usize = 43;

/// In 2D the pass is bound by memory, which is fastest if the lanes go through it in order.
const FITS: [Fit; 2] = [
    Fit { lanes: [128, 1], resident: 9, most_rows: 4 },
    Fit { lanes: [32, 4], resident: 6, most_rows: 64 },
];

pub struct Viscosity {
    kernel: ColumnKernel,
    shader: Shader,
}

impl Viscosity {
    pub fn new(fields: &Fields, problem: &Problem) -> Result<Self> {
        let (mesh, units) = (fields.mesh(), fields.units);
        let pressure =
            problem.typical_flows().next().map_or(units.pressure(), |flow| flow.pressure);
        let faintest = FAINTEST_GRADIENT * pressure / mesh.lengths().max_element();
        let floor = problem.scheme.gradient_floor.map_or(faintest, f64::sqrt) * units.length
            / units.pressure();
        let weights = match problem.scheme.compat && mesh.dim == 2 {
            true => (mesh.width / units.length).powf(2.0),
            false => DVec3::ONE,
        };
        let shader = fields
            .shader()
            // The kernel's reciprocal needs f32's range.
            .constant("GRADIENT_FLOOR", floor.max(1e-18).powi(2).min(1e36))
            .constant("COMPRESSION_WEIGHTS", weights)
            .constant("TOLERATES_COLD", problem.scheme.tolerates_negative_energy)
            .constant("INDEX_BITS", INDEX_BITS)
            .files(wgsl!["hydro/clock", "hydro/face", "hydro/viscosity", "hydro/rates"]);
        Ok(Self { kernel: compile(fields, &shader, None)?, shader })
    }

    /// Works on a state whose ghosts are right to `depth` layers.
    pub fn compute(
        &self,
        fields: &Fields,
        clock: &Clock,
        depth: IVec3,
        part: impl Fn(&Tile) -> Part,
    ) {
        for tile in &fields.tiles {
            let points = tile.cells.grow(depth - fields.mesh().axes());
            self.kernel.launch(
                tile,
                points,
                part(tile),
                0,
                &bindings(fields, tile, clock, clock.rates_binding()),
            );
        }
    }

    /// The cell that sets `limit`, to a part in 8,000 of its rate. For a limit that no cell sets, it is
    /// the one with the fastest sound. Every rank must call this.
    pub fn limiting_cell(
        &self,
        fields: &Fields,
        clock: &Clock,
        limit: Limit,
        comm: &Comm,
    ) -> Result<IVec3> {
        let has_a_rate = matches!(limit, Limit::Transport | Limit::Divergence);
        let kernel =
            compile(fields, &self.shader, Some(if has_a_rate { limit } else { Limit::Sound }))?;
        let found = Buffer::<[u64; 4]>::new(&fields.gpu, 1)?;
        for tile in &fields.tiles {
            kernel.launch(
                tile,
                tile.cells,
                Part::Whole,
                0,
                &bindings(fields, tile, clock, found.named("rates")),
            );
        }
        let [.., ranked] = Download::new(&fields.gpu, 1)?.fetch(&found, 1)?[0];
        Ok(clock.cell_at(!comm.greatest(ranked) & ((1 << INDEX_BITS) - 1)))
    }
}

fn compile(fields: &Fields, shader: &Shader, located: Option<Limit>) -> Result<ColumnKernel> {
    let shader = shader
        .clone()
        .constant("LOCATES", located.is_some())
        .constant("LOCATED_RATE", located.unwrap_or(Limit::Sound) as usize);
    let shape = ColumnShape::independent(fields, FITS);
    ColumnKernel::new(&fields.gpu, shader, "viscosity_and_rates", shape)
}

fn bindings(fields: &Fields, tile: &Tile, clock: &Clock, rates: Binding) -> [Binding; 5] {
    [
        fields.state(tile).named("state"),
        tile.viscosity.named("viscosity"),
        tile.divergence.named("divergence"),
        clock.binding(),
        rates,
    ]
}
