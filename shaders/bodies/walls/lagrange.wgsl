// The second half of the Lagrangian phase in the bricks. It opens an account for each cell and node
// of what its gas should hold: what it had, and what pressure and the bodies have given it.
//
// Constants: BODIES_MOVE and PER_CELL.

#import bodies/walls/moves
#import bodies/walls/pass
#import hydro/dynamics

// What a body gives the gas with this impulse.
fn from_body(body: i32, impulse: Lever) -> Amounts {
    var given = Amounts(linear_part(impulse), 0, 0, 0);
    if BODIES_MOVE { given.energy = lever_product(narrow_screw(moves[body].mean_velocity), impulse); }
    return given;
}

// The opposite of the loads.
fn from_walls() -> Amounts {
    var given = Amounts();
    if clock.step == 1 { given = from_body(i32(fetch(NEAREST_BODY, own)), fetch_lever(IMPACT, own)); }
    for (var share = 0; share < SHARES; share++) {
        let body = body_of_share(share, own);
        if body < 0 { continue; }
        let channel = share_channel(share);
        let wall = fetch_lever(channel + SHARE_LEVER, own);
        var stress = fetch(channel + SHARE_STRESS, own);
        if BODIES_MOVE {
            stress -= fetch(channel + SHARE_LAYER, own) * lever_product(narrow_screw(moves[body].acceleration), wall);
            given.volume += half_swept(body, wall);
        }
        given = together(given, times(-step_length() * PER_CELL * stress, from_body(body, wall)));
    }
    return given;
}

// `low` and `high` are the volumes that its faces sweep.
fn open_cell_account(stress: real, low: Vector, high: Vector) -> Amounts {
    let low_open = fetch_vector(OLD_APERTURES, own);
    var high_open = Vector();
    for (var axis = 0; axis < DIM; axis++) { high_open[axis] = fetch(OLD_APERTURES + axis, slot_of(here + unit(axis))); }
    let gas = fetch_gas(OLD_GAS, own);
    let volume = fetch(OLD_VOLUME, own);
    let mass = volume * gas.density;
    // The nodes' accounts push on the wall with the cell's own stress. This takes that back.
    let push = step_length() * PER_WIDTH * stress * cell_size(here.y) * (low_open - high_open);
    let work = stress * total(high_open * high - low_open * low);
    return together(Amounts(push, mass, mass * gas.energy - work, volume), from_walls());
}

fn open_node_account() -> Amounts {
    var mass: real = 0;
    var rise = Vector();
    // Weight is counted through the open faces, as the pressure is, or the two would not balance.
    var borne = Vector();
    for (var index = 0; index < CORNERS; index++) {
        let cell = here - corner(index);
        let slot = slot_of(cell);
        mass += PER_CORNER * fetch(OLD_VOLUME, slot) * fetch(OLD_GAS, slot);
        for (var axis = 0; axis < DIM; axis++) {
            if corner(index)[axis] == 1 { continue; }
            let open_area = face_sizes(cell.y, cell.y)[axis] * fetch(OLD_APERTURES + axis, slot);
            let behind = slot_of(cell - unit(axis));
            rise[axis] += open_area * (fetch(STRESS, slot) - fetch(STRESS, behind));
            borne[axis] += open_area * (fetch(OLD_GAS, slot) + fetch(OLD_GAS, behind));
        }
    }
    var push = -PER_FACE_CORNER * step_length() * PER_WIDTH * rise;
    if HAS_GRAVITY { push += PER_CORNER * step_length() * borne * gravity_at(here); }
    let work = 0.5 * total(push * fetch_vector(DOUBLED_MEAN, own));
    return together(in_motion(mass, fetch_vector(OLD_VELOCITY, own)), Amounts(push, 0, work, 0));
}

@compute @workgroup_size(BRICK_POINTS)
fn move_fringe(invocation: BrickLane) {
    if !enter_step(invocation) { return; }
    var low_sum = Vector();
    var high_sum = Vector();
    for (var index = 0; index < CORNERS; index++) {
        let doubled_mean = fetch_vector(DOUBLED_MEAN, slot_of(here + corner(index)));
        let is_high = corner(index) == vec3(1);
        low_sum += select(doubled_mean, Vector(), is_high);
        high_sum += select(Vector(), doubled_mean, is_high);
    }
    low_sum *= face_sizes(here.y, here.y);
    high_sum *= face_sizes(here.y, here.y + 1);
    let size = cell_size(here.y);
    let courant = step_length() * PER_WIDTH;
    let low = swept_volume(low_sum, courant);
    let growth = total(swept_volume(high_sum - low_sum, courant));
    let stress = fetch(STRESS, own);
    let gas = corrected_gas(fetch_gas(STEP_GAS, own), size, stress, growth);
    put_gas(STEP_GAS, gas);
    put_vector(VOLUME_FLUXES, low);
    put(STEP_VOLUME, size + growth);
    put(STEP_MASSES, gas.density * (size + growth));
    put(LOSS, 0);
    put_makeup(MAKEUP_GAINED, Makeup());

    put_amounts(NODE_ACCOUNT, open_node_account());
    if is_in_fringe(own) { put_amounts(CELL_ACCOUNT, open_cell_account(stress, low, swept_volume(high_sum, courant))); }
}
