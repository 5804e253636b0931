// Reads the stress on a wall from the gas just off it.
//
// The file that finds the walls' elements says what the `stress_at` a cell is.
//
// Constants: LOAD_REACH, as FILL_REACH but for this probe.

#import bodies/atmosphere

var<storage, read> state: array<real>;

const PROBE_HEIGHT = 0.5;

// The stress on the wall above `reference`, and the density just off it. Last is how much of that
// stress is the weight of gas between the middle of the cell and the wall.
fn probe(cell: vec3<i32>, surface: Surface, reference: real) -> Vector {
    let depth = min(-surface.distance, 1.5);
    return probe_at(cell, (depth + PROBE_HEIGHT) * surface.normal, -depth * surface.normal, reference);
}

// The same, read at `offset` from the middle of the cell, which itself lies `off_wall` from the wall.
fn probe_at(cell: vec3<i32>, offset: Vector, off_wall: Vector, reference: real) -> Vector {
    let stencil = stencil_at(cell, offset, LOAD_REACH);
    var stress = -reference;
    var density: real = 0;
    for (var index = 0; index < CORNERS; index++) {
        let probed = stencil_index(stencil, index);
        stress += carried_weight(stencil, index, offset) * stress_at(probed);
        density += stencil_weight(stencil, index) * load_gas(probed).density;
    }
    if !HAS_GRAVITY { return Vector(stress, density, 0); }
    let weight = (stress + reference) * (thinning(interpolated_gas(stencil), off_wall) - 1.0);
    return Vector(stress + weight, density, weight);
}

fn probe_both_walls(cell: vec3<i32>, surface: Surface, reference: real) -> Vector {
    let probed = probe(cell, surface, reference);
    if !is_ridge(surface) { return probed; }
    return 0.5 * (probed + probe(cell, other_wall(surface), reference));
}
