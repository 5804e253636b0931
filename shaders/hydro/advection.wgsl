// The remap's formulas, at one face, link, cell or node. A link joins two nodes along the sweep.
//
// Volumes and fluxes are in units of one cell. Masses of nodes and fluxes of links are plain sums
// over the cells round them: only their ratios matter.

// The mean of a quantity over what crosses the interface between f.y and f.z, by van Leer's
// limited slope. `courant` shapes the slope; `swept` is the share of the donor that crosses.
fn upwind(f: vec4<real>, forward: bool, courant: real, swept: real) -> real {
    let donor = select(f.z, f.y, forward);
    let behind = donor - select(f.w, f.x, forward);
    let ahead = select(f.y, f.z, forward) - donor;
    let blend = fma(courant, real(1.0 / 6.0), real(1.0 / 6.0)) * behind
        + fma(courant, real(-1.0 / 6.0), real(2.0 / 6.0)) * ahead;
    let least = select(ahead, behind, abs(behind) < abs(ahead));
    let slope = select(blend, least, abs(least) < abs(blend));
    return donor + (1.0 - swept) * select(real(0), slope, behind * ahead > 0);
}

struct FaceFlux {
    mass: real,
    energy: real,
}

// Takes the four cells round the face, and the masses of the middle two.
fn face_flux(volume_flux: real, gas: array<Gas, 4>, masses: vec2<real>) -> FaceFlux {
    let density = vec4(gas[0].density, gas[1].density, gas[2].density, gas[3].density);
    let energy = vec4(gas[0].energy, gas[1].energy, gas[2].energy, gas[3].energy);
    let forward = volume_flux > 0;
    let per_donor_mass = recip(select(masses.y, masses.x, forward));
    let courant = abs(volume_flux) * select(density.z, density.y, forward) * per_donor_mass;
    let mass = volume_flux * upwind(density, forward, courant, courant);
    return FaceFlux(mass, mass * upwind(energy, forward, courant, abs(mass) * per_donor_mass));
}

// The returned density is the cell's mass: the caller divides by its volume, unless that is 1.
fn remapped_gas(energy: real, mass: real, low: FaceFlux, high: FaceFlux) -> Gas {
    let new_mass = mass + (low.mass - high.mass);
    return Gas(new_mass, (energy * mass + (low.energy - high.energy)) * recip(new_mass));
}

// A mass flux between two nodes, and the velocity that it carries.
struct Link {
    flux: real,
    velocity: Vector,
}

// Takes the four nodes round the link, and the masses of the middle two.
fn link_between(flux: real, u: array<Vector, 4>, masses: vec2<real>) -> Link {
    let forward = flux >= 0;
    let courant = abs(flux) * recip(select(masses.y, masses.x, forward));
    var carried = Vector(
        upwind(vec4(u[0].x, u[1].x, u[2].x, u[3].x), forward, courant, courant),
        upwind(vec4(u[0].y, u[1].y, u[2].y, u[3].y), forward, courant, courant),
        0,
    );
    if DIM == 3 { carried.z = upwind(vec4(u[0].z, u[1].z, u[2].z, u[3].z), forward, courant, courant); }
    return Link(flux, carried);
}

struct RemappedNode {
    velocity: Vector,
    per_mass: real,
    // Twice the kinetic energy lost, against a remap of the kinetic energy itself.
    loss: real,
}

fn remapped_node(velocity: Vector, mass: real, low: Link, high: Link) -> RemappedNode {
    let per_mass = recip(mass + (low.flux - high.flux));
    let low_excess = low.velocity - velocity;
    let high_excess = high.velocity - velocity;
    let gained = low.flux * low_excess;
    let given = high.flux * high_excess;
    let change = (gained - given) * per_mass;
    let loss = total(gained * low_excess - given * high_excess - (gained - given) * change);
    return RemappedNode(velocity + change, per_mass, loss);
}
