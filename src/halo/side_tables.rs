//! What the sides hold, on the device. The host works out their formulas, in full precision.

use crate::comm::Comm;
use crate::error::{Error, Result};
use crate::fields::Fields;
use crate::gpu::{Binding, Buffer, Upload};
use crate::mesh::IndexBox;
use crate::problem::{Pace, Problem, Side, SideFault, SideKind, SidePoint, Tabulator, Units};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3};
use itertools::Itertools;

/// `StoredSide` of `side_tables.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct DevicePoint {
    velocity: DVec3,
    density: f64,
    pressure: f64,
    makeup: [f64; 2],
    kinds: [i32; 2],
}

/// `Table` of `side_tables.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct DeviceTable {
    first: IVec3,
    start: i32,
    size: IVec3,
    padding: i32,
}

/// As `side_tables.wgsl` numbers it.
pub fn bit_of(kind: SideKind) -> i32 {
    match kind {
        SideKind::Wall | SideKind::Periodic => 1,
        SideKind::Inflow => 2,
        SideKind::Open => 4,
    }
}

pub struct SideTables {
    /// Those of sides that follow the clock come first, so that only they travel again.
    points: Buffer<DevicePoint>,
    tables: Buffer<DeviceTable>,
    upload: Option<Upload<DevicePoint>>,
    /// The points that this rank stores.
    stores: IndexBox,
    /// The longest next step that this rank's points allow, and that those not in time do.
    pub dt: f64,
    steady_dt: f64,
    /// The first, and its time.
    fault: Option<(f64, String)>,
}

impl SideTables {
    /// As they are at the start.
    pub fn new(fields: &Fields, problem: &Problem) -> Result<Self> {
        let stores = fields.stored();
        let (mut points, mut tables) = (Vec::new(), [DeviceTable::default(); 6]);
        let (mut dt, mut steady_dt) = (problem.dt_for_coming_gas(0.0, None), f64::INFINITY);
        let mut timed_points = 0;
        let sides = problem.sides.iter().flatten().enumerate();
        for (number, side) in sides.sorted_by_key(|(_, side)| !side.follows_the_clock()) {
            let (own, start) = (side.table_for(stores, &problem.mesh), points.len() as i32);
            tables[number] =
                DeviceTable { first: own.min, start, size: own.size().max(IVec3::ONE), padding: 0 };
            let allowed =
                add(&mut points, side, own, 0.0, problem, fields.units).map_err(Error::input)?;
            dt = dt.min(allowed);
            match side.follows_the_clock() {
                true => timed_points = points.len(),
                false => steady_dt = steady_dt.min(allowed),
            }
        }
        Ok(Self {
            points: Buffer::holding(&fields.gpu, &points)?,
            tables: Buffer::holding(&fields.gpu, &tables)?,
            upload: (timed_points > 0)
                .then(|| Upload::new(&fields.gpu, timed_points))
                .transpose()?,
            stores,
            dt,
            steady_dt,
            fault: None,
        })
    }

    /// Takes effect after the work recorded so far. A side whose gas is not physical keeps its last
    /// until [`Self::check`]. The next step is to be no longer than `most_dt`.
    pub fn set_time(
        &mut self,
        time: f64,
        most_dt: f64,
        problem: &Problem,
        units: Units,
    ) -> Result<()> {
        let Some(upload) = self.upload.as_mut().filter(|_| self.fault.is_none()) else {
            return Ok(());
        };
        let (mut points, mut dt) = (Vec::new(), most_dt.min(self.steady_dt));
        for side in problem.sides.iter().flatten().filter(|side| side.follows_the_clock()) {
            let own = side.table_for(self.stores, &problem.mesh);
            match add(&mut points, side, own, time, problem, units) {
                Ok(allowed) => dt = dt.min(allowed),
                Err(fault) => {
                    self.fault = Some((time, fault));
                    return Ok(());
                }
            }
        }
        self.dt = dt;
        upload.send(&points, &self.points)
    }

    /// Every rank must call this, and all return the earliest fault of any.
    pub fn check(&self, comm: &Comm) -> Result<()> {
        if !self.follow_the_clock() {
            return Ok(());
        }
        // The bits of a time that is not negative are in its order.
        let first = comm.least(self.fault.as_ref().map_or(u64::MAX, |(time, _)| time.to_bits()));
        let fault = self.fault.as_ref().filter(|(time, _)| time.to_bits() == first);
        comm.agree(fault.map_or(Ok(()), |(_, fault)| Err(Error::input(fault.clone()))))
    }

    pub fn follow_the_clock(&self) -> bool {
        self.upload.is_some()
    }

    pub fn bindings(&self) -> [Binding; 2] {
        [self.points.named("sides"), self.tables.named("side_tables")]
    }
}

/// Adds a side's table of these `own` points to `all`. Even a side with none has an entry.
/// Returns the step that they allow.
fn add(
    all: &mut Vec<DevicePoint>,
    side: &Side,
    own: IndexBox,
    time: f64,
    problem: &Problem,
    units: Units,
) -> Result<f64, String> {
    let for_device = |point: &SidePoint| {
        let kinds = [point.of_cell, point.of_node].map(bit_of);
        let bare =
            DevicePoint { velocity: point.velocity / units.speed, kinds, ..Default::default() };
        point.gas.map_or(bare, |gas| DevicePoint {
            density: gas.density / units.density,
            pressure: gas.pressure / units.pressure(),
            makeup: problem.medium.makeup_of(gas),
            ..bare
        })
    };
    let table = if side.is_plain() || own.is_empty() {
        let (kind, gas) = (side.parts[0].kind, side.flow());
        let velocity = gas.map_or(DVec3::ZERO, |gas| gas.velocity);
        vec![SidePoint { of_cell: kind, of_node: kind, gas, velocity }]
    } else {
        let tabulator = Tabulator { side, mesh: &problem.mesh, held: problem.held_range(), time };
        tabulator.table(own).map_err(|SideFault { key, cause }| format!("{key}: {cause}"))?
    };
    all.extend(table.iter().map(for_device));
    Ok(problem.dt_for(table.iter().map(Pace::of_point).fold(Pace::default(), Pace::max)))
}
