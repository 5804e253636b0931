//! The pass that readies a state for a step: its viscosity, and the rates that limit the step.

use super::Clock;
use crate::error::Result;
use crate::fields::{ColumnKernel, ColumnShape, Fields, Part, Tile};
use crate::gpu::wgsl;
use crate::problem::Problem;
use glam::{DVec3, IVec3};

/// Unless the deck sets a floor, viscosity fades where the pressure gradient is below this share
/// of the first state's pressure over the domain's length.
const FAINTEST_GRADIENT: f64 = 1e-8;

pub struct Viscosity(ColumnKernel);

impl Viscosity {
    pub fn new(fields: &Fields, problem: &Problem) -> Result<Self> {
        let (mesh, units) = (fields.mesh(), fields.units);
        let faintest =
            FAINTEST_GRADIENT * problem.typical_flows()[0].pressure / mesh.lengths().max_element();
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
            .files(wgsl!["hydro/clock", "hydro/face", "hydro/viscosity", "hydro/rates"]);
        let shape = ColumnShape::independent(mesh.dim, 128);
        ColumnKernel::new(&fields.gpu, shader, "viscosity_and_rates", shape).map(Self)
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
            let bindings = [
                fields.state(tile).named("state"),
                tile.viscosity.named("viscosity"),
                clock.binding(),
                clock.rates_binding(),
            ];
            self.0.launch(
                tile,
                tile.cells.grow(depth - fields.mesh().axes()),
                part(tile),
                0,
                &bindings,
            );
        }
    }
}
