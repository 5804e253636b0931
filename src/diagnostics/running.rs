//! The running fields: each cell's exposure, which the device brings up to date at every step.
//!
//! They read no neighbour, so they are no part of the state and have no halo.

use super::StateHasher;
use crate::comm::Comm;
use crate::error::Result;
use crate::fields::exposure::{DRY, Exposure, with_ambient};
use crate::fields::{
    ColumnKernel, ColumnShape, Fields, Part, Slab, TileBuffers, Transfer, Tuning, Variable,
};
use crate::hydro::Clock;
use crate::problem::{Ambient, Problem, Quantity, StateField, Units};
use itertools::izip;
use serde::{Deserialize, Serialize};

/// The members of an [`Exposure`].
const KEPT: [StateField; 4] = [
    StateField::on_cells("peak", Units::pressure),
    StateField::on_cells("arrival", Units::time),
    StateField::on_cells("open_impulse", |units| units.pressure() * units.time()),
    StateField::on_cells("past_impulse", |units| units.pressure() * units.time()),
];

/// The pass is bound by memory, which is fastest if the lanes go through it in order.
const TUNINGS: [Tuning; 2] = [
    Tuning { lanes: [128, 1], resident: 12, most_rows: 4 },
    Tuning { lanes: [64, 2], resident: 12, most_rows: 4 },
];

/// What a checkpoint's header says of them.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct SavedRunning {
    pub ambient: Ambient,
    pub hash: u64,
}

pub struct RunningFields {
    ambient: Ambient,
    units: Units,
    kernel: ColumnKernel,
    kept: TileBuffers,
    hasher: StateHasher,
}

impl RunningFields {
    /// The values that they take on the device, for each cell.
    pub fn fields_kept(problem: &Problem) -> usize {
        if problem.output.has_running_fields() { KEPT.len() } else { 0 }
    }

    pub fn new(fields: &Fields, problem: &Problem) -> Result<Self> {
        let (ambient, units) = (problem.ambient(), fields.units);
        let shader = with_ambient(fields.shader(), ambient, units)
            .constant("HAS_BODIES", !problem.bodies.is_empty())
            .constant("BODIES_MOVE", problem.has_moving_body())
            .constant("DRY", DRY)
            .file("diagnostics/running");
        let shader = KEPT.iter().enumerate().fold(shader, |shader, (number, field)| {
            shader.constant(&field.name.to_uppercase(), number)
        });
        let shape = ColumnShape::independent(fields, TUNINGS);
        Ok(Self {
            ambient,
            units,
            kernel: ColumnKernel::new(fields, shader, "update_running_fields", shape)?,
            kept: fields.allocate(KEPT.len())?,
            hasher: StateHasher::new(fields, &KEPT)?,
        })
    }

    /// Takes in the initial state, or that which a step has left.
    pub fn update(&self, fields: &Fields, clock: &Clock, solid_fraction: &TileBuffers) {
        for tile in &fields.tiles {
            let bindings = [
                fields.state.named(tile, "state"),
                solid_fraction.named(tile, "solid_fraction"),
                self.kept.named(tile, "running"),
                clock.binding(),
            ];
            self.kernel.launch(tile, tile.cells, Part::Whole, &bindings);
        }
    }

    pub fn variables(&self) -> [(StateField, Variable<'_>); KEPT.len()] {
        std::array::from_fn(|number| {
            (KEPT[number], self.kept.variable(number, (KEPT[number].unit)(self.units)))
        })
    }

    /// Every rank must call this.
    pub fn save(&mut self, fields: &Fields, comm: &Comm) -> Result<SavedRunning> {
        let hash = self.hasher.hash(fields, &self.kept, comm)?;
        Ok(SavedRunning { ambient: self.ambient, hash })
    }

    /// One of them over a slab, in the deck's units.
    pub fn read(
        &self,
        quantity: Quantity,
        slab: Slab,
        transfer: &mut Transfer,
    ) -> Result<Vec<f64>> {
        let [peak, arrival, open, past] = self.variables().map(|(_, variable)| variable);
        let mut read = |variable| transfer.read(variable, slab);
        let none = Exposure::default();
        Ok(match quantity {
            Quantity::ArrivalTime => izip!(read(peak)?, read(arrival)?)
                .map(|(peak, arrival)| Exposure { peak, arrival, ..none })
                .map(|exposure| exposure.arrival_time(self.ambient).unwrap_or(f64::NAN))
                .collect(),
            Quantity::PositiveImpulse => izip!(read(open)?, read(past)?)
                .map(|(open_impulse, past_impulse)| Exposure { open_impulse, past_impulse, ..none })
                .map(|exposure| exposure.positive_impulse())
                .collect(),
            _ => read(peak)?,
        })
    }
}
