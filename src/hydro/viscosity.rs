//! The pass that readies a state for a step: its viscosity, and the rates that limit the step.

use super::fading::with_fading;
use super::floors::with_range;
use super::{Clock, Limit};
use crate::comm::Comm;
use crate::error::Result;
use crate::fields::{ColumnKernel, ColumnShape, Fields, Part, Tile, TileBuffers, Tuning, Variable};
use crate::gpu::{Binding, Buffer, Download, Shader};
use crate::mesh::IndexBox;
use crate::problem::Problem;
use glam::{DVec3, IVec3};

/// `rates.wgsl` notes a limiting cell in this many bits, below the leading ones of its rate.
const INDEX_BITS: usize = 43;

/// In 2D the pass is bound by memory, which is fastest if the lanes go through it in order.
const TUNINGS: [Tuning; 2] = [
    Tuning { lanes: [128, 1], resident: 9, most_rows: 4 },
    Tuning { lanes: [32, 4], resident: 6, most_rows: 64 },
];

pub struct Viscosity {
    kernel: ColumnKernel,
    shader: Shader,
    viscosity: TileBuffers,
    /// Of the velocity. Finding it again would cost a step's kernel many loads and registers.
    divergence: TileBuffers,
    /// For the rates of ghosts that may be stale.
    ignored_rates: Buffer<[u64; 4]>,
    /// The cells whose viscosity a step may read.
    wanted: IndexBox,
}

impl Viscosity {
    pub fn reach(problem: &Problem) -> IVec3 {
        problem.mesh.axes()
    }

    pub fn new(fields: &Fields, problem: &Problem) -> Result<Self> {
        let (mesh, units) = (fields.mesh(), fields.units);
        let weights = match problem.scheme.compat && mesh.dim == 2 {
            true => (mesh.width / units.length).powf(2.0),
            false => DVec3::ONE,
        };
        let shader = with_fading(with_range(fields.shader(), fields), problem, units)
            .factor("COMPRESSION_WEIGHTS", weights)
            .constant("TOLERATES_COLD", problem.scheme.tolerates_negative_energy)
            .constant("INDEX_BITS", INDEX_BITS)
            .file("hydro/rates");
        let (viscosity, divergence) = (fields.allocate(1)?, fields.allocate(1)?);
        Ok(Self {
            kernel: compile(fields, &shader, None)?,
            shader,
            viscosity,
            divergence,
            ignored_rates: Buffer::new(&fields.gpu, 1)?,
            wanted: if super::reads_beyond_sides(problem) { IndexBox::ALL } else { mesh.domain() },
        })
    }

    pub fn variable(&self, fields: &Fields) -> Variable<'_> {
        self.viscosity.variable(0, fields.units.pressure())
    }

    pub fn bindings(&self, tile: &Tile) -> [Binding; 2] {
        [self.viscosity.named(tile, "viscosity"), self.divergence.named(tile, "divergence")]
    }

    /// Works on each tile and `depth` layers of its ghosts. A core reads no ghost and no side.
    pub fn compute(&self, fields: &Fields, clock: &Clock, depth: IVec3, part: Part) {
        for tile in &fields.tiles {
            let part = part.map(|core| core.intersect(tile.cells).grow(-fields.mesh().axes()));
            let bindings =
                self.own_bindings(fields, tile, [clock.binding(), clock.rates_binding()]);
            self.kernel.launch(
                tile,
                tile.cells.grow(depth).intersect(self.wanted),
                part,
                &bindings,
            );
        }
    }

    /// Works on the layers of ghosts from `sure` to `depth`, which are right only near bodies. They
    /// have no say in the step.
    pub fn extend(&self, fields: &Fields, clock: &Clock, sure: IVec3, depth: IVec3) {
        for tile in &fields.tiles {
            let more = [clock.binding(), self.ignored_rates.named("rates")];
            let bindings = self.own_bindings(fields, tile, more);
            let wanted = fields.mesh().clip(tile.cells.grow(depth), sure);
            for ghosts in wanted.without(tile.cells.grow(sure)) {
                self.kernel.launch(tile, ghosts, Part::Whole, &bindings);
            }
        }
    }

    fn own_bindings(&self, fields: &Fields, tile: &Tile, more: [Binding; 2]) -> Vec<Binding> {
        [&[fields.state.named(tile, "state")][..], &self.bindings(tile), &more].concat()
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
            let bindings = self.own_bindings(fields, tile, [clock.binding(), found.named("rates")]);
            kernel.launch(tile, tile.cells, Part::Whole, &bindings);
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
    let mut tunings = TUNINGS;
    if fields.medium.has_several_gases {
        // Each pressure then takes a load and a reciprocal more, and the registers for them.
        tunings[0].resident = tunings[1].resident;
    }
    let shape = ColumnShape::independent(fields, tunings);
    ColumnKernel::new(&fields.gpu, shader, "viscosity_and_rates", shape)
}
