// A mismatch may be a debt of heat, as when the fill has copied shocked gas into a cut cell. Shared by
// mass, it would drain the gas ahead of the shock. So cells at a far lower pressure than those round
// them refuse their share, and the others pay that by their volume.

#import bodies/walls/neighbours
#import fields/ideal_gas

// A cell pays nothing up to the first of these shares of the mean pressure, and in full from the second.
const PAYS_BETWEEN = vec2(0.25, 0.5);

fn pressure_in(slot: i32) -> real {
    return pressure(fetch_gas(STEP_GAS, slot));
}

fn means_to_pay(slot: i32, mean_pressure: real) -> real {
    return clamp((pressure_in(slot) / mean_pressure - PAYS_BETWEEN.x) / (PAYS_BETWEEN.y - PAYS_BETWEEN.x), 0, 1);
}

// Over the takers' volume; or 0, if all pay in full. Where a cell has no weight, the bricks may hold no gas.
fn mean_pressure_if_uneven() -> real {
    var sums = vec2<real>();
    var least: real = 0;
    for (var index = 0; index < NEIGHBOURS; index++) {
        let slot = slot_of_neighbour(index);
        if nearness(index) * fetch(WEIGHT, slot) == 0 { continue; }
        let p = pressure_in(slot);
        least = select(p, min(least, p), sums.x > 0);
        sums += nearness(index) * fetch(GAS_VOLUME, slot) * vec2(1, p);
    }
    return select(real(0), sums.y / sums.x, least * sums.x < PAYS_BETWEEN.y * sums.y);
}

// Notes how the takers, of these `weights` in all, are to pay for the heat that `mismatch` lacks.
fn offer_debt(mismatch: Amounts, motion: Amounts, weights: real) {
    let push = mismatch.momentum - mismatch.mass * motion.momentum;
    let debt = mismatch.mass * motion.energy + dot(push, motion.momentum) - mismatch.energy;
    var mean_pressure: real = 0;
    if debt > 0 { mean_pressure = mean_pressure_if_uneven(); }
    put(TAKERS_PRESSURE, mean_pressure);
    if mean_pressure == 0 { return; }

    var refusing: real = 0;
    var paying_volume: real = 0;
    for (var index = 0; index < NEIGHBOURS; index++) {
        let slot = slot_of_neighbour(index);
        let weight = nearness(index) * fetch(WEIGHT, slot);
        if weight == 0 { continue; }
        let means = means_to_pay(slot, mean_pressure);
        refusing += weight * (1.0 - means);
        paying_volume += nearness(index) * fetch(GAS_VOLUME, slot) * means;
    }
    put(DEBT_PER_WEIGHT, debt / weights);
    put(REFUSED_PER_VOLUME, debt * (refusing / weights) / paying_volume);
}

// What this taker is spared of another cell's debt, less what it pays for others, over their nearness.
fn debt_spared(slot: i32) -> real {
    let mean_pressure = fetch(TAKERS_PRESSURE, slot);
    if mean_pressure == 0 { return 0; }
    let means = means_to_pay(own, mean_pressure);
    let refused = (1.0 - means) * fetch(WEIGHT, own) * fetch(DEBT_PER_WEIGHT, slot);
    return refused - means * fetch(GAS_VOLUME, own) * fetch(REFUSED_PER_VOLUME, slot);
}
