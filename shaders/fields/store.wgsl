// Reads one copy of the state and writes another.

@group(0) @binding(0) var<storage, read> state: array<real>;
@group(0) @binding(1) var<storage, read_write> new_state: array<real>;

fn store_gas(index: i32, gas: Gas) {
    new_state[in_field(DENSITY, index)] = gas.density;
    new_state[in_field(ENERGY, index)] = gas.energy;
}

fn store_velocity(index: i32, velocity: Vector) {
    new_state[in_field(VELOCITY, index)] = velocity.x;
    new_state[in_field(VELOCITY + 1, index)] = velocity.y;
    if DIM == 3 { new_state[in_field(VELOCITY + 2, index)] = velocity.z; }
}
