// Reads the state, from a buffer `state` that the kernel declares.

#import fields/state
#import fields/tile

fn load_gas(index: i32) -> Gas {
    var gas = Gas(state[in_field(DENSITY, index)], state[in_field(ENERGY, index)], Makeup());
    for (var part = 0; part < PARTS; part++) { gas.makeup[part] = state[in_field(MAKEUP + part, index)]; }
    return gas;
}

fn load_velocity(index: i32) -> Vector {
    var velocity = Vector();
    for (var axis = 0; axis < DIM; axis++) { velocity[axis] = state[in_field(VELOCITY + axis, index)]; }
    return velocity;
}
