// Reads one copy of the state and writes another.

#import fields/load

var<storage, read> state: array<real>;
var<storage, read_write> new_state: array<real>;

fn store_gas(index: i32, gas: Gas) {
    new_state[in_field(DENSITY, index)] = gas.density;
    new_state[in_field(ENERGY, index)] = gas.energy;
    for (var part = 0; part < PARTS; part++) { new_state[in_field(MAKEUP + part, index)] = gas.makeup[part]; }
}

fn store_velocity(index: i32, velocity: Vector) {
    for (var axis = 0; axis < DIM; axis++) { new_state[in_field(VELOCITY + axis, index)] = velocity[axis]; }
}
