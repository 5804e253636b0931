// Copies boxes of a tile's fields to and from a flat buffer: halos, initial states and output.
//
// `tile.argument` is the number of fields, and a patch's tag the first of them.

@group(0) @binding(0) var<storage, read_write> fields: array<real>;
@group(0) @binding(1) var<storage, read_write> parcel: array<real>;

fn in_tile(task: Task, field: i32) -> i32 {
    return in_field(task.entry.tag + field, at(task.point));
}

@compute @workgroup_size(PATCH_LANES)
fn pack(invocation: Invocation) {
    let task = find_task(invocation);
    if !task.exists { return; }
    for (var field = 0; field < tile.argument; field++) {
        parcel[in_flat_buffer(task.entry, field, task.point)] = fields[in_tile(task, field)];
    }
}

@compute @workgroup_size(PATCH_LANES)
fn unpack(invocation: Invocation) {
    let task = find_task(invocation);
    if !task.exists { return; }
    for (var field = 0; field < tile.argument; field++) {
        fields[in_tile(task, field)] = parcel[in_flat_buffer(task.entry, field, task.point)];
    }
}

// No two boxes of the table may overlap.
@compute @workgroup_size(PATCH_LANES)
fn unpack_adding(invocation: Invocation) {
    let task = find_task(invocation);
    if !task.exists { return; }
    for (var field = 0; field < tile.argument; field++) {
        fields[in_tile(task, field)] += parcel[in_flat_buffer(task.entry, field, task.point)];
    }
}
