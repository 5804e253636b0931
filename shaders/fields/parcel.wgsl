// Copies boxes of a tile's fields to and from a flat buffer: halos, initial states and output.
//
// `tile.argument` is the number of fields.

@group(0) @binding(0) var<storage, read_write> fields: array<real>;
@group(0) @binding(1) var<storage, read_write> parcel: array<real>;

@compute @workgroup_size(PATCH_LANES)
fn pack(invocation: Invocation) {
    let task = find_task(invocation);
    if !task.exists { return; }
    for (var field = 0; field < tile.argument; field++) {
        parcel[in_frame(task.entry, field, task.point)] = fields[in_field(field, at(task.point))];
    }
}

@compute @workgroup_size(PATCH_LANES)
fn unpack(invocation: Invocation) {
    let task = find_task(invocation);
    if !task.exists { return; }
    for (var field = 0; field < tile.argument; field++) {
        fields[in_field(field, at(task.point))] = parcel[in_frame(task.entry, field, task.point)];
    }
}

// No two boxes of the table may overlap.
@compute @workgroup_size(PATCH_LANES)
fn unpack_adding(invocation: Invocation) {
    let task = find_task(invocation);
    if !task.exists { return; }
    for (var field = 0; field < tile.argument; field++) {
        fields[in_field(field, at(task.point))] += parcel[in_frame(task.entry, field, task.point)];
    }
}
