//! Says why a run cannot go on.

use super::simulation::Simulation;
use crate::error::{Error, Result};
use crate::hydro::{Moment, Phase};
use crate::mesh::IndexBox;
use glam::IVec3;

/// Every rank must call this, and gets the same error.
pub fn explain(simulation: &mut Simulation, fault: Moment) -> Result<Error> {
    let Moment { step, time, dt, limit, phase, .. } = fault;
    let cause = match phase {
        Phase::BadCell(cell) => describe_cell(simulation, cell)?,
        Phase::Collapsed(least) => {
            format!("the next time step, {dt:e} (limit: {limit}), is below time.min_dt, {least:e}")
        }
        Phase::Stepping | Phase::Arrived => unreachable!("these are not faults"),
    };
    Ok(Error::failure(format!("the run failed after step {step}, at time {time:e}: {cause}"))
        .on_all_ranks())
}

fn describe_cell(simulation: &mut Simulation, cell: IVec3) -> Result<String> {
    let Simulation { fields, transfer, comm, .. } = simulation;
    let mesh = fields.mesh();
    let own = match fields.tiles.iter().find(|tile| tile.cells.contains(cell)) {
        Some(tile) => transfer.read(
            tile,
            fields.state(tile),
            IndexBox::point(cell),
            &fields.units.of_fields(mesh.dim),
        )?,
        None => Vec::new(),
    };
    let values = comm.concatenate(own)?;
    Ok(format!(
        "cell {:?} at {:?} is not physical: density {:e}, energy {:e}, velocity {:?} at its low corner. \
         A smaller time step may help",
        mesh.trim(cell),
        mesh.trim(mesh.cell_center(cell)),
        values[0],
        values[1],
        &values[2..],
    ))
}
