//! What a run writes, and when.

use super::{Centring, Medium, Precision, StateField};
use crate::mesh::{Extent, IndexBox, Mesh};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// Of the tables that a run writes of its bodies, and that a cloud can be read from.
pub const BODY_TABLE_HEADER: &str =
    "step,time,dt,body,x,y,z,qw,qx,qy,qz,vx,vy,vz,wx,wy,wz,fx,fy,fz,tx,ty,tz,jx,jy,jz";

pub struct Output {
    pub summary_every: Option<u64>,
    pub bodies_every: Option<u64>,
    pub clouds_every: Option<u64>,
    pub probes_every: Option<u64>,
    pub snapshot_interval: Option<f64>,
    pub snapshot_every: Option<u64>,
    pub final_snapshot: bool,
    pub fields: Vec<Quantity>,
    pub slices: Vec<Slice>,
    /// As the deck gives them. [`super::Problem::ambient`] has what they come to.
    pub reference_pressure: Option<f64>,
    pub arrival_overpressure: Option<f64>,
    pub snapshot_precision: Precision,
    /// Deflate's level, or 0.
    pub compression: u8,
    pub checkpoints: Checkpoints,
    /// How long the ranks may spend in one call to HDF5.
    pub stall_limit: Duration,
    pub clover_out: bool,
}

/// One layer of a 3D mesh, which has snapshots of its own.
pub struct Slice {
    pub name: String,
    pub cells: IndexBox,
    pub every: Option<u64>,
    pub interval: Option<f64>,
    pub fields: Vec<Quantity>,
}

pub struct Checkpoints {
    pub every: Option<u64>,
    pub wall_interval: Option<Duration>,
    pub at_end: bool,
    pub kept: usize,
}

pub fn is_due(every: Option<u64>, step: u64) -> bool {
    every.is_some_and(|every| step.is_multiple_of(every))
}

impl Output {
    pub fn has_running_fields(&self) -> bool {
        let of_slices = self.slices.iter().flat_map(|slice| &slice.fields);
        self.fields.iter().chain(of_slices).any(|field| field.is_running())
    }

    pub fn has_summary(&self, step: u64) -> bool {
        is_due(self.summary_every, step)
    }

    pub fn has_body_row(&self, is_in_cloud: bool, step: u64) -> bool {
        is_due(if is_in_cloud { self.clouds_every } else { self.bodies_every }, step)
    }

    pub fn has_probe_row(&self, step: u64) -> bool {
        is_due(self.probes_every, step)
    }
}

/// A field of the gas. Velocities are on nodes, and the others on cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Quantity {
    /// Mass per unit volume.
    Density,
    /// Internal energy per unit mass.
    Energy,
    /// That of the ideal gas, without the viscosity.
    Pressure,
    /// The artificial viscous pressure, which marks shocks.
    Viscosity,
    /// Three components a node, in 2D too.
    Velocity,
    /// The share of each cell that no body fills.
    GasFraction,
    /// The velocity's first component alone.
    VelocityX,
    /// Its second.
    VelocityY,
    /// The greatest pressure so far. This and the next two exist only if `output.fields` has one.
    PeakPressure,
    /// The overpressure, summed over the time of its strongest positive phase so far.
    PositiveImpulse,
    /// When the overpressure first passed `output.arrival_overpressure`, or else not a number.
    ArrivalTime,
    /// The tracer's share of the mass.
    Tracer,
    /// The ratio of specific heats of each cell's mixture.
    Gamma,
}

impl Quantity {
    /// Those that sum up the run so far.
    pub(crate) const RUNNING: [Self; 3] =
        [Self::PeakPressure, Self::PositiveImpulse, Self::ArrivalTime];

    pub(crate) fn defaults(dim: usize, has_bodies: bool, medium: &Medium) -> Vec<Self> {
        let mut fields =
            vec![Self::Density, Self::Energy, Self::Pressure, Self::Viscosity, Self::Velocity];
        fields.extend(has_bodies.then_some(Self::GasFraction));
        fields.extend(medium.has_tracer.then_some(Self::Tracer));
        fields.extend(medium.has_several_gases.then_some(Self::Gamma));
        // VTK's older reader drops the vectors of a 2D mesh.
        fields.extend([Self::VelocityX, Self::VelocityY].into_iter().filter(|_| dim == 2));
        fields
    }

    pub(crate) fn is_running(self) -> bool {
        Self::RUNNING.contains(&self)
    }

    pub(crate) fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().to_owned()
    }

    pub(crate) fn extent(self) -> Extent {
        let centring = StateField::named(&self.name()).map(|field| field.centring);
        let is_on_nodes = self == Self::Velocity || centring == Some(Centring::Node);
        if is_on_nodes { Mesh::nodes_of } else { Mesh::cells_of }
    }

    pub(crate) fn components(self) -> usize {
        if self == Self::Velocity { 3 } else { 1 }
    }
}
