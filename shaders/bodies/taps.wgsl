// Reads the gas at taps, which are points of the surfaces of bodies that move. Each patch is a row
// of the taps of the body of its tag. Only the tile that has a tap's cell writes its reading.
//
// It goes with the file that finds the walls' elements.
//
// Constants: TAPS, their count; and HALO.

#import bodies/gauge
#import bodies/wall_probe
#import fields/patches

// In the shape's own axes, from the pivot.
struct Tap {
    arm: vec3<Double>,
    normal: vec3<Double>,
}

struct Reading {
    pressure: Double,
    stress: Double,
}

var<storage, read> taps: array<Tap>;
// That of a tap with no gas before it stays zero.
var<storage, read_write> readings: array<Reading>;

// A tap this near beyond a side reads the gas at the side. Else a body that slides along that side
// would have one which comes and goes with its least tremor.
const NEAR_A_SIDE = 0.5;

@compute @workgroup_size(PATCH_LANES)
fn read_taps(invocation: Invocation) {
    let task = find_task(invocation);
    if clock.phase != STEPPING || !task.exists { return; }
    let rotation = rotation_of(task.entry.tag);
    let tap = taps[task.point.x];
    let rise = PROBE_HEIGHT * rotated(rotation, narrow_vector(tap.normal));
    var place = narrow_vector(poses[task.entry.tag].position) + rotated(rotation, narrow_vector(tap.arm)) + rise;
    place -= PERIOD * floor(place * PER_PERIOD);
    let inside = clamp(place, Vector(), Vector(SIZE));
    if largest(abs(place - inside)) > NEAR_A_SIDE { return; }

    let cell = AXES * clamp(vec3<i32>(inside * PER_SPACING), vec3(0), CELLS - 1);
    if !is_own_cell(cell, HALO) { return; }
    let offset = inside - cell_position(cell);
    let p = gauge_pressure(cell, offset, rise);
    if p == 0 { return; }
    readings[launch.slot * TAPS + task.point.x] = Reading(widen(p), widen(probe_at(cell, offset, rise - offset, 0).x));
}
