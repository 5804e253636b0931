//! Runs a step as marching kernels: one in 2D, and two in 3D.

use super::compat::WallStrips;
use super::composition::{self, Composition, Extras};
use super::fusion::{Fusion, with_fusion};
use super::viscosity::with_examination;
use super::{StepInputs, scratch_values, with_formulas};
use crate::error::Result;
use crate::fields::{ColumnKernel, Fields, Part, Tile, TileBuffers};
use crate::gpu::{Binding, Buffer, Shader, Word};
use crate::mesh::IndexBox;
use crate::problem::{Problem, Scheme};
use glam::IVec3;
use itertools::Itertools;

/// The first of two kernels hands the second two fluxes, and the energy lost so far.
pub fn handed_fields(dim: usize, conserve_energy: bool) -> usize {
    if dim == 2 { 0 } else { 2 + usize::from(conserve_energy) }
}

/// A marching kernel, with its strips if the walls are CloverLeaf's.
struct Leg {
    kernel: ColumnKernel,
    strips: Option<WallStrips>,
}

impl Leg {
    fn all_of(
        step: &[Composition],
        fields: &Fields,
        shader: &Shader,
        scheme: &Scheme,
        extras: Extras,
    ) -> Result<Vec<Self>> {
        let leg = |(number, composition): (usize, &Composition)| {
            let strips = scheme.compat.then(|| WallStrips::new(fields, shader, (step, number)));
            Ok(Self {
                strips: strips.transpose()?,
                kernel: composition.compile(fields, shader, extras)?,
            })
        };
        step.iter().enumerate().map(leg).collect()
    }

    fn reach(&self) -> (IVec3, IVec3) {
        self.strips.as_ref().map_or(self.kernel.shape.reach(), |strips| strips.reach)
    }

    /// The strips belong to the rim.
    fn launch(&self, tile: &Tile, points: IndexBox, part: Part, bindings: &[Binding]) {
        let Some(strips) = &self.strips else {
            return self.kernel.launch(tile, points, part, bindings);
        };
        self.kernel.launch(tile, points.intersect(strips.interior), part, bindings);
        if !matches!(part, Part::Core(_)) {
            strips.launch(tile, bindings);
        }
    }
}

/// Advances the state by the clock's step.
pub struct Hydro {
    /// For a step that sweeps in order, and for one that sweeps in reverse.
    legs: [Vec<Leg>; 2],
    /// What the first of two kernels hands the second beside the state.
    handed: TileBuffers,
    /// Bound where a kernel has nothing handed to it, or hands nothing on.
    unused: TileBuffers,
    /// For each tile's strips.
    scratch: Vec<Buffer<Word>>,
}

impl Hydro {
    pub fn new(fields: &Fields, problem: &Problem, fusion: Option<Fusion>) -> Result<Self> {
        let (dim, scheme) = (fields.mesh().dim, &problem.scheme);
        let extras =
            Extras { conserves_energy: scheme.conserve_energy, is_fused: fusion.is_some() };
        let shader =
            with_examination(with_formulas(fields.shader(), fields, problem), fields, problem);
        let shader = &with_fusion(shader, fusion);
        let [in_order, in_reverse] =
            composition::steps(dim).map(|step| Leg::all_of(step, fields, shader, scheme, extras));
        let legs = [in_order?, in_reverse?];
        let scratch_of =
            |tile: &Tile| fields.gpu.reals(scratch_values(problem, tile.cells, fields.halo));
        Ok(Self {
            handed: fields.allocate(handed_fields(dim, scheme.conserve_energy))?,
            unused: fields.allocate(0)?,
            scratch: fields.tiles.iter().map(scratch_of).try_collect()?,
            legs,
        })
    }

    /// Updates each tile and `depth` layers of its ghosts: the whole, or the rim and then the core.
    pub fn advance(&self, fields: &mut Fields, inputs: StepInputs, depth: IVec3, part: Part) {
        if self.changes_copy() && !matches!(part, Part::Core(_)) {
            fields.swap();
        }
        for tile in &fields.tiles {
            let points = fields.mesh().points_near(tile.cells, depth);
            self.begin(fields, inputs, tile, points, part);
            self.complete(fields, inputs, tile, points, part);
        }
    }

    /// Takes back what the host did for steps that the device's clock then skipped.
    pub fn take_back(&self, fields: &mut Fields, steps: usize) {
        if self.changes_copy() && steps % 2 == 1 {
            fields.swap();
        }
    }

    /// Whether a step ends in the other copy of the state than it starts from.
    fn changes_copy(&self) -> bool {
        self.legs[0].len() == 1
    }

    /// Runs the first of two kernels, from the state to the spare copy, as far as the last needs it
    /// to update that `part` of `points`.
    fn begin(
        &self,
        fields: &Fields,
        inputs: StepInputs,
        tile: &Tile,
        points: IndexBox,
        part: Part,
    ) {
        let [first, last] = self.legs_of(inputs) else { return };
        // The last kernel's rim must find all that it reads, and overwrite nothing still to be read.
        let ((low, high), (own_low, own_high)) = (last.reach(), first.reach());
        let clear_of_its_rim = |core| match last.strips {
            None => {
                let core = last.kernel.core_of(points, core);
                core.extend(-own_low.max(high + 1), -low.max(own_high + 1))
            }
            // Strips run along the core, and overwrite it.
            Some(_) => IndexBox::EMPTY,
        };
        let bindings = self.bindings(
            fields,
            inputs,
            tile,
            [&fields.state, &self.unused],
            [&fields.spare, &self.handed],
        );
        let read = composition::read_for(points, last.reach()).intersect(tile.stored);
        first.launch(tile, read, part.map(clear_of_its_rim), &bindings);
    }

    /// Runs the last kernel, from the spare copy to the state.
    fn complete(
        &self,
        fields: &Fields,
        inputs: StepInputs,
        tile: &Tile,
        points: IndexBox,
        part: Part,
    ) {
        let bindings = self.bindings(
            fields,
            inputs,
            tile,
            [&fields.spare, &self.handed],
            [&fields.state, &self.unused],
        );
        let last = self.legs_of(inputs).last().expect("a step has a kernel");
        last.launch(tile, points, part, &bindings);
    }

    /// For a kernel that goes `from` one copy of the state and what is handed with it, `to` another.
    fn bindings(
        &self,
        fields: &Fields,
        inputs: StepInputs,
        tile: &Tile,
        from: [&TileBuffers; 2],
        to: [&TileBuffers; 2],
    ) -> Vec<Binding> {
        let own = [
            from[0].named(tile, "state"),
            from[1].named(tile, "handed_in"),
            to[0].named(tile, "new_state"),
            to[1].named(tile, "handed_on"),
            self.scratch[tile.index].named("scratch"),
            inputs.clock.binding(),
            inputs.clock.rates_binding(),
        ];
        own.into_iter().chain(inputs.viscosity.step_bindings(fields, tile)).collect()
    }

    fn legs_of(&self, inputs: StepInputs) -> &[Leg] {
        &self.legs[usize::from(inputs.sweeps_in_reverse())]
    }
}
