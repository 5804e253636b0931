// Bodies in the mesh. Lengths are in units of the widest cell, from the domain's low corner.
//
// Constants: SPACING and PER_SPACING, a cell's widths and their inverses; SIZE, the domain's;
// PERIOD and PER_PERIOD, which are 0 on an axis with sides; and FALL, gravity in these units.

#import bodies/fixed_solids
#import bodies/shapes
#import fields/mesh

struct Body {
    // In the shape's own coordinates.
    pivot: vec3<Double>,
    reference_pressure: Double,
    // From the pivot to the middle of the period in which the body is looked for.
    middle: vec3<Double>,
    shape: i32,
    moves: u32,
    // Below 1 on an axis that the body only just spans, to keep its ends out of that period.
    squeeze: vec3<Double>,
    is_free: u32,
    // That of its fixed solid, if it is part of one. Then it has no shape of its own.
    table: i32,
    // The first body of that solid, or else its own number.
    leader: i32,
    // Its place among all bodies of the problem. Its number here is that among the rank's.
    id: i32,
}

struct Pose {
    rotation: vec4<Double>,
    position: vec3<Double>,
    // Its part of `neighbours`.
    first_neighbour: i32,
    end_neighbour: i32,
    velocity: vec3<Double>,
    // Its place among the bodies whose loads this rank measures.
    record: i32,
    spin: vec3<Double>,
}

var<storage, read> bodies: array<Body>;
var<storage, read> poses: array<Pose>;

// Positions come from global indices, so every rank finds the same bits.
fn node_position(node: vec3<i32>) -> Vector {
    return Vector(original(node)) * SPACING;
}

fn cell_position(cell: vec3<i32>) -> Vector {
    return (Vector(original(cell)) + 0.5) * SPACING;
}

fn rotated(rotation: vec4<real>, v: Vector) -> Vector {
    return v + 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v);
}

// From the pivot of the body's nearest image to `position`, with the body squeezed by `squeeze`.
fn squeezed_arm_to(body: i32, position: Vector, squeeze: Vector) -> Vector {
    let middle = narrow_vector(bodies[body].middle);
    var offset = position - narrow_vector(poses[body].position) - middle;
    if any(PERIODIC & (AXES == vec3(1))) {
        offset = (offset - PERIOD * round(offset * PER_PERIOD)) * squeeze;
    }
    return offset + middle;
}

fn arm_to(body: i32, position: Vector) -> Vector {
    return squeezed_arm_to(body, position, narrow_vector(bodies[body].squeeze));
}

fn body_velocity(body: i32, position: Vector) -> Vector {
    return narrow_vector(poses[body].velocity) + cross(narrow_vector(poses[body].spin), arm_to(body, position));
}

fn rotation_of(body: i32) -> vec4<real> {
    return vec4(narrow_vector(poses[body].rotation.xyz), narrow(poses[body].rotation.w));
}

fn own_surface(body: i32, position: Vector) -> Surface {
    let rotation = rotation_of(body);
    let point = narrow_vector(bodies[body].pivot) + rotated(vec4(-rotation.xyz, rotation.w), arm_to(body, position));
    let surface = shape_surface(shapes[bodies[body].shape], point);
    return Surface(surface.distance, rotated(rotation, surface.normal), rotated(rotation, surface.other_normal));
}

// Decks often leave just half a cell, and rounding must not decide whether that is a gap.
const LEAST_GAP = 0.5 - DISTANCE_SLACK;

// The inward normal of the side that `surface` lies against, or zero. Such a surface is dry.
fn hiding_side(position: Vector, surface: Surface) -> Vector {
    let inward = select(Vector(1), Vector(-1), surface.normal > Vector());
    let height = select(position, SIZE - position, surface.normal > Vector());
    let gap = height + surface.distance * select(abs(surface.normal), Vector(1), surface.distance < 0);
    let hides = !PERIODIC & (abs(surface.normal) > Vector(0.01)) & (gap < Vector(LEAST_GAP));
    // In a corner of the domain, it is the side that the surface faces most.
    let facing = select(Vector(), abs(surface.normal), hides);
    let most = hides & (facing == Vector(largest(facing)));
    return select(Vector(), inward, most & vec3(true, !most.x, !any(most.xy)));
}

