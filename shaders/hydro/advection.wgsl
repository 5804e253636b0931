// The remap's formulas, at one face, link, cell or node. A link joins two nodes along the sweep.
//
// Volumes and fluxes are in the units of `cell_size`. Masses of nodes and fluxes of links are plain
// sums over the cells round them: only their ratios matter.
//
// Constants: TESTS_SIGN_BIT, which is cheaper than a comparison but takes a register more.

#import fields/geometry
#import fields/state

// The mean of a quantity over what leaves the donor, by van Leer's limited slope. `courant`
// shapes the slope, and `swept` is the share of the donor that leaves.
fn upwind(upstream: real, donor: real, downstream: real, courant: real, swept: real) -> real {
    let behind = donor - upstream;
    let ahead = downstream - donor;
    let weight = fma(courant, real(1.0 / 6.0), real(1.0 / 6.0));
    let blend = weight * behind + (0.5 - weight) * ahead;
    let least = select(ahead, behind, abs(behind) < abs(ahead));
    let slope = select(blend, least, abs(least) < abs(blend));
    return select(donor, fma(1.0 - swept, slope, donor), have_one_sign(behind, ahead));
}

// Where nothing flows the donor does not matter.
fn is_forward(flux: real) -> bool {
    if TESTS_SIGN_BIT { return leading_bits(flux) >= 0; }
    return flux >= 0;
}

// What crosses a face, and its make-up.
struct FaceFlux {
    volume: real,
    mass: real,
    energy: real,
    makeup: Makeup,
}

fn face_flux(volume: real, upstream: Gas, donor: Gas, downstream: Gas, donor_mass: real) -> FaceFlux {
    let per_donor_mass = rough_recip(donor_mass);
    let courant = abs(volume) * donor.density * per_donor_mass;
    let mass = volume * upwind(upstream.density, donor.density, downstream.density, courant, courant);
    let swept_mass = abs(mass) * per_donor_mass;
    var flux = FaceFlux(volume, mass, 0, Makeup());
    if REMAPS_BY_VOLUME {
        flux.energy = volume * upwind(contents(upstream).y, contents(donor).y, contents(downstream).y, courant, courant);
    } else {
        flux.energy = mass * upwind(upstream.energy, donor.energy, downstream.energy, courant, swept_mass);
    }
    for (var part = 0; part < PARTS; part++) {
        let swept = by_part(swept_mass, courant)[part];
        flux.makeup[part] = upwind(upstream.makeup[part], donor.makeup[part], downstream.makeup[part], courant, swept);
    }
    return flux;
}

fn select_gas(otherwise: Gas, chosen: Gas, condition: bool) -> Gas {
    return Gas(
        select(otherwise.density, chosen.density, condition),
        select(otherwise.energy, chosen.energy, condition),
        select(otherwise.makeup, chosen.makeup, condition),
    );
}

// The same from the four cells round the face, and the masses of the middle two.
fn face_flux_among(volume: real, gas: array<Gas, 4>, masses: vec2<real>) -> FaceFlux {
    let forward = is_forward(volume);
    let upstream = select_gas(gas[3], gas[0], forward);
    let donor = select_gas(gas[2], gas[1], forward);
    let downstream = select_gas(gas[1], gas[2], forward);
    return face_flux(volume, upstream, donor, downstream, select(masses.y, masses.x, forward));
}

// How much more of each part a flux carries than it would with this make-up.
fn makeup_beyond(flux: FaceFlux, makeup: Makeup) -> Makeup {
    return by_part(flux.mass, flux.volume) * (flux.makeup - makeup);
}

// The returned density is the cell's mass: the caller divides by `new_volume`, unless that is 1.
fn remapped_gas(gas: Gas, mass: real, new_volume: real, low: FaceFlux, high: FaceFlux) -> Gas {
    let new_mass = mass + (low.mass - high.mass);
    let per_mass = recip(new_mass);
    // In this form a uniform make-up keeps its bits.
    let gained = makeup_beyond(low, gas.makeup) - makeup_beyond(high, gas.makeup);
    let makeup = gas.makeup + gained * by_part(per_mass, recip(new_volume));
    return Gas(new_mass, (gas.energy * mass + (low.energy - high.energy)) * per_mass, makeup);
}

// The mass that crosses a link, and the velocity that it carries.
struct MomentumFlux {
    mass: real,
    velocity: Vector,
}

// `masses` are those of the link's two nodes.
fn momentum_flux(flux: real, upstream: Vector, donor: Vector, downstream: Vector, masses: vec2<real>) -> MomentumFlux {
    let courant = abs(flux) * rough_recip(select(masses.y, masses.x, is_forward(flux)));
    var carried = Vector();
    for (var axis = 0; axis < DIM; axis++) {
        carried[axis] = upwind(upstream[axis], donor[axis], downstream[axis], courant, courant);
    }
    return MomentumFlux(flux, carried);
}

// The same from the four nodes round the link.
fn momentum_flux_among(flux: real, u: array<Vector, 4>, masses: vec2<real>) -> MomentumFlux {
    let forward = is_forward(flux);
    let donor = select(u[2], u[1], forward);
    return momentum_flux(flux, select(u[3], u[0], forward), donor, select(u[1], u[2], forward), masses);
}

struct RemappedNode {
    velocity: Vector,
    per_mass: real,
    // Twice the kinetic energy lost, against a remap of the kinetic energy itself.
    loss: real,
}

// `withheld` is the node's `withheld_share` in a radial sweep, and 0 in one along the axis.
fn remapped_node(velocity: Vector, mass: real, withheld: real, low: MomentumFlux, high: MomentumFlux) -> RemappedNode {
    let per_mass = recip(mass + (low.mass - high.mass));
    let low_excess = low.velocity - velocity;
    let high_excess = high.velocity - velocity;
    let gained = low.mass * low_excess;
    let given = high.mass * high_excess;
    var kept = gained - given;
    let dropped = withheld * kept.y;
    if AXISYMMETRIC { kept.y -= dropped; }
    let change = kept * per_mass;
    var loss = total(gained * low_excess - given * high_excess - kept * change);
    if AXISYMMETRIC { loss += 2.0 * dropped * velocity.y; }
    return RemappedNode(velocity + change, per_mass, loss);
}
