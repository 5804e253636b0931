// Fills the ghosts beyond the domain's sides, and holds the nodes on them.
//
// Each point reads the domain's nearest point, or its mirror image, and passes that through the
// sides that it lies beyond: open ones, then inflows, and last walls, which nothing may cross. So
// one dispatch also gets edges and corners right. An inflow or an open side sets only a point's Flow.
//
// Constants: LEAKY_WALLS, which leaves the nodes as they are. CloverLeaf's walls hold none, and its
// step mirrors them itself.

#import fields/patches
#import halo/riemann
#import halo/side_tables

var<storage, read_write> state: array<real>;

// A mirror image is taken as for nodes.
const_assert 0 == (CELL_FIELDS & (COMPONENT_FIELDS.x | COMPONENT_FIELDS.y | COMPONENT_FIELDS.z));

// The test of the constants keeps the code for the other kinds of side out of the kernel.
fn is_nearer(kind: i32, kinds: vec3<i32>, axis: i32) -> bool {
    return ((LOW_KINDS[axis] | HIGH_KINDS[axis]) & kind) != 0 && kinds[axis] == kind;
}

// The values at a node, after the side on `axis` has had its say, if the node is on it.
fn held(values: Values, node: vec3<i32>, kinds: vec3<i32>, axis: i32) -> Values {
    if PERIODIC[axis] || (node[axis] != 0 && node[axis] != CELLS[axis]) { return values; }
    if is_nearer(INFLOW, kinds, axis) {
        return with_flow(values, Flow(flow_of(values).gas, nearer_side(node, axis).velocity));
    }
    var slipping = values;
    for (var field = 0; field < FIELDS; field++) {
        if is_along(axis, field) && is_nearer(WALL, kinds, axis) { slipping[field] = 0; }
    }
    return slipping;
}

// Another lane may be holding this very node. Holding it here too makes the order harmless.
fn load_held(cell: vec3<i32>, node: vec3<i32>) -> Values {
    var values: Values;
    for (var field = 0; field < FIELDS; field++) {
        values[field] = state[in_field(field, at(select(node, cell, is_on_cells(field))))];
    }
    let kinds = nearer_kinds(node, false);
    for (var kind = INFLOW; kind >= WALL; kind--) {
        for (var axis = 0; axis < DIM; axis++) {
            if is_nearer(kind, kinds, axis) { values = held(values, node, kinds, axis); }
        }
    }
    return values;
}

// The mean over the nodes of `cell` that lie `on_sides`, where `node` does. The outermost ghosts lack
// a neighbour, and the halo is a layer deeper for that.
fn velocity_on_face(cell: vec3<i32>, node: vec3<i32>, on_sides: vec3<bool>) -> Vector {
    var sum = Vector();
    for (var index = 0; index < CORNERS; index++) {
        sum += flow_of(load_held(cell, in_tile(select(cell + corner(index), node, on_sides)))).velocity;
    }
    return PER_CORNER * sum;
}

// The form in which gases at a side are averaged. No total depends on the make-up's mean.
fn with_pressure(gas: Gas) -> vec4<real> {
    return vec4(gas.density, pressure(gas), gas.makeup);
}

fn without_pressure(mean: vec4<real>) -> Gas {
    return gas_at_pressure(mean.x, mean.y, in_bounds(mean.zw));
}

// The mean of the domain's cells round `node`.
fn gas_round(node: vec3<i32>) -> Gas {
    var mean = vec4<real>();
    for (var index = 0; index < CORNERS; index++) {
        let gas = flow_of(load_held(in_tile(nearest_cell(node - corner(index))), node)).gas;
        mean += PER_CORNER * with_pressure(gas);
    }
    return without_pressure(mean);
}

// Solves the Riemann problem against the far field, unless the gas leaves faster than sound, and
// than the shock that the far pressure would drive in.
fn beyond_open_side(inner: Flow, far: Side, axis: i32, outward: real) -> Flow {
    let leaving = Stream(inner.gas, outward * inner.velocity[axis]);
    if leaving.speed >= shock_speed(inner.gas, max(far.pressure, pressure(inner.gas))) { return inner; }
    let entering = Stream(gas_at_pressure(far.density, far.pressure, far.makeup), -outward * far.velocity[axis]);
    let p = pressure_between(leaving, entering);

    var crossing = leaving;
    var velocity = inner.velocity;
    var direction = outward;
    if entering.speed > slowing(entering, p).x {
        crossing = entering;
        velocity = far.velocity;
        direction = -outward;
    }
    let ghost = at_the_plane(crossing, p);
    velocity[axis] = direction * ghost.speed;
    return Flow(ghost.gas, velocity);
}

