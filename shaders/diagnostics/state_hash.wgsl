// A hash of the state that needs no gather: the wrapping sum, over all values, of a mix of each
// value's field, global index and bits.

@group(0) @binding(0) var<storage, read> state: array<real>;
// What turns each field into the deck's units.
@group(0) @binding(1) var<storage, read> field_units: array<Double>;
@group(0) @binding(2) var<storage, read_write> hash: atomic<u64>;

// The finalizer of SplitMix64.
fn mix_bits(bits: u64) -> u64 {
    let first = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9lu;
    let second = (first ^ (first >> 27)) * 0x94d049bb133111eblu;
    return second ^ (second >> 31);
}

@compute @workgroup_size(LANES.x, LANES.z)
fn hash_state(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) lane: vec3<u32>) {
    let column = find_column(group, lane);
    if !column.stores { return; }
    var sum = 0lu;
    for (var y = column.start.y; y < column.end; y++) {
        let point = swap_point(vec3(column.start.x, y, column.start.z));
        for (var field = select(VELOCITY, DENSITY, all(point < CELLS)); field < FIELDS; field++) {
            let value = scaled(state[in_field(field, at(point))], field_units[field]);
            sum += mix_bits(mix_bits(8lu * global_index(point) + u64(field) + 1lu) ^ bitcast<u64>(value));
        }
    }
    atomicAdd(&hash, sum);
}
