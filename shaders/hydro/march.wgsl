// A step, or in 3D half of one, as a single kernel: the stages that its constants switch on,
// composed in registers. Only the state, and what the second half needs, goes through memory.
//
// Constants: the switches in `through_sweeps`; STARTS_STEP and ENDS_STEP; APRON_HIGH, whose y is how
// far the stages lag; HANDED_AXES, the mesh axes that the second half sweeps; CONSERVES_ENERGY;
// IS_FUSED, if it finds the next viscosity too; and UNROLLS.

#import hydro/clock
#import hydro/energy_fix
#import hydro/fused_viscosity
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

// With two layers a turn, less of what is carried moves from register to register. A Vulkan driver may
// round its two copies of the stages differently, so a layer must always meet the same one.
const LAYERS_A_TURN = select(1, 2, UNROLLS);

// A kernel that starts the step reads `start`, and the other `cell` and `high_flux`. A fused
// one reads `high_nodes` in place of the start's velocity and divergence.
struct Layer {
    start: Start,
    high_nodes: NodePair,
    cell: Cell,
    high_flux: Vector,
}

// The second half sweeps with the fluxes that the Lagrangian phase gives.
fn hand_on_fluxes(column: Column, y: i32, flux: Vector) {
    if !is_stored(column, y) { return; }
    let index = in_column(column, y);
    for (var slot = 0; slot < 2; slot++) { handed_on[in_field(slot, index)] = swap(flux)[HANDED_AXES[slot]]; }
}

// The cell that the sweeps begin with: that of layer y, or after the Lagrangian phase the one before.
fn unswept_cell(column: Column, y: i32, layer: Layer, dt: real) -> Cell {
    var cell = layer.cell;
    cell.growth = layer.high_flux - cell.flux;
    var start = layer.start;
    if IS_FUSED {
        start.velocity = low_nodes[0];
        start.divergence = divergence_under(layer.high_nodes, y);
    }
    if STARTS_STEP { cell = lagrange(start, vec3(column.start.x, y, column.start.z), dt); }
    if !ENDS_STEP { hand_on_fluxes(column, y - 1, cell.flux); }
    return cell;
}

// Takes layer y. A sweep along the column gives an earlier one.
fn through_sweeps(unswept: Cell, y: i32) -> Cell {
    var cell = unswept;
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
    if IS_FUSED {
        return Layer(Start(load_gas(index), Vector(), viscosity[index], 0), load_node_pair(column, y + 1), Cell(), Vector());
    }
    if STARTS_STEP { return Layer(load_start(index), NodePair(), Cell(), Vector()); }
    return Layer(Start(), NodePair(), load_handed_cell(index), load_fluxes(index, strides()));
}

var<private> flow_behind: Flow;

// Stores the `newest` cell, and returns layer y. With the energy fix that is the one before: the
// energy alone waits a layer for its heat, as the rest of the cell would take too many registers.
fn store_cell(column: Column, y: i32, newest: Cell) -> Flow {
    let flow = Flow(newest.gas, swap(newest.velocity));
    let own = y + i32(RETURNS_ENERGY);
    var finished = flow;
    if RETURNS_ENERGY {
        finished = flow_behind;
        flow_behind = flow;
        finished.gas.energy = energy_with_heat(newest);
        if is_stored(column, y) { new_state[in_field(ENERGY, in_column(column, y))] = finished.gas.energy; }
    } else if CONSERVES_ENERGY && is_stored(column, y) {
        handed_on[in_field(HANDED_LOSS, in_column(column, y))] = newest.loss;
    }
    post(flow, in_column(column, own), is_stored(column, own));
    return finished;
}

// Without a branch round the loads, NVIDIA's compiler moves them down to their use. And unless a
// layer that is still to be used is copied first, the wait for it is one for these loads too. Either
// costs a fifth of the speed.
fn load_ahead(column: Column, y: i32, otherwise: Layer) -> Layer {
    var next = otherwise;
    if y + 1 < column.end + APRON_HIGH.y { next = load_layer(column, y + 1); }
    return next;
}

// Takes layer y through the stages, and returns the next. Loading that early hides the wait for it.
// A fused step is long enough to do so once it has used this layer, which spares registers.
fn advance(column: Column, y: i32, layer: Layer, dt: real) -> Layer {
    var next = Layer();
    if !IS_FUSED { next = load_ahead(column, y, layer); }
    let unswept = unswept_cell(column, y, layer, dt);
    if IS_FUSED { next = load_ahead(column, y, next); }
    let finished = y - APRON_HIGH.y + i32(IS_FUSED);
    let flow = store_cell(column, finished, through_sweeps(unswept, y - i32(STARTS_STEP)));
    if IS_FUSED { examine_and_store(column, finished - 1, flow); }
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
    var column = find_column(group, lane);
    join_lanes(lane_index);

    let first = (column.start.y - APRON_LOW.y) & -LAYERS_A_TURN;
    if IS_FUSED { column = begin_fused_stages(column, first); }
    var layer = load_layer(column, first);
    for (var y = first; y < column.end + APRON_HIGH.y; y += LAYERS_A_TURN) {
        layer = advance(column, y, layer, dt);
        if UNROLLS { layer = advance(column, y + 1, layer, dt); }
        return_to_first_bank();
    }
    empty_outbox();
    if IS_FUSED { end_fused_stages(); }
}
