// Takes the strips along the walls through some phases of a step, with a workgroup for each piece.
// Phase 0 is the Lagrangian one, and the sweeps follow.
//
// Constants: SWEPT_AXES, in the step's order; and IS_LAST_PASS, if the result goes where the marching
// kernel's does.

#import hydro/compat/lagrange
#import hydro/compat/sweep

var<storage, read> pieces: array<Piece>;
var<storage, read_write> handed_on: array<real>;

fn through_sweep(sweep: i32, flow: Flow) -> Flow {
    let phase = 1 + sweep;
    if phase < FIRST_PHASE || phase >= END_PHASE { return flow; }
    if phase > FIRST_PHASE {
        keep_flow(flow);
        workgroupBarrier();
    }
    return wall_sweep(sweep);
}

@compute @workgroup_size(PIECE_LANES)
fn wall_strips(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    let own = pieces[number_in_grid(group, groups)];
    if clock.phase != STEPPING || own.lanes.count == 0 { return; }
    let size = vec3<u32>(own.lanes.size);
    let row = lane / size.x;
    piece = own;
    own_lane = lane;
    here = AXES * (own.lanes.first + vec3<i32>(vec3(lane - row * size.x, row % size.y, row / size.y)));

    var flow = Flow();
    if FIRST_PHASE == 0 { flow = wall_lagrange(); }
    // In a loop the axes might not be known to the compiler.
    flow = through_sweep(2, through_sweep(1, through_sweep(0, flow)));
    if !is_stored() { return; }
    if !IS_LAST_PASS {
        keep_flow(flow);
        return;
    }
    if all(here < CELLS) { store_gas(at(here), flow.gas); }
    store_velocity(at(here), flow.velocity);
    const SWEEPS_DONE = END_PHASE - 1;
    for (var sweep = SWEEPS_DONE; sweep < DIM; sweep++) {
        handed_on[in_field(sweep - SWEEPS_DONE, at(here))] = fetch(VOLUME_FLUXES + sweep, here);
    }
}
