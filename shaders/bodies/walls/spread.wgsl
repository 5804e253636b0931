// Finds each cell's mismatch, what its gas should hold less what the step left it, and hands that to
// the gas round about. Nothing is divided by a small volume, so the time step need not shrink.
//
// Constants: BODIES_MOVE.

#import bodies/walls/debts
#import bodies/walls/makeup
#import bodies/walls/neighbours
#import bodies/walls/pass
#import fields/ideal_gas

// In a gap narrower than this the correction fades, and half a cell later it is gone.
const CLEARANCE = 2.0;
const FARTHEST_LOOK = 4.0;
// The least surplus, as a share of the gas's volume. One below zero sharpens what it should smooth.
const LEAST_SURPLUS = -0.15;
// The most of its mass that a cell gives up.
const MOST_TAKEN = 0.8;

fn is_corrected() -> bool {
    return is_in_fringe(own) && !any(is_beyond_a_side(here));
}

fn mismatch(motion: Amounts) -> Amounts {
    let account = fetch_amounts(CELL_ACCOUNT, own);
    let gas = fetch_gas(STEP_GAS, own);
    let gas_volume = fetch(GAS_VOLUME, own);
    let mass = gas_volume * gas.density;
    var found = times(account.mass - mass, motion);
    found.momentum += account.momentum;
    found.energy += account.energy - mass * gas.energy;
    if BODIES_MOVE { found.volume = account.volume + fetch(SWEPT_SINCE, own) - gas_volume; }
    let stake = stake_of(own);
    for (var index = 0; index < CORNERS; index++) {
        let node = slot_of(here + corner(index));
        let claim = claim_of(stake, fetch(CLAIMED_DENSITY, node));
        let of_node = fetch_amounts(NODE_ACCOUNT, node);
        found.momentum += claim * of_node.momentum;
        found.energy += claim * of_node.energy;
    }
    return found;
}

// 1 in the open, and 0 in a gap that the mesh does not resolve. There the correction would pump gas.
fn openness() -> real {
    let offset = min(CLEARANCE - fetch(DISTANCE, own), FARTHEST_LOOK) * fetch_vector(NORMAL, own) * PER_SPACING;
    let base = vec3<i32>(floor(offset));
    var distance: real = 0;
    for (var index = 0; index < CORNERS; index++) {
        let cell = here + base + corner(index);
        let weights = select(1.0 - (offset - floor(offset)), offset - floor(offset), corner(index) == vec3(1));
        let there = select(fetch(DISTANCE, slot_of(image_of(cell))), real(CLEARANCE), is_outside(cell));
        distance += weights.x * weights.y * weights.z * there;
    }
    return clamp(1.0 + 2.0 * distance, 0, 1);
}

// Counts as made what should have been taken from the gas, and was not.
fn note_dropped(so_far: vec3<real>, dropped: Amounts, tracer: real) {
    put(MADE_MASS, so_far.x - dropped.mass);
    put(MADE_ENERGY, so_far.y - dropped.energy);
    if HAS_TRACER { put(MADE_TRACER, so_far.z - tracer); }
}

@compute @workgroup_size(BRICK_POINTS)
fn collect_mismatch(invocation: BrickLane) {
    if !enter_step(invocation) { return; }
    var motion = Amounts();
    var found = Amounts();
    var makeup = Makeup();
    var kept: real = 1;
    var weights: real = 0;
    var shares = vec2<real>();
    if is_corrected() {
        motion = motion_of_cell();
        found = mismatch(motion);
        makeup = makeup_mismatch(found);
        kept = openness();
        for (var index = 0; index < NEIGHBOURS; index++) {
            let slot = slot_of_neighbour(index);
            let weight = nearness(index) * fetch(WEIGHT, slot);
            weights += weight;
            // Where a cell has no weight, the bricks may hold no gas.
            if HAS_TRACER && weight != 0 { shares += weight * tracer_shares(slot); }
        }
        shares = select(tracer_shares(own), shares / weights, weights > 0);
    }
    put_amounts(CELL_ACCOUNT, times(kept, found));
    put(PER_WEIGHT, select(real(0), 1.0 / weights, weights > 0));
    offer_debt(times(kept, found), motion, weights);
    let refused = offer_makeup(kept * makeup, kept * found.mass, shares);
    note_dropped(vec3<real>(), times(1.0 - kept, found), (1.0 - kept) * makeup[TRACER] + refused);
}

