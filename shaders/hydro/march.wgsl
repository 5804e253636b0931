// A step, or in 3D half of one, as a single kernel: the stages that its constants switch on,
// composed in registers. Only the state, and what the second half needs, goes through memory.
//
// Constants: the switches in `stages`; RIM_HIGH, whose y is how far the stages lag; STARTS_STEP and
// ENDS_STEP; HANDED_AXES, the mesh axes that the second half sweeps; and CONSERVE_ENERGY.

@group(0) @binding(2) var<storage, read> viscosity: array<real>;
@group(0) @binding(3) var<storage, read> clock: Clock;
// From the first half to the second: the fluxes on the two HANDED_AXES, and the loss so far.
@group(0) @binding(4) var<storage, read> handed_in: array<real>;
@group(0) @binding(5) var<storage, read_write> handed_on: array<real>;
const HANDED_LOSS = 2;

// A kernel that starts the step reads `start`, and the other `cell`.
struct Layer {
    start: Start,
    cell: Cell,
}

fn stages(layer: Layer, dt: real) -> Cell {
    var cell = layer.cell;
    if STARTS_STEP { cell = lagrange(layer.start, dt); }
    if SWEEPS_ACROSS_FIRST { cell = sweep_across(cell); }
    if SWEEPS_ALONG { cell = sweep_along(cell); }
    if SWEEPS_ACROSS_LAST { cell = sweep_across(cell); }
    if ENDS_STEP && CONSERVE_ENERGY { cell = return_lost_energy(cell); }
    finish_layer();
    return cell;
}

// The handed fluxes at a cell's low faces, or at those `ahead` of them, in mesh axes.
fn load_fluxes(index: i32, ahead: vec3<i32>) -> Vector {
    var flux = Vector();
    flux[HANDED_AXES.x] = handed_in[in_field(0, index + ahead[HANDED_AXES.x])];
    flux[HANDED_AXES.y] = handed_in[in_field(1, index + ahead[HANDED_AXES.y])];
    return flux;
}

fn load_handed_cell(index: i32) -> Cell {
    let flux = load_fluxes(index, vec3(0));
    let growth = load_fluxes(index, strides()) - flux;
    var cell = Cell(load_gas(index), swap(load_velocity(index)), swap(flux), swap(growth), 0, 0);
    if CONSERVE_ENERGY { cell.loss = handed_in[in_field(HANDED_LOSS, index)]; }
    return cell;
}

fn load_layer(index: i32) -> Layer {
    var layer: Layer;
    if STARTS_STEP {
        layer.start = start_of(load_gas(index), viscosity[index], load_face(index + local_strides().y));
    } else {
        layer.cell = load_handed_cell(index);
    }
    return layer;
}

fn store_cell(index: i32, cell: Cell) {
    store_gas(index, cell.gas);
    store_velocity(index, swap(cell.velocity));
    if ENDS_STEP { return; }
    handed_on[in_field(0, index)] = swap(cell.flux)[HANDED_AXES.x];
    handed_on[in_field(1, index)] = swap(cell.flux)[HANDED_AXES.y];
    if CONSERVE_ENERGY { handed_on[in_field(HANDED_LOSS, index)] = cell.loss; }
}

@compute @workgroup_size(LANES.x, LANES.z)
fn march(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_id) lane: vec3<u32>,
    @builtin(local_invocation_index) lane_index: u32,
) {
    if clock.phase != STEPPING || is_left_to_other_launch(group) { return; }
    let dt = step_length();
    let column = find_column(group, lane);
    join_lanes(lane_index);

    let first = column.start.y - RIM_LOW.y;
    if STARTS_STEP { lagrange_behind.start = load_layer(in_column(column, first - 1)).start; }
    // Loading a layer ahead hides the wait for memory behind the arithmetic.
    var next = load_layer(in_column(column, first));
    for (var y = first; y < column.end + RIM_HIGH.y; y++) {
        let layer = next;
        next = load_layer(in_column(column, y + 1));
        let cell = stages(layer, dt);
        let finished = y - RIM_HIGH.y;
        if column.stores && finished >= column.start.y { store_cell(in_column(column, finished), cell); }
    }
}
