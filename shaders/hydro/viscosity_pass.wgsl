// Stores the viscosity and the divergence of each cell of a box, and tallies the rates.
//
// Constants: IS_FUSED, if a step leaves only a frame to do, and needs no divergence. With LOCATES, the
// kernel stores nothing. It looks for the cell with the greatest LOCATED_RATE instead of a bad one, and
// notes it in INDEX_BITS.

#import fields/columns
#import hydro/rates

var<storage, read> state: array<real>;
var<storage, read_write> viscosity: array<real>;
var<storage, read_write> divergence: array<real>;
var<storage, read> clock: Clock;

const ON_FRAME = IS_FUSED && !LOCATES;

fn pressure_difference(index: i32, stride: i32) -> real {
    return pressure(load_gas(index + stride)) - pressure(load_gas(index - stride));
}

// Greater for a greater rate, and among equal ones for an earlier cell.
fn ranked(cell: vec3<i32>, rate: real) -> u64 {
    let index_mask = (1lu << INDEX_BITS) - 1lu;
    return ((u64(bitcast<u32>(f32(max(rate, 0)))) << 33) & ~index_mask) | (~global_index(cell) & index_mask);
}

fn march_column(column: Column) -> Tally {
    let stride = strides();
    var index = in_column(column, column.start.y);
    var low = load_face(index);
    var pressure_behind = pressure(load_gas(index - stride.y));
    var gas = load_gas(index);
    var tally = Tally();
    for (var y = column.start.y; y < column.end; y++) {
        let high = load_face(index + stride.y);
        let gas_ahead = load_gas(index + stride.y);
        var differences = Vector(pressure_difference(index, 1), pressure(gas_ahead) - pressure_behind, 0);
        if DIM == 3 { differences.z = pressure_difference(index, stride.z); }
        let found = examine(gas, differences, low, high, y);
        if !LOCATES { viscosity[index] = gas.density * found.specific_q; }
        if !LOCATES && !IS_FUSED { divergence[index] = found.divergence; }

        let cell = vec3(column.start.x, y, column.start.z);
        if is_in_domain(cell) {
            let own = cell_rates(gas, found, y);
            tally.maxima = select(tally.maxima, own, own > tally.maxima);
            if LOCATES { tally.bad_cell = max(tally.bad_cell, ranked(cell, own[LOCATED_RATE])); }
        }
        if !is_ordinary(gas, found) && !LOCATES { tally.bad_cell = max(tally.bad_cell, blame(cell, gas, found)); }
        low = high;
        pressure_behind = pressure(gas);
        gas = gas_ahead;
        index += stride.y;
    }
    return tally;
}

@compute @workgroup_size(LANES.x, LANES.z)
fn viscosity_and_rates(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_id) lane: vec3<u32>,
    @builtin(local_invocation_index) lane_index: u32,
) {
    if (!ON_FRAME && is_left_out(group)) || (clock.phase != STEPPING && !LOCATES) { return; }
    open_rates(lane_index);
    workgroupBarrier();

    var column = find_column(group, lane);
    if ON_FRAME { column = find_point_of_frame(i32(number_in_grid(group, groups)) * WORKGROUP + i32(lane_index)); }
    var tally = Tally();
    if column.stores { tally = march_column(column); }
    report_rates(tally, lane_index);
}
