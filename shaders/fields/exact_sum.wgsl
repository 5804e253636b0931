// Sums that do not depend on their order, at any scale. Each term is cut into whole numbers, its
// limbs, at fixed binary places. A sum keeps four limbs: the one that its largest term starts in,
// and the next three. All terms have been added to those, whichever came first.
//
// Constants: LIMB_BITS, ERA_SHIFT, UNIT_LIMB and OVERFLOW_LIMB, which `exact_sum.rs` explains.

const LIMB_SCALE = real(1 << LIMB_BITS);
// Windows are numbered from the least that a real can scale to. This one's top limb counts ones.
const UNIT_WINDOW = EXPONENT_BIAS / LIMB_BITS;

struct Sum {
    // From the highest down. Each has room for a workgroup's terms.
    limbs: vec4<Whole>,
    window: i32,
}

// Limb n has word n % 4.
struct DeviceSum {
    words: array<atomic<u64>, 4>,
}
var<storage, read_write> sums: array<DeviceSum>;

// The same sum, in `window` if that is higher than its own.
fn raised(sum: Sum, window: i32) -> Sum {
    var limbs = sum.limbs;
    // A loop whose length varied would make the summary spill its registers.
    for (var lost = 0; lost < 4; lost++) {
        limbs = select(limbs, vec4(0, limbs.xyz), sum.window + lost < window);
    }
    return Sum(limbs, max(window, sum.window));
}

fn plus_term(sum: Sum, term: real) -> Sum {
    var wide = sum;
    let place = exponent_of(term) + UNIT_WINDOW * LIMB_BITS;
    if place >= (sum.window + 1) * LIMB_BITS { wide = raised(sum, place / LIMB_BITS); }
    let top = term * power_of_two((UNIT_WINDOW - wide.window) * LIMB_BITS);
    let high = (top - trunc(top)) * LIMB_SCALE;
    let middle = (high - trunc(high)) * LIMB_SCALE;
    let low = (middle - trunc(middle)) * LIMB_SCALE;
    return Sum(wide.limbs + small_wholes(vec4(top, high, middle, low)), wide.window);
}

fn plus_sum(a: Sum, b: Sum) -> Sum {
    return Sum(raised(a, b.window).limbs + raised(b, a.window).limbs, max(a.window, b.window));
}

// A word holds a limb's number over 4, its era, above a signed count.
fn era_of(word: u64) -> u64 {
    return (word + (1lu << (ERA_SHIFT - 1))) >> ERA_SHIFT;
}

// Adds `count` to limb `number` of a sum, unless a higher limb has taken its word.
fn add_to_word(index: i32, number: i32, count: i64) {
    let place = number & 3;
    var era = u64(number >> 2);
    var amount = bitcast<u64>(count);
    var word = atomicLoad(&sums[index].words[place]);
    while era_of(word) < era {
        let swap = atomicCompareExchangeWeak(&sums[index].words[place], word, (era << ERA_SHIFT) + amount);
        if swap.exchanged { return; }
        word = swap.old_value;
    }
    if era_of(word) > era { return; }
    // What lands on a higher limb is taken back, and that may in turn land on a higher one still.
    loop {
        let met = era_of(atomicAdd(&sums[index].words[place], amount));
        if met == era { return; }
        era = met;
        amount = 0lu - amount;
    }
}

// Adds one of the four limbs of `sum`, so that four lanes can wait for memory side by side.
fn add_limb(index: i32, sum: Sum, limb: i32) {
    // Infinities and NaNs fall in the last window.
    if sum.window == 2 * UNIT_WINDOW {
        add_to_word(index, OVERFLOW_LIMB - limb, 0);
    } else {
        add_to_word(index, UNIT_LIMB + sum.window - UNIT_WINDOW - limb, i64(sum.limbs[limb]));
    }
}
