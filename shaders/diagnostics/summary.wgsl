// Exact totals over the cells of a box, in the units of `cell_size`: volume, mass, internal energy,
// kinetic energy, momentum on each axis, and those that only some problems have.
//
// Constants: HAS_BODIES and HAS_SURPLUS; the places TRACER_TOTAL, POTENTIAL_TOTAL and PRESSURE_TOTAL;
// and POTENTIAL_RISE, from one cell to the next.

#import fields/column_sums
#import fields/geometry
#import fields/ideal_gas
#import fields/load

var<storage, read> state: array<real>;
var<storage, read> solid_fraction: array<real>;

const HAS_WHOLE_CELLS = !HAS_BODIES && !HAS_SURPLUS && !AXISYMMETRIC;

fn node_terms(velocity: Vector) -> vec4<real> {
    return vec4(velocity, total(velocity * velocity));
}

// Over the nodes of a cell's low y face, whose `first` is loaded already: the sums of the velocity
// and, in w, of its square.
fn face_sums(index: i32, first: Vector) -> vec4<real> {
    var sum = node_terms(first) + node_terms(load_velocity(index + 1));
    let far = index + local_strides().z;
    if DIM == 3 { sum += node_terms(load_velocity(far)) + node_terms(load_velocity(far + 1)); }
    return sum;
}

fn column_totals(column: Column) -> Totals {
    let stride = local_strides().y;
    var totals = Totals();
    var index = in_column(column, column.start.y);
    var low = face_sums(index, load_velocity(index));
    // Loading these a layer early hides the wait for them.
    var next_gas = load_gas(index);
    var next_velocity = load_velocity(index + stride);
    for (var y = column.start.y; y < column.end; y++) {
        let gas = next_gas;
        let velocity = next_velocity;
        if y + 1 < column.end {
            next_gas = load_gas(index + stride);
            next_velocity = load_velocity(index + 2 * stride);
        }
        let high = face_sums(index + stride, velocity);
        var volume: real = 1;
        if HAS_BODIES { volume -= solid_fraction[index]; }
        if HAS_SURPLUS { volume += state[in_field(SURPLUS, index)]; }
        volume *= cell_size(y);
        let mass = gas.density * volume;
        let motion = PER_CORNER * mass * (low + high);
        if !HAS_WHOLE_CELLS { totals[0] = plus_term(totals[0], volume); }
        totals[1] = plus_term(totals[1], mass);
        totals[2] = plus_term(totals[2], mass * gas.energy);
        totals[3] = plus_term(totals[3], 0.5 * motion.w);
        for (var axis = 0; axis < DIM; axis++) { totals[4 + axis] = plus_term(totals[4 + axis], motion[axis]); }
        if HAS_TRACER { totals[TRACER_TOTAL] = plus_term(totals[TRACER_TOTAL], mass * gas.makeup[TRACER]); }
        if HAS_GRAVITY {
            let middle = Vector(swap_point(vec3(column.start.x, y, column.start.z))) + 0.5;
            totals[POTENTIAL_TOTAL] = plus_term(totals[POTENTIAL_TOTAL], mass * total(POTENTIAL_RISE * middle));
        }
        if HAS_SEVERAL_GASES { totals[PRESSURE_TOTAL] = plus_term(totals[PRESSURE_TOTAL], volume * pressure(gas)); }
        low = high;
        index += stride;
    }
    if HAS_WHOLE_CELLS { totals[0] = plus_term(totals[0], real(column.end - column.start.y)); }
    return totals;
}

@compute @workgroup_size(LANES.x, LANES.z)
fn summarize(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_id) lane: vec3<u32>,
    @builtin(local_invocation_index) lane_index: u32,
) {
    let column = find_column(group, lane);
    var totals = Totals();
    if column.stores { totals = column_totals(column); }
    add_totals(totals, lane_index);
}
