// The velocity's gradient and divergence in a cell, from its two y faces.

#import fields/geometry
#import fields/load

// The nodes of a y face: the sum of their velocity, and its differences over them.
struct Face {
    sum: Vector,
    along_x: Vector,
    along_z: Vector,
}

// The velocity's derivative along each axis.
struct Gradient {
    along_x: Vector,
    along_y: Vector,
    along_z: Vector,
}

// In 2D a face is a row of two nodes.
fn face_between(low: Vector, high: Vector) -> Face {
    return Face(low + high, high - low, Vector());
}

// A cell's low one.
fn load_face(index: i32) -> Face {
    let near = face_between(load_velocity(index), load_velocity(index + 1));
    if DIM == 2 { return near; }
    let far = face_between(load_velocity(index + strides().z), load_velocity(index + strides().z + 1));
    return Face(near.sum + far.sum, near.along_x + far.along_x, far.sum - near.sum);
}

fn velocity_gradient(low: Face, high: Face) -> Gradient {
    let scale: Vector = PER_FACE_CORNER * PER_WIDTH;
    return Gradient(
        scale.x * (low.along_x + high.along_x),
        scale.y * (high.sum - low.sum),
        scale.z * (low.along_z + high.along_z),
    );
}

fn stretch(gradient: Gradient) -> Vector {
    return Vector(gradient.along_x.x, gradient.along_y.y, gradient.along_z.z);
}

// Of a cell in layer y. A ring of gas also swells as it moves out.
fn divergence_between(low: Face, high: Face, y: i32) -> real {
    let in_plane = total(stretch(velocity_gradient(low, high)));
    if !AXISYMMETRIC { return in_plane; }
    // Beyond a wall the radius runs backwards.
    let outward = face_sizes(y, y + 1).y - face_sizes(y, y).y;
    return in_plane + outward * PER_CORNER * PER_WIDTH.y * (low.sum.y + high.sum.y) * recip(cell_size(y));
}
