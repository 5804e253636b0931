// The Lagrangian phase of a strip. It also leaves the volume fluxes for the sweeps.

#import hydro/clock
#import hydro/compat/scratch
#import hydro/dynamics
#import hydro/gradient

var<storage, read> viscosity: array<real>;
var<storage, read> divergence: array<real>;
var<storage, read> clock: Clock;

fn pushed(velocity: Vector, courant: Vector) -> Vector {
    var rise = Vector();
    var density_sum: real = 0;
    for (var index = 0; index < CORNERS; index++) {
        rise -= corner_signs(index) * mirrored_cell(STRESS, here - corner(index));
        density_sum += mirrored_cell(OLD_DENSITY, here - corner(index));
    }
    return accelerated(velocity, rise, density_sum, courant);
}

// On each axis, the sum over the nodes of the cell's low face, and that over its high one.
fn face_sums(channel: i32) -> array<Vector, 2> {
    var sums = array(Vector(), Vector());
    for (var index = 0; index < CORNERS; index++) {
        let at_node = fetch_vector(channel, here + corner(index));
        let is_high = corner(index) == vec3(1);
        sums[0] = select(sums[0] + at_node, sums[0], is_high);
        sums[1] = select(sums[1], sums[1] + at_node, is_high);
    }
    return sums;
}

fn divergence_here() -> real {
    if !IS_FUSED { return divergence[at(in_tile(here))]; }
    let index = at(in_tile(in_tile(here + AXES) - AXES));
    return divergence_between(load_face(index), load_face(index + strides().y), here.y);
}

fn wall_lagrange() -> Flow {
    let index = at(in_tile(here));
    let courant = step_length() * PER_WIDTH;
    let gas = load_gas(index);
    let old_velocity = load_velocity(index);
    var skew: real = 0;
    if SKEWED_FLUX { skew = load_velocity(at(in_tile(here + unit(0)))).z - load_velocity(at(in_tile(here + unit(1)))).z; }
    let stress = predicted_stress(gas, viscosity[index], 0.5 * step_length() * divergence_here());
    put(STRESS, stress);
    put(OLD_DENSITY, gas.density);
    workgroupBarrier();

    let velocity = pushed(old_velocity, courant);
    put_vector(DOUBLED_MEAN, old_velocity + velocity);
    workgroupBarrier();

    if !is_read_within(vec3(0)) { return Flow(); }
    let sums = face_sums(DOUBLED_MEAN);
    let fluxes = swept_volume(sums[0] + Vector(0, 0, skew), courant);
    for (var sweep = 0; sweep < DIM; sweep++) { put(VOLUME_FLUXES + sweep, fluxes[SWEPT_AXES[sweep]]); }
    return Flow(corrected_gas(gas, 1, stress, total(swept_volume(sums[1] - sums[0], courant))), velocity);
}
