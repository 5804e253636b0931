// In 2D the step can do most of the viscosity's pass, as two more marching stages. One finds the
// divergence of the state that it reads, and the other the viscosity and rates of the state that it writes.
//
// Constants: HALO, and FIRST_MARCHED and END_MARCHED, the cells of the mesh that are clear of its strips.

#import hydro/lanes
#import hydro/rates

var<storage, read_write> new_viscosity: array<real>;

// A node's velocity, and that of the next along x.
alias NodePair = array<Vector, 2>;
var<private> low_nodes: NodePair;

fn load_node_pair(column: Column, y: i32) -> NodePair {
    let index = in_column(column, y);
    return NodePair(load_velocity(index), load_velocity(min(index + 1, launch.field_length - 1)));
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

// What is known of the cell of layer y - 1.
struct ViscosityCarry {
    gas: Gas,
    low: Face,
    pressure_rise_along_x: real,
    pressure_below: real,
}
var<private> viscosity_behind: ViscosityCarry;

// Takes layer y of the new state, and examines layer y - 1.
fn store_viscosity(column: Column, y: i32, flow: Flow) {
    let behind = viscosity_behind;
    let p = pressure(flow.gas);
    share(0, p);
    share_vector(1, flow.velocity);
    publish();

    let high = face_between(flow.velocity, vector_beside(1, 1));
    viscosity_behind = ViscosityCarry(flow.gas, high, beside(0, 1) - beside(0, -1), pressure(behind.gas));
    let differences = Vector(behind.pressure_rise_along_x, p - behind.pressure_below, 0);
    let found = examine(behind.gas, differences, behind.low, high, y - 1);
    if !is_stored(examined_part(column), y - 1) { return; }
    new_viscosity[in_column(column, y - 1)] = found.q;
    tally_rates(found);
    tally_faults(vec3(column.start.x, y - 1, 0), behind.gas, found);
}
