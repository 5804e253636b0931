// The scratch fields of a strip along a wall, read as CloverLeaf reads them beyond the wall.

@group(0) @binding(3) var<storage, read_write> scratch: array<real>;

// DENSITY and ENERGY come first. Sweeps read the velocity from one bank and write the other.
const STRESS = 2;
const MASS_FLUX = 2;
const ENERGY_FLUX = 3;
const VOLUME_FLUXES = 4;
const VELOCITY_BANKS = VOLUME_FLUXES + DIM;

var<private> strip: Patch;

fn fetch(channel: i32, point: vec3<i32>) -> real {
    return scratch[in_frame(strip, channel, point)];
}

fn put(channel: i32, point: vec3<i32>, value: real) {
    scratch[in_frame(strip, channel, point)] = value;
}

fn put_gas(cell: vec3<i32>, gas: Gas) {
    put(DENSITY, cell, gas.density);
    put(ENERGY, cell, gas.energy);
}

fn put_velocity(bank: i32, node: vec3<i32>, velocity: Vector) {
    for (var axis = 0; axis < DIM; axis++) { put(VELOCITY_BANKS + bank % 2 * DIM + axis, node, velocity[axis]); }
}

fn fetch_velocity(bank: i32, node: vec3<i32>) -> Vector {
    var velocity = Vector();
    for (var axis = 0; axis < DIM; axis++) { velocity[axis] = fetch(VELOCITY_BANKS + bank % 2 * DIM + axis, node); }
    return velocity;
}

fn mirror_cell(cell: vec3<i32>) -> vec3<i32> {
    return vec3(mirror_beyond(cell.x, CELLS.x), mirror_beyond(cell.y, CELLS.y), mirror_beyond(cell.z, CELLS.z));
}

fn mirrored_gas(cell: vec3<i32>) -> Gas {
    let image = mirror_cell(cell);
    return Gas(fetch(DENSITY, image), fetch(ENERGY, image));
}

fn mirrored_velocity(bank: i32, node: vec3<i32>, axis: i32) -> Vector {
    let image = mirror_about(node[axis], CELLS[axis]);
    var velocity = fetch_velocity(bank, node + (image.index - node[axis]) * unit(axis));
    velocity[axis] *= image.sign;
    return velocity;
}

// A flux through a face normal to `axis`. Here is the defect that the published results depend
// on: at a wall along the flux the mirror lies on the outermost row, not just beyond it.
fn mirrored_flux(channel: i32, face: vec3<i32>, axis: i32) -> real {
    let last = CELLS - 1 + unit(axis);
    let x = mirror_about(face.x, last.x);
    let y = mirror_about(face.y, last.y);
    let z = mirror_about(face.z, last.z);
    return Vector(x.sign, y.sign, z.sign)[axis] * fetch(channel, vec3(x.index, y.index, z.index));
}
