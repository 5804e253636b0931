//! The pass that readies a state for a step: its viscosity, and the rates that limit the step.

use super::clock::Rates;
use super::fading::with_fading;
use super::floors::with_range;
use super::fusion::Fusion;
use super::{Clock, Limit};
use crate::comm::Comm;
use crate::error::Result;
use crate::fields::{ColumnKernel, ColumnShape, Fields, Part, Tile, TileBuffers, Tuning, Variable};
use crate::gpu::{Binding, Buffer, Download, Shader};
use crate::mesh::IndexBox;
use crate::problem::Problem;
use glam::{DVec3, IVec3};

/// `viscosity_pass.wgsl` notes a limiting cell in this many bits, below the leading ones of its rate.
const INDEX_BITS: usize = 43;

/// In 2D the pass is bound by memory, which is fastest if the lanes go through it in order. In 3D it
/// needs the registers to have all of a layer's loads under way at once.
const TUNINGS: [Tuning; 2] = [
    Tuning { lanes: [128, 1], resident: 9, most_rows: 4 },
    Tuning { lanes: [32, 4], resident: 5, most_rows: 64 },
];

/// In 2D. Each pressure then takes a load and a reciprocal more, and the registers for them.
const RESIDENT_WITH_SEVERAL_GASES: usize = 6;

pub struct Viscosity {
    kernel: ColumnKernel,
    shader: Shader,
    /// The viscosity, and the velocity's divergence, which spares the step many loads and registers.
    /// A fused step finds that for itself, and these are the viscosities of the state's two copies.
    buffers: [TileBuffers; 2],
    fusion: Option<Fusion>,
    /// Bound in place of what a step does not use. It cannot be the step's own such buffer, as wgpu
    /// binds none for both reading and writing.
    unused: TileBuffers,
    /// For the rates of ghosts that may be stale.
    ignored_rates: Buffer<Rates>,
    /// The cells whose viscosity a step may read.
    wanted: IndexBox,
}

impl Viscosity {
    pub fn reach(problem: &Problem) -> IVec3 {
        problem.mesh.axes()
    }

    pub fn new(fields: &Fields, problem: &Problem, fusion: Option<Fusion>) -> Result<Self> {
        let shader = with_examination(fields.shader(), fields, problem)
            .constant("IS_FUSED", fusion.is_some())
            .constant("INDEX_BITS", INDEX_BITS)
            .file("hydro/viscosity_pass");
        Ok(Self {
            kernel: compile(fields, &shader, None)?,
            shader,
            buffers: [fields.allocate(1)?, fields.allocate(1)?],
            fusion,
            unused: fields.allocate(0)?,
            ignored_rates: Buffer::new(&fields.gpu, 1)?,
            wanted: if super::reads_beyond_sides(problem) {
                IndexBox::ALL
            } else {
                fields.mesh().domain()
            },
        })
    }

    /// The viscosity of the state, and the other buffer.
    fn in_order(&self, fields: &Fields) -> [&TileBuffers; 2] {
        let newest = if self.fusion.is_some() { fields.newest } else { 0 };
        [&self.buffers[newest], &self.buffers[1 - newest]]
    }

    pub fn variable(&self, fields: &Fields) -> Variable<'_> {
        self.in_order(fields)[0].variable(0, fields.units.pressure())
    }

    /// For the stages of bodies, with which no step is fused.
    pub fn bindings(&self, tile: &Tile) -> [Binding; 2] {
        named(self.buffers.each_ref(), tile)
    }

    /// For a marching kernel. A fused one has swapped the state and the spare copy already.
    pub(super) fn step_bindings(&self, fields: &Fields, tile: &Tile) -> [Binding; 3] {
        let ([newest, other], unused) = (self.in_order(fields), &self.unused);
        let (read, written) = if self.fusion.is_some() {
            ([other, unused], newest)
        } else {
            ([newest, other], unused)
        };
        let [viscosity, divergence] = named(read, tile);
        [viscosity, divergence, written.named(tile, "new_viscosity")]
    }

    /// Works on each tile and `depth` layers of its ghosts, but for what a fused step has done, if the
    /// state `is_from_a_step`. A core reads no ghost and no side.
    pub fn compute(
        &self,
        fields: &Fields,
        clock: &Clock,
        depth: IVec3,
        part: Part,
        is_from_a_step: bool,
    ) {
        for tile in &fields.tiles {
            let cells = tile.cells.grow(depth).intersect(self.wanted);
            let part = part.map(|core| core.intersect(tile.cells).grow(-fields.mesh().axes()));
            let bindings =
                self.own_bindings(fields, tile, [clock.binding(), clock.rates_binding()]);
            match (self.fusion, part) {
                (None, _) => self.kernel.launch(tile, cells, part, &bindings),
                (Some(_), Part::Core(_)) => {}
                (Some(fusion), _) => {
                    let done = if is_from_a_step { fusion.examined(tile) } else { IndexBox::EMPTY };
                    self.kernel.launch_on_frame(tile, cells, done, &bindings);
                }
            }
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
        [&[fields.state.named(tile, "state")][..], &named(self.in_order(fields), tile), &more]
            .concat()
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
        let found = Buffer::<Rates>::new(&fields.gpu, 1)?;
        for tile in &fields.tiles {
            let bindings = self.own_bindings(fields, tile, [clock.binding(), found.named("rates")]);
            kernel.launch(tile, tile.cells, Part::Whole, &bindings);
        }
        let [.., ranked] = Download::new(&fields.gpu, 1)?.fetch(&found, 1)?[0];
        Ok(clock.cell_at(!comm.greatest(ranked) & ((1 << INDEX_BITS) - 1)))
    }
}

fn named([viscosity, divergence]: [&TileBuffers; 2], tile: &Tile) -> [Binding; 2] {
    [viscosity.named(tile, "viscosity"), divergence.named(tile, "divergence")]
}

/// Adds the constants of `rates.wgsl` and its imports.
pub fn with_examination(shader: Shader, fields: &Fields, problem: &Problem) -> Shader {
    let (mesh, units) = (fields.mesh(), fields.units);
    let weights = match problem.scheme.compat && mesh.dim == 2 {
        true => (mesh.width / units.length).powf(2.0),
        false => DVec3::ONE,
    };
    with_fading(with_range(shader, fields), problem, units)
        .factor("COMPRESSION_WEIGHTS", weights)
        .constant("TOLERATES_COLD", problem.scheme.tolerates_negative_energy)
}

fn compile(fields: &Fields, shader: &Shader, located: Option<Limit>) -> Result<ColumnKernel> {
    let shader = shader
        .clone()
        .constant("LOCATES", located.is_some())
        .constant("LOCATED_RATE", located.unwrap_or(Limit::Sound) as usize);
    let mut tunings = TUNINGS;
    if fields.medium.has_several_gases {
        tunings[0].resident = RESIDENT_WITH_SEVERAL_GASES;
    }
    let shape = ColumnShape::independent(fields, tunings);
    ColumnKernel::new(fields, shader, "viscosity_and_rates", shape)
}
