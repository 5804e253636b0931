// Examines cells for their viscosity, for the rates that limit the time step, and for faults. Each
// lane tallies its cells, and its workgroup then reports to `rates`.
//
// Constants: TOLERATES_COLD, to go on through a negative energy as CloverLeaf does.

#import fields/ideal_gas
#import hydro/clock
#import hydro/range
#import hydro/viscosity

// The squared signal speed, the transport and divergence rates, and the clock's `bad_cell`.
// The bits of Doubles that are not negative have the same order as their values.
struct Rates {
    maxima: array<atomic<u64>, 4>,
}
var<storage, read_write> rates: Rates;

// What a lane has found of them.
struct Tally {
    maxima: Vector,
    bad_cell: u64,
}

// The workgroup's maxima, in halves: Intel's GPUs have no 64-bit atomics in workgroup memory.
var<workgroup> high_halves: array<atomic<u32>, 4>;
var<workgroup> low_halves: array<atomic<u32>, 4>;

struct Findings {
    gradient: Gradient,
    velocity_sum: Vector,
    divergence: real,
    specific_q: real,
}

// For a cell in layer y, with the `differences` between the pressures of its neighbours.
fn examine(gas: Gas, differences: Vector, low: Face, high: Face, y: i32) -> Findings {
    let gradient = velocity_gradient(low, high);
    let velocity_sum = low.sum + high.sum;
    let expansion = divergence_between(low, high, y);
    let slope = pressure_slope(differences, pressure(gas));
    return Findings(gradient, velocity_sum, expansion, specific_viscosity(gradient, expansion, slope));
}

fn cell_rates(gas: Gas, found: Findings, y: i32) -> Vector {
    // The faster of two opposite faces moves at their mean plus half their difference.
    var transport = PER_CORNER * PER_WIDTH * abs(found.velocity_sum) + 0.5 * abs(stretch(found.gradient));
    if AXISYMMETRIC {
        let outer_face = PER_CORNER * PER_WIDTH.y * found.velocity_sum.y + 0.5 * found.gradient.along_y.y;
        transport.y = greater(transport.y, abs(outer_face) * (1.0 + 0.5 * recip(cell_size(y))));
    }
    return Vector(
        sound_speed_squared(gas) + 2.0 * found.specific_q,
        largest(transport),
        select(-found.divergence, abs(found.divergence), DIM == 3),
    );
}

fn is_ordinary(gas: Gas, found: Findings) -> bool {
    return is_in_range(gas) & is_finite(total(found.velocity_sum));
}

fn is_in_domain(cell: vec3<i32>) -> bool {
    return all(vec3<u32>(cell) < vec3<u32>(CELLS));
}

// The clock's `bad_cell` for a cell or a ghost that is not ordinary.
fn blame(cell: vec3<i32>, gas: Gas, found: Findings) -> u64 {
    if is_in_domain(cell) {
        let is_held = is_under(gas.density, DENSITY_CEILING) && is_finite(gas.energy + total(found.velocity_sum))
            && gas.energy < ENERGY_CEILING;
        if !is_held || (gas.energy <= 0 && !TOLERATES_COLD) { return ~global_index(cell); }
        if gas.energy <= 0 { return COLD_CELL; }
    }
    return select(0lu, THIN_CELL, is_under_a_floor(gas));
}

// A barrier must come between this and `report_rates`.
fn open_rates(lane_index: u32) {
    if lane_index < 4 {
        atomicStore(&high_halves[lane_index], 0u);
        atomicStore(&low_halves[lane_index], 0u);
    }
}

fn report_rates(tally: Tally, lane_index: u32) {
    let maxima = vec4(bitcast<vec3<u64>>(widen_vector(tally.maxima)), tally.bad_cell);
    for (var kind = 0; kind < 4; kind++) { atomicMax(&high_halves[kind], u32(maxima[kind] >> 32)); }
    workgroupBarrier();
    for (var kind = 0; kind < 4; kind++) {
        let leads = u32(maxima[kind] >> 32) == atomicLoad(&high_halves[kind]);
        atomicMax(&low_halves[kind], select(0u, u32(maxima[kind]), leads));
    }
    workgroupBarrier();

    if lane_index < 4 {
        let high = u64(atomicLoad(&high_halves[lane_index])) << 32;
        atomicMax(&rates.maxima[lane_index], high | u64(atomicLoad(&low_halves[lane_index])));
    }
}
