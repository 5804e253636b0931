// Looks on while the loads are measured. It keeps the elements of the bodies whose surface is asked
// for, and sums the load on each of their named parts, the `surface_patches`. A part's record is the
// TERMS of its load, and then its area.
//
// It goes with the file that finds the walls' elements. Each box of its table has the tag 2 n for
// number n of `watched`, or 2 n + 1 for that body's base, and has channels if its elements are kept.
//
// Constants: SURFACE_PATCHES, their count; the first channel of an element's AREA, OFFSET,
// STRESS_OF_ELEMENT, and then its YIELDING if the body moves, or else its EXPOSURE if KEEPS_EXPOSURE.

#import bodies/gauge
#import bodies/load_sums
#import bodies/wall_probe
#import fields/exposure

struct Watched {
    body: i32,
    // Its part of `surface_patches`.
    first: i32,
    end: i32,
}

// In the shape's own axes, from the pivot.
struct SurfacePatch {
    low: vec3<Double>,
    least_cosine: Double,
    high: vec3<Double>,
    direction: vec3<Double>,
}

var<storage, read> watched: array<Watched>;
var<storage, read> surface_patches: array<SurfacePatch>;
var<storage, read_write> elements: array<real>;

// Each lane's area in the part that is being summed.
var<workgroup> areas: array<real, PATCH_LANES>;

// A face this near to a side of a patch's box, and this nearly along it, lies in it.
const ON_A_SIDE = 0.25;
const ALONG_A_SIDE = 0.999;

// From the middle of the cell to the element. It is along the area, which leaves the torque as it is.
fn offset_of(element: Element) -> Vector {
    let squared = dot(element.area, element.area);
    if squared == 0 { return Vector(); }
    let way = element.area / sqrt(squared);
    // It stops short of a surface that it would only graze.
    let cosine = dot(element.surface.normal, way);
    return -clamp(element.surface.distance, -2, 2) * cosine / max(cosine * cosine, 0.25) * way;
}

fn write_vector(task: Task, channel: i32, v: Vector) {
    for (var axis = 0; axis < DIM; axis++) { elements[in_flat_buffer(task, channel + axis)] = v[axis]; }
}

// A moving body may hide an element for a while, and that only ends its phase.
fn keep_exposure(task: Task, body: i32, element: Element) {
    var p: real = 0;
    if dot(element.area, element.area) > 0 {
        let normal = element.surface.normal;
        p = gauge_pressure(task.point, (PROBE_HEIGHT - clamp(element.surface.distance, -1.5, 2)) * normal, PROBE_HEIGHT * normal);
    }
    let stress = select(real(0), element.stress + narrow(bodies[body].reference_pressure), p > 0);
    let peak = in_flat_buffer(task, EXPOSURE);
    let open = in_flat_buffer(task, EXPOSURE + 1);
    let past = in_flat_buffer(task, EXPOSURE + 2);
    let after = exposed(Exposure(0, 0, elements[open], elements[past]), stress, 0, step_length());
    elements[peak] = greater(elements[peak], p);
    elements[open] = after.open_impulse;
    elements[past] = after.past_impulse;
}

fn keep_element(task: Task, body: i32, element: Element) {
    let squared = dot(element.area, element.area);
    write_vector(task, AREA, select(element.area, Vector(), squared == 0));
    if KEEPS_EXPOSURE && bodies[body].moves == 0 { keep_exposure(task, body, element); }
    if squared == 0 { return; }
    write_vector(task, OFFSET, offset_of(element));
    elements[in_flat_buffer(task, STRESS_OF_ELEMENT)] = element.stress;
    if bodies[body].moves == 0 { return; }
    // The stress that the layer of gas takes for each acceleration, which only the host will know.
    var lever = element.share.lever;
    let along_area = element.share.mass * dot(linear_part(lever), element.area) / squared;
    for (var freedom = 0; freedom < FREEDOMS; freedom++) {
        elements[in_flat_buffer(task, YIELDING + freedom)] = along_area * lever[freedom];
    }
}

// An element as its body's own axes see it.
struct OwnElement {
    middle: Vector,
    normal: Vector,
    width: Vector,
}

fn in_own_axes(body: i32, cell: vec3<i32>, element: Element) -> OwnElement {
    let rotation = rotation_of(body);
    let back = vec4(-rotation.xyz, rotation.w);
    let normal = rotated(back, element.surface.normal);
    var width = Vector();
    for (var axis = 0; axis < DIM; axis++) {
        let across = SPACING * rotated(rotation, Vector(unit(axis)));
        width[axis] = sqrt(dot(across, across) * max(1.0 - normal[axis] * normal[axis], 0));
    }
    let arm = squeezed_arm_to(body, cell_position(cell), Vector(1)) + offset_of(element);
    return OwnElement(rotated(back, arm), normal, width);
}

// Boxes that abut share an element that lies across their border, so no area is lost or counted twice.
fn share_within(part: SurfacePatch, seen: OwnElement) -> real {
    if dot(seen.normal, narrow_vector(part.direction)) < narrow(part.least_cosine) { return 0; }
    let low = narrow_vector(part.low) - seen.middle;
    let high = narrow_vector(part.high) - seen.middle;
    var share: real = 1;
    for (var axis = 0; axis < DIM; axis++) {
        if abs(seen.normal[axis]) > ALONG_A_SIDE {
            share *= real(low[axis] < ON_A_SIDE && high[axis] > -ON_A_SIDE);
        } else {
            let half = 0.5 * seen.width[axis];
            share *= (clamp(high[axis], -half, half) - clamp(low[axis], -half, half)) / seen.width[axis];
        }
    }
    return share;
}

fn part_of(whole: Share, share: real) -> Share {
    var part = whole;
    for (var freedom = 0; freedom < FREEDOMS; freedom++) { part.load[freedom] *= share; }
    part.mass *= share;
    return part;
}

fn quarter_of_areas(quarter: i32) -> Sum {
    var sum = Sum();
    for (var lane = quarter; lane < PATCH_LANES; lane += 4) { sum = plus_term(sum, areas[lane]); }
    return sum;
}

@compute @workgroup_size(PATCH_LANES)
fn measure_surfaces(invocation: Invocation) {
    if clock.phase != STEPPING { return; }
    let task = find_task(invocation);
    let subject = watched[task.entry.tag >> 1];
    var element = Element();
    if task.exists { element = element_at(subject.body, task.point, (task.entry.tag & 1) == 1); }
    if task.exists && task.entry.channels > 0 { keep_element(task, subject.body, element); }

    var seen = OwnElement();
    if element.exists { seen = in_own_axes(subject.body, task.point, element); }
    let lane = i32(invocation.lane);
    for (var number = subject.first; number < subject.end; number++) {
        if lane == 0 { atomicStore(&share_count, 0); }
        workgroupBarrier();
        var share: real = 0;
        if element.exists { share = share_within(surface_patches[number], seen); }
        if share > 0 { keep_share(part_of(element.share, share)); }
        areas[lane] = share * sqrt(dot(element.area, element.area));
        workgroupBarrier();
        let count = atomicLoad(&share_count);
        let term = lane / 4;
        if term < TERMS { quarters[lane] = quarter_of_term(term, lane & 3, count); }
        if term == TERMS && count > 0 { quarters[lane] = quarter_of_areas(lane & 3); }
        workgroupBarrier();
        if count > 0 && term <= TERMS {
            add_limb((launch.slot * SURFACE_PATCHES + number) * (TERMS + 1) + term, sum_of_quarters(term), lane & 3);
        }
    }
}
