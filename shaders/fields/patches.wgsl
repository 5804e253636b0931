// One dispatch over a table of boxes: each workgroup finds its patch, and each lane its point.
//
// Constants: PATCH_LANES.

#import fields/mesh
#import fields/tile

struct Patch {
    first: vec3<i32>,
    first_group: u32,
    size: vec3<i32>,
    // What the kernel needs to know about this patch.
    tag: i32,
    // For kernels with a flat buffer: where its values start, and how many each point has.
    offset: i32,
    channels: i32,
    // In entry n: the first patch that run n of `launch.rows` workgroups is in, and the one after its last.
    candidates: vec2<u32>,
}
var<storage, read> patches: array<Patch>;

struct Invocation {
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
}

struct Task {
    entry: Patch,
    point: vec3<i32>,
    // False for the lanes left over at the end of a patch.
    exists: bool,
}

fn find_task(invocation: Invocation) -> Task {
    let group = number_in_grid(invocation.group, invocation.groups);
    let candidates = patches[group / u32(launch.rows)].candidates;
    var low = candidates.x;
    var high = candidates.y;
    while high - low > 1 {
        let middle = (low + high) / 2;
        if patches[middle].first_group <= group { low = middle; } else { high = middle; }
    }
    let entry = patches[low];
    let size = vec3<u32>(entry.size);
    let index = (group - entry.first_group) * PATCH_LANES + invocation.lane;
    let row = index / size.x;
    let offset = vec3(index - row * size.x, row % size.y, row / size.y);
    return Task(entry, AXES * (entry.first + vec3<i32>(offset)), offset.z < size.z);
}

// Of the point of a task that exists.
fn in_flat_buffer(task: Task, channel: i32) -> i32 {
    let size = task.entry.size;
    let offset = AXES * (task.point - task.entry.first);
    return task.entry.offset + offset.x + size.x * (offset.y + size.y * (offset.z + size.z * channel));
}
