// The elements of a body's surface, and a workgroup's exact sum of their force and torque. With those
// goes the mass of the layer of gas between the surface and where the pressure is read.
//
// The file that imports this says what the `element_at` a cell is.
//
// Constants: TERMS, which is FREEDOMS unless the layer's mass is needed too.

#import bodies/lever
#import bodies/placement
#import fields/exact_sum
#import fields/patches
#import hydro/clock

var<storage, read> clock: Clock;

// Each sum takes four lanes. They add a quarter of its terms each, and then store a limb each.
// A surface patch has one more sum, its area.
const_assert 4 * (TERMS + 1) <= PATCH_LANES;

// One cell's share. Its layer mass is `mass` times the outer product of `lever` with itself.
struct Share {
    load: Lever,
    lever: Lever,
    mass: real,
}

// A cell's piece of a body's surface.
struct Element {
    share: Share,
    // It points into the body.
    area: Vector,
    // Above the body's reference pressure.
    stress: real,
    // Where it lies from the middle of the cell, and the way that it faces.
    surface: Surface,
    exists: bool,
}

// The axes whose sides give a free body a base. A radial push on one would cancel.
const HAS_BASES = vec3(true, !AXISYMMETRIC, true);

// That of a free body's base, which lies on a side.
fn surface_of_base(area: Vector) -> Surface {
    let normal = -area / sqrt(dot(area, area));
    return Surface(-0.5 * dot(abs(normal), SPACING), normal, Vector());
}

var<workgroup> shares: array<Share, PATCH_LANES>;
// The lanes that have one, in any order: the sums are exact.
var<workgroup> share_count: atomic<i32>;
var<workgroup> quarters: array<Sum, 4 * (TERMS + 1)>;

fn keep_share(share: Share) {
    var kept = share;
    // Round a whole revolution, all but the push along the axis cancels.
    if AXISYMMETRIC {
        kept.load = lever_of(Vector(share.load[0], 0, 0), Vector());
        kept.lever = lever_of(Vector(share.lever[0], 0, 0), Vector());
    }
    shares[atomicAdd(&share_count, 1)] = kept;
}

// After the load comes the lower triangle of the layer mass, row by row.
fn quarter_of_term(term: i32, quarter: i32, count: i32) -> Sum {
    var row = 0;
    var column = term - FREEDOMS;
    while column > row {
        row++;
        column -= row;
    }
    var sum = Sum();
    for (var index = quarter; index < count; index += 4) {
        var value = shares[index].load[min(term, FREEDOMS - 1)];
        if column >= 0 { value = shares[index].mass * shares[index].lever[row] * shares[index].lever[column]; }
        sum = plus_term(sum, value);
    }
    return sum;
}

fn sum_of_quarters(term: i32) -> Sum {
    var sum = quarters[4 * term];
    for (var quarter = 1; quarter < 4; quarter++) { sum = plus_sum(sum, quarters[4 * term + quarter]); }
    return sum;
}
