// The number type of all fields, and arithmetic on it that WGSL lacks or does slowly.
//
// A literal bound by a bare `let` or `var` is an f32 and loses digits: give it the type `real`.

alias real = f64;
alias Vector = vec3<real>;

// 1/x to rounding, for x within f32's range, where the choice of units keeps it.
// One Newton step of third order is far cheaper than the driver's division.
fn recip(x: real) -> real {
    let seed = real(1.0f / f32(x));
    let miss = fma(-x, seed, real(1));
    return fma(seed, fma(miss, miss, miss), seed);
}

// Comparisons may be compiled as if there were no NaN, so these two look at the bits.
const INFINITY_BITS = 0x7ff0000000000000lu;

fn is_finite(x: real) -> bool {
    return (bitcast<u64>(x) & INFINITY_BITS) != INFINITY_BITS;
}

fn is_positive_and_finite(x: real) -> bool {
    return bitcast<u64>(x) - 1lu < INFINITY_BITS - 1lu;
}
