// The mesh's geometry. In 2D every z index and z component is zero.
//
// Constants: DIM, CELLS, PER_WIDTH (of a cell), and PERIODIC, which in 2D holds for z.

// A factor that tells the compiler which indices are zero.
const AXES = vec3(1, 1, DIM - 2);
const CORNERS = 1 << DIM;
const PER_CORNER = 1.0 / (4.0 * (DIM - 1));
const PER_FACE_CORNER = 2.0 * PER_CORNER;

// In cells. Decks put walls on grid lines and through cells' centres, so a test of a distance against
// a round number leaves this much room for rounding.
const DISTANCE_SLACK = select(1e-4, 1e-9, IS_DOUBLE);

fn unit(axis: i32) -> vec3<i32> {
    return vec3<i32>(vec3(axis) == vec3(0, 1, 2));
}

// The offset from a cell to one of its CORNERS nodes.
fn corner(index: i32) -> vec3<i32> {
    return (vec3(index) >> vec3(0, 1, 2)) & vec3(1);
}

// The direction from the middle of a cell to one of its corners.
fn corner_signs(index: i32) -> Vector {
    return Vector(2 * corner(index) - 1);
}

// Reductions over the axes that exist. They spare 2D kernels all arithmetic on z.
fn total(v: Vector) -> real {
    if DIM == 2 { return v.x + v.y; }
    return v.x + v.y + v.z;
}

fn inner_product(a: Vector, b: Vector) -> real {
    if DIM == 2 { return a.x * b.x + a.y * b.y; }
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

fn largest(v: Vector) -> real {
    if DIM == 2 { return greater(v.x, v.y); }
    return greater(greater(v.x, v.y), v.z);
}

// `index` modulo `period`. Not every driver gets the remainder of a negative number right.
fn modulo(index: vec3<i32>, period: vec3<i32>) -> vec3<i32> {
    let folded = vec3<i32>(vec3<u32>(max(index, -1 - index)) % vec3<u32>(period));
    return select(folded, period - 1 - folded, index < vec3(0));
}

// The point of the domain of which `point` is a periodic image.
fn original(point: vec3<i32>) -> vec3<i32> {
    return select(point, modulo(point, CELLS), PERIODIC);
}

fn is_beyond_a_side(cell: vec3<i32>) -> vec3<bool> {
    return !PERIODIC & ((cell < vec3(0)) | (cell >= CELLS));
}

// The nearest that is not beyond a side.
fn nearest_cell(cell: vec3<i32>) -> vec3<i32> {
    return select(clamp(cell, vec3(0), CELLS - 1), cell, PERIODIC);
}

// A number for each point of the domain, the last nodes included.
fn global_index(point: vec3<i32>) -> u64 {
    return u64(point.x) + (u64(CELLS.x) + 1lu) * (u64(point.y) + (u64(CELLS.y) + 1lu) * u64(point.z));
}
