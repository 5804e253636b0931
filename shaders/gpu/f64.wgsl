// Double precision.
enable wgpu_f64;

alias real = f64;
alias Bits = u64;
alias Double = f64;
// Adds whole numbers exactly below 2^53, and is far cheaper to make than a 64-bit integer.
alias Whole = f64;

const IS_DOUBLE = true;
const INFINITY_BITS = 0x7ff0000000000000lu;
const EXPONENT_BIAS = 1023;
const LEADING_FRACTION_BITS = 20;

fn leading_bits(x: real) -> i32 {
    return i32(bitcast<u64>(x) >> 32);
}

fn power_of_two(exponent: i32) -> real {
    return bitcast<real>(u64(u32(exponent + EXPONENT_BIAS) << LEADING_FRACTION_BITS) << 32);
}

// The whole parts of values under 2^24.
fn small_wholes(v: vec4<real>) -> vec4<Whole> {
    return trunc(v);
}

// 1/x to rounding, for x within f32's range, where the units and the floors keep it.
// One Newton step of third order is far cheaper than the driver's division. The translation to CUDA
// knows this form of the seed, and makes it one instruction.
fn recip(x: real) -> real {
    let seed = real(1.0f / f32(x));
    let miss = fma(-x, seed, real(1));
    return fma(seed, fma(miss, miss, miss), seed);
}

fn rough_recip(x: real) -> real {
    return recip(x);
}

fn narrow(x: Double) -> real {
    return x;
}

fn widen(x: real) -> Double {
    return x;
}

fn scaled(x: real, power_of_two: Double) -> Double {
    return x * power_of_two;
}

fn plus(a: Double, b: Double) -> Double {
    return a + b;
}

fn minus(a: Double, b: Double) -> Double {
    return a - b;
}
