// Where a workgroup keeps the values of its piece of a strip, and how it reads them beyond a wall,
// as CloverLeaf does.
//
// Constants: PIECE_LANES; SHARED_CHANNELS, those that are in workgroup memory; the launch's
// FIRST_PHASE and END_PHASE, the one after its last; and KERNEL_START, the marching kernel's first
// phase. If that follows another's, the strips start from what it is handed.

#import fields/mirror
#import fields/store

// These last for one phase. Channels that are never needed at once share a number.
const STRESS = 0;
const OLD_DENSITY = 1;
const DOUBLED_MEAN = 2;
const MASS_FLUX = 0;
const NEW_DENSITY = 1;
const NEW_VOLUME = 2;
const ENERGY_FLUX = 3;
const MASS_SUM = 3;
const FLUX_SUM = 4;
const CARRIED_VELOCITY = 0;
// These last from phase to phase: each sweep's volume flux, and the fields of the state.
const VOLUME_FLUXES = 5;
const FLOW = VOLUME_FLUXES + DIM;

// A box of points, with x fastest.
struct Block {
    first: vec3<i32>,
    // For a room: where its values start.
    offset: i32,
    size: vec3<i32>,
    count: i32,
}

struct Piece {
    // The points that it stores, and those with all that they depend on in this launch.
    stored: Block,
    lanes: Block,
    // Its strip's part of `scratch`.
    room: Block,
}

var<storage, read> handed_in: array<real>;
var<storage, read_write> scratch: array<real>;
var<workgroup> shared_scratch: array<array<real, PIECE_LANES>, SHARED_CHANNELS>;
var<private> piece: Piece;
// The lane, and its point.
var<private> own_lane: u32;
var<private> here: vec3<i32>;

fn is_within(first: vec3<i32>, end: vec3<i32>) -> bool {
    return own_lane < u32(piece.lanes.count) && all(here >= first) && all(here < end);
}

fn is_stored() -> bool {
    return is_within(piece.stored.first, piece.stored.first + piece.stored.size);
}

// Whether what a phase makes of this point, or of one up to `offset` above it, is ever read.
fn is_read_within(offset: vec3<i32>) -> bool {
    if FIRST_PHASE + 1 < END_PHASE { return is_within(-offset, CELLS + 1); }
    return is_within(piece.stored.first - offset, piece.stored.first + piece.stored.size);
}

// A point beyond the block gets the place of another, and feeds nothing that is used.
fn in_block(block: Block, point: vec3<i32>) -> i32 {
    let offset = AXES * (point - block.first);
    return i32(min(u32(offset.x + block.size.x * (offset.y + block.size.y * offset.z)), u32(block.count - 1)));
}

fn in_scratch(channel: i32, point: vec3<i32>) -> i32 {
    return piece.room.offset + (channel - SHARED_CHANNELS) * piece.room.count + in_block(piece.room, point);
}

fn fetch(channel: i32, point: vec3<i32>) -> real {
    if channel < SHARED_CHANNELS { return shared_scratch[channel][in_block(piece.lanes, point)]; }
    let in_buffers = in_block(Block(launch.tile_origin, 0, launch.tile_extent, launch.field_length), point);
    let handed = channel - VOLUME_FLUXES - (KERNEL_START - 1);
    if KERNEL_START > 0 && channel < FLOW { return handed_in[in_field(handed, in_buffers)]; }
    if KERNEL_START > 0 && FIRST_PHASE == KERNEL_START { return state[in_field(channel - FLOW, in_buffers)]; }
    return scratch[in_scratch(channel, point)];
}

fn put(channel: i32, value: real) {
    if channel < SHARED_CHANNELS {
        shared_scratch[channel][own_lane] = value;
    } else if is_stored() {
        scratch[in_scratch(channel, here)] = value;
    }
}

fn fetch_vector(channel: i32, point: vec3<i32>) -> Vector {
    var v = Vector();
    for (var axis = 0; axis < DIM; axis++) { v[axis] = fetch(channel + axis, point); }
    return v;
}

fn put_vector(channel: i32, v: Vector) {
    for (var axis = 0; axis < DIM; axis++) { put(channel + axis, v[axis]); }
}

fn keep_flow(flow: Flow) {
    put(FLOW + DENSITY, flow.gas.density);
    put(FLOW + ENERGY, flow.gas.energy);
    put_vector(FLOW + VELOCITY, flow.velocity);
}

fn mirrored_cell(channel: i32, cell: vec3<i32>) -> real {
    return fetch(channel, mirror_beyond(cell, CELLS));
}

// Of the cell so many `steps` from this lane's along `axis`.
fn gas_along(axis: i32, steps: i32) -> Gas {
    let cell = select(here, mirror_beyond(here + steps, CELLS), unit(axis) == vec3(1));
    return Gas(fetch(FLOW + DENSITY, cell), fetch(FLOW + ENERGY, cell), Makeup());
}

fn velocity_along(axis: i32, steps: i32) -> Vector {
    let image = mirror_about(here + steps, CELLS);
    let is_along = unit(axis) == vec3(1);
    let signs = select(Vector(1), Vector(-1), image.is_reversed & is_along);
    return signs * fetch_vector(FLOW + VELOCITY, select(here, image.point, is_along));
}

// A flux through a face normal to `axis`. Here is the defect that the published results depend
// on: at a wall along the flux the mirror lies on the outermost row, not just beyond it.
fn mirrored_flux(channel: i32, face: vec3<i32>, axis: i32) -> real {
    let image = mirror_about(face, CELLS - 1 + unit(axis));
    let is_reversed = any(image.is_reversed & (unit(axis) == vec3(1)));
    return select(real(1), real(-1), is_reversed) * fetch(channel, image.point);
}
