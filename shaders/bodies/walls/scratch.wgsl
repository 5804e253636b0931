// What the passes of the walls' correction keep in their bricks. `scratch.rs` lists the channels.
//
// Constants: each channel's number; and SHARES, the most bodies that one cell tells apart.

#import bodies/lever
#import fields/bricks
#import fields/state

fn fetch_makeup(channel: i32, slot: i32) -> Makeup {
    var makeup = Makeup();
    for (var part = 0; part < PARTS; part++) { makeup[part] = fetch(channel + part, slot); }
    return makeup;
}

fn put_makeup(channel: i32, makeup: Makeup) {
    for (var part = 0; part < PARTS; part++) { put(channel + part, makeup[part]); }
}

fn fetch_gas(channel: i32, slot: i32) -> Gas {
    return Gas(fetch(channel, slot), fetch(channel + 1, slot), fetch_makeup(channel + 2, slot));
}

fn put_gas(channel: i32, gas: Gas) {
    put(channel, gas.density);
    put(channel + 1, gas.energy);
    put_makeup(channel + 2, gas.makeup);
}

fn fetch_lever(channel: i32, slot: i32) -> Lever {
    var lever: Lever;
    for (var freedom = 0; freedom < FREEDOMS; freedom++) { lever[freedom] = fetch(channel + freedom, slot); }
    return lever;
}

fn put_lever(channel: i32, lever: Lever) {
    for (var freedom = 0; freedom < FREEDOMS; freedom++) { put(channel + freedom, lever[freedom]); }
}

// What the gas keeps, in the units of `cell_size`. The energy is internal and kinetic.
struct Amounts {
    momentum: Vector,
    mass: real,
    energy: real,
    volume: real,
}

fn fetch_amounts(channel: i32, slot: i32) -> Amounts {
    return Amounts(fetch_vector(channel + 3, slot), fetch(channel, slot), fetch(channel + 1, slot), fetch(channel + 2, slot));
}

fn put_amounts(channel: i32, amounts: Amounts) {
    put(channel, amounts.mass);
    put(channel + 1, amounts.energy);
    put(channel + 2, amounts.volume);
    put_vector(channel + 3, amounts.momentum);
}

fn times(factor: real, amounts: Amounts) -> Amounts {
    return Amounts(factor * amounts.momentum, factor * amounts.mass, factor * amounts.energy, factor * amounts.volume);
}

fn together(a: Amounts, b: Amounts) -> Amounts {
    return Amounts(a.momentum + b.momentum, a.mass + b.mass, a.energy + b.energy, a.volume + b.volume);
}

// Those of `mass` that moves at `velocity`, with no heat.
fn in_motion(mass: real, velocity: Vector) -> Amounts {
    return Amounts(mass * velocity, mass, 0.5 * mass * total(velocity * velocity), 0);
}

// Those of a unit of a cell's mass, at the velocities that the step has left its nodes.
fn motion_of_cell() -> Amounts {
    var motion = Amounts();
    for (var index = 0; index < CORNERS; index++) {
        motion = together(motion, in_motion(PER_CORNER, fetch_vector(STEP_VELOCITY, slot_of(here + corner(index)))));
    }
    return motion;
}

// The fringe is the cells near a wall at the start of the step. Only they have a mismatch.
fn is_in_fringe(slot: i32) -> bool {
    return fetch(IN_FRINGE, slot) > 0;
}

// A body's share of a cell's wall has these channels, from `share_channel` on. The first is the
// body's number plus one, or 0.
const SHARE_BODY = 0;
const SHARE_STRESS = 1;
// The mass of the gas between the wall and where the stress is read, over the squared area.
const SHARE_LAYER = 2;
// The area per volume of the cell, which points into the body, and its moment.
const SHARE_LEVER = 3;

fn share_channel(share: i32) -> i32 {
    return FIRST_SHARE + share * (SHARE_LEVER + FREEDOMS);
}

fn body_of_share(share: i32, slot: i32) -> i32 {
    return i32(fetch(share_channel(share) + SHARE_BODY, slot)) - 1;
}

// The part of a gift of mass that the cell's nodes give up each at its own velocity. The rest goes at
// their mean, which drives them apart, so it is kept to a share of what `mass` the cell has left.
fn taken_as_it_moves(gift: real, mass: real) -> real {
    const MOST_AT_THE_MEAN = 0.5;
    return min(gift + MOST_AT_THE_MEAN * (mass + gift), 0);
}

// The volume and the mass of a fringe cell's gas, each summed over both ends of the step.
fn stake_of(slot: i32) -> vec2<real> {
    let volumes = vec2(fetch(OLD_VOLUME, slot), fetch(GAS_VOLUME, slot));
    let mass = volumes.x * fetch(OLD_GAS, slot) + volumes.y * fetch(STEP_GAS, slot);
    return select(vec2<real>(), vec2(volumes.x + volumes.y, mass), is_in_fringe(slot));
}

// The cells round a node share its mismatch by volume. That mismatch is in proportion to the node's
// mass, so a cell whose gas is far thinner than their mean claims by its mass instead.
fn claim_of(stake: vec2<real>, mean_density: real) -> real {
    const THIN_SHARE = 0.1;
    let least_density = THIN_SHARE * mean_density;
    return select(stake.x, stake.y / least_density, stake.y < least_density * stake.x);
}
