// The two extra stages of a fused 2D step. One finds the divergence of the state that it reads,
// and the other the viscosity and the rates of the state that it writes. The gas has no make-up.
//
// Constants: HALO; FIRST_MARCHED and END_MARCHED, the cells of the mesh that are clear of its strips;
// and PARKS_CARRY, if the registers cannot hold what the second stage carries.

#import hydro/lanes
#import hydro/rates

var<storage, read_write> new_viscosity: array<real>;

// A node's velocity, and that of the next along x.
alias NodePair = array<Vector, 2>;
var<private> low_nodes: NodePair;

// Each lane keeps its tallies out of the registers, and after them perhaps what it carries.
const RATES = 3;
const CARRIED = 8;
var<workgroup> parked: array<real, select(1, (RATES + CARRIED * i32(PARKS_CARRY)) * WORKGROUP, IS_FUSED)>;
var<workgroup> bad_cells: array<u64, select(1, WORKGROUP, IS_FUSED)>;
var<private> carried: array<real, CARRIED>;

fn parking(slot: i32) -> i32 {
    return own_lane + slot * WORKGROUP;
}

// Gives the value that this slot was given a layer ago.
fn delayed(slot: i32, value: real) -> real {
    var earlier = carried[slot];
    carried[slot] = value;
    if PARKS_CARRY {
        earlier = parked[parking(RATES + slot)];
        parked[parking(RATES + slot)] = value;
    }
    return earlier;
}

fn delayed_vector(slot: i32, v: Vector) -> Vector {
    return Vector(delayed(slot, v.x), delayed(slot + 1, v.y), 0);
}

fn load_node_pair(column: Column, y: i32) -> NodePair {
    let index = in_column(column, y);
    return NodePair(load_velocity(index), load_velocity(index + 1));
}

// Readies both stages to begin with layer y, and gives the column to march.
fn begin_fused_stages(column: Column, y: i32) -> Column {
    open_rates(u32(own_lane));
    for (var kind = 0; kind < RATES; kind++) { parked[parking(kind)] = 0; }
    bad_cells[own_lane] = 0lu;
    // A tile's last ghost has no node beyond it, and feeds nothing stored.
    var kept = column;
    kept.base = min(column.base, launch.tile_extent.x - 2);
    low_nodes = load_node_pair(kept, y);
    return kept;
}

// Takes the nodes above the cell of layer y.
fn divergence_under(high_nodes: NodePair, y: i32) -> real {
    let low = face_between(low_nodes[0], low_nodes[1]);
    low_nodes = high_nodes;
    return divergence_between(low, face_between(high_nodes[0], high_nodes[1]), y);
}

// The part of a column whose neighbours the kernel makes too, and no halo or side then changes.
fn examined_part(column: Column) -> Column {
    let first = max(launch.tile_origin + HALO, FIRST_MARCHED) + 1;
    let end = min(launch.tile_origin + launch.tile_extent - HALO, END_MARCHED) - 1;
    let start = vec3(column.start.x, max(column.start.y, first.y), 0);
    let stores = column.stores & (start.x >= first.x) & (start.x < end.x);
    return Column(start, max(min(column.end, end.y), start.y), stores, column.base);
}

// Stores the viscosity of layer y of the new state and tallies its rates, given the layer `above`.
fn examine_and_store(column: Column, y: i32, above: Flow) {
    let pressure_above = pressure(above.gas);
    share(0, pressure_above);
    share_vector(1, above.velocity);
    publish();

    let high = face_between(above.velocity, vector_beside(1, 1));
    let gas = Gas(delayed(0, above.gas.density), delayed(1, above.gas.energy), Makeup());
    let low = Face(delayed_vector(2, high.sum), delayed_vector(4, high.along_x), Vector());
    let differences = Vector(delayed(6, beside(0, 1) - beside(0, -1)), pressure_above - delayed(7, pressure(gas)), 0);
    let found = examine(gas, differences, low, high, y);
    if !is_stored(examined_part(column), y) { return; }
    new_viscosity[in_column(column, y)] = gas.density * found.specific_q;

    let own = cell_rates(gas, found, y);
    for (var kind = 0; kind < RATES; kind++) {
        if own[kind] > parked[parking(kind)] { parked[parking(kind)] = own[kind]; }
    }
    if !is_ordinary(gas, found) { bad_cells[own_lane] = max(bad_cells[own_lane], blame(vec3(column.start.x, y, 0), gas, found)); }
}

fn end_fused_stages() {
    var maxima = Vector();
    for (var kind = 0; kind < RATES; kind++) { maxima[kind] = parked[parking(kind)]; }
    report_rates(Tally(maxima, bad_cells[own_lane]), u32(own_lane));
}
