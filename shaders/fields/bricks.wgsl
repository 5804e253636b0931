// Scratch fields that exist only in some small boxes of a tile, its bricks. A point of a brick has a
// slot, and a slot a value in each channel. Each workgroup takes a brick, and each lane a point.
//
// Constants: BRICK, its size; and IS_SPLIT, if one buffer could not hold all channels. They are then
// dealt out to four. The launch's `rows` counts the bricks.

#import fields/mesh
#import fields/tile

const BRICK_POINTS = BRICK.x * BRICK.y * BRICK.z;

struct Brick {
    first: vec3<i32>,
    // Its part of `brick_items`, which is what the kernel needs to know about it.
    first_item: i32,
    end_item: i32,
}

// The box round all bricks: its first point, and how many bricks it is long.
struct BrickGrid {
    origin: vec3<i32>,
    slots: i32,
    counts: vec3<i32>,
}

// Number 0 stands for every brick that is missing, and its values are all zero.
var<storage, read> bricks: array<Brick>;
var<storage, read> brick_items: array<i32>;
var<storage, read> brick_numbers: array<i32>;
var<storage, read> brick_grid: array<BrickGrid>;

var<storage, read_write> channels_0: array<real>;
var<storage, read_write> channels_1: array<real>;
var<storage, read_write> channels_2: array<real>;
var<storage, read_write> channels_3: array<real>;

var<private> grid: BrickGrid;
// The lane's own.
var<private> brick: Brick;
var<private> here: vec3<i32>;
var<private> own: i32;

struct BrickLane {
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
}

// For a kernel whose lanes find their points some other way.
fn open_bricks() {
    grid = brick_grid[0];
}

// Says whether the lane has a point in the launch's box.
fn enter_brick(invocation: BrickLane) -> bool {
    open_bricks();
    let number = 1 + i32(number_in_grid(invocation.group, invocation.groups));
    own = number * BRICK_POINTS + i32(invocation.lane);
    if number > launch.rows { return false; }
    brick = bricks[number];
    let size = vec3<u32>(BRICK);
    here = AXES * (brick.first + vec3<i32>(invocation.lane / vec3(1, size.x, size.x * size.y) % size));
    return all(here >= launch.first) && all(here < launch.end);
}

fn slot_of(point: vec3<i32>) -> i32 {
    let offset = vec3<u32>(AXES * (point - grid.origin));
    let place = vec3<i32>(offset / vec3<u32>(BRICK));
    let within = vec3<i32>(offset % vec3<u32>(BRICK));
    let is_on_grid = all(place < grid.counts);
    let number = brick_numbers[select(0, place.x + grid.counts.x * (place.y + grid.counts.y * place.z), is_on_grid)];
    return select(0, number, is_on_grid) * BRICK_POINTS + within.x + BRICK.x * (within.y + BRICK.y * within.z);
}

fn fetch(channel: i32, slot: i32) -> real {
    if !IS_SPLIT { return channels_0[channel * grid.slots + slot]; }
    let index = (channel >> 2) * grid.slots + slot;
    if (channel & 3) == 0 { return channels_0[index]; }
    if (channel & 3) == 1 { return channels_1[index]; }
    if (channel & 3) == 2 { return channels_2[index]; }
    return channels_3[index];
}

// Writes the lane's own slot.
fn put(channel: i32, value: real) {
    if !IS_SPLIT {
        channels_0[channel * grid.slots + own] = value;
        return;
    }
    let index = (channel >> 2) * grid.slots + own;
    if (channel & 3) == 0 { channels_0[index] = value; }
    if (channel & 3) == 1 { channels_1[index] = value; }
    if (channel & 3) == 2 { channels_2[index] = value; }
    if (channel & 3) == 3 { channels_3[index] = value; }
}

// A vector takes DIM channels.
fn fetch_vector(channel: i32, slot: i32) -> Vector {
    var v = Vector();
    for (var axis = 0; axis < DIM; axis++) { v[axis] = fetch(channel + axis, slot); }
    return v;
}

fn put_vector(channel: i32, v: Vector) {
    for (var axis = 0; axis < DIM; axis++) { put(channel + axis, v[axis]); }
}
