// Overwrites the solid with the mirror image of the gas, so that its surface is a slip wall and
// the step's kernels never see a body. Each patch is a box round the body of its tag.
//
// Constants: FARTHEST_PROBE, and FILL_REACH, the points on each axis that it spans; and
// FILLS_IN_PLACE, if the copy that it writes holds the state already.

#import bodies/atmosphere
#import fields/patches
#import fields/store
#import hydro/clock

var<storage, read> clock: Clock;
// For each body, in order, those that may be as near to a point as it is, and itself. The first
// body of a fixed solid stands for all of them.
var<storage, read> neighbours: array<i32>;
var<storage, read_write> solid_fraction: array<real>;

// Gas nodes nearer than this to the surface are held too. A face through the cells' centres is half
// a cell from whole rows of nodes, and rounding must not pick among them.
const HELD_BAND = 0.5 - DISTANCE_SLACK;

// In the other copy, the density of a point that the fill leaves as it is.
const UNCHANGED = -1;

struct Nearest {
    body: i32,
    surface: Surface,
}

// Where patches overlap, each finds the same body and writes the same bits.
fn nearest_body(near: i32, point: vec3<i32>, is_node: bool) -> Nearest {
    var nearest = Nearest(near, Surface(1e30, Vector(), Vector()));
    for (var entry = poses[near].first_neighbour; entry < poses[near].end_neighbour; entry++) {
        let surface = surface_at(neighbours[entry], point, is_node);
        if surface.distance < nearest.surface.distance { nearest = Nearest(neighbours[entry], surface); }
    }
    return nearest;
}

fn mirrored_gas(cell: vec3<i32>, surface: Surface) -> Gas {
    let to_image = min(-2.0 * surface.distance, FARTHEST_PROBE) * surface.normal;
    let stencil = stencil_at(cell, to_image, FILL_REACH);
    var gas = interpolated_gas(stencil);
    if !HAS_GRAVITY { return gas; }
    var p: real = 0;
    for (var index = 0; index < CORNERS; index++) {
        p += carried_weight(stencil, index, to_image) * pressure(load_gas(stencil_index(stencil, index)));
    }
    gas.density *= p / pressure(gas);
    return gas;
}

fn velocity_at(node: vec3<i32>, offset: Vector) -> Vector {
    return interpolated_velocity(stencil_at(node, offset, FILL_REACH));
}

fn mirrored_velocity(node: vec3<i32>, nearest: Nearest) -> Vector {
    let depth = -nearest.surface.distance;
    let normal = nearest.surface.normal;
    let wall_speed = dot(body_velocity(nearest.body, node_position(node)), normal);
    let image = velocity_at(node, clamp(2.0 * depth, 0, FARTHEST_PROBE) * normal);
    // The normal speed is probed a cell or more off the wall, and fades to the wall's deep inside.
    var probed = image;
    if depth < 1 { probed = velocity_at(node, (depth + 1.0) * normal); }
    let gain = min(min(depth, 1), max(2.0 - 0.5 * depth, 0));
    let normal_speed = wall_speed - gain * (dot(probed, normal) - wall_speed);
    return image + (normal_speed - dot(image, normal)) * normal;
}

// Midway between two walls, a point takes the mean of both its images.
fn ghost_gas(cell: vec3<i32>, surface: Surface) -> Gas {
    let gas = mirrored_gas(cell, surface);
    if !is_ridge(surface) { return gas; }
    let other = mirrored_gas(cell, other_wall(surface));
    if REMAPS_BY_VOLUME { return gas_holding(0.5 * (contents(gas) + contents(other))); }
    return Gas(0.5 * (gas.density + other.density), 0.5 * (gas.energy + other.energy), 0.5 * (gas.makeup + other.makeup));
}

fn ghost_velocity(node: vec3<i32>, nearest: Nearest) -> Vector {
    let velocity = mirrored_velocity(node, nearest);
    if !is_ridge(nearest.surface) { return velocity; }
    return 0.5 * (velocity + mirrored_velocity(node, Nearest(nearest.body, other_wall(nearest.surface))));
}

// Reads one copy of the state and writes the other, since other lanes still need the old values.
// In mode 1, it finds the solid fraction too.
@compute @workgroup_size(PATCH_LANES)
fn fill_bodies(invocation: Invocation) {
    let task = find_task(invocation);
    if !task.exists || clock.phase != STEPPING { return; }
    let index = at(task.point);

    let at_cell = nearest_body(task.entry.tag, task.point, false).surface;
    var at_node = nearest_body(task.entry.tag, task.point, true);
    let is_ghost = at_cell.distance < 0;
    let is_held = at_node.surface.distance < HELD_BAND;
    // All is read before anything is stored, so that the reads wait side by side.
    var gas: Gas;
    var velocity: Vector;
    let is_copied = !FILLS_IN_PLACE && (is_ghost || is_held);
    if is_copied {
        gas = load_gas(index);
        velocity = load_velocity(index);
    }
    if is_ghost { gas = ghost_gas(task.point, at_cell); }
    if is_held {
        at_node.surface = with_walls_of_tip(at_node.body, task.point, at_node.surface);
        velocity = ghost_velocity(task.point, at_node);
    }
    if is_ghost || is_copied { store_gas(index, gas); }
    if is_held || is_copied { store_velocity(index, velocity); }
    if !FILLS_IN_PLACE && !is_copied { new_state[in_field(DENSITY, index)] = UNCHANGED; }
    if launch.mode == 1 { solid_fraction[index] = solid_share(at_cell.distance); }
}

@compute @workgroup_size(PATCH_LANES)
fn keep_fill(invocation: Invocation) {
    let task = find_task(invocation);
    if !task.exists || clock.phase != STEPPING { return; }
    if !FILLS_IN_PLACE && state[in_field(DENSITY, at(task.point))] == UNCHANGED { return; }
    for (var field = 0; field < GAS_FIELDS; field++) {
        new_state[in_field(field, at(task.point))] = state[in_field(field, at(task.point))];
    }
}

// The two copies of the state, for a kernel that changes both.
var<storage, read_write> one_copy: array<real>;
var<storage, read_write> other_copy: array<real>;

// Between steps. No two patches may overlap.
@compute @workgroup_size(PATCH_LANES)
fn swap_fill(invocation: Invocation) {
    let task = find_task(invocation);
    if !task.exists { return; }
    for (var field = 0; field < GAS_FIELDS; field++) {
        let index = in_field(field, at(task.point));
        let value = one_copy[index];
        one_copy[index] = other_copy[index];
        other_copy[index] = value;
    }
}

// Clears where the bodies were, before they move.
@compute @workgroup_size(PATCH_LANES)
fn forget_bodies(invocation: Invocation) {
    let task = find_task(invocation);
    if task.exists { solid_fraction[at(task.point)] = 0; }
}
