// Chooses the next time step from the rates of the whole mesh, and advances the clock.
//
// Constants: SOUND_SAFETY, TRANSPORT_SAFETY, DIVERGENCE_SAFETY, LEAST_WIDTH, RISE, MAX_DT,
// FIRST_DT and FIRST_SHARE (of the limit), MIN_DT and MIN_SHARE (of the first limit), FIXED_DT,
// and OVERSHOT_END with END_SLACK, for CloverLeaf's way to stop. A limit that is not set is NEVER.

struct Orders {
    // The maxima of all ranks, if there are others, laid out as `rates`.
    rates: vec4<u64>,
    land_at: real,
    body_dt: real,
    // Where this step goes in the journal.
    slot: u32,
}
var<immediate> orders: Orders;

@group(0) @binding(0) var<storage, read_write> clock: Clock;
@group(0) @binding(1) var<storage, read_write> rates: vec4<u64>;
@group(0) @binding(2) var<storage, read_write> journal: array<Clock>;

const SOUND = 0;
const TRANSPORT = 1;
const DIVERGENCE = 2;
const BODY = 3;
const GROWTH = 4;
const MAXIMUM = 5;
const INITIAL = 6;
const FIXED = 7;
const LANDING = 8;

// A step that would end this close to a time lands on it, and leaves no sliver of a step.
const LANDING_SLACK = 1e-6;

fn limit_to(dt: real, limit: u32) {
    if dt < clock.dt {
        clock.dt = dt;
        clock.limit = limit;
    }
}

fn limit_by_rate(safety: real, rate: real, limit: u32) {
    if rate > 0 { limit_to(safety / rate, limit); }
}

fn choose_dt(maxima: vec4<u64>) {
    clock.dt = NEVER;
    limit_by_rate(SOUND_SAFETY, sqrt(bitcast<real>(maxima[SOUND])) / LEAST_WIDTH, SOUND);
    limit_by_rate(TRANSPORT_SAFETY, bitcast<real>(maxima[TRANSPORT]), TRANSPORT);
    limit_by_rate(DIVERGENCE_SAFETY, bitcast<real>(maxima[DIVERGENCE]), DIVERGENCE);
    limit_to(orders.body_dt, BODY);
    limit_to(MAX_DT, MAXIMUM);
    if clock.step == 0 {
        limit_to(FIRST_DT, INITIAL);
        clock.min_dt = max(MIN_DT, MIN_SHARE * clock.dt);
        limit_to(max(FIRST_SHARE * clock.dt, clock.min_dt), INITIAL);
    } else {
        limit_to(RISE * clock.full_dt, GROWTH);
    }
    if FIXED_DT < NEVER {
        clock.dt = FIXED_DT;
        clock.limit = FIXED;
        clock.min_dt = 0;
    }
}

fn start_step() -> u32 {
    let maxima = max(rates, orders.rates);
    clock.bad_cell = maxima.w;
    if clock.phase == FAULT || clock.bad_cell > COLD_CELL { return FAULT; }
    if clock.time >= orders.land_at || (clock.step > 0 && clock.time + END_SLACK > OVERSHOT_END) {
        return ARRIVED;
    }

    choose_dt(maxima);
    if clock.dt < clock.min_dt { return FAULT; }
    clock.full_dt = clock.dt;
    if orders.land_at - clock.time <= clock.dt * (1.0 + LANDING_SLACK) {
        limit_to(orders.land_at - clock.time, LANDING);
        clock.time = orders.land_at;
    } else {
        clock.time += clock.dt;
    }
    clock.step += 1;
    rates = vec4(0lu);
    return STEPPING;
}

@compute @workgroup_size(1)
fn tick() {
    clock.phase = start_step();
    journal[orders.slot] = clock;
}