// At an edge or a corner the order of the sides matters. The mean over all orders favours no axis.
fn beyond_open_sides(inner: Flow, point: vec3<i32>, is_beyond: vec3<bool>, is_cell: bool) -> Flow {
    let orders = select(1, DIM * (DIM - 1), dot(vec3<i32>(is_beyond), vec3(1)) > 1);
    var gas = vec4<real>();
    var velocity = Vector();
    for (var order = 0; order < orders; order++) {
        var flow = inner;
        for (var turn = 0; turn < DIM; turn++) {
            let axis = (order + turn * select(1, DIM - 1, order >= DIM)) % DIM;
            if is_beyond[axis] {
                let far = far_field(point, axis, is_beyond, is_cell);
                flow = beyond_open_side(flow, far, axis, real(sign(point[axis])));
            }
        }
        if orders == 1 { return flow; }
        // A running mean of equal values is exact.
        let share = recip(real(order + 1));
        gas += share * (with_pressure(flow.gas) - gas);
        velocity += share * (flow.velocity - velocity);
    }
    return Flow(without_pressure(gas), velocity);
}

// A point's cell and node lie half a cell apart, so each has its own problem, posed where it is.
fn through_open_sides(inner: Flow, point: vec3<i32>, kinds: vec3<i32>, cell: vec3<i32>, node: vec3<i32>) -> Flow {
    let cell_is_beyond = is_beyond_a_side(point) & (kinds == vec3(OPEN));
    let node_is_beyond = cell_is_beyond & (point != CELLS);
    var ghost = inner;
    if any(cell_is_beyond) {
        let on_face = Flow(inner.gas, velocity_on_face(cell, node, cell_is_beyond));
        ghost.gas = beyond_open_sides(on_face, point, cell_is_beyond, true).gas;
    }
    if any(node_is_beyond) {
        ghost.velocity = beyond_open_sides(Flow(gas_round(node), inner.velocity), point, node_is_beyond, false).velocity;
    }
    return ghost;
}

// What the wall or the inflow on `axis` makes of `inner` at `point`, if it is of this `kind`.
fn through_side(inner: Values, point: vec3<i32>, kinds: vec3<i32>, kind: i32, axis: i32) -> Values {
    if !is_nearer(kind, kinds, axis) { return inner; }
    let values = held(inner, point, kinds, axis);
    if !is_beyond_a_side(point)[axis] { return values; }
    var ghost = values;
    if is_nearer(INFLOW, kinds, axis) {
        let side = nearer_side(point, axis);
        ghost = with_flow(values, Flow(gas_at_pressure(side.density, side.pressure, side.makeup), side.velocity));
    } else if mirror_about(point, CELLS).is_reversed[axis] {
        for (var field = 0; field < FIELDS; field++) {
            if is_along(axis, field) { ghost[field] *= -1; }
        }
    }
    // The first ghost cell of a high side shares its index with the node on that side.
    for (var field = 0; field < FIELDS; field++) {
        if point[axis] == CELLS[axis] && !is_on_cells(field) { ghost[field] = values[field]; }
    }
    return ghost;
}

fn through_sides(point: vec3<i32>, kinds: vec3<i32>) -> Values {
    let cell = inner_point(point, kinds == vec3(WALL), true);
    let node = inner_point(point, kinds == vec3(WALL), false);
    var values = load_held(cell, node);
    if HAS_OPEN_SIDE { values = with_flow(values, through_open_sides(flow_of(values), point, kinds, cell, node)); }
    for (var kind = INFLOW; kind >= WALL; kind--) {
        // NVRTC would not unroll a loop over the axes, and would keep all that they index in memory.
        values = through_side(through_side(values, point, kinds, kind, 0), point, kinds, kind, 1);
        if DIM == 3 { values = through_side(values, point, kinds, kind, 2); }
    }
    return values;
}

@compute @workgroup_size(PATCH_LANES)
fn fill_sides(invocation: Invocation) {
    let task = find_task(invocation);
    if !task.exists { return; }
    var point = task.point;
    // A patch may hold both ends of the rows, and its tag is the gap between them.
    if point.x > 0 { point.x += task.entry.tag; }
    // Where a side changes its kind, a point's cell and its node may lie beyond different ones.
    for (var turn = 0; turn <= i32(HAS_MIXED_SIDE); turn++) {
        let values = through_sides(point, nearer_kinds(point, turn == 0));
        for (var field = 0; field < FIELDS; field++) {
            let is_due = select(turn == i32(HAS_MIXED_SIDE) && !LEAKY_WALLS, turn == 0 && any(is_beyond_a_side(point)), is_on_cells(field));
            if is_due { state[in_field(field, at(point))] = values[field]; }
        }
    }
}
