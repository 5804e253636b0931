// The nodes of the low y face of a cell: their velocity, and its sum and differences over them.
// All are in local axes.

struct Face {
    first_node: Vector,
    sum: Vector,
    along_x: Vector,
    along_z: Vector,
    // The second node less the third, which only CloverLeaf's z flux needs.
    skew: real,
}

fn load_face(index: i32) -> Face {
    let low = swap(load_velocity(index));
    let high = swap(load_velocity(index + 1));
    if DIM == 2 { return Face(low, low + high, high - low, Vector(), 0); }
    let far_low = swap(load_velocity(index + local_strides().z));
    let far_high = swap(load_velocity(index + local_strides().z + 1));
    let near = low + high;
    let far = far_low + far_high;
    return Face(low, near + far, (high - low) + (far_high - far_low), far - near, high.y - far_low.y);
}
