// The scratch fields of a strip along a wall, read as CloverLeaf reads them beyond the wall.

@group(0) @binding(3) var<storage, read_write> scratch: array<real>;

// DENSITY and ENERGY come first. Sweeps read the velocity from one bank and write the other.
const STRESS = 2;
const MASS_FLUX = 2;
const ENERGY_FLUX = 3;
const MASS_SUM = 4;
const FLUX_SUM = 5;
const VOLUME_FLUXES = 6;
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

fn put_vector(channel: i32, point: vec3<i32>, v: Vector) {
    put(channel, point, v.x);
    put(channel + 1, point, v.y);
    if DIM == 3 { put(channel + 2, point, v.z); }
}

fn put_velocity(bank: i32, node: vec3<i32>, velocity: Vector) {
    put_vector(VELOCITY_BANKS + (bank & 1) * DIM, node, velocity);
}

fn fetch_velocity(bank: i32, node: vec3<i32>) -> Vector {
    let channel = VELOCITY_BANKS + (bank & 1) * DIM;
    var velocity = Vector(fetch(channel, node), fetch(channel + 1, node), 0);
    if DIM == 3 { velocity.z = fetch(channel + 2, node); }
    return velocity;
}

fn mirrored_gas(cell: vec3<i32>) -> Gas {
    let image = mirror_beyond(cell, CELLS);
    return Gas(fetch(DENSITY, image), fetch(ENERGY, image));
}

fn mirrored_velocity(bank: i32, node: vec3<i32>) -> Vector {
    let image = mirror_about(node, CELLS);
    return select(Vector(1), Vector(-1), image.is_reversed) * fetch_velocity(bank, image.point);
}

// A flux through a face normal to `axis`. Here is the defect that the published results depend
// on: at a wall along the flux the mirror lies on the outermost row, not just beyond it.
fn mirrored_flux(channel: i32, face: vec3<i32>, axis: i32) -> real {
    let image = mirror_about(face, CELLS - 1 + unit(axis));
    let flux = fetch(channel, image.point);
    return select(flux, -flux, any(image.is_reversed & (unit(axis) == vec3(1))));
}
