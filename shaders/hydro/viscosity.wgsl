// The artificial viscosity that spreads a shock over a few cells: quadratic in the velocity jump
// across the cell, measured along the pressure gradient.
//
// Constants: GRADIENT_FLOOR, below which the squared pressure gradient gives no direction;
// COMPRESSION_WEIGHTS, which are all 1 except in CloverLeaf's 2D test for compression; and
// SCALES_SLOPES, with REFERENCE_EXPONENT, LEAST_EXCESS and MOST_EXCESS for `slope_scale`.

#import hydro/gradient

// A few last bits of an f32.
const SINGLE_NOISE = 1e-6;

// Only a slope's direction matters, so it is measured in a reference pressure. Far from that it
// is measured in the cell's own, so that the floor stays faint and the square stays in range.
fn slope_scale(differences: Vector, p: real) -> real {
    if !SCALES_SLOPES { return 1; }
    var own = exponent_of(p);
    for (var axis = 0; axis < DIM; axis++) { own = max(own, exponent_of(differences[axis])); }
    return power_of_two(clamp(own - REFERENCE_EXPONENT, LEAST_EXCESS, MOST_EXCESS) - own);
}

// From the differences between a cell's neighbours. In f32 their rounding alone would pass the
// floor, and give a uniform pressure a direction.
fn pressure_slope(differences: Vector, p: real) -> Vector {
    let slope = 0.5 * PER_WIDTH * (slope_scale(differences, p) * differences);
    if IS_DOUBLE { return slope; }
    return select(Vector(), slope, abs(differences) > Vector(SINGLE_NOISE * p));
}

// The viscous pressure per unit density.
fn specific_viscosity(gradient: Gradient, expansion: real, slope: Vector) -> real {
    var change = gradient.along_x * slope.x + gradient.along_y * slope.y;
    if DIM == 3 { change += gradient.along_z * slope.z; }
    let slope_squared = inner_product(slope, slope);
    let strain_rate = inner_product(change, slope) * rough_recip(greater(slope_squared, GRADIENT_FLOOR));

    // The cell's length along the gradient is |slope| over the steepest change per cell.
    let steepest = greater(largest(abs(slope) * PER_WIDTH), 1e-30);
    let jump_per_slope = strain_rate * rough_recip(steepest);
    let weighted = total(stretch(gradient) * COMPRESSION_WEIGHTS);
    let compressed = strain_rate < 0 && select(weighted, expansion, AXISYMMETRIC) < 0;
    return select(real(0), 2.0 * slope_squared * jump_per_slope * jump_per_slope, compressed);
}
