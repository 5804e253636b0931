// Single precision, for adapters that may have no f64 at all. A Double is handled as its bits.

alias real = f32;
alias Bits = u32;
alias Double = u64;
alias Whole = i64;

const IS_DOUBLE = false;
const INFINITY_BITS = 0x7f800000u;
const EXPONENT_BIAS = 127;
const LEADING_FRACTION_BITS = 23;
const LEAST_NORMAL_BITS = 0x00800000u;
const SIGN_BIT = 0x80000000u;
// A Double has this many more bits of fraction, and its exponent this much more bias.
const MORE_BITS = 29;
const MORE_BIAS = 0x3800000000000000lu;
const HALF_A_LAST_BIT = 0x10000000lu;
const DOUBLE_ONE = 0x3ff0000000000000lu;
const IMPLICIT_BIT = 0x0010000000000000lu;
const SPARE_BITS = 10;

fn leading_bits(x: real) -> i32 {
    return bitcast<i32>(x);
}

fn power_of_two(exponent: i32) -> real {
    return bitcast<real>((exponent + EXPONENT_BIAS) << LEADING_FRACTION_BITS);
}

// The whole parts of values under 2^24, which need no 64-bit conversion.
fn small_wholes(v: vec4<real>) -> vec4<Whole> {
    return vec4<Whole>(vec4<i32>(v));
}

// For a ratio that no conserved quantity is scaled by.
fn rough_recip(x: real) -> real {
    return 1.0 / x;
}

// Division need not round to nearest, and a bias would drain the gas's mass step by step.
fn recip(x: real) -> real {
    let seed = rough_recip(x);
    return fma(seed, fma(-x, seed, 1.0), seed);
}

// What is too small becomes zero, and what is too large the largest real.
fn narrow(x: Double) -> real {
    let rebiased = max((x << 1) >> 1, MORE_BIAS) - MORE_BIAS;
    let bits = u32(min((rebiased + HALF_A_LAST_BIT) >> MORE_BITS, u64(INFINITY_BITS - 1)));
    return bitcast<real>((u32(x >> 32) & SIGN_BIT) | select(0, bits, bits >= LEAST_NORMAL_BITS));
}

fn widen(x: real) -> Double {
    return scaled(x, DOUBLE_ONE);
}

fn scaled(x: real, power_of_two: Double) -> Double {
    let bits = bitcast<u32>(x) & ~SIGN_BIT;
    let magnitude = (u64(bits) << MORE_BITS) + MORE_BIAS + (power_of_two - DOUBLE_ONE);
    return (u64(bitcast<u32>(x) & SIGN_BIT) << 32) | select(0lu, magnitude, bits >= LEAST_NORMAL_BITS);
}

// The digits of `x` in the binary places of one that is no smaller, with SPARE_BITS below its last.
fn digits_beside(x: Double, larger: Double) -> u64 {
    let digits = select(0lu, (x & (IMPLICIT_BIT - 1)) | IMPLICIT_BIT, x > 0) << SPARE_BITS;
    return digits >> min(u32(larger >> 52) - u32(x >> 52), 63);
}

// A run's time outgrows f32, so the clock adds Doubles, rounding to even. Neither may be negative.
fn plus(a: Double, b: Double) -> Double {
    let larger = max(a, b);
    let digits = digits_beside(a, larger) + digits_beside(b, larger);
    let carry = digits >> (53 + SPARE_BITS);
    let dropped = SPARE_BITS + u32(carry);
    let rounded = (digits + (1lu << (dropped - 1)) - 1 + ((digits >> dropped) & 1)) >> dropped;
    return select(0lu, (((larger >> 52) + carry) << 52) + rounded - IMPLICIT_BIT, larger > 0);
}

// To a real's precision, for a > b >= 0.
fn minus(a: Double, b: Double) -> Double {
    return scaled(real(digits_beside(a, a) - digits_beside(b, a)), ((a >> 52) - 52 - SPARE_BITS) << 52);
}
