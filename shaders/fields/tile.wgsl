// Where a tile keeps its points. A buffer holds one field after another, each with x fastest.

// All tiles share each pipeline, so that their arithmetic is compiled alike.
struct Launch {
    tile_origin: vec3<i32>,
    field_length: i32,
    tile_extent: vec3<i32>,
    // For a kernel that writes records step by step: the place of this step's.
    slot: i32,
    // For columns and bricks: the box to work on, its bands, and a core to leave out.
    // For patches, `rows` is the workgroups that each entry of their index serves.
    first: vec3<i32>,
    rows: i32,
    end: vec3<i32>,
    bands_start: i32,
    core_first: vec3<i32>,
    // For a kernel that has several ways to work. It says what they are.
    mode: i32,
    core_end: vec3<i32>,
}
var<immediate> launch: Launch;

// Of a workgroup in a launch whose workgroups `as_grid` has laid out.
fn number_in_grid(group: vec3<u32>, groups: vec3<u32>) -> u32 {
    return group.x + groups.x * group.y;
}

fn strides() -> vec3<i32> {
    return vec3(1, launch.tile_extent.x, launch.tile_extent.x * launch.tile_extent.y);
}

fn at(point: vec3<i32>) -> i32 {
    return dot(point - launch.tile_origin, strides());
}

fn in_field(field: i32, index: i32) -> i32 {
    return field * launch.field_length + index;
}

// The nearest point that the tile stores.
fn in_tile(point: vec3<i32>) -> vec3<i32> {
    return clamp(point, launch.tile_origin, launch.tile_origin + launch.tile_extent - 1);
}

fn is_own_cell(cell: vec3<i32>, halo: vec3<i32>) -> bool {
    let place = cell - launch.tile_origin;
    return all(place >= halo) && all(place < launch.tile_extent - halo);
}
