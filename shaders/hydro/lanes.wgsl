// Passes values between the lanes of a workgroup: `share`, then `publish`, then read `beside`.
//
// Two banks of channels take turns, so one barrier serves each exchange.
//
// Constants: CHANNELS, in a bank, and MARGIN. Lanes of the apron read up to that far beyond a channel.
// What they get, which may be another lane's as it is written, feeds nothing stored.

#import fields/columns

// The offset of the lane that is next along z.
const ROW = LANES.x;

var<workgroup> channels: array<real, MARGIN + 2 * CHANNELS * WORKGROUP + MARGIN>;
var<private> own_lane: i32;
var<private> open_bank: i32;

fn join_lanes(lane_index: u32) {
    own_lane = i32(lane_index);
}

fn place_of(channel: i32) -> i32 {
    return MARGIN + channel * WORKGROUP;
}

fn share(channel: i32, value: real) {
    channels[own_lane + place_of(open_bank + channel)] = value;
}

fn publish() {
    workgroupBarrier();
    open_bank = CHANNELS - open_bank;
}

// Every turn of a loop must start on the same bank, for the compiler to know every offset.
fn return_to_first_bank() {
    if open_bank != 0 { workgroupBarrier(); }
    open_bank = 0;
}

fn beside(channel: i32, offset: i32) -> real {
    return channels[(own_lane + offset) + place_of(CHANNELS - open_bank + channel)];
}

// A vector takes DIM channels.
fn share_vector(channel: i32, v: Vector) {
    for (var axis = 0; axis < DIM; axis++) { share(channel + axis, v[axis]); }
}

fn vector_beside(channel: i32, offset: i32) -> Vector {
    var v = Vector();
    for (var axis = 0; axis < DIM; axis++) { v[axis] = beside(channel + axis, offset); }
    return v;
}

// `value`, which is that of the lane at `offset`, plus in 3D that of the lane `aside` from it.
fn paired(channel: i32, value: real, offset: i32, aside: i32) -> real {
    if DIM == 2 { return value; }
    return value + beside(channel, offset + aside);
}

fn pair_beside(channel: i32, offset: i32, aside: i32) -> real {
    return paired(channel, beside(channel, offset), offset, aside);
}

// The sum over the lanes round a node (direction -1) or over a cell's corners (direction 1).
fn sum_round(channel: i32, own: real, direction: i32) -> real {
    return paired(channel, own, 0, direction * ROW) + pair_beside(channel, direction, direction * ROW);
}
