// What a change of volume does to a cell's gas. `growth` is that change, in units of one cell.
//
// Constants: ENERGY_FLOOR, the least share of its energy that a cell keeps in a step, or 0.

// Pressure plus viscosity in the middle of the step, predicted from the first half's growth.
fn predicted_stress(gas: Gas, q: real, half_growth: real) -> real {
    let p = pressure(gas);
    return (p - (GAMMA - 1.0) * (p + q) * half_growth) * recip(1.0 + half_growth) + q;
}

fn corrected_gas(gas: Gas, stress: real, growth: real) -> Gas {
    // One reciprocal serves for dividing by the volume and by the density.
    let volume = 1.0 + growth;
    let inverse = recip(gas.density * volume);
    var energy = gas.energy - stress * growth * volume * inverse;
    // Cold gas beside a body can expand against a viscosity far above its pressure.
    if ENERGY_FLOOR > 0 { energy = greater(energy, ENERGY_FLOOR * gas.energy); }
    return Gas(gas.density * gas.density * inverse, energy);
}
