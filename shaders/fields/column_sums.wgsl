// Adds up what the lanes of a marching kernel have found, into the launch's slot of `sums`.
//
// Constants: TOTALS, the sums in a slot.

#import fields/columns
#import fields/exact_sum

alias Totals = array<Sum, TOTALS>;

// One total at a time: workgroup memory comes out of the cache that the loads depend on.
var<workgroup> of_lanes: array<vec4<Whole>, WORKGROUP>;
var<workgroup> of_workgroup: array<vec4<Whole>, TOTALS>;
var<workgroup> windows: array<atomic<i32>, TOTALS>;

const_assert 0 == (WORKGROUP & (WORKGROUP - 1)) && TOTALS <= WORKGROUP;

fn add_totals(own: Totals, lane_index: u32) {
    let lane = i32(lane_index);
    var totals = own;
    if lane < TOTALS { atomicStore(&windows[lane], 0); }
    workgroupBarrier();
    for (var kind = 0; kind < TOTALS; kind++) { atomicMax(&windows[kind], totals[kind].window); }
    workgroupBarrier();
    for (var kind = 0; kind < TOTALS; kind++) {
        of_lanes[lane] = raised(totals[0], atomicLoad(&windows[kind])).limbs;
        for (var half = WORKGROUP / 2; half > 0; half /= 2) {
            workgroupBarrier();
            if lane < half { of_lanes[lane] += of_lanes[lane + half]; }
        }
        if lane == 0 { of_workgroup[kind] = of_lanes[0]; }
        workgroupBarrier();
        // Indexing by `kind` would move the totals out of registers.
        for (var next = 1; next < TOTALS; next++) { totals[next - 1] = totals[next]; }
    }
    for (var word = lane; word < 4 * TOTALS; word += WORKGROUP) {
        let kind = word / 4;
        add_limb(launch.slot * TOTALS + kind, Sum(of_workgroup[kind], atomicLoad(&windows[kind])), word & 3);
    }
}
