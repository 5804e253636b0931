// Copies boxes of a tile's fields to and from a flat buffer: halos, initial states and output.
//
// A patch has a channel for each field, and its tag is the first of them.

#import fields/patches

var<storage, read_write> fields: array<real>;
var<storage, read_write> packed: array<real>;

fn in_fields(task: Task, field: i32) -> i32 {
    return in_field(task.entry.tag + field, at(task.point));
}

@compute @workgroup_size(PATCH_LANES)
fn pack(invocation: Invocation) {
    let task = find_task(invocation);
    if !task.exists { return; }
    for (var field = 0; field < task.entry.channels; field++) {
        packed[in_flat_buffer(task, field)] = fields[in_fields(task, field)];
    }
}

@compute @workgroup_size(PATCH_LANES)
fn unpack(invocation: Invocation) {
    let task = find_task(invocation);
    if !task.exists { return; }
    for (var field = 0; field < task.entry.channels; field++) {
        fields[in_fields(task, field)] = packed[in_flat_buffer(task, field)];
    }
}

// No two boxes of the table may overlap.
@compute @workgroup_size(PATCH_LANES)
fn unpack_adding(invocation: Invocation) {
    let task = find_task(invocation);
    if !task.exists { return; }
    for (var field = 0; field < task.entry.channels; field++) {
        fields[in_fields(task, field)] += packed[in_flat_buffer(task, field)];
    }
}
