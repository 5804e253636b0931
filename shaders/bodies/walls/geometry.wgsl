// Cuts each cell by the bodies that its brick lists, as they now lie.
//
// The bodies' solid shares add up. Where they overlap, each keeps its part of a whole face, so that
// each still has a closed surface, and together they have the gas's.

#import bodies/walls/cut
#import bodies/walls/images
#import bodies/walls/moment
#import bodies/walls/moves
#import bodies/walls/pass

var<storage, read_write> solid_fraction: array<real>;

struct Cutter {
    solid: Solid,
    body: i32,
}

fn both_solids(a: Solid, b: Solid) -> Solid {
    return Solid(a.low + b.low, a.high + b.high, a.cell + b.cell);
}

// A cell just beyond a side holds the base of the bodies that the side cuts, as if they ended there.
fn wall_area(own_solid: Solid, all_solid: Solid) -> Vector {
    let low = own_solid.low / max(all_solid.low, Vector(1));
    let high = own_solid.high / max(all_solid.high, Vector(1));
    let is_beyond = is_beyond_a_side(here);
    if !any(is_beyond) { return (high - low) * PER_SPACING; }
    return select(Vector(), select(-high, low, here < vec3(0)), is_beyond) * PER_SPACING;
}

// The launch's mode is 1 if the bodies have just moved there, and 0 if only the bricks are new.
@compute @workgroup_size(BRICK_POINTS)
fn cut_cells(invocation: BrickLane) {
    let has_moved = launch.mode == 1;
    if !enter_brick(invocation) || (has_moved && clock.phase != STEPPING) { return; }
    let cell = image_of(here);

    var nearest = Surface(FRINGE, Vector(), Vector());
    var nearest_body = -1;
    var solid = Solid();
    var cutters: array<Cutter, SHARES>;
    var count = 0;
    for (var item = brick.first_item; item < brick.end_item; item++) {
        let body = brick_items[item];
        let cut = cut_by(body, cell);
        if cut.surface.distance < nearest.distance {
            nearest = cut.surface;
            nearest_body = body;
        }
        if all(cut.solid.low + cut.solid.high == Vector()) && cut.solid.cell == 0 { continue; }
        solid = both_solids(solid, cut.solid);
        // The last share takes in any further bodies.
        let share = min(count, SHARES - 1);
        cutters[share] = Cutter(both_solids(cutters[share].solid, cut.solid), body);
        count++;
    }
    put(DISTANCE, max(nearest.distance, -FRINGE));
    put_vector(NORMAL, nearest.normal);
    put(NEAREST_BODY, real(nearest_body));
    put(GAS_VOLUME, cell_size(here.y) * max(1.0 - solid.cell, 0));
    solid_fraction[at(here)] = min(solid.cell, 1);
    put_vector(APERTURES, max(1.0 - select(solid.low, solid.high, is_reflected(here)), Vector()));

    var swept: real = 0;
    for (var share = 0; share < SHARES; share++) {
        let body = cutters[share].body;
        let area = cell_size(here.y) * wall_area(cutters[share].solid, solid);
        let has_wall = any(area != Vector());
        put(share_channel(share) + SHARE_BODY, select(real(0), real(body + 1), has_wall));
        if !has_wall { continue; }
        let wall = with_moment_on(body, cell, area);
        put_lever(share_channel(share) + SHARE_LEVER, wall);
        if has_moved { swept += half_swept(body, wall); }
    }
    if has_moved { put(SWEPT_SINCE, swept); }
}
