// Fills the ghosts beyond the domain's sides, and holds the nodes on them.
//
// Each point reads one point of the domain and passes it through the sides that it lies beyond,
// in the order of the axes. So one dispatch also gets edges and corners right.
//
// Constants: LEAKY_WALLS, which leaves the normal velocity on a wall free, as CloverLeaf does.

const WALL = 0;
const INFLOW = 1;
const OPEN = 2;

// A side, with its inflow or far-field state.
struct Side {
    velocity: Vector,
    density: real,
    pressure: real,
    kind: i32,
}

@group(0) @binding(0) var<storage, read_write> state: array<real>;
@group(0) @binding(1) var<storage, read> sides: array<Side>;

struct Flow {
    gas: Gas,
    velocity: Vector,
}

fn nearer_side(point: vec3<i32>, axis: i32) -> Side {
    return sides[2 * axis + i32(point[axis] > 0)];
}

// The velocity of a node, after the side on `axis` has had its say, if the node is on it.
fn held(velocity: Vector, node: vec3<i32>, axis: i32) -> Vector {
    if PERIODIC[axis] || (node[axis] != 0 && node[axis] != CELLS[axis]) { return velocity; }
    let side = nearer_side(node, axis);
    if side.kind == INFLOW { return side.velocity; }
    var slipping = velocity;
    if side.kind == WALL && !LEAKY_WALLS { slipping[axis] = 0; }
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

@compute @workgroup_size(PATCH_LANES)
fn fill_sides(invocation: Invocation) {
    let task = find_task(invocation);
    if !task.exists { return; }
    let point = task.point;
    let cell_is_ghost = !PERIODIC & ((point < vec3(0)) | (point >= CELLS));
    let node_is_ghost = cell_is_ghost & (point != CELLS);

    var cell = point;
    var node = point;
    var signs = Vector(1);
    for (var axis = 0; axis < DIM; axis++) {
        if !cell_is_ghost[axis] { continue; }
        if nearer_side(point, axis).kind == WALL {
            let image = mirror_about(point[axis], CELLS[axis]);
            cell[axis] = mirror_beyond(point[axis], CELLS[axis]);
            node[axis] = image.index;
            signs[axis] = image.sign;
        } else {
            cell[axis] = clamp(point[axis], 0, CELLS[axis] - 1);
            node[axis] = clamp(point[axis], 0, CELLS[axis]);
        }
    }

    // Another lane may be holding this very node. Holding it here too makes the order harmless.
    var flow = Flow(load_gas(at(cell)), load_velocity(at(node)));
    for (var axis = 0; axis < DIM; axis++) { flow.velocity = held(flow.velocity, node, axis); }

    for (var axis = 0; axis < DIM; axis++) {
        flow.velocity = held(flow.velocity, point, axis);
        if !cell_is_ghost[axis] { continue; }
        let side = nearer_side(point, axis);
        var ghost = flow;
        switch side.kind {
            case INFLOW: { ghost = Flow(gas_at_pressure(side.density, side.pressure), side.velocity); }
            case OPEN: { ghost = beyond_open_side(flow, side, axis, real(sign(point[axis]))); }
            default: { ghost.velocity[axis] *= signs[axis]; }
        }
        flow.gas = ghost.gas;
        if node_is_ghost[axis] { flow.velocity = ghost.velocity; }
    }

    if any(cell_is_ghost) {
        state[in_field(DENSITY, at(point))] = flow.gas.density;
        state[in_field(ENERGY, at(point))] = flow.gas.energy;
    }
    for (var axis = 0; axis < DIM; axis++) { state[in_field(VELOCITY + axis, at(point))] = flow.velocity[axis]; }
}
