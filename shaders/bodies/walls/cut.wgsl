// How much of a cell, and of each of its faces, a body fills. That follows from the distance to it at
// the cell's corners and midway between them.
//
// Constants: FRINGE, the farthest that a distance matters.

#import bodies/placement

const SAMPLES = select(9, 27, DIM == 3);
const SAMPLE_STRIDES = vec3(1, 3, 9);
// A surface this far from the middle of a cell does not cut it.
const CUT_WITHIN = 1.5;
// A sample this near lies on the surface, so that rounding does not open a face along it.
const ON_SURFACE = DISTANCE_SLACK;

var<private> samples: array<real, SAMPLES>;

// The solid shares of a cell, and of its low and high faces.
struct Solid {
    low: Vector,
    high: Vector,
    cell: real,
}

struct Cut {
    // From the middle of the cell.
    surface: Surface,
    solid: Solid,
}

// Of a box of 2^dimensions samples. It is exact on a line, and else unbiased.
fn gas_share_of_box(first: i32, strides: vec3<i32>, dimensions: u32) -> real {
    var gas: real = 0;
    var whole: real = 0;
    for (var index = 0; index < 1 << dimensions; index++) {
        let distance = samples[first + dot(corner(index), strides)];
        gas += max(distance, 0);
        whole += abs(distance);
    }
    if gas == 0 { return 0; }
    if gas == whole { return 1; }
    return gas / whole;
}

// Exact for a plane.
fn gas_share_of_triangle(p: real, q: real, r: real) -> real {
    let least = min(min(p, q), r);
    let middle = max(min(p, q), min(max(p, q), r));
    let most = max(max(p, q), r);
    if most <= 0 { return 0; }
    if least >= 0 { return 1; }
    if middle <= 0 { return most * most / ((most - least) * (most - middle)); }
    return 1.0 - least * least / ((most - least) * (middle - least));
}

// Four triangles round its middle favour no diagonal.
fn gas_share_of_square(first: i32, strides: vec2<i32>) -> real {
    var ring = vec4(samples[first], samples[first + strides.x], samples[first + strides.x + strides.y], samples[first + strides.y]);
    let middle = 0.25 * ((ring.x + ring.z) + (ring.y + ring.w));
    var share: real = 0;
    for (var side = 0; side < 4; side++) {
        share += 0.25 * gas_share_of_triangle(middle, ring.x, ring.y);
        ring = ring.yzwx;
    }
    return share;
}

// It must be exact for a plane, or a stream along a wall would make noise.
fn gas_share_of_face(axis: i32, is_high: bool) -> real {
    let across = vec2(SAMPLE_STRIDES[(axis + 1) % DIM], SAMPLE_STRIDES[(axis + 2) % DIM]);
    var share: real = 0;
    for (var part = 0; part < CORNERS / 2; part++) {
        let first = select(0, 2 * SAMPLE_STRIDES[axis], is_high) + dot(corner(part).xy, across);
        if DIM == 2 {
            share += PER_FACE_CORNER * gas_share_of_box(first, vec3(across, 0), 1);
        } else {
            share += PER_FACE_CORNER * gas_share_of_square(first, across);
        }
    }
    return share;
}

fn solid_of_samples() -> Solid {
    var solid = Solid(Vector(), Vector(), 1);
    for (var part = 0; part < CORNERS; part++) {
        solid.cell -= PER_CORNER * gas_share_of_box(dot(corner(part), SAMPLE_STRIDES), SAMPLE_STRIDES, DIM);
    }
    for (var face = 0; face < 2 * DIM; face++) {
        let share = (1.0 - gas_share_of_face(face >> 1, (face & 1) == 1)) * Vector(unit(face >> 1));
        if (face & 1) == 1 { solid.high += share; } else { solid.low += share; }
    }
    return solid;
}

// A surface that is continued to a side may jump. Each face must still look the same from both its cells.
fn uncut_beyond(body: i32, cell: vec3<i32>) -> real {
    let height = min(cell_position(cell), SIZE - cell_position(cell));
    if !any(!PERIODIC & (height < Vector(FRINGE + CUT_WITHIN))) { return CUT_WITHIN; }
    return select(real(FRINGE + 1.0), real(1e30), is_tabulated(body));
}

fn cut_by(body: i32, cell: vec3<i32>) -> Cut {
    var from_middle: Surface;
    // The body as it is, from the middle, mostly settles the matter. One call serves for both.
    for (var turn = -1; turn < SAMPLES; turn++) {
        let halves = select(turn, SAMPLES / 2, turn < 0) / SAMPLE_STRIDES % 3;
        let surface = surface_between(body, cell + (halves >> vec3(1)), halves & vec3(1), select(real(FRINGE), real(0), turn < 0));
        if turn >= 0 {
            samples[turn] = select(real(0), surface.distance, abs(surface.distance) > ON_SURFACE);
            if turn == SAMPLES / 2 { from_middle = surface; }
        } else if abs(surface.distance) > uncut_beyond(body, cell) {
            let whole = real(surface.distance < 0);
            return Cut(surface, Solid(whole * Vector(AXES), whole * Vector(AXES), whole));
        }
    }
    let solid = solid_of_samples();
    if solid.cell > 0 && solid.cell < 1 { from_middle.distance = clamp(from_middle.distance, -1, 1); }
    return Cut(from_middle, solid);
}
