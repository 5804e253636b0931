// The share of a place that bodies fill.

#import fields/stencil

var<storage, read> solid_fraction: array<real>;

// At `offset` from the middle of a cell, counted in cells. Those beyond a side have none of their own.
fn solid_fraction_at(cell: vec3<i32>, offset: Vector) -> real {
    let below = floor(offset);
    let weights = Stencil(0, offset - below);
    var sum: real = 0;
    for (var index = 0; index < CORNERS; index++) {
        let point = cell + vec3<i32>(below) + corner(index);
        sum += stencil_weight(weights, index) * solid_fraction[at(nearest_cell(point))];
    }
    return sum;
}
