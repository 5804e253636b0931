// Under gravity, gas that is read at one height and used at another is carried there as if it rested.
// A plain copy would stir it.

#import bodies/placement
#import fields/ideal_gas
#import fields/stencil

// Cold gas cannot rest under gravity even within a cell.
const MOST_FALL = 0.3;

// The density or the pressure at a place, over that of `gas` which lies at `offset` from there.
fn thinning(gas: Gas, offset: Vector) -> real {
    if !HAS_GRAVITY { return 1; }
    let half_fall = clamp(0.5 * dot(offset, Vector(FALL)) * gas.density / pressure(gas), -MOST_FALL, MOST_FALL);
    return (1.0 - half_fall) / (1.0 + half_fall);
}

// The points round the place at `offset` from one of the same grid, within `reach` of it.
fn stencil_at(point: vec3<i32>, offset: Vector, reach: vec3<i32>) -> Stencil {
    let in_points = offset * PER_SPACING;
    let base = clamp(vec3<i32>(floor(in_points)), -reach, max(reach - 1, vec3(0)));
    return Stencil(at(point + base), in_points - Vector(base));
}

// The weight of a stencil's point, for a value to be used at `offset` before the stencil's place.
fn carried_weight(stencil: Stencil, index: i32, offset: Vector) -> real {
    let to_point = offset + (Vector(corner(index)) - stencil.fraction) * SPACING;
    return stencil_weight(stencil, index) * thinning(load_gas(stencil_index(stencil, index)), to_point);
}
