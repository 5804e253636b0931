//! The quantities of a snapshot, from the variables that the device keeps.

use crate::error::Result;
use crate::fields::{Fields, Slab, Transfer, Variable};
use crate::problem::{Quantity, pressure};

/// A quantity over one slab, in the deck's units, with its components side by side.
pub fn read_quantity(
    quantity: Quantity,
    fields: &Fields,
    transfer: &mut Transfer,
    (tile, slab): Slab,
) -> Result<Vec<f64>> {
    let mut read = |variable| transfer.read(fields, tile, variable, slab);
    Ok(match quantity {
        Quantity::Density => read(Variable::Density)?,
        Quantity::Energy => read(Variable::Energy)?,
        Quantity::Viscosity => read(Variable::Viscosity)?,
        Quantity::VelocityX => read(Variable::Velocity(0))?,
        Quantity::VelocityY => read(Variable::Velocity(1))?,
        Quantity::Pressure => {
            let gas = read(Variable::Density)?.into_iter().zip(read(Variable::Energy)?);
            gas.map(|(density, energy)| pressure(fields.gamma, density, energy)).collect()
        }
        Quantity::Velocity => {
            let mut vectors = vec![[0.0; 3]; slab.count()];
            for axis in 0..fields.mesh().dim {
                for (vector, value) in vectors.iter_mut().zip(read(Variable::Velocity(axis))?) {
                    vector[axis] = value;
                }
            }
            vectors.into_flattened()
        }
        Quantity::GasFraction if tile.solid_fraction.is_none() => vec![1.0; slab.count()],
        Quantity::GasFraction => {
            read(Variable::SolidFraction)?.into_iter().map(|solid| 1.0 - solid).collect()
        }
    })
}
