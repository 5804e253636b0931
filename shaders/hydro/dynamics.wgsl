// The Lagrangian phase's formulas, at one cell or node. `growth` is a change of volume, in the units
// of `cell_size`, and `courant` the step over the cell's widths.
//
// Constants: LEAST_ENERGY_SHARE, the least share of its energy that a cell keeps in a step, or 0, and
// SKEWED_FLUX, if the flux along z counts a face's corner at x + 1 twice and misses that at y + 1, as
// CloverLeaf's does in 3D.

#import fields/geometry
#import fields/ideal_gas
#import fields/mesh

// Pressure plus viscosity in the middle of the step, predicted from the share that the first
// half adds to the volume.
fn predicted_stress(gas: Gas, q: real, half_growth: real) -> real {
    return pressure_after_growth(gas, q, half_growth) + q;
}

// `rise` is that of the stress along each axis. It and `density_sum` are over the cells round the
// node, weighted by `face_sizes` and `cell_size`.
fn accelerated(velocity: Vector, rise: Vector, density_sum: real, courant: Vector) -> Vector {
    return velocity - 2.0 * courant * rise * recip(density_sum);
}

// What crosses a face on each axis, from its nodes' velocities before and after the step, all summed.
fn swept_volume(velocity_sum: Vector, courant: Vector) -> Vector {
    return 0.5 * PER_FACE_CORNER * courant * velocity_sum;
}

fn corrected_gas(gas: Gas, size: real, stress: real, growth: real) -> Gas {
    // One reciprocal serves for dividing by the volume and by the mass.
    let mass = gas.density * size;
    let volume = size + growth;
    let inverse = recip(mass * volume);
    var energy = gas.energy - stress * growth * volume * inverse;
    // Cold gas beside a body can expand against a viscosity far above its pressure.
    if LEAST_ENERGY_SHARE > 0 { energy = greater(energy, LEAST_ENERGY_SHARE * gas.energy); }
    return Gas(mass * mass * inverse, energy, gas.makeup);
}
