// The Lagrangian phase as a marching stage: predictor, acceleration, corrector and volume fluxes.

#import hydro/dynamics
#import hydro/outbox
#import hydro/sweeps

// A cell and its low node at the start of the step.
struct Start {
    gas: Gas,
    velocity: Vector,
    q: real,
    divergence: real,
}

// Sums are taken along the column first, and across the lanes after, which leaves less to carry.
struct LagrangeCarry {
    gas: Gas,
    stress: real,
    velocity: Vector,
    // The velocity before the step plus that after it; in y, summed over the cell's low face.
    doubled_mean: Vector,
    // With SKEWED_FLUX, what is added to the velocities on that face.
    skew: real,
}
var<private> lagrange_behind: LagrangeCarry;

// The velocity of the node between two layers of cells, after their stress has pushed it.
fn new_velocity(start: Start, stress: real, behind: LagrangeCarry, y: i32, courant: Vector) -> Vector {
    let stress_sum = cell_size(y) * stress + cell_size(y - 1) * behind.stress;
    let stress_rise = face_sizes(y, y).y * (stress - behind.stress);
    let density_sum = cell_size(y) * start.gas.density + cell_size(y - 1) * behind.gas.density;
    share(0, stress_sum);
    share(1, stress_rise);
    share(2, density_sum);
    publish_and_store();

    var rise = Vector(paired(0, stress_sum, 0, -ROW) - pair_beside(0, -1, -ROW), sum_round(1, stress_rise, -1), 0);
    if DIM == 3 { rise.z = paired(0, stress_sum, 0, -1) - pair_beside(0, -ROW, -1); }
    return accelerated(start.velocity, rise, sum_round(2, density_sum, -1), courant);
}

// Takes the layer of `point`, which is in local axes, and returns the one before it.
fn lagrange(start: Start, point: vec3<i32>, dt: real) -> Cell {
    let behind = lagrange_behind;
    let courant = dt * per_width();
    let stress = predicted_stress(start.gas, start.q, 0.5 * dt * start.divergence);
    var velocity = new_velocity(start, stress, behind, point.y, courant);
    if HAS_GRAVITY { velocity += dt * swap(gravity_at(swap_point(point))); }
    let doubled_mean = start.velocity + velocity;
    let edge = doubled_mean + behind.doubled_mean;
    share_vector(0, Vector(edge.x, doubled_mean.y, edge.z));
    if SKEWED_FLUX { share(DIM, start.velocity.y); }
    publish_and_store();

    // The normal velocity, summed over the nodes of each low and high face.
    var low = Vector(paired(0, edge.x, 0, ROW), behind.doubled_mean.y, 0);
    var high = Vector(pair_beside(0, 1, ROW), sum_round(1, doubled_mean.y, 1), 0);
    if DIM == 3 {
        low.z = paired(2, edge.z, 0, 1);
        high.z = pair_beside(2, ROW, 1);
    }
    low.x *= cell_size(point.y - 1);
    high *= face_sizes(point.y - 1, point.y);

    var cell: Cell;
    cell.velocity = behind.velocity;
    cell.flux = swept_volume(low, courant);
    cell.growth = swept_volume(high - low, courant);
    cell.gas = corrected_gas(behind.gas, cell_size(point.y - 1), behind.stress, total(cell.growth));
    var skew: real = 0;
    if SKEWED_FLUX {
        skew = beside(DIM, 1) - beside(DIM, ROW);
        cell.flux.y += swept_volume(Vector(behind.skew), courant).y;
        cell.growth.y += swept_volume(Vector(skew - behind.skew), courant).y;
    }
    let carried_mean = Vector(doubled_mean.x, high.y, doubled_mean.z);
    lagrange_behind = LagrangeCarry(start.gas, stress, velocity, carried_mean, skew);
    return cell;
}
