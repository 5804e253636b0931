// The one question that a shape answers: how far is its surface, and which way is out.
// Lengths are in units of the widest cell, in the shape's own coordinates.
//
// Constants: KINDS, with a bit for each kind of shape in use; BRICK_WIDTH; FINEST_SAMPLES,
// the most that a grid has to a cell; and HAS_TABLES, of `fixed_solids.wgsl`.

#import fields/mesh

const CAPSULE = 0;
const DISC_PRISM = 1;
const POLYGON_PRISM = 2;
const SAMPLED_PRISM = 3;
const SAMPLED = 4;

struct Shape {
    grid_min: vec3<Double>,
    radius: Double,
    bricks: vec3<i32>,
    kind: i32,
    half_length: Double,
    // Its part of `corners`, or where its grid starts in `grid_words`.
    first: i32,
    count: i32,
}

var<storage, read> shapes: array<Shape>;
var<storage, read> corners: array<vec2<Double>>;
var<storage, read> grid_words: array<u32>;

struct Surface {
    // Negative inside.
    distance: real,
    normal: Vector,
    // On a ridge, midway between opposite walls, the second wall's. Else zero.
    other_normal: Vector,
}

fn is_ridge(surface: Surface) -> bool {
    return (KINDS != 1 << CAPSULE || HAS_TABLES) && any(surface.other_normal != Vector());
}

fn other_wall(surface: Surface) -> Surface {
    return Surface(surface.distance, surface.other_normal, surface.normal);
}

const HAS_POLYGONS = (KINDS & (1 << POLYGON_PRISM)) != 0;
const HAS_GRIDS = (KINDS & ((1 << SAMPLED_PRISM) | (1 << SAMPLED))) != 0;

// Faces this near to being the closest share in the normal. A box on grid lines has such ties all
// along its edges, and picking one face would move its drag by a tenth.
const TIE = 1e-3;
// Tied normals whose mean is shorter than this, as it is past 116 degrees, belong to opposite walls.
// Along a thin part their sum would point down its length, and stop the stream.
const OPPOSED = 0.53;

fn from_segment(point: Vector, half_length: real, radius: real) -> Surface {
    let away = point - Vector(clamp(point.x, -half_length, half_length), 0, 0);
    // On the segment itself, any way is out.
    return Surface(sqrt(dot(away, away)) - radius, select(Vector(0, 1, 0), away, dot(away, away) > 1e-12), Vector());
}

struct Edge {
    start: vec2<real>,
    along: vec2<real>,
    // From its nearest point to the point asked about.
    away: vec2<real>,
}

fn corner_of(shape: Shape, index: i32) -> vec2<real> {
    return narrow_vector(corners[shape.first + index].xyy).xy;
}

fn edge_of(shape: Shape, index: i32, point: vec2<real>) -> Edge {
    let start = corner_of(shape, index);
    let along = corner_of(shape, select(index + 1, 0, index + 1 == shape.count)) - start;
    let share = clamp(dot(point - start, along) * recip(dot(along, along)), 0, 1);
    return Edge(start, along, point - start - share * along);
}

// The unit normals of the edges that are nearest.
struct Ties {
    count: real,
    sum: vec2<real>,
    squares: vec2<real>,
    last: vec2<real>,
}

fn between_ties(distance: real, ties: Ties) -> Surface {
    let mean = ties.sum / ties.count;
    if dot(mean, mean) > OPPOSED * OPPOSED { return Surface(distance, Vector(ties.sum, 0), Vector()); }
    if ties.count == 2 { return Surface(distance, Vector(ties.last, 0), Vector(ties.sum - ties.last, 0)); }
    return between_walls(distance, Vector(mean, 0), Vector(ties.squares / ties.count - mean * mean, 0));
}

// Of many walls with this mean normal, two that face along an axis are each other's mirror images.
// It is the axis along which their normals `differ` most.
fn between_walls(distance: real, mean: Vector, differ: Vector) -> Surface {
    let score = (differ + TIE) * Vector(1.02, 1.01, 1.0);
    let across = Vector(unit(select(select(2, 1, score.y > score.z), 0, all(score.xx > score.yz))));
    let along = mean * (1.0 - across);
    let spread = sqrt(1.0 - dot(along, along)) * across;
    return Surface(distance, along + spread, along - spread);
}

fn from_polygon(shape: Shape, point: vec2<real>) -> Surface {
    var least_squared: real = 1e30;
    var side: real = 1;
    var last = corner_of(shape, shape.count - 1);
    var was_above = last.y > point.y;
    for (var index = 0; index < shape.count; index++) {
        let edge = edge_of(shape, index, point);
        least_squared = min(least_squared, dot(edge.away, edge.away));
        // A ray along x crosses the outline an odd number of times from inside.
        let is_above = edge.start.y > point.y;
        let run = edge.start - last;
        let is_left = run.x * (point.y - last.y) > run.y * (point.x - last.x);
        if is_above != was_above && is_left == is_above { side = -side; }
        was_above = is_above;
        last = edge.start;
    }

    let distance = sqrt(least_squared);
    var ties = Ties();
    for (var index = shape.count - 1; index >= 0; index--) {
        let edge = edge_of(shape, index, point);
        if dot(edge.away, edge.away) > (distance + TIE) * (distance + TIE) { continue; }
        let outward = select(side * edge.away, vec2(edge.along.y, -edge.along.x), distance < TIE);
        let normal = outward / sqrt(dot(outward, outward));
        ties = Ties(ties.count + 1, ties.sum + normal, ties.squares + normal * normal, normal);
    }
    return between_ties(side * distance, ties);
}