// Whether no side can hide a surface at this distance, whichever way it faces.
fn is_clear_of_sides(position: Vector, distance: real) -> bool {
    let least = Vector(1.0 + abs(distance));
    return all(PERIODIC | ((position > least) & (SIZE - position > least)));
}

const MOST_MOVES = 12;

// A body's surface, continued through any side that its base lies along. Otherwise a box on the
// floor would mirror the floor, and not the gas, in its lowest cells. One that is not `within` that
// distance is left as it is.
fn body_surface(body: i32, position: Vector, within: real) -> Surface {
    var first: Surface;
    var first_side: Vector;
    var asked = position;
    // The shape is asked here, then under the base, then further and further from the side.
    for (var question = 0; question < 2 + MOST_MOVES; question++) {
        var surface = own_surface(body, asked);
        if question == 0 && (abs(surface.distance) > within || is_clear_of_sides(position, surface.distance)) { return surface; }
        var side = hiding_side(asked, surface);
        if is_ridge(surface) && all(side == Vector()) {
            surface = other_wall(surface);
            side = hiding_side(asked, surface);
        }
        if question == 1 {
            if dot(surface.normal, first_side) >= -0.99 { return first; }
            asked = position + first_side;
        } else if all(side == Vector()) {
            surface.distance += dot(surface.normal, position - asked);
            // Continuing a shape only adds to it, whatever a coarse grid's normal says.
            if HAS_GRIDS && question > 0 && first.distance < 0 { surface.distance = min(surface.distance, first.distance); }
            return surface;
        } else if question == 0 {
            first = surface;
            first_side = side;
            let on_side = select(Vector(), SIZE, side < Vector());
            asked = select(position - (surface.distance + 1.0) * surface.normal, on_side, side != Vector());
        } else {
            asked += side;
        }
    }
    return Surface(-4, first_side, Vector());
}

fn is_tabulated(body: i32) -> bool {
    return HAS_TABLES && (KINDS == 0 || bodies[body].table >= 0);
}

// From a node, or else from the middle of a cell.
fn surface_at(body: i32, point: vec3<i32>, is_node: bool) -> Surface {
    if is_tabulated(body) { return tabulated_surface(bodies[body].table, point, is_node); }
    return body_surface(body, select(cell_position(point), node_position(point), is_node), 1e30);
}

// That of `surface_at` a node. Away from the sides no normal need be found.
fn node_distance(body: i32, node: vec3<i32>) -> real {
    if !is_tabulated(body) {
        let distance = own_surface(body, node_position(node)).distance;
        if is_clear_of_sides(node_position(node), distance) { return distance; }
    }
    return surface_at(body, node, true).distance;
}

// From the place that lies half a cell beyond a node along each axis that `halves` has a 1 for.
fn surface_between(body: i32, node: vec3<i32>, halves: vec3<i32>, within: real) -> Surface {
    if is_tabulated(body) { return tabulated_between(bodies[body].table, node, halves); }
    return body_surface(body, (Vector(original(node)) + 0.5 * Vector(halves)) * SPACING, within);
}

// A node in the gas just off a sharp tip, and in line with it, takes the two walls that meet there.
// Its own normal lies along the stream, and would stop it. Tables have this done already.
fn with_walls_of_tip(body: i32, node: vec3<i32>, surface: Surface) -> Surface {
    if KINDS == 1 << CAPSULE || is_tabulated(body) || surface.distance < TIE { return surface; }
    let beneath = own_surface(body, node_position(node) - (surface.distance + 1.0) * surface.normal);
    if !is_ridge(beneath) { return surface; }
    return Surface(surface.distance, beneath.normal, beneath.other_normal);
}

// The share of a cell, or of the space round a node, that lies in the solid.
fn solid_share(distance: real) -> real {
    return clamp(0.5 - distance, 0, 1);
}
