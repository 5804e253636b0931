// The remap in the bricks. The accounts take only what passes through the open part of each face.
//
// The launch's mode is twice the sweeps done before it, plus one in a step that sweeps in reverse.

#import bodies/walls/pass
#import hydro/advection

// Cells this near to a wall take the mismatch.
const TAKES_WITHIN = 1.5 - DISTANCE_SLACK;

fn sweeps_done() -> i32 {
    return launch.mode >> 1;
}

fn axis_of_sweep(sweep: i32) -> i32 {
    return select(sweep, DIM - 1 - sweep, (launch.mode & 1) == 1);
}

// Sweeps read the masses from one channel and write the other.
fn masses_before(sweep: i32) -> i32 {
    return STEP_MASSES + (sweep & 1);
}

fn find_face_flux(axis: i32) {
    let next = unit(axis);
    let behind = slot_of(here - next);
    let cells = array(
        fetch_gas(STEP_GAS, slot_of(here - 2 * next)),
        fetch_gas(STEP_GAS, behind),
        fetch_gas(STEP_GAS, own),
        fetch_gas(STEP_GAS, slot_of(here + next)),
    );
    let masses = masses_before(sweeps_done());
    let flux = face_flux_among(fetch(VOLUME_FLUXES + axis, own), cells, vec2(fetch(masses, behind), fetch(masses, own)));
    put(MASS_FLUX, flux.mass);
    put(ENERGY_FLUX, flux.energy);
    put_makeup(FACE_MAKEUP, flux.makeup);
    put(MEAN_APERTURE, 0.5 * (fetch(OLD_APERTURES + axis, own) + fetch(APERTURES + axis, own)));
}

fn fetch_face_flux(axis: i32, slot: i32) -> FaceFlux {
    let makeup = fetch_makeup(FACE_MAKEUP, slot);
    return FaceFlux(fetch(VOLUME_FLUXES + axis, slot), fetch(MASS_FLUX, slot), fetch(ENERGY_FLUX, slot), makeup);
}

fn remap_cell(axis: i32) {
    let ahead = slot_of(here + unit(axis));
    let low = fetch_face_flux(axis, own);
    let high = fetch_face_flux(axis, ahead);
    let is_last = sweeps_done() + 1 == DIM;
    var volume = cell_size(here.y);
    if !is_last {
        volume = fetch(STEP_VOLUME, own) - (high.volume - low.volume);
        put(STEP_VOLUME, volume);
    }
    var gas = remapped_gas(fetch_gas(STEP_GAS, own), fetch(masses_before(sweeps_done()), own), volume, low, high);
    put(masses_before(sweeps_done() + 1), gas.density);
    if AXISYMMETRIC || !is_last { gas.density *= recip(volume); }
    put_gas(STEP_GAS, gas);
    if !is_in_fringe(own) { return; }

    let open = vec2(fetch(MEAN_APERTURE, own), -fetch(MEAN_APERTURE, ahead));
    let gained = together(times(open.x, carried_by(low)), times(open.y, carried_by(high)));
    put_amounts(CELL_ACCOUNT, together(fetch_amounts(CELL_ACCOUNT, own), gained));
    let old = fetch_gas(OLD_GAS, own).makeup;
    put_makeup(MAKEUP_GAINED, fetch_makeup(MAKEUP_GAINED, own) + open.x * makeup_beyond(low, old) + open.y * makeup_beyond(high, old));
}

fn carried_by(flux: FaceFlux) -> Amounts {
    return Amounts(Vector(), flux.mass, flux.energy, 0);
}

// Of the link from this node to the next.
fn find_link_flux(axis: i32) {
    let next = unit(axis);
    let masses = masses_before(sweeps_done());
    var node_masses = vec2<real>();
    var flux: real = 0;
    var open_flux: real = 0;
    for (var index = 0; index < CORNERS; index++) {
        let round_next = slot_of(here + next - corner(index));
        node_masses += vec2(fetch(masses, slot_of(here - corner(index))), fetch(masses, round_next));
        flux += fetch(MASS_FLUX, round_next);
        open_flux += fetch(MEAN_APERTURE, round_next) * fetch(MASS_FLUX, round_next);
    }
    let nodes = array(
        fetch_vector(STEP_VELOCITY, slot_of(here - next)),
        fetch_vector(STEP_VELOCITY, own),
        fetch_vector(STEP_VELOCITY, slot_of(here + next)),
        fetch_vector(STEP_VELOCITY, slot_of(here + 2 * next)),
    );
    put(NODE_MASS, node_masses.x);
    put(LINK_FLUX, flux);
    put(OPEN_LINK_FLUX, PER_CORNER * open_flux);
    put_vector(LINK_VELOCITY, momentum_flux_among(flux, nodes, node_masses).velocity);
}

