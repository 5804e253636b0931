// The loads on the walls of cut cells. What each wall feels is kept, since the gas gets its opposite.
//
// Constants: HALO; FRINGE; PER_CELL, the least of PER_WIDTH; and TELLS_THE_GAS, unless the kernel
// only looks on.

#import bodies/load_sums
#import bodies/wall_probe
#import bodies/walls/images
#import bodies/walls/moment
#import bodies/walls/scratch
#import bodies/walls/stress

const CELL_VOLUME = SPACING.x * SPACING.y * select(1.0, SPACING.z, DIM == 3);

// The first channel of the solid's share of a cell, or 0 if it has none.
fn find_share(solid: i32, slot: i32) -> i32 {
    var channel = 0;
    for (var share = 0; share < SHARES; share++) {
        if body_of_share(share, slot) == solid { channel = share_channel(share); }
    }
    return channel;
}

fn area_in(channel: i32, slot: i32) -> Vector {
    if channel == 0 { return Vector(); }
    return fetch_vector(channel + SHARE_LEVER, slot);
}

// The part of a free body's surface that lies on the sides which the cell touches.
fn base_area(body: i32, cell: vec3<i32>) -> Vector {
    // Then the body fills the cell, which may have no brick.
    let is_deep = own_surface(body, cell_position(cell)).distance < -(FRINGE + 1.0);
    var area = Vector();
    for (var side = 0; side < 2 * DIM; side++) {
        let outward = (2 * (side & 1) - 1) * unit(side >> 1);
        if !any(is_beyond_a_side(cell + outward) & HAS_BASES) { continue; }
        let beyond = slot_of(cell + outward);
        area += select(area_in(find_share(body, beyond), beyond), -Vector(outward) * PER_SPACING * cell_size(cell.y), is_deep);
    }
    return area;
}

// Areas are exact for a plane, so they say best which way the `nearest` surface faces in this cell.
fn surface_of(area: Vector, nearest: Surface, is_base: bool) -> Surface {
    if dot(area, area) == 0 { return nearest; }
    if is_base { return surface_of_base(area); }
    let normal = -area / sqrt(dot(area, area));
    return Surface(nearest.distance * dot(nearest.normal, normal), normal, Vector());
}

// With `is_base`, the cell lies along a side and stands for the body's base alone.
fn element_at(body: i32, cell: vec3<i32>, is_base: bool) -> Element {
    open_bricks();
    own = slot_of(cell);
    let solid = bodies[body].leader;
    let channel = select(find_share(solid, own), 0, is_base);
    let is_hit = clock.step == 1 && !is_base && is_in_fringe(own) && i32(fetch(NEAREST_BODY, own)) == solid;
    var area = area_in(channel, own);
    if is_base { area = base_area(body, cell); }
    if all(area == Vector()) && !is_hit { return Element(); }

    let surface = surface_at(body, cell, false);
    let probed = probe_both_walls(cell, surface, 0);
    var layer: real = 0;
    if channel != 0 { layer = real(bodies[body].moves) * probed.y * PROBE_HEIGHT / sqrt(dot(area, area)); }
    if TELLS_THE_GAS && channel != 0 {
        // Gas at rest must find the wall pushing as its own cell does. The rest of the push bears its weight.
        put(channel + SHARE_STRESS, probed.x - probed.z);
        put(channel + SHARE_LAYER, layer);
    }
    if !is_own_cell(cell, HALO) { return Element(); }

    let stress = probed.x - narrow(bodies[body].reference_pressure);
    var owned = Vector(1);
    if is_tabulated(body) { owned = share_owned(bodies[body].table, cell, bodies[body].id); }
    var push = stress * area;
    if is_hit { push -= fetch_vector(IMPACT, own) / (step_length() * PER_CELL); }
    let share = Share(with_moment_on(body, cell, CELL_VOLUME * (push * owned)), with_moment_on(body, cell, area), CELL_VOLUME * layer);
    return Element(share, CELL_VOLUME * area * owned, stress, surface_of(area * owned, surface, is_base), true);
}
