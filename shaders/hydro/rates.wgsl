// Stores the viscosity and the divergence of each cell of a box, and finds the rates that limit the
// time step.
//
// Constants: TOLERATES_COLD, to go on through a negative energy as CloverLeaf does. With LOCATES,
// the kernel looks for the cell with the greatest LOCATED_RATE instead of a bad one, and notes it in
// INDEX_BITS.

#import fields/geometry
#import fields/ideal_gas
#import hydro/clock
#import hydro/face
#import hydro/range
#import hydro/viscosity

var<storage, read> state: array<real>;
var<storage, read_write> viscosity: array<real>;
var<storage, read_write> divergence: array<real>;
var<storage, read> clock: Clock;

// The squared signal speed, the transport and divergence rates, and the clock's `bad_cell`.
// The bits of Doubles that are not negative have the same order as their values.
struct Rates {
    maxima: array<atomic<u64>, 4>,
}
var<storage, read_write> rates: Rates;

// The workgroup's maxima, in halves: Intel's GPUs have no 64-bit atomics in workgroup memory.
var<workgroup> high_halves: array<atomic<u32>, 4>;
var<workgroup> low_halves: array<atomic<u32>, 4>;

fn velocity_gradient(low: Face, high: Face) -> Gradient {
    let scale = PER_FACE_CORNER * per_width();
    return Gradient(
        scale.x * (low.along_x + high.along_x),
        scale.y * (high.sum - low.sum),
        scale.z * (low.along_z + high.along_z),
    );
}

fn pressure_difference(index: i32, stride: i32) -> real {
    return pressure(load_gas(index + stride)) - pressure(load_gas(index - stride));
}

// The divergence of the velocity. A ring of gas also swells as it moves out.
fn expansion_of(gradient: Gradient, velocity_sum: Vector, y: i32) -> real {
    let in_plane = total(stretch(gradient));
    if !AXISYMMETRIC { return in_plane; }
    // Beyond a wall the radius runs backwards.
    let outward = face_sizes(y, y + 1).y - face_sizes(y, y).y;
    return in_plane + outward * PER_CORNER * PER_WIDTH.y * velocity_sum.y * recip(cell_size(y));
}

fn cell_rates(gas: Gas, specific_q: real, gradient: Gradient, velocity_sum: Vector, y: i32) -> Vector {
    // The faster of two opposite faces moves at their mean plus half their difference.
    var transport = PER_CORNER * per_width() * abs(velocity_sum) + 0.5 * abs(stretch(gradient));
    if AXISYMMETRIC {
        let outer_face = PER_CORNER * PER_WIDTH.y * velocity_sum.y + 0.5 * gradient.along_y.y;
        transport.y = greater(transport.y, abs(outer_face) * (1.0 + 0.5 * recip(cell_size(y))));
    }
    let expansion = expansion_of(gradient, velocity_sum, y);
    return Vector(
        sound_speed_squared(gas) + 2.0 * specific_q,
        largest(transport),
        select(-expansion, abs(expansion), DIM == 3),
    );
}

fn is_in_domain(cell: vec3<i32>) -> bool {
    return all(vec3<u32>(cell) < vec3<u32>(CELLS));
}

// The clock's `bad_cell` for a cell or a ghost that is out of range.
fn blame(cell: vec3<i32>, gas: Gas, velocity_sum: Vector) -> u64 {
    if is_in_domain(cell) {
        let is_held = is_under(gas.density, DENSITY_CEILING) && is_finite(gas.energy + total(velocity_sum))
            && gas.energy < ENERGY_CEILING;
        if !is_held || (gas.energy <= 0 && !TOLERATES_COLD) { return ~global_index(cell); }
        if gas.energy <= 0 { return COLD_CELL; }
    }
    return select(0lu, THIN_CELL, is_under_a_floor(gas));
}

// Greater for a greater rate, and among equal ones for an earlier cell.
fn ranked(cell: vec3<i32>, rate: real) -> u64 {
    let index_mask = (1lu << INDEX_BITS) - 1lu;
    return ((u64(bitcast<u32>(f32(max(rate, 0)))) << 33) & ~index_mask) | (~global_index(cell) & index_mask);
}

fn march_column(column: Column) -> vec4<u64> {
    let stride = local_strides();
    var index = in_column(column, column.start.y);
    var low = load_face(index);
    var pressure_behind = pressure(load_gas(index - stride.y));
    var gas = load_gas(index);
    var maxima = Vector();
    var bad_cell = 0lu;
    for (var y = column.start.y; y < column.end; y++) {
        let high = load_face(index + stride.y);
        let gas_ahead = load_gas(index + stride.y);
        var differences = Vector(pressure_difference(index, 1), pressure(gas_ahead) - pressure_behind, 0);
        if DIM == 3 { differences.z = pressure_difference(index, stride.z); }
        let gradient = velocity_gradient(low, high);
        let velocity_sum = low.sum + high.sum;
        let expansion = expansion_of(gradient, velocity_sum, y);
        let specific_q = specific_viscosity(gradient, expansion, pressure_slope(differences, pressure(gas)));
        viscosity[index] = gas.density * specific_q;
        divergence[index] = expansion;

        let cell = swap_point(vec3(column.start.x, y, column.start.z));
        if is_in_domain(cell) {
            let own = cell_rates(gas, specific_q, gradient, velocity_sum, y);
            maxima = select(maxima, own, own > maxima);
            if LOCATES { bad_cell = max(bad_cell, ranked(cell, own[LOCATED_RATE])); }
        }
        let is_ordinary = is_in_range(gas) & is_finite(total(velocity_sum));
        if !is_ordinary && !LOCATES { bad_cell = max(bad_cell, blame(cell, gas, velocity_sum)); }
        low = high;
        pressure_behind = pressure(gas);
        gas = gas_ahead;
        index += stride.y;
    }
    return vec4(bitcast<vec3<u64>>(widen_vector(maxima)), bad_cell);
}

@compute @workgroup_size(LANES.x, LANES.z)
fn viscosity_and_rates(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_id) lane: vec3<u32>,
    @builtin(local_invocation_index) lane_index: u32,
) {
    if is_left_out(group) || (clock.phase != STEPPING && !LOCATES) { return; }
    if lane_index < 4 {
        atomicStore(&high_halves[lane_index], 0u);
        atomicStore(&low_halves[lane_index], 0u);
    }
    workgroupBarrier();

    let column = find_column(group, lane);
    var maxima = vec4(0lu);
    if column.stores { maxima = march_column(column); }
    for (var kind = 0; kind < 4; kind++) { atomicMax(&high_halves[kind], u32(maxima[kind] >> 32)); }
    workgroupBarrier();
    for (var kind = 0; kind < 4; kind++) {
        let leads = u32(maxima[kind] >> 32) == atomicLoad(&high_halves[kind]);
        atomicMax(&low_halves[kind], select(0u, u32(maxima[kind]), leads));
    }
    workgroupBarrier();

    if lane_index < 4 {
        let high = u64(atomicLoad(&high_halves[lane_index])) << 32;
        atomicMax(&rates.maxima[lane_index], high | u64(atomicLoad(&low_halves[lane_index])));
    }
}
