// Where a tile keeps its points. A buffer holds one field after another, each with x fastest.

// All tiles share each pipeline, so that their arithmetic is compiled alike.
struct Launch {
    origin: vec3<i32>,
    field_length: i32,
    extent: vec3<i32>,
    // What the kernel needs to know besides; each says what.
    argument: i32,
    // The rest is for columns.wgsl: the box to work on, and a column's length.
    first: vec3<i32>,
    rows: i32,
    end: vec3<i32>,
    does_core: u32,
    core_first: vec3<i32>,
    core_end: vec3<i32>,
}
var<immediate> tile: Launch;

// The fields of the state. Density and specific internal energy are on cells, velocity on nodes.
const DENSITY = 0;
const ENERGY = 1;
const VELOCITY = 2;
const FIELDS = VELOCITY + DIM;

struct Gas {
    density: real,
    energy: real,
}

fn strides() -> vec3<i32> {
    return vec3(1, tile.extent.x, tile.extent.x * tile.extent.y);
}

fn at(point: vec3<i32>) -> i32 {
    return dot(point - tile.origin, strides());
}

fn in_field(field: i32, index: i32) -> i32 {
    return field * tile.field_length + index;
}
