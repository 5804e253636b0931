// The Lagrangian phase as a marching stage: predictor, acceleration, corrector and volume fluxes.
//
// Constants: SKEWED_FLUX, for the corner that CloverLeaf counts twice in its 3D flux along z.

// A cell and its low node at the start of the step.
struct Start {
    gas: Gas,
    velocity: Vector,
    q: real,
    divergence: real,
    // What that corner adds to the velocities on the cell's low y face.
    skew: real,
}

struct LagrangeCarry {
    gas: Gas,
    stress: real,
    push: Vector,
    density_sum: real,
    velocity: Vector,
    low_sums: Vector,
    high_sums: Vector,
    skew: real,
}
var<private> lagrange_behind: LagrangeCarry;

// Over the cells of this layer round a node: the stress's differences along x and z, and its sum.
fn stress_push(stress: real) -> Vector {
    let own = paired(0, stress, 0, -ROW);
    let other = pair_beside(0, -1, -ROW);
    var push = Vector(own - other, own + other, 0);
    if DIM == 3 { push.z = (stress - beside(0, -ROW)) + (beside(0, -1) - beside(0, -ROW - 1)); }
    return push;
}

// Takes layer y and returns layer y - 1.
fn lagrange(start: Start, dt: real) -> Cell {
    let behind = lagrange_behind;
    let stress = predicted_stress(start.gas, start.q, 0.5 * dt * start.divergence);
    share(0, stress);
    share(1, start.gas.density);
    publish();

    let push = stress_push(stress);
    let force = Vector(push.x + behind.push.x, push.y - behind.push.y, push.z + behind.push.z);
    let density_sum = sum_round(1, start.gas.density, -1);
    let courant = dt * per_width();
    let velocity = start.velocity - 2.0 * courant * force * recip(density_sum + behind.density_sum);
    let doubled_mean = start.velocity + velocity;
    share_vector(0, doubled_mean);
    publish();

    // The normal velocity, summed over this layer's nodes of each low and high face.
    var low_sums = Vector(paired(0, doubled_mean.x, 0, ROW), sum_round(1, doubled_mean.y, 1), 0);
    var high_sums = Vector(pair_beside(0, 1, ROW), 0, 0);
    if DIM == 3 {
        low_sums.z = paired(2, doubled_mean.z, 0, 1);
        high_sums.z = pair_beside(2, ROW, 1);
    }
    let low = Vector(low_sums.x + behind.low_sums.x, behind.low_sums.y, low_sums.z + behind.low_sums.z);
    let high = Vector(high_sums.x + behind.high_sums.x, low_sums.y, high_sums.z + behind.high_sums.z);
    let scale = 0.5 * PER_FACE_CORNER * courant;

    var cell: Cell;
    cell.velocity = behind.velocity;
    cell.flux = scale * low;
    cell.growth = scale * (high - low);
    cell.gas = corrected_gas(behind.gas, behind.stress, total(cell.growth));
    if SKEWED_FLUX {
        cell.flux.y += scale.y * behind.skew;
        cell.growth.y += scale.y * (start.skew - behind.skew);
    }
    lagrange_behind = LagrangeCarry(start.gas, stress, push, density_sum, velocity, low_sums, high_sums, start.skew);
    return cell;
}
