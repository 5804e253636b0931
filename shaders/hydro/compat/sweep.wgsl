// One sweep of a strip, stage by stage, as each stage has its own rule at the walls.
//
// Constants: SWEPT_AXES, in the step's order, and BEYOND_WALL, the layers there that have sums.

#import hydro/advection
#import hydro/compat/scratch

// A cell's volume while `first_sweep` and those after it are still to come.
fn volume_before(first_sweep: i32, cell: vec3<i32>) -> real {
    var volume: real = 1;
    for (var sweep = 0; sweep < DIM; sweep++) {
        if sweep < first_sweep { continue; }
        let axis = SWEPT_AXES[sweep];
        volume += mirrored_flux(VOLUME_FLUXES + axis, cell + unit(axis), axis)
            - mirrored_flux(VOLUME_FLUXES + axis, cell, axis);
    }
    return volume;
}

fn mass_before(sweep: i32, cell: vec3<i32>) -> real {
    return mirrored_gas(cell).density * volume_before(sweep, cell);
}

fn put_face_fluxes(sweep: i32) {
    let axis = SWEPT_AXES[sweep];
    let next = unit(axis);
    let cells = array(
        mirrored_gas(here - 2 * next),
        mirrored_gas(here - next),
        mirrored_gas(here),
        mirrored_gas(here + next),
    );
    let masses = vec2(mass_before(sweep, here - next), mass_before(sweep, here));
    let flux = face_flux_among(fetch(VOLUME_FLUXES + axis, here), cells, masses);
    put(MASS_FLUX, flux.mass);
    put(ENERGY_FLUX, flux.energy);
}

fn fetch_face_flux(face: vec3<i32>) -> FaceFlux {
    return FaceFlux(0, fetch(MASS_FLUX, face), fetch(ENERGY_FLUX, face), Makeup());
}

fn swept_gas(sweep: i32) -> Gas {
    let high = fetch_face_flux(here + unit(SWEPT_AXES[sweep]));
    let volume = volume_before(sweep + 1, here);
    var gas = remapped_gas(mirrored_gas(here), mass_before(sweep, here), volume, fetch_face_flux(here), high);
    gas.density *= recip(volume);
    return gas;
}

// Sums the cells' new masses and the faces' fluxes round each line of nodes along the sweep.
fn put_sums_round_nodes(sweep: i32) {
    let axis = SWEPT_AXES[sweep];
    var mass_sum: real = 0;
    var flux_sum: real = 0;
    for (var index = 0; index < CORNERS; index++) {
        if dot(corner(index), unit(axis)) == 1 { continue; }
        let cell = here - corner(index);
        mass_sum += mirrored_cell(NEW_DENSITY, cell) * volume_before(sweep + 1, cell);
        flux_sum += mirrored_flux(MASS_FLUX, cell, axis);
    }
    put(MASS_SUM, mass_sum);
    put(FLUX_SUM, flux_sum);
}

// A node's mass before the sweep comes from the cells after it, as in CloverLeaf. With its fluxes
// at the walls, that differs from taking the cells before it.
fn node_mass(node: vec3<i32>, next: vec3<i32>) -> real {
    return fetch(MASS_SUM, node - next) + fetch(MASS_SUM, node)
        + (fetch(FLUX_SUM, node + next) - fetch(FLUX_SUM, node - next));
}

fn momentum_flux_above(node: vec3<i32>, axis: i32) -> MomentumFlux {
    let next = unit(axis);
    let nodes = array(
        mirrored_velocity(node - next, axis),
        mirrored_velocity(node, axis),
        mirrored_velocity(node + next, axis),
        mirrored_velocity(node + 2 * next, axis),
    );
    let masses = vec2(node_mass(node, next), node_mass(node + next, next));
    return momentum_flux_among(fetch(FLUX_SUM, node) + fetch(FLUX_SUM, node + next), nodes, masses);
}

fn wall_sweep(sweep: i32) -> Flow {
    let axis = SWEPT_AXES[sweep];
    let next = unit(axis);
    // Read now, it also brings the neighbours' into the cache.
    var flow = Flow(Gas(), fetch_vector(HANDED + VELOCITY, here));
    if is_within(vec3(0), CELLS + next) { put_face_fluxes(sweep); }
    workgroupBarrier();

    if is_within(vec3(0), CELLS) {
        flow.gas = swept_gas(sweep);
        put(NEW_DENSITY, flow.gas.density);
    }
    workgroupBarrier();

    if is_within(-BEYOND_WALL * next, CELLS + 1 + BEYOND_WALL * next) { put_sums_round_nodes(sweep); }
    workgroupBarrier();

    if !is_wanted() { return flow; }
    let low = momentum_flux_above(here - next, axis);
    flow.velocity = remapped_node(flow.velocity, node_mass(here, next), 0, low, momentum_flux_above(here, axis)).velocity;
    return flow;
}
