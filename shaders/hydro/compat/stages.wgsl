// A step beside the walls, stage by stage, because CloverLeaf's walls are not mirrors of the state.
//
// `tile.argument` counts the sweeps before this one, plus DIM in a step that sweeps in reverse.
//
// Constants: SKEWED_FLUX, as for the marching kernels.

@group(0) @binding(4) var<storage, read> viscosity: array<real>;
@group(0) @binding(5) var<storage, read> divergence: array<real>;
@group(0) @binding(6) var<storage, read> clock: Clock;

var<private> here: vec3<i32>;

// A strip reaches `depth` points beyond the walls, for the one stage that needs that.
fn has_work_within(depth: vec3<i32>, invocation: Invocation) -> bool {
    let task = find_task(invocation);
    strip = task.entry;
    here = task.point;
    return task.exists && clock.phase == STEPPING && all(here >= -depth) && all(here <= CELLS + depth);
}

fn has_work(invocation: Invocation) -> bool {
    return has_work_within(vec3(0), invocation);
}

// The direction from the middle of a cell to one of its corners.
fn corner_signs(index: i32) -> Vector {
    return Vector(2 * corner(index) - 1);
}

@compute @workgroup_size(PATCH_LANES)
fn wall_predict(invocation: Invocation) {
    if !has_work(invocation) { return; }
    let half_growth = 0.5 * step_length() * divergence[at(here)];
    put(STRESS, here, predicted_stress(load_gas(at(here)), viscosity[at(here)], half_growth));
}

@compute @workgroup_size(PATCH_LANES)
fn wall_accelerate(invocation: Invocation) {
    if !has_work(invocation) { return; }
    var force = Vector();
    var density_sum: real = 0;
    for (var index = 0; index < CORNERS; index++) {
        let cell = mirror_beyond(here - corner(index), CELLS);
        force += corner_signs(index) * fetch(STRESS, cell);
        density_sum += load_gas(at(cell)).density;
    }
    put_velocity(0, here, load_velocity(at(here)) + 2.0 * step_length() * recip(density_sum) * force * PER_WIDTH);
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
    let scale = 0.5 * PER_FACE_CORNER * step_length() * PER_WIDTH;
    put_gas(here, corrected_gas(load_gas(at(here)), fetch(STRESS, here), total(scale * (high - low))));
    if SKEWED_FLUX { low.z += load_velocity(at(here + unit(0))).z - load_velocity(at(here + unit(1))).z; }
    put_vector(VOLUME_FLUXES, here, scale * low);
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
    let cells = array(
        mirrored_gas(here - 2 * next),
        mirrored_gas(here - next),
        mirrored_gas(here),
        mirrored_gas(here + next),
    );
    let masses = vec2(mass_before(sweeps_done(), here - next), mass_before(sweeps_done(), here));
    let flux = face_flux_among(fetch(VOLUME_FLUXES + axis, here), cells, masses);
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

// Sums the cells' new masses and the faces' fluxes round each line of nodes along the sweep.
@compute @workgroup_size(PATCH_LANES)
fn wall_sum_round_nodes(invocation: Invocation) {
    let axis = axis_of_sweep(sweeps_done());
    if !has_work_within(2 * unit(axis), invocation) { return; }
    var mass_sum: real = 0;
    var flux_sum: real = 0;
    for (var index = 0; index < CORNERS; index++) {
        if dot(corner(index), unit(axis)) == 1 { continue; }
        mass_sum += mass_before(sweeps_done() + 1, here - corner(index));
        flux_sum += mirrored_flux(MASS_FLUX, here - corner(index), axis);
    }
    put(MASS_SUM, here, mass_sum);
    put(FLUX_SUM, here, flux_sum);
}

// A node's mass before the sweep comes from the cells after it, as in CloverLeaf. With its fluxes
// at the walls, that differs from taking the cells before it.
fn node_mass(node: vec3<i32>, next: vec3<i32>) -> real {
    return fetch(MASS_SUM, node - next) + fetch(MASS_SUM, node)
        + (fetch(FLUX_SUM, node + next) - fetch(FLUX_SUM, node - next));
}

fn link_above(node: vec3<i32>, axis: i32) -> Link {
    let next = unit(axis);
    let bank = sweeps_done();
    let nodes = array(
        mirrored_velocity(bank, node - next),
        mirrored_velocity(bank, node),
        mirrored_velocity(bank, node + next),
        mirrored_velocity(bank, node + 2 * next),
    );
    let masses = vec2(node_mass(node, next), node_mass(node + next, next));
    return link_among(fetch(FLUX_SUM, node) + fetch(FLUX_SUM, node + next), nodes, masses);
}

@compute @workgroup_size(PATCH_LANES)
fn wall_remap_nodes(invocation: Invocation) {
    if !has_work(invocation) { return; }
    let axis = axis_of_sweep(sweeps_done());
    let next = unit(axis);
    let velocity = fetch_velocity(sweeps_done(), here);
    let node = remapped_node(velocity, node_mass(here, next), link_above(here - next, axis), link_above(here, axis));
    put_velocity(sweeps_done() + 1, here, node.velocity);
}

@compute @workgroup_size(PATCH_LANES)
fn wall_paste(invocation: Invocation) {
    if !has_work(invocation) { return; }
    store_gas(at(here), Gas(fetch(DENSITY, here), fetch(ENERGY, here)));
    store_velocity(at(here), fetch_velocity(DIM, here));
}
