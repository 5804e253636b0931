//! A snapshot: the fields at one moment, in one HDF5 file.

use super::grid_file::GridFile;
use crate::comm::Comm;
use crate::error::{Context, Result};
use crate::fields::{Fields, Tile, Transfer};
use crate::hydro::Moment;
use crate::mesh::{AXIS_NAMES, IndexBox};
use crate::problem::{Problem, Quantity};
use glam::IVec3;
use itertools::Itertools;
use std::path::Path;

const FORMAT: u32 = 1;

pub fn write(
    path: &Path,
    problem: &Problem,
    fields: &Fields,
    transfer: &mut Transfer,
    now: Moment,
    comm: &Comm,
) -> Result<()> {
    let mesh = fields.mesh();
    let cannot_write = format!("cannot write {}", path.display());
    let file = comm.agree(GridFile::create(path, mesh, comm).or_failure(&cannot_write))?;
    write_header(&file, fields, now).or_failure(&cannot_write)?;

    for &quantity in &problem.output.fields {
        let extent = |cells| if quantity.is_on_nodes() { mesh.nodes_of(cells) } else { cells };
        let (name, components) = (format!("fields/{}", quantity.name()), quantity.components());
        let array = file
            .create_array::<f64>(&name, extent(mesh.domain()), components)
            .or_failure(&cannot_write)?;
        let slabs = fields
            .tiles
            .iter()
            .flat_map(|tile| Transfer::slabs(extent(tile.cells)).map(move |slab| (tile, slab)));
        let slabs = slabs.collect_vec();
        for round in 0..comm.greatest(slabs.len() as u64) {
            let (slab, values) = match slabs.get(round as usize) {
                Some(&(tile, slab)) => {
                    (slab, read(quantity, problem, fields, transfer, tile, slab)?)
                }
                None => (IndexBox::EMPTY, Vec::new()),
            };
            comm.agree(
                file.write_box(&array, slab, components, &values).or_failure(&cannot_write),
            )?;
        }
    }
    comm.agree(file.close().or_failure(&cannot_write))
}

fn write_header(file: &GridFile, fields: &Fields, now: Moment) -> hdf5::Result<()> {
    let mesh = fields.mesh();
    file.set_attribute("format", FORMAT)?;
    file.set_attribute("step", now.step)?;
    file.set_attribute("time", now.time)?;
    for (axis, name) in AXIS_NAMES.iter().enumerate().take(mesh.dim) {
        let nodes = (0..=mesh.cells[axis]).map(|node| mesh.node_position(IVec3::splat(node))[axis]);
        file.write_list(&format!("mesh/{name}"), &nodes.collect_vec())?;
    }
    Ok(())
}

/// A quantity over one slab, in the deck's units, with its components side by side.
fn read(
    quantity: Quantity,
    problem: &Problem,
    fields: &Fields,
    transfer: &mut Transfer,
    tile: &Tile,
    slab: IndexBox,
) -> Result<Vec<f64>> {
    let (count, units) = (slab.count(), fields.units);
    let mut state =
        || transfer.read(tile, fields.state(tile), slab, &units.of_fields(problem.mesh.dim));
    let field = |state: Vec<f64>, index: usize| state[index * count..][..count].to_vec();
    Ok(match quantity {
        Quantity::Density => field(state()?, 0),
        Quantity::Energy => field(state()?, 1),
        Quantity::VelocityX => field(state()?, 2),
        Quantity::VelocityY => field(state()?, 3),
        Quantity::Pressure => {
            let state = state()?;
            (0..count)
                .map(|cell| (problem.gamma - 1.0) * state[cell] * state[count + cell])
                .collect()
        }
        Quantity::Velocity => {
            let state = state()?;
            let component = |(node, axis): (usize, usize)| {
                state.get((2 + axis) * count + node).copied().unwrap_or(0.0)
            };
            (0..count).cartesian_product(0..3).map(component).collect()
        }
        Quantity::Viscosity => transfer.read(tile, &tile.viscosity, slab, &[units.pressure()])?,
        Quantity::GasFraction => match &tile.solid_fraction {
            Some(solid) => {
                transfer.read(tile, solid, slab, &[1.0])?.iter().map(|solid| 1.0 - solid).collect()
            }
            None => vec![1.0; count],
        },
    })
}
