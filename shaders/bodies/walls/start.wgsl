// Takes into the bricks what the correction needs of the state, before the step replaces it.
//
// Constants: FRINGE and BODIES_MOVE. Only if they move does the state have a SURPLUS.

#import bodies/walls/moment
#import bodies/walls/pass
#import bodies/walls/stress
#import fields/load
#import hydro/dynamics

var<storage, read_write> state: array<real>;
// The state from before the fill. It is sound only round the bodies.
var<storage, read> unfilled: array<real>;

fn unfilled_velocity(index: i32) -> Vector {
    var velocity = Vector();
    for (var axis = 0; axis < DIM; axis++) { velocity[axis] = unfilled[in_field(VELOCITY + axis, index)]; }
    return velocity;
}

fn unfilled_gas(index: i32) -> Gas {
    var gas = Gas(unfilled[in_field(DENSITY, index)], unfilled[in_field(ENERGY, index)], Makeup());
    for (var part = 0; part < PARTS; part++) { gas.makeup[part] = unfilled[in_field(MAKEUP + part, index)]; }
    return gas;
}

// At an impulsive start, the first fill changes the gas's momentum. The nearest body pays for that.
fn impact(mass: real) -> Lever {
    var change = Vector();
    for (var index = 0; index < CORNERS; index++) {
        let node = at(here + corner(index));
        change += load_velocity(node) - unfilled_velocity(node);
    }
    return with_moment_on(i32(fetch(NEAREST_BODY, own)), here, PER_CORNER * mass * change);
}

fn start_cell(index: i32, stress: real) {
    let is_near = abs(fetch(DISTANCE, own)) < FRINGE - DISTANCE_SLACK;
    var volume = fetch(GAS_VOLUME, own);
    if BODIES_MOVE {
        if is_near { volume += cell_size(here.y) * state[in_field(SURPLUS, index)]; }
        // The step leaves this copy of the state alone, and a later one takes it up again.
        state[in_field(SURPLUS, index)] = 0;
    }
    let gas = unfilled_gas(index);
    put_gas(OLD_GAS, gas);
    put_vector(OLD_VELOCITY, unfilled_velocity(index));
    put(IN_FRINGE, real(is_near));
    put(OLD_VOLUME, volume);
    put_vector(OLD_APERTURES, fetch_vector(APERTURES, own));
    if clock.step == 1 && is_near { put_lever(IMPACT, impact(volume * gas.density)); }
    // These stand where the loads do not reach, as under a body that is continued to a side.
    for (var share = 0; share < SHARES; share++) {
        put(share_channel(share) + SHARE_STRESS, stress);
        put(share_channel(share) + SHARE_LAYER, 0);
    }
}

// The first half of the Lagrangian phase.
@compute @workgroup_size(BRICK_POINTS)
fn start_fringe(invocation: BrickLane) {
    if !enter_step(invocation) { return; }
    let index = at(here);
    var rise = Vector();
    var density_sum: real = 0;
    for (var round = 0; round < CORNERS; round++) {
        let cell = in_tile(here - corner(round));
        rise -= corner_signs(round) * face_sizes(cell.y, here.y) * stress_at(at(cell));
        density_sum += cell_size(cell.y) * load_gas(at(cell)).density;
    }
    var velocity = accelerated(load_velocity(index), rise, density_sum, step_length() * PER_WIDTH);
    if HAS_GRAVITY { velocity += step_length() * gravity_at(here); }
    let stress = stress_at(index);
    put_vector(STEP_VELOCITY, velocity);
    put_vector(DOUBLED_MEAN, load_velocity(index) + velocity);
    put_gas(STEP_GAS, load_gas(index));
    put(STRESS, stress);
    start_cell(index, stress);
}
