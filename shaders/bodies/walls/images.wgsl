// Beyond a side, a cell stands for its mirror image in the domain.

#import fields/geometry

fn image_of(cell: vec3<i32>) -> vec3<i32> {
    return select(mirror_beyond(cell, CELLS), cell, PERIODIC);
}

// On which axes it is reflected an odd number of times.
fn is_reflected(cell: vec3<i32>) -> vec3<bool> {
    return !PERIODIC & (vec3<u32>(folded(cell, 2 * CELLS)) >= vec3<u32>(CELLS));
}

// Beyond an inflow or an open side.
fn is_outside(cell: vec3<i32>) -> bool {
    return any(is_beyond_a_side(cell) & !is_nearer_a_wall(cell));
}

// What walls make of the momentum of the cell's image.
fn reflected_momentum(momentum: Vector, cell: vec3<i32>) -> Vector {
    return select(momentum, -momentum, is_reflected(cell) & is_nearer_a_wall(cell));
}