fn fetch_link_flux(slot: i32) -> MomentumFlux {
    return MomentumFlux(fetch(LINK_FLUX, slot), fetch_vector(LINK_VELOCITY, slot));
}

// Returns the node, with its loss in all sweeps so far.
fn remap_node(axis: i32) -> RemappedNode {
    let behind = slot_of(here - unit(axis));
    let low = fetch_link_flux(behind);
    let high = fetch_link_flux(own);
    let velocity = fetch_vector(STEP_VELOCITY, own);
    let withheld = select(real(0), withheld_share(here.y), axis == 1);
    var node = remapped_node(velocity, fetch(NODE_MASS, own), withheld, low, high);
    node.loss += fetch(LOSS, own);
    var gained = together(in_motion(fetch(OPEN_LINK_FLUX, behind), low.velocity), in_motion(-fetch(OPEN_LINK_FLUX, own), high.velocity));
    if AXISYMMETRIC { gained.momentum.y -= withheld * (gained.momentum.y - gained.mass * velocity.y); }
    put_vector(STEP_VELOCITY, node.velocity);
    put(LOSS, node.loss);
    put_amounts(NODE_ACCOUNT, together(fetch_amounts(NODE_ACCOUNT, own), gained));
    return node;
}

// Leaves in the node's account what it should hold less what it does, for each unit of claim on it.
// Its mismatch of mass is the cells' already, and goes at the node's own velocity.
fn close_node_account(node: RemappedNode) {
    var mass: real = 0;
    var stakes: array<vec2<real>, CORNERS>;
    var all_stakes = vec2<real>();
    for (var index = 0; index < CORNERS; index++) {
        let slot = slot_of(here - corner(index));
        mass += PER_CORNER * fetch(GAS_VOLUME, slot) * fetch(STEP_GAS, slot);
        stakes[index] = stake_of(slot);
        all_stakes += stakes[index];
    }
    let density = select(real(0), all_stakes.y / all_stakes.x, all_stakes.x > 0);
    var claims: real = 0;
    for (var index = 0; index < CORNERS; index++) { claims += claim_of(stakes[index], density); }
    let account = fetch_amounts(NODE_ACCOUNT, own);
    var mismatch = together(account, in_motion(-account.mass, node.velocity));
    // That is the remap's own loss, which the energy fix may return.
    mismatch.energy -= 0.5 * node.loss * node.per_mass * mass;
    put_amounts(NODE_ACCOUNT, times(select(real(0), 1.0 / claims, claims > 0), mismatch));
    put(CLAIMED_DENSITY, density);
}

// Ends the last sweep at the nodes, if there was one, and begins the next at the faces.
@compute @workgroup_size(BRICK_POINTS)
fn sweep_fringe_faces(invocation: BrickLane) {
    if !enter_step(invocation) { return; }
    if sweeps_done() < DIM { find_face_flux(axis_of_sweep(sweeps_done())); }
    if sweeps_done() == 0 { return; }
    let node = remap_node(axis_of_sweep(sweeps_done() - 1));
    if sweeps_done() < DIM { return; }
    close_node_account(node);
    let takes = is_in_fringe(own) && fetch(DISTANCE, own) < TAKES_WITHIN;
    put(WEIGHT, select(real(0), fetch(GAS_VOLUME, own) * fetch(STEP_GAS, own), takes));
}

@compute @workgroup_size(BRICK_POINTS)
fn sweep_fringe_cells(invocation: BrickLane) {
    if !enter_step(invocation) { return; }
    remap_cell(axis_of_sweep(sweeps_done()));
    find_link_flux(axis_of_sweep(sweeps_done()));
}
