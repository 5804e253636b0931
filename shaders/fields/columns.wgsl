// Kernels that march: each lane walks up a column of points and keeps what it has passed in
// registers. They work in local axes: x and z run across the lanes, and y along the column.
// 2D has no z, and its local axes are the mesh's.
//
// Constants: LANES (the workgroup's shape), USEFUL (the lanes that store) and APRON_LOW (the points
// before them that are only computed), all in local axes; SWAPPED, when local y is mesh z; and
// CLIPS_FIRST_BAND, when that may start below the box.

#import fields/mesh
#import fields/tile

const WORKGROUP = LANES.x * LANES.z;

// Each of these takes mesh axes to local ones, and back.
fn swap_point(point: vec3<i32>) -> vec3<i32> {
    if SWAPPED { return point.xzy; }
    return point;
}

fn swap(v: Vector) -> Vector {
    if SWAPPED { return v.xzy; }
    return v;
}

fn local_strides() -> vec3<i32> {
    return swap_point(strides());
}

fn per_width() -> Vector {
    return swap(PER_WIDTH);
}

struct Column {
    // The first point that the column would store, and the y after the last.
    start: vec3<i32>,
    end: i32,
    // False in the apron, and beyond the box.
    stores: bool,
    // Where the column's point at the tile's lowest y is kept.
    base: i32,
}

// The first layer that a band of workgroups stores, and the one after its last.
fn layers_of(band: u32) -> vec2<i32> {
    let start = launch.bands_start + i32(band) * launch.rows;
    let end = min(start + launch.rows, swap_point(launch.end).y);
    if CLIPS_FIRST_BAND { return vec2(max(start, swap_point(launch.first).y), end); }
    return vec2(start, end);
}

// The first point that a workgroup stores. Its z counts the bands, so that those that run together
// lie side by side, and find each other's aprons in the cache.
fn block_start(group: vec3<u32>) -> vec3<i32> {
    let across = swap_point(launch.first) + vec3<i32>(group.xzy) * USEFUL;
    return vec3(across.x, layers_of(group.z).x, across.z);
}

// A box can be done in two launches: first its rim, which leaves out the core, and then that.
fn is_left_out(group: vec3<u32>) -> bool {
    let start = swap_point(block_start(group));
    return all(start >= launch.core_first) && all(start < launch.core_end);
}

fn find_column(group: vec3<u32>, lane: vec3<u32>) -> Column {
    let across = vec3(i32(lane.x), 0, i32(lane.y)) - APRON_LOW * vec3(1, 0, 1);
    let start = block_start(group) + across;
    let stores = all(across >= vec3(0)) && all(across < USEFUL) && all(start < swap_point(launch.end));
    let kept = clamp(start - swap_point(launch.tile_origin), vec3(0), swap_point(launch.tile_extent) - 1);
    return Column(start, layers_of(group.z).y, stores, kept.x + kept.z * local_strides().z);
}

// Two comparisons would take the 2D kernel past 128 registers on Vulkan, and cost it a seventh.
fn is_stored(column: Column, y: i32) -> bool {
    return column.stores & (u32(y - column.start.y) < u32(column.end - column.start.y));
}

// Points of the apron may lie beyond the tile. They read the nearest one, and feed nothing stored.
fn in_column(column: Column, y: i32) -> i32 {
    let kept = clamp(y - swap_point(launch.tile_origin).y, 0, swap_point(launch.tile_extent).y - 1);
    return column.base + kept * local_strides().y;
}

// In 2D: point `number` of the box without its core, as a column of one layer. Whole rows come first.
fn find_point_of_frame(number: i32) -> Column {
    let size = launch.end - launch.first;
    let core = launch.core_end - launch.core_first;
    let in_whole_rows = size.x * (size.y - core.y);
    var point = launch.first + vec3(number % size.x, number / size.x, 0);
    if point.y >= launch.core_first.y { point.y += core.y; }
    if number >= in_whole_rows {
        let beside = number - in_whole_rows;
        let width = size.x - core.x;
        point = vec3(launch.first.x + beside % width, launch.core_first.y + beside / width, 0);
        if point.x >= launch.core_first.x { point.x += core.x; }
    }
    return Column(point, point.y + 1, number < size.x * size.y - core.x * core.y, point.x - launch.tile_origin.x);
}
