// Force and torque on each body, as an exact sum over the cells of its surface, with the mass of
// the layer of gas between the surface and where the pressure is read.
//
// The file that imports this says what the `element_at` a cell is, and what the `stress_at` one.
// A record is a header of (id + 1, slot) and TERMS sums. A slot has RECORDS_PER_STEP records.
//
// Constants: LOAD_REACH, as FILL_REACH but for the probe; and TERMS, which is FREEDOMS unless the
// layer's mass is needed too.

#import bodies/atmosphere
#import bodies/lever
#import fields/exact_sum
#import fields/geometry
#import fields/ideal_gas
#import fields/patches
#import hydro/clock

var<storage, read> state: array<real>;
var<storage, read> clock: Clock;

// Each sum takes four lanes. They add a quarter of its terms each, and then store a limb each.
// A surface patch has one more sum, its area.
const_assert 4 * (TERMS + 1) <= PATCH_LANES;

const PROBE_HEIGHT = 0.5;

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

// The stress on the wall above `reference`, and the density just off it. Last is how much of that
// stress is the weight of gas between the middle of the cell and the wall.
fn probe(cell: vec3<i32>, surface: Surface, reference: real) -> Vector {
    let depth = min(-surface.distance, 1.5);
    return probe_at(cell, (depth + PROBE_HEIGHT) * surface.normal, -depth * surface.normal, reference);
}

// The same, read at `offset` from the middle of the cell, which itself lies `off_wall` from the wall.
fn probe_at(cell: vec3<i32>, offset: Vector, off_wall: Vector, reference: real) -> Vector {
    let stencil = stencil_at(cell, offset, LOAD_REACH);
    var stress = -reference;
    var density: real = 0;
    for (var index = 0; index < CORNERS; index++) {
        let probed = stencil_index(stencil, index);
        stress += carried_weight(stencil, index, offset) * stress_at(probed);
        density += stencil_weight(stencil, index) * load_gas(probed).density;
    }
    if !HAS_GRAVITY { return Vector(stress, density, 0); }
    let weight = (stress + reference) * (thinning(interpolated_gas(stencil), off_wall) - 1.0);
    return Vector(stress + weight, density, weight);
}

fn probe_both_walls(cell: vec3<i32>, surface: Surface, reference: real) -> Vector {
    let probed = probe(cell, surface, reference);
    if !is_ridge(surface) { return probed; }
    return 0.5 * (probed + probe(cell, other_wall(surface), reference));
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

@compute @workgroup_size(PATCH_LANES)
fn body_loads(invocation: Invocation) {
    if clock.phase != STEPPING { return; }
    let task = find_task(invocation);
    let body = task.entry.tag;
    let lane = i32(invocation.lane);
    if lane == 0 { atomicStore(&share_count, 0); }
    workgroupBarrier();
    if task.exists {
        // A patch with a channel stands for a base.
        let element = element_at(body, task.point, task.entry.channels > 0);
        if element.exists { keep_share(element.share); }
    }
    workgroupBarrier();

    let count = atomicLoad(&share_count);
    let term = lane / 4;
    if term < TERMS { quarters[lane] = quarter_of_term(term, lane & 3, count); }
    workgroupBarrier();

    if count == 0 || term >= TERMS { return; }
    let header = (launch.slot * RECORDS_PER_STEP + poses[body].record) * (1 + TERMS);
    if lane < 2 { atomicStore(&sums[header].words[lane], u64(select(launch.slot, bodies[body].id + 1, lane == 0))); }
    add_limb(header + 1 + term, sum_of_quarters(term), lane & 3);
}
