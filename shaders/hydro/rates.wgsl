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

var<private> greatest_rates: Vector;
var<private> worst_cell: u64;
// The workgroup's maxima, in halves: Intel's GPUs have no 64-bit atomics in workgroup memory.
var<workgroup> high_halves: array<atomic<u32>, 4>;
var<workgroup> low_halves: array<atomic<u32>, 4>;

struct Findings {
    q: real,
    divergence: real,
    rates: Vector,
    velocity_sum: Vector,
}

// For a cell in layer y, with the `differences` between the pressures of its neighbours.
fn examine(gas: Gas, differences: Vector, low: Face, high: Face, y: i32) -> Findings {
    let gradient = velocity_gradient(low, high);
    let velocity_sum = low.sum + high.sum;
    let expansion = divergence_between(low, high, y);
    let specific_q = specific_viscosity(gradient, expansion, pressure_slope(differences, pressure(gas)));
    let own_rates = Vector(
        sound_speed_squared(gas) + 2.0 * specific_q,
        transport_rate(gradient, velocity_sum, y),
        select(-expansion, abs(expansion), DIM == 3),
    );
    return Findings(gas.density * specific_q, expansion, own_rates, velocity_sum);
}

fn transport_rate(gradient: Gradient, velocity_sum: Vector, y: i32) -> real {
    // The faster of two opposite faces moves at their mean plus half their difference.
    var transport = PER_CORNER * PER_WIDTH * abs(velocity_sum) + 0.5 * abs(stretch(gradient));
    if AXISYMMETRIC {
        let outer_face = PER_CORNER * PER_WIDTH.y * velocity_sum.y + 0.5 * gradient.along_y.y;
        transport.y = greater(transport.y, abs(outer_face) * (1.0 + 0.5 * recip(cell_size(y))));
    }
    return largest(transport);
}

fn is_in_domain(cell: vec3<i32>) -> bool {
    return all(vec3<u32>(cell) < vec3<u32>(CELLS));
}

// The clock's `bad_cell` for a cell or a ghost that is out of range.
fn blame(cell: vec3<i32>, gas: Gas, velocity_sum: Vector) -> u64 {
    if is_in_domain(cell) {
        let is_held = is_under(gas.density, DENSITY_CEILING) && is_finite(gas.energy + total(velocity_sum))
            && gas.energy < ENERGY_CEILING;
        if !is_held || (gas.energy <= 0 && !TOLERATES_COLD) { return ~global_index(cell); }
        if gas.energy <= 0 { return COLD_CELL; }
    }
    return select(0lu, THIN_CELL, is_under_a_floor(gas));
}

fn tally_rates(found: Findings) {
    greatest_rates = select(greatest_rates, found.rates, found.rates > greatest_rates);
}

fn tally_faults(cell: vec3<i32>, gas: Gas, found: Findings) {
    let is_ordinary = is_in_range(gas) & is_finite(total(found.velocity_sum));
    if !is_ordinary { worst_cell = max(worst_cell, blame(cell, gas, found.velocity_sum)); }
}

// A barrier must come between this and `report_tallies`.
fn open_tallies(lane_index: u32) {
    if lane_index < 4 {
        atomicStore(&high_halves[lane_index], 0u);
        atomicStore(&low_halves[lane_index], 0u);
    }
}

fn report_tallies(lane_index: u32) {
    let maxima = vec4(bitcast<vec3<u64>>(widen_vector(greatest_rates)), worst_cell);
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