// The distance and its gradient at `point`, from the samples round `point + nudge`.
fn interpolated(shape: Shape, point: Vector, nudge: Vector, axes: vec3<i32>) -> Surface {
    let asked = point * (1.0 / BRICK_WIDTH);
    let within = clamp(asked, Vector(), Vector(shape.bricks));
    let nudged = max(within + nudge * (1.0 / BRICK_WIDTH), Vector());
    let brick = min(vec3<i32>(nudged), shape.bricks - 1);
    let entry = shape.first + 2 * (brick.x + shape.bricks.x * (brick.y + shape.bricks.y * brick.z));
    let intervals = i32(grid_words[entry + 1]);
    let base = min(vec3<i32>((nudged - Vector(brick)) * real(intervals)), vec3(intervals - 1));
    let fraction = (within - Vector(brick)) * real(intervals) - Vector(base);
    let stride = axes * vec3(1, intervals + 1, (intervals + 1) * (intervals + 1));

    var surface = Surface(BRICK_WIDTH * largest(abs(asked - within)), Vector(), Vector());
    for (var index = 0; index < CORNERS; index++) {
        let word = shape.first + i32(grid_words[entry]) + dot(base + corner(index), stride);
        let sample = real(bitcast<f32>(grid_words[word]));
        let signs = corner_signs(index);
        let weights = Vector(1 - corner(index)) + signs * fraction;
        surface.distance += sample * weights.x * weights.y * weights.z;
        surface.normal += sample * signs * weights.yzx * weights.zxy;
    }
    surface.normal *= Vector(axes) * (real(intervals) * (1.0 / BRICK_WIDTH));
    return surface;
}

// The gradient jumps at each plane of samples, so a point on one takes the mean of both sides.
// Otherwise a shape would not be symmetric about such a plane. A grid of a profile is flat.
fn from_grid(shape: Shape, position: Vector, is_flat: bool) -> Surface {
    let axes = vec3(1, 1, i32(!is_flat));
    let point = (position - narrow_vector(shape.grid_min)) * Vector(axes);
    let in_samples = point * FINEST_SAMPLES;
    let ties = axes * vec3<i32>(abs(in_samples - floor(in_samples + 0.5)) < Vector(TIE * FINEST_SAMPLES));
    var sum = Surface();
    var steepness = Vector();
    for (var index = 0; index < CORNERS; index++) {
        if any(corner(index) > ties) { continue; }
        let one = interpolated(shape, point, 2.0 * TIE * corner_signs(index) * Vector(ties), axes);
        sum.distance += one.distance;
        sum.normal += one.normal;
        steepness += abs(one.normal);
    }
    let weights = 1.0 - 0.5 * Vector(ties);
    let weight = weights.x * weights.y * weights.z;
    let mean = Surface(weight * sum.distance, weight * sum.normal, Vector());
    let jump = weight * steepness - abs(mean.normal);
    let has_direction = dot(mean.normal, mean.normal) > select(real(TIE * TIE), OPPOSED * OPPOSED, largest(jump) > 0.5);
    if has_direction { return mean; }
    return between_walls(mean.distance, mean.normal, jump);
}

// Closes a profile, drawn out along z, with two flat ends.
fn with_ends(profile: Surface, z: real, half_length: real) -> Surface {
    let beyond = abs(z) - half_length;
    let end_normal = Vector(0, 0, select(real(1), real(-1), z < 0));
    let nearest = max(profile.distance, beyond);
    if min(profile.distance, beyond) > 0 && nearest > TIE {
        let away = profile.distance * unit_length(profile.normal) + beyond * end_normal;
        return Surface(sqrt(dot(away, away)), away, Vector());
    }
    // On the middle plane the two ends tie, and cancel.
    let has_end = beyond >= nearest - TIE && 2.0 * abs(z) > TIE;
    let has_profile = profile.distance >= nearest - TIE && !(is_ridge(profile) && has_end);
    if !has_end && !has_profile { return Surface(nearest, end_normal, -end_normal); }
    var sum = Vector();
    if has_profile { sum += profile.normal; }
    if has_end { sum += end_normal; }
    return Surface(nearest, sum, select(Vector(), profile.other_normal, has_profile && !has_end));
}

fn unit_length(v: Vector) -> Vector {
    return v * recip(sqrt(dot(v, v)));
}

// The test of KINDS keeps the code of the other kinds out of the kernel.
fn is_kind(shape: Shape, kind: i32) -> bool {
    return (KINDS & (1 << u32(kind))) != 0 && shape.kind == kind;
}

fn shape_surface(shape: Shape, point: Vector) -> Surface {
    var surface: Surface;
    if is_kind(shape, CAPSULE) {
        surface = from_segment(point, narrow(shape.half_length), narrow(shape.radius));
    } else if is_kind(shape, DISC_PRISM) {
        surface = from_segment(Vector(point.xy, 0), 0, narrow(shape.radius));
    } else if HAS_POLYGONS && shape.kind == POLYGON_PRISM {
        surface = from_polygon(shape, point.xy);
    } else if HAS_GRIDS && (is_kind(shape, SAMPLED_PRISM) || is_kind(shape, SAMPLED)) {
        surface = from_grid(shape, point, shape.kind == SAMPLED_PRISM);
    }
    // A polygon's normal is as long as the faces that tie in it, so that an end counts as one more.
    if shape.kind != POLYGON_PRISM { surface.normal = unit_length(surface.normal); }
    if DIM == 3 && (is_kind(shape, DISC_PRISM) || is_kind(shape, POLYGON_PRISM) || is_kind(shape, SAMPLED_PRISM)) {
        surface = with_ends(surface, point.z, narrow(shape.half_length));
    }
    if KINDS != 1 << CAPSULE { surface.normal = unit_length(surface.normal); }
    return surface;
}
