// The pressure that a wall's peak is taken of. It has no viscosity, which spikes in the cells of a
// slanted wall as a shock meets it.
//
// Constants: BODIES_MOVE and LOAD_REACH; and DRY, the solid fraction of a place without gas.

#import bodies/atmosphere
#import bodies/solid_fraction

// At `offset` from the middle of the cell, for a wall that lies `rise` beneath. It is 0 under a body.
fn gauge_pressure(cell: vec3<i32>, offset: Vector, rise: Vector) -> real {
    if BODIES_MOVE && solid_fraction_at(cell, offset * PER_SPACING) >= DRY { return 0; }
    let gas = interpolated_gas(stencil_at(cell, offset, LOAD_REACH));
    return pressure(gas) * thinning(gas, rise);
}
