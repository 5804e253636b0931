// Fills the ghosts beyond the domain's sides, and holds the nodes on them.
//
// Each point reads one point of the domain and passes it through the sides that it lies beyond,
// in the order of the axes. So one dispatch also gets edges and corners right.
//
// Constants: LOW_KINDS and HIGH_KINDS, the kind of each side, and LEAKY_WALLS, which leaves the
// normal velocity on a wall free, as CloverLeaf does.

const WALL = 0;
const INFLOW = 1;
const OPEN = 2;

// A side's inflow or far-field state.
struct Side {
    velocity: Vector,
    density: real,
    pressure: real,
}

struct StoredSide {
    velocity: vec3<Double>,
    density: Double,
    pressure: Double,
}

@group(0) @binding(0) var<storage, read_write> state: array<real>;
@group(0) @binding(1) var<storage, read> sides: array<StoredSide>;

struct Flow {
    gas: Gas,
    velocity: Vector,
}

fn nearer_kinds(point: vec3<i32>) -> vec3<i32> {
    return select(LOW_KINDS, HIGH_KINDS, point > vec3(0));
}

// The test of the constants keeps the code for the other kinds of side out of the kernel.
fn is_nearer(kind: i32, point: vec3<i32>, axis: i32) -> bool {
    return (LOW_KINDS[axis] == kind || HIGH_KINDS[axis] == kind) && nearer_kinds(point)[axis] == kind;
}

fn nearer_side(point: vec3<i32>, axis: i32) -> Side {
    let side = sides[2 * axis + i32(point[axis] > 0)];
    return Side(narrow_vector(side.velocity), narrow(side.density), narrow(side.pressure));
}

// The velocity of a node, after the side on `axis` has had its say, if the node is on it.
fn held(velocity: Vector, node: vec3<i32>, axis: i32) -> Vector {
    if PERIODIC[axis] || (node[axis] != 0 && node[axis] != CELLS[axis]) { return velocity; }
    if is_nearer(INFLOW, node, axis) { return nearer_side(node, axis).velocity; }
    var slipping = velocity;
    if is_nearer(WALL, node, axis) && !LEAKY_WALLS { slipping[axis] = 0; }
    return slipping;
}

// Solves the Riemann problem against the far field: a sound wave runs in, and a shock out.
fn beyond_open_side(inner: Flow, far: Side, axis: i32, outward: real) -> Flow {
    let p = pressure(inner.gas);
    let speed = outward * inner.velocity[axis];
    let impedance = sqrt(GAMMA * p * inner.gas.density);
    let far_impedance = sqrt(0.5 * far.density * ((GAMMA + 1.0) * p + (GAMMA - 1.0) * far.pressure));
    let mismatch = (far.pressure - p) + far_impedance * (speed - outward * far.velocity[axis]);
    var jump = max(impedance * mismatch / (impedance + far_impedance), -0.9 * p);
    if speed * inner.gas.density >= impedance { jump = 0; }

    let ghost_speed = speed - jump / impedance;
    var density = inner.gas.density * (1.0 + jump / (GAMMA * p));
    var velocity = inner.velocity;
    if ghost_speed < 0 {
        density = far.density * (1.0 + (p + jump - far.pressure) / (GAMMA * far.pressure));
        velocity = far.velocity;
    }
    velocity[axis] = outward * ghost_speed;
    return Flow(gas_at_pressure(density, p + jump), velocity);
}

fn is_ghost_cell(point: vec3<i32>) -> vec3<bool> {
    return !PERIODIC & ((point < vec3(0)) | (point >= CELLS));
}

// What the side on `axis` makes of `inner` at `point`.
fn through_side(inner: Flow, point: vec3<i32>, is_reversed: vec3<bool>, axis: i32) -> Flow {
    let flow = Flow(inner.gas, held(inner.velocity, point, axis));
    if !is_ghost_cell(point)[axis] { return flow; }
    var ghost = flow;
    if is_nearer(INFLOW, point, axis) {
        let side = nearer_side(point, axis);
        ghost = Flow(gas_at_pressure(side.density, side.pressure), side.velocity);
    } else if is_nearer(OPEN, point, axis) {
        ghost = beyond_open_side(flow, nearer_side(point, axis), axis, real(sign(point[axis])));
    } else if is_reversed[axis] {
        ghost.velocity[axis] *= -1;
    }
    // The first ghost cell of a high side shares its index with the node on that side.
    if point[axis] == CELLS[axis] { ghost.velocity = flow.velocity; }
    return ghost;
}

@compute @workgroup_size(PATCH_LANES)
fn fill_sides(invocation: Invocation) {
    let task = find_task(invocation);
    if !task.exists { return; }
    let point = task.point;
    let is_wall = nearer_kinds(point) == vec3(WALL);
    let image = mirror_about(point, CELLS);
    let inner_cell = select(clamp(point, vec3(0), CELLS - 1), mirror_beyond(point, CELLS), is_wall);
    let inner_node = select(clamp(point, vec3(0), CELLS), image.point, is_wall);
    let node = select(inner_node, point, PERIODIC);

    // Another lane may be holding this very node. Holding it here too makes the order harmless.
    var flow = Flow(load_gas(at(select(inner_cell, point, PERIODIC))), load_velocity(at(node)));
    for (var axis = 0; axis < DIM; axis++) { flow.velocity = held(flow.velocity, node, axis); }
    for (var axis = 0; axis < DIM; axis++) { flow = through_side(flow, point, image.is_reversed, axis); }

    if any(is_ghost_cell(point)) {
        state[in_field(DENSITY, at(point))] = flow.gas.density;
        state[in_field(ENERGY, at(point))] = flow.gas.energy;
    }
    for (var axis = 0; axis < DIM; axis++) { state[in_field(VELOCITY + axis, at(point))] = flow.velocity[axis]; }
}
