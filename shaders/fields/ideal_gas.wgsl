// The equation of state.
//
// Constants: GAMMA.

fn pressure(gas: Gas) -> real {
    return (GAMMA - 1.0) * gas.density * gas.energy;
}

fn sound_speed_squared(gas: Gas) -> real {
    return GAMMA * (GAMMA - 1.0) * gas.energy;
}

fn gas_at_pressure(density: real, p: real) -> Gas {
    return Gas(density, p / ((GAMMA - 1.0) * density));
}
