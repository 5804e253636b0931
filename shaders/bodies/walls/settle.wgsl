// Adds each cell's gift to the result that the marching kernels have left in the state.
//
// Constants: BODIES_MOVE and HALO; LEAST_CAPACITY and MOST_CAPACITY, the bounds on the heat capacity; and
// ADIABAT, the energy, density and power of the coldest that the gas can be.

#import bodies/walls/images
#import bodies/walls/pass
#import fields/exact_sum
#import fields/load

var<storage, read_write> state: array<real>;

// The least share of its energy that the correction leaves a cell.
const LEAST_KEPT = 0.1;
// Nor does it cool one below this share of the adiabat, or it could take the rest a step at a time.
const LEAST_OF_ADIABAT = 0.5;

// What the gifts of the cells round a node add to its velocity.
fn kick_of_node() -> Vector {
    let velocity = fetch_vector(STEP_VELOCITY, own);
    var mass: real = 0;
    var excess = Vector();
    for (var index = 0; index < CORNERS; index++) {
        let cell = here - corner(index);
        let slot = slot_of(image_of(cell));
        let gift = fetch_amounts(GIFT, slot);
        let stepped = fetch(GAS_VOLUME, slot) * fetch(STEP_GAS, slot);
        mass += stepped + gift.mass;
        excess += reflected_momentum(gift.momentum, cell) - (gift.mass - taken_as_it_moves(gift.mass, stepped)) * velocity;
    }
    if mass > 0 { return excess / mass; }
    return Vector();
}

@compute @workgroup_size(BRICK_POINTS)
fn settle_nodes(invocation: BrickLane) {
    if !enter_step(invocation) { return; }
    var is_near = false;
    for (var index = 0; index < CORNERS; index++) { is_near |= is_in_fringe(slot_of(image_of(here - corner(index)))); }
    var kick = Vector();
    if is_near { kick = kick_of_node(); }
    put_vector(KICK, kick);
}

// For a cell that the step left with this `energy`, and that now has this `density`.
fn least_energy(energy: real, density: real) -> real {
    let cooling = pow(f32(clamp(density / ADIABAT.y, 1e-30, 1)), f32(ADIABAT.z));
    return greater(LEAST_KEPT * energy, min(LEAST_OF_ADIABAT * ADIABAT.x * real(cooling), energy));
}

// Returns the energy that the floor added.
fn settle_cell(gift: Amounts) -> real {
    var speeding: real = 0;
    for (var index = 0; index < CORNERS; index++) {
        let node = slot_of(here + corner(index));
        let kick = fetch_vector(KICK, node);
        // Only a node of the fringe has a kick, and only its velocity is sure to be in the bricks.
        if any(kick != Vector()) { speeding += PER_CORNER * total(kick * (fetch_vector(STEP_VELOCITY, node) + 0.5 * kick)); }
    }
    let gas_volume = fetch(GAS_VOLUME, own);
    if gas_volume == 0 || (speeding == 0 && !is_in_fringe(own)) { return 0; }

    let stepped = load_gas(at(here));
    let mass = gas_volume * stepped.density + gift.mass;
    var energy = stepped.energy - speeding;
    var density = stepped.density;
    if is_in_fringe(own) {
        energy += (gift.energy - gift.mass * (stepped.energy + motion_of_cell().energy)) / mass;
        density = mass / (gas_volume + gift.volume);
        state[in_field(DENSITY, at(here))] = density;
    }
    let floored = greater(energy, least_energy(stepped.energy, density));
    state[in_field(ENERGY, at(here))] = floored;
    return mass * (floored - energy);
}

// Returns the tracer that its bounds added.
fn settle_makeup(gift: Amounts) -> real {
    let gas_volume = fetch(GAS_VOLUME, own);
    if PARTS == 0 || gas_volume == 0 || !is_in_fringe(own) { return 0; }
    let stepped = load_gas(at(here));
    let carriers = by_part(gas_volume * stepped.density + gift.mass, gas_volume + gift.volume);
    let wanted = stepped.makeup + fetch_makeup(MAKEUP_GIFT, own) / carriers;
    var makeup = in_bounds(wanted);
    if HAS_SEVERAL_GASES {
        let before = stepped.makeup[HEAT_CAPACITY];
        makeup[HEAT_CAPACITY] = clamp(wanted[HEAT_CAPACITY], min(before, LEAST_CAPACITY), max(before, MOST_CAPACITY));
    }
    for (var part = 0; part < PARTS; part++) { state[in_field(MAKEUP + part, at(here))] = makeup[part]; }
    return carriers[TRACER] * (makeup[TRACER] - wanted[TRACER]);
}

// Mass, energy, and any tracer.
const KINDS_MADE = 2 + i32(HAS_TRACER);

// Few cells have anything to add, so each adds its own.
fn add_made(kind: i32, amount: real) {
    if amount == 0 { return; }
    let sum = plus_term(Sum(), amount);
    for (var limb = 0; limb < 4; limb++) { add_limb(KINDS_MADE * launch.slot + kind, sum, limb); }
}

// A launch leaves out its core, for the next one to do. What the walls made goes to its slot of `sums`.
@compute @workgroup_size(BRICK_POINTS)
fn settle_fringe(invocation: BrickLane) {
    if !enter_step(invocation) { return; }
    if all(here >= launch.core_first) && all(here < launch.core_end) { return; }
    let kick = fetch_vector(KICK, own);
    if any(kick != Vector()) {
        for (var axis = 0; axis < DIM; axis++) { state[in_field(VELOCITY + axis, at(here))] += kick[axis]; }
    }
    if any(is_beyond_a_side(here)) { return; }
    let gift = fetch_amounts(GIFT, own);
    if BODIES_MOVE { state[in_field(SURPLUS, at(here))] = gift.volume / cell_size(here.y); }
    let bounds_added = settle_makeup(gift);
    let floor_added = settle_cell(gift);
    if is_own_cell(here, HALO) {
        add_made(0, fetch(MADE_MASS, own));
        add_made(1, fetch(MADE_ENERGY, own) + floor_added);
        if HAS_TRACER { add_made(2, fetch(MADE_TRACER, own) + bounds_added); }
    }
}
