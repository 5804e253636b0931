// The cells among which a cell's mismatch is shared, itself included.

#import bodies/walls/images
#import bodies/walls/scratch

const NEIGHBOURS = select(9, 27, DIM == 3);

fn neighbour(index: i32) -> vec3<i32> {
    return AXES * (index / vec3(1, 3, 9) % 3 - 1);
}

fn slot_of_neighbour(index: i32) -> i32 {
    return slot_of(image_of(here + neighbour(index)));
}

// How much a neighbour counts. One outside the domain neither gives nor takes.
fn nearness(index: i32) -> real {
    let factors = 2 - abs(neighbour(index));
    let cell = here + neighbour(index);
    // Rings share through the face between them, so that a mismatch that is even stays so at the axis.
    let face = radius_at(here.y + cell.y + 1) / (cell_size(here.y) * cell_size(cell.y));
    return select(face * real(factors.x * factors.y * factors.z), real(0), is_outside(cell));
}