struct Gift {
    amounts: Amounts,
    // Beyond the cell's own.
    makeup: Makeup,
}

fn gathered() -> Gift {
    // A cell with no taker keeps its own.
    if fetch(PER_WEIGHT, own) == 0 {
        let amounts = fetch_amounts(CELL_ACCOUNT, own);
        return Gift(amounts, makeup_taken(own, amounts.volume));
    }
    let weight = fetch(WEIGHT, own);
    var gift = Gift();
    if weight == 0 { return gift; }
    for (var index = 0; index < NEIGHBOURS; index++) {
        let slot = slot_of_neighbour(index);
        var offered = fetch_amounts(CELL_ACCOUNT, slot);
        offered.momentum = reflected_momentum(offered.momentum, here + neighbour(index));
        let share = nearness(index) * weight * fetch(PER_WEIGHT, slot);
        gift.amounts = together(gift.amounts, times(share, offered));
        gift.amounts.energy += nearness(index) * debt_spared(slot);
        gift.makeup += share * makeup_taken(slot, offered.volume);
    }
    return gift;
}

// A load is read up to two cells off, so it may be that of far denser gas than takes its opposite.
// What would send that gas, or its sound, across a cell in one step fades, and is gone at two.
fn bearable(gift: Amounts, motion: Amounts) -> Amounts {
    let gas = fetch_gas(STEP_GAS, own);
    let mass = fetch(GAS_VOLUME, own) * gas.density + gift.mass;
    if mass <= 0 { return gift; }
    let of_its_mass = Amounts(gift.mass * motion.momentum, gift.mass, gift.mass * (gas.energy + motion.energy), gift.volume);
    let push = gift.momentum - of_its_mass.momentum;
    let heat = gift.energy - of_its_mass.energy;
    let sound_speed = sqrt(sound_speed_squared(Gas(gas.density, max(heat, 0) / mass, gas.makeup)));
    let cells_crossed = step_length() * largest(max(abs(push) / mass, Vector(sound_speed)) * PER_WIDTH);
    if cells_crossed <= 1 { return gift; }
    return together(of_its_mass, times(max(2.0 - cells_crossed, 0), Amounts(push, 0, heat, 0)));
}

@compute @workgroup_size(BRICK_POINTS)
fn spread_mismatch(invocation: BrickLane) {
    if !enter_step(invocation) { return; }
    var gift = Gift();
    if is_corrected() {
        gift = gathered();
        let mass = gift.amounts.mass;
        let gas_volume = fetch(GAS_VOLUME, own);
        let most_taken = MOST_TAKEN * gas_volume * fetch(STEP_GAS, own);
        var accepted = real(gas_volume > 0);
        if -mass > most_taken { accepted = most_taken / -mass; }
        gift.amounts.volume = max(gift.amounts.volume, LEAST_SURPLUS * gas_volume);
        let made = vec3(fetch(MADE_MASS, own), fetch(MADE_ENERGY, own), fetch(MADE_TRACER, own));
        let tracer = gift.makeup[TRACER] + mass * tracer_shares(own).x;
        let motion = motion_of_cell();
        let taken = bearable(times(accepted, gift.amounts), motion);
        note_dropped(made, together(gift.amounts, times(-1, taken)), (1.0 - accepted) * tracer);
        gift = Gift(taken, accepted * gift.makeup);
        let as_it_moves = taken_as_it_moves(taken.mass, gas_volume * fetch(STEP_GAS, own));
        gift.amounts.momentum -= as_it_moves * motion.momentum;
    }
    put_amounts(GIFT, gift.amounts);
    put_makeup(MAKEUP_GIFT, gift.makeup);
}
