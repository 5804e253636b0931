// A step, or in 3D half of one, as a single kernel: the stages that its constants switch on,
// composed in registers. Only the state, and what the second half needs, goes through memory.
//
// Constants: the switches in `stages`; APRON_HIGH, whose y is how far the stages lag; STARTS_STEP and
// ENDS_STEP; HANDED_AXES, the mesh axes that the second half sweeps; CONSERVES_ENERGY; and UNROLLS.

#import fields/store
#import hydro/clock
#import hydro/energy_fix
#import hydro/lagrange
#import hydro/sweeps

var<storage, read> viscosity: array<real>;
var<storage, read> divergence: array<real>;
var<storage, read> clock: Clock;
// From the first half to the second: the fluxes on the two HANDED_AXES, and the loss so far.
var<storage, read> handed_in: array<real>;
var<storage, read_write> handed_on: array<real>;
const HANDED_LOSS = 2;
const RETURNS_ENERGY = CONSERVES_ENERGY && ENDS_STEP;

// With two layers a turn, less of what is carried moves from register to register. A compiler may
// round its two copies of the stages differently, so a layer must always meet the same one.
const LAYERS_A_TURN = select(1, 2, UNROLLS);

// A kernel that starts the step reads `start`, and the other `cell` and `high_flux`.
struct Layer {
    start: Start,
    cell: Cell,
    high_flux: Vector,
}

// `point` is the layer's, in local axes. A stage that looks along the column gives an earlier one.
fn stages(layer: Layer, point: vec3<i32>, dt: real) -> Cell {
    var cell = layer.cell;
    cell.growth = layer.high_flux - cell.flux;
    let y = point.y - i32(STARTS_STEP);
    if STARTS_STEP { cell = lagrange(layer.start, point, dt); }
    if SWEEPS_ACROSS_FIRST { cell = sweep_across(cell, y); }
    if SWEEPS_ALONG { cell = sweep_along(cell, y); }
    if SWEEPS_ACROSS_LAST { cell = sweep_across(cell, y - 2); }
    return cell;
}

// The handed fluxes at a cell's low faces, or at those `ahead` of them.
fn load_fluxes(index: i32, ahead: vec3<i32>) -> Vector {
    var flux = Vector();
    flux[HANDED_AXES.x] = handed_in[in_field(0, index + ahead[HANDED_AXES.x])];
    flux[HANDED_AXES.y] = handed_in[in_field(1, index + ahead[HANDED_AXES.y])];
    return swap(flux);
}

fn load_handed_cell(index: i32) -> Cell {
    var cell = Cell(load_gas(index), swap(load_velocity(index)), load_fluxes(index, vec3(0)), Vector(), 0, 0);
    if CONSERVES_ENERGY { cell.loss = handed_in[in_field(HANDED_LOSS, index)]; }
    return cell;
}

fn load_start(index: i32) -> Start {
    return Start(load_gas(index), swap(load_velocity(index)), viscosity[index], divergence[index]);
}

// Arithmetic on what is loaded would wait for it here, so that is left to the stages.
fn load_layer(column: Column, y: i32) -> Layer {
    let index = in_column(column, y);
    if STARTS_STEP { return Layer(load_start(index), Cell(), Vector()); }
    return Layer(Start(), load_handed_cell(index), load_fluxes(index, strides()));
}

fn store_cell(column: Column, y: i32, cell: Cell) {
    if !is_stored(column, y) { return; }
    let index = in_column(column, y);
    new_state[in_field(DENSITY, index)] = cell.gas.density;
    store_velocity(index, swap(cell.velocity));
    store_makeup(index, cell.gas.makeup);
    if !RETURNS_ENERGY { new_state[in_field(ENERGY, index)] = cell.gas.energy; }
    if ENDS_STEP { return; }
    handed_on[in_field(0, index)] = swap(cell.flux)[HANDED_AXES.x];
    handed_on[in_field(1, index)] = swap(cell.flux)[HANDED_AXES.y];
    if CONSERVES_ENERGY { handed_on[in_field(HANDED_LOSS, index)] = cell.loss; }
}

// The energy alone waits a layer for its heat. The rest of the cell would take too many registers.
fn store_with_heat(column: Column, y: i32, newest: Cell) {
    store_cell(column, y + 1, newest);
    let energy = energy_with_heat(newest);
    if is_stored(column, y) { new_state[in_field(ENERGY, in_column(column, y))] = energy; }
}

// Takes layer y through the stages, and returns the next. Loading that first hides the wait for it.
fn advance(column: Column, y: i32, layer: Layer, dt: real) -> Layer {
    var next = layer;
    // Without a branch round the loads, NVIDIA's compiler moves them down to their use, which
    // costs a fifth of the speed.
    if y + 1 < column.end + APRON_HIGH.y { next = load_layer(column, y + 1); }
    let cell = stages(layer, vec3(column.start.x, y, column.start.z), dt);
    if RETURNS_ENERGY {
        store_with_heat(column, y - APRON_HIGH.y, cell);
    } else {
        store_cell(column, y - APRON_HIGH.y, cell);
    }
    return next;
}

@compute @workgroup_size(LANES.x, LANES.z)
fn march(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_id) lane: vec3<u32>,
    @builtin(local_invocation_index) lane_index: u32,
) {
    if clock.phase != STEPPING || is_left_out(group) { return; }
    let dt = step_length();
    let column = find_column(group, lane);
    join_lanes(lane_index);

    let first = (column.start.y - APRON_LOW.y) & -LAYERS_A_TURN;
    var layer = load_layer(column, first);
    for (var y = first; y < column.end + APRON_HIGH.y; y += LAYERS_A_TURN) {
        layer = advance(column, y, layer, dt);
        if UNROLLS { layer = advance(column, y + 1, layer, dt); }
        return_to_first_bank();
    }
}
