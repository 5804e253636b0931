// The loads on mirror walls, whose surface is smeared over a cell.
//
// Constants: FACE_AREAS.

#import bodies/load_sums
#import bodies/wall_probe
#import fields/geometry

var<storage, read> viscosity: array<real>;

// No corner of a cell this far from the surface is partly solid.
const SURFACE_BAND = 2.0;

fn stress_at(index: i32) -> real {
    return pressure(load_gas(index)) + viscosity[index];
}

fn with_moment(v: Vector, arm: Vector) -> Lever {
    return lever_of(v, cross(arm, v));
}

// The cells along a side have a free body's base in them too, whether or not they are asked for it.
fn element_at(body: i32, cell: vec3<i32>, is_base: bool) -> Element {
    let surface = surface_at(body, cell, false);
    // A free body's surface is closed where a side cuts it, or pressure would glue it there.
    let closes = vec3(bool(bodies[body].is_free)) & !PERIODIC & HAS_BASES;
    let is_low = closes & (cell == vec3(0));
    let is_high = closes & (cell == CELLS - 1);
    if surface.distance > SURFACE_BAND || (surface.distance < -SURFACE_BAND && !any(is_low | is_high)) { return Element(); }

    // The solid share of each face. Their differences telescope, so uniform pressure gives no load.
    var low = Vector();
    var high = Vector();
    for (var index = 0; index < CORNERS; index++) {
        let solid = PER_FACE_CORNER * solid_share(node_distance(body, cell + corner(index)));
        low += solid * Vector(1 - corner(index));
        high += solid * Vector(corner(index));
    }
    let face_areas = FACE_AREAS * cell_size(cell.y);
    let wetted = (high - low) * face_areas;
    var inward_area = (select(high, Vector(), is_high) - select(low, Vector(), is_low)) * face_areas;
    if is_tabulated(body) { inward_area *= share_owned(bodies[body].table, cell, bodies[body].id); }
    if all(wetted == Vector()) && all(inward_area == Vector()) { return Element(); }

    let probed = probe_both_walls(cell, surface, narrow(bodies[body].reference_pressure));
    let arm = arm_to(body, cell_position(cell));
    let mass = real(bodies[body].moves) * probed.y * PROBE_HEIGHT * sqrt(dot(wetted, wetted));
    let share = Share(with_moment(probed.x * inward_area, arm), with_moment(surface.normal, arm), mass);
    var element = Element(share, inward_area, probed.x, surface, true);
    if all(wetted == Vector()) { element.surface = surface_of_base(inward_area); }
    return element;
}
