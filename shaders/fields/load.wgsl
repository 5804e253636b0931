// Reads the state, from a buffer `state` that the kernel declares.

fn load_gas(index: i32) -> Gas {
    return Gas(state[in_field(DENSITY, index)], state[in_field(ENERGY, index)]);
}

fn load_velocity(index: i32) -> Vector {
    var velocity = Vector(state[in_field(VELOCITY, index)], state[in_field(VELOCITY + 1, index)], 0);
    if DIM == 3 { velocity.z = state[in_field(VELOCITY + 2, index)]; }
    return velocity;
}
