// One sweep of a strip, stage by stage, as each stage has its own rule at the walls.

#import hydro/advection
#import hydro/compat/scratch

fn volume_flux(sweep: i32, face: vec3<i32>) -> real {
    return mirrored_flux(VOLUME_FLUXES + sweep, face, SWEPT_AXES[sweep]);
}

fn growth_in(sweep: i32, cell: vec3<i32>) -> real {
    return volume_flux(sweep, cell + unit(SWEPT_AXES[sweep])) - volume_flux(sweep, cell);
}

fn volume_after(sweep: i32, cell: vec3<i32>) -> real {
    var volume: real = 1;
    for (var later = 1; later < DIM; later++) {
        if later > sweep { volume += growth_in(later, cell); }
    }
    return volume;
}

fn volume_before(sweep: i32, cell: vec3<i32>) -> real {
    return volume_after(sweep, cell) + growth_in(sweep, cell);
}

// Through the low face of this lane's cell.
fn put_face_fluxes(sweep: i32, own: Gas, own_mass: real) {
    let axis = SWEPT_AXES[sweep];
    let cells = array(gas_along(axis, -2), gas_along(axis, -1), own, gas_along(axis, 1));
    let masses = vec2(cells[1].density * volume_before(sweep, here - unit(axis)), own_mass);
    let flux = face_flux_among(volume_flux(sweep, here), cells, masses);
    put(MASS_FLUX, flux.mass);
    put(ENERGY_FLUX, flux.energy);
}

fn fetch_face_flux(face: vec3<i32>) -> FaceFlux {
    return FaceFlux(0, fetch(MASS_FLUX, face), fetch(ENERGY_FLUX, face), Makeup());
}

// Sums the cells' new masses and the faces' fluxes round each line of nodes along the sweep.
fn put_sums_round_nodes(sweep: i32) {
    let axis = SWEPT_AXES[sweep];
    var mass_sum: real = 0;
    var flux_sum: real = 0;
    for (var index = 0; index < CORNERS; index++) {
        if dot(corner(index), unit(axis)) == 1 { continue; }
        let cell = here - corner(index);
        var mass = mirrored_cell(NEW_DENSITY, cell);
        if sweep + 1 < DIM { mass *= fetch(NEW_VOLUME, cell); }
        mass_sum += mass;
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

fn link_flux_above(node: vec3<i32>, next: vec3<i32>) -> real {
    return fetch(FLUX_SUM, node) + fetch(FLUX_SUM, node + next);
}

fn swept_velocity(axis: i32, velocity: Vector) -> Vector {
    let next = unit(axis);
    let mass = node_mass(here, next);
    var high = MomentumFlux();
    if is_read_within(next) {
        let nodes = array(velocity_along(axis, -1), velocity, velocity_along(axis, 1), velocity_along(axis, 2));
        high = momentum_flux_among(link_flux_above(here, next), nodes, vec2(mass, node_mass(here + next, next)));
        put_vector(CARRIED_VELOCITY, high.velocity);
    }
    workgroupBarrier();

    let low = MomentumFlux(link_flux_above(here - next, next), fetch_vector(CARRIED_VELOCITY, here - next));
    return remapped_node(velocity, mass, 0, low, high).velocity;
}

fn wall_sweep(sweep: i32) -> Flow {
    let axis = SWEPT_AXES[sweep];
    // Read now, it also brings the neighbours' into the cache.
    let velocity = velocity_along(axis, 0);
    var gas = gas_along(axis, 0);
    let mass = gas.density * volume_before(sweep, here);
    let volume = volume_after(sweep, here);
    if is_within(vec3(0), CELLS + unit(axis)) { put_face_fluxes(sweep, gas, mass); }
    workgroupBarrier();

    gas = remapped_gas(gas, mass, volume, fetch_face_flux(here), fetch_face_flux(here + unit(axis)));
    if sweep + 1 < DIM {
        gas.density *= recip(volume);
        put(NEW_VOLUME, volume);
    }
    put(NEW_DENSITY, gas.density);
    workgroupBarrier();

    put_sums_round_nodes(sweep);
    workgroupBarrier();

    return Flow(gas, swept_velocity(axis, velocity));
}
