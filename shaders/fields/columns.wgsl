// Kernels that march: each lane walks up a column of points and keeps what it has passed in
// registers. They work in local axes: x and z run across the lanes, and y along the column.
// 2D has no z, and its local axes are the mesh's.
//
// Constants: LANES (the workgroup's shape), USEFUL (the lanes that store) and RIM_LOW (the points
// before them that are only computed), all in local axes, and SWAPPED, when local y is mesh z.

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
    // False in the rim, and beyond the box.
    stores: bool,
    // Where the column's point at the tile's lowest y is kept.
    base: i32,
}

// The points that one workgroup stores.
fn block_size() -> vec3<i32> {
    return vec3(USEFUL.x, tile.rows, USEFUL.z);
}

fn block_start(group: vec3<u32>) -> vec3<i32> {
    return swap_point(tile.first) + vec3<i32>(group) * block_size();
}

// A box can be done in two launches: the blocks that lie in its core, and the others.
fn is_left_to_other_launch(group: vec3<u32>) -> bool {
    let start = swap_point(block_start(group));
    let end = min(start + swap_point(block_size()), tile.end);
    return (all(start >= tile.core_first) && all(end <= tile.core_end)) != bool(tile.does_core);
}

fn find_column(group: vec3<u32>, lane: vec3<u32>) -> Column {
    let across = vec3(i32(lane.x), 0, i32(lane.y)) - RIM_LOW * vec3(1, 0, 1);
    let start = block_start(group) + across;
    let end = swap_point(tile.end);
    let stores = all(across >= vec3(0)) && all(across < block_size()) && all(start < end);
    let kept = clamp(start - swap_point(tile.origin), vec3(0), swap_point(tile.extent) - 1);
    return Column(start, min(start.y + tile.rows, end.y), stores, kept.x + kept.z * local_strides().z);
}

fn is_stored(column: Column, y: i32) -> bool {
    return column.stores && y >= column.start.y && y < column.end;
}

// Points of the rim may lie beyond the tile. They read the nearest one, and feed nothing stored.
fn in_column(column: Column, y: i32) -> i32 {
    let kept = clamp(y - swap_point(tile.origin).y, 0, swap_point(tile.extent).y - 1);
    return column.base + kept * local_strides().y;
}
