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

// Over the nodes of a cell's low y face: the sums of the velocity and, in w, of its square.
fn face_sums(index: i32) -> vec4<real> {
    var sum = node_terms(index) + node_terms(index + 1);
    if DIM == 3 { sum += node_terms(index + local_strides().z) + node_terms(index + local_strides().z + 1); }
    return sum;
}

fn node_terms(index: i32) -> vec4<real> {
    let velocity = load_velocity(index);
    return vec4(velocity, total(velocity * velocity));
}

fn column_totals(column: Column) -> Totals {
    var totals = Totals();
    var index = in_column(column, column.start.y);
    var low = face_sums(index);
    for (var y = column.start.y; y < column.end; y++) {
        let high = face_sums(index + local_strides().y);
        let gas = load_gas(index);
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
        index += local_strides().y;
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
