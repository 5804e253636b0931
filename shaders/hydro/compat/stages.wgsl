// A step beside the walls, stage by stage, because CloverLeaf's walls are not mirrors of the state.
//
// `tile.argument` counts the sweeps before this one, plus DIM in a step that sweeps in reverse.
//
// Constants: SKEWED_FLUX, as for the marching kernels.

@group(0) @binding(4) var<storage, read> viscosity: array<real>;
@group(0) @binding(5) var<storage, read> clock: Clock;

var<private> here: vec3<i32>;

fn has_work(invocation: Invocation) -> bool {
    let task = find_task(invocation);
    strip = task.entry;
    here = task.point;
    return task.exists && clock.phase == STEPPING;
}

// The direction from the middle of a cell to one of its corners.
fn corner_signs(index: i32) -> Vector {
    return Vector(2 * corner(index) - 1);
}

@compute @workgroup_size(PATCH_LANES)
fn wall_predict(invocation: Invocation) {
    if !has_work(invocation) { return; }
    var spread = Vector();
    for (var index = 0; index < CORNERS; index++) {
        spread += corner_signs(index) * load_velocity(at(here + corner(index)));
    }
    let half_growth = 0.5 * PER_FACE_CORNER * clock.dt * total(spread * PER_WIDTH);
    put(STRESS, here, predicted_stress(load_gas(at(here)), viscosity[at(here)], half_growth));
}

@compute @workgroup_size(PATCH_LANES)
fn wall_accelerate(invocation: Invocation) {
    if !has_work(invocation) { return; }
    var force = Vector();
    var density_sum: real = 0;
    for (var index = 0; index < CORNERS; index++) {
        let cell = mirror_cell(here - corner(index));
        force += corner_signs(index) * fetch(STRESS, cell);
        density_sum += load_gas(at(cell)).density;
    }
    put_velocity(0, here, load_velocity(at(here)) + 2.0 * clock.dt * recip(density_sum) * force * PER_WIDTH);
}

@compute @workgroup_size(PATCH_LANES)
fn wall_correct(invocation: Invocation) {
    if !has_work(invocation) { return; }
    var low = Vector();
    var high = Vector();
    for (var index = 0; index < CORNERS; index++) {
        let node = here + corner(index);
        let doubled_mean = load_velocity(at(node)) + fetch_velocity(0, node);
        let is_high = corner(index) == vec3(1);
        low += select(doubled_mean, Vector(), is_high);
        high += select(Vector(), doubled_mean, is_high);
    }
    let scale = 0.5 * PER_FACE_CORNER * clock.dt * PER_WIDTH;
    put_gas(here, corrected_gas(load_gas(at(here)), fetch(STRESS, here), total(scale * (high - low))));
    if SKEWED_FLUX { low.z += load_velocity(at(here + unit(0))).z - load_velocity(at(here + unit(1))).z; }
    for (var axis = 0; axis < DIM; axis++) { put(VOLUME_FLUXES + axis, here, (scale * low)[axis]); }
}

fn sweeps_done() -> i32 {
    return tile.argument % DIM;
}

fn axis_of_sweep(sweep: i32) -> i32 {
    return select(sweep, DIM - 1 - sweep, tile.argument >= DIM);
}

// A cell's volume while `first_sweep` and those after it are still to come.
fn volume_before(first_sweep: i32, cell: vec3<i32>) -> real {
    var volume: real = 1;
    for (var sweep = first_sweep; sweep < DIM; sweep++) {
        let axis = axis_of_sweep(sweep);
        volume += mirrored_flux(VOLUME_FLUXES + axis, cell + unit(axis), axis)
            - mirrored_flux(VOLUME_FLUXES + axis, cell, axis);
    }
    return volume;
}

fn mass_before(first_sweep: i32, cell: vec3<i32>) -> real {
    return mirrored_gas(cell).density * volume_before(first_sweep, cell);
}

@compute @workgroup_size(PATCH_LANES)
fn wall_face_fluxes(invocation: Invocation) {
    if !has_work(invocation) { return; }
    let axis = axis_of_sweep(sweeps_done());
    let next = unit(axis);
    let cells = array(mirrored_gas(here - 2 * next), mirrored_gas(here - next), mirrored_gas(here), mirrored_gas(here + next));
    let masses = vec2(mass_before(sweeps_done(), here - next), mass_before(sweeps_done(), here));
    let flux = face_flux(fetch(VOLUME_FLUXES + axis, here), cells, masses);
    put(MASS_FLUX, here, flux.mass);
    put(ENERGY_FLUX, here, flux.energy);
}

fn fetch_face_flux(face: vec3<i32>) -> FaceFlux {
    return FaceFlux(fetch(MASS_FLUX, face), fetch(ENERGY_FLUX, face));
}

@compute @workgroup_size(PATCH_LANES)
fn wall_remap_cells(invocation: Invocation) {
    if !has_work(invocation) || any(here >= CELLS) { return; }
    let high = fetch_face_flux(here + unit(axis_of_sweep(sweeps_done())));
    var gas = remapped_gas(fetch(ENERGY, here), mass_before(sweeps_done(), here), fetch_face_flux(here), high);
    gas.density *= recip(volume_before(sweeps_done() + 1, here));
    put_gas(here, gas);
}

// Node masses come from the cells after the sweep, as in CloverLeaf. With its fluxes at the
// walls, that differs from taking them before.
@compute @workgroup_size(PATCH_LANES)
fn wall_remap_nodes(invocation: Invocation) {
    if !has_work(invocation) { return; }
    let axis = axis_of_sweep(sweeps_done());
    let next = unit(axis);
    // Sums over the cells and the faces round the line of nodes, from 2 behind this one.
    var new_masses = array<real, 5>();
    var fluxes = array<real, 5>();
    var velocities = array<Vector, 5>();
    for (var k = 0; k < 5; k++) {
        let node = here + (k - 2) * next;
        velocities[k] = mirrored_velocity(sweeps_done(), node, axis);
        for (var index = 0; index < CORNERS; index++) {
            if corner(index)[axis] == 1 { continue; }
            fluxes[k] += mirrored_flux(MASS_FLUX, node - corner(index), axis);
            if k < 4 { new_masses[k] += mass_before(sweeps_done() + 1, node - corner(index)); }
        }
    }
    var masses = Vector();
    for (var k = 0; k < 3; k++) { masses[k] = new_masses[k] + new_masses[k + 1] + (fluxes[k + 2] - fluxes[k]); }
    var links: array<Link, 2>;
    for (var k = 0; k < 2; k++) {
        let nodes = array(velocities[k], velocities[k + 1], velocities[k + 2], velocities[k + 3]);
        links[k] = link_between(fluxes[k + 1] + fluxes[k + 2], nodes, vec2(masses[k], masses[k + 1]));
    }
    put_velocity(sweeps_done() + 1, here, remapped_node(velocities[2], masses.y, links[0], links[1]).velocity);
}

@compute @workgroup_size(PATCH_LANES)
fn wall_paste(invocation: Invocation) {
    if !has_work(invocation) { return; }
    store_gas(at(here), Gas(fetch(DENSITY, here), fetch(ENERGY, here)));
    store_velocity(at(here), fetch_velocity(DIM, here));
}
