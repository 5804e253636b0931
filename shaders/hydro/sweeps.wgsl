// The remap as marching stages: a sweep across the lanes, and one along the columns.
//
// Constants: ACROSS, the local axis of the first kind, and LATER_ACROSS and LATER_ALONG, the local
// axes still to be swept after each.

#import hydro/advection
#import hydro/outbox

// What passes between stages: a cell, its low node, and on each axis the volume that enters
// through its low face and its net growth.
struct Cell {
    gas: Gas,
    velocity: Vector,
    flux: Vector,
    growth: Vector,
    // The node's `loss` in the sweeps so far, and its mass after the latest.
    loss: real,
    per_node_mass: real,
}

fn volume_after(cell: Cell, y: i32, later: vec3<bool>) -> real {
    var volume = cell_size(y);
    if later.x { volume += cell.growth.x; }
    if later.y { volume += cell.growth.y; }
    if later.z { volume += cell.growth.z; }
    return volume;
}

// The cell of layer y, once these fluxes have passed its faces and its node is `node`.
fn swept(cell: Cell, y: i32, mass: real, faces: array<FaceFlux, 2>, node: RemappedNode, later: vec3<bool>) -> Cell {
    let volume = volume_after(cell, y, later);
    var gas = remapped_gas(cell.gas, mass, volume, faces[0], faces[1]);
    if AXISYMMETRIC || any(later) { gas.density *= recip(volume); }
    return Cell(gas, node.velocity, cell.flux, cell.growth, cell.loss + node.loss, node.per_mass);
}

// The offsets of the next lane along the sweep, and of the one beside it in 3D.
const NEXT = select(ROW, 1, ACROSS == 0);
const ASIDE = select(1, ROW, ACROSS == 0);

// From sums over two layers, those over the cells (or faces) round this node (or link) and the next.
fn sums_across(channel: i32, own: real) -> vec2<real> {
    return vec2(pair_beside(channel, -NEXT, -ASIDE), pair_beside(channel, NEXT, -ASIDE))
        + paired(channel, own, 0, -ASIDE);
}

// The offsets of the lanes along the flow between the lane at `low` and the next. Choosing where
// to read costs less than choosing among values.
fn lanes_along_flow(low: i32, flux: real) -> vec3<i32> {
    if !TESTS_SIGN_BIT { return low + NEXT * select(vec3(2, 1, 0), vec3(-1, 0, 1), is_forward(flux)); }
    let backward = i32(u32(leading_bits(flux)) >> 31);
    return low + NEXT * (vec3(-1, 0, 1) + backward * vec3(3, 1, -1));
}

// The channels after those of a face's fluxes and a velocity.
const MAKEUP_CHANNEL = 2 + DIM;

fn share_makeup(makeup: Makeup) {
    for (var part = 0; part < PARTS; part++) { share(MAKEUP_CHANNEL + part, makeup[part]); }
}

fn makeup_beside(offset: i32) -> Makeup {
    var makeup = Makeup();
    for (var part = 0; part < PARTS; part++) { makeup[part] = beside(MAKEUP_CHANNEL + part, offset); }
    return makeup;
}

fn gas_beside(offset: i32) -> Gas {
    return Gas(beside(0, offset), beside(1, offset), makeup_beside(offset));
}

var<private> mass_behind: real;
var<private> mass_flux_behind: real;

// Takes and returns layer y.
fn sweep_across(cell: Cell, y: i32) -> Cell {
    let mass = cell.gas.density * (volume_after(cell, y, LATER_ACROSS) + cell.growth[ACROSS]);
    let mass_sum = mass + mass_behind;
    share(0, cell.gas.density);
    share(1, cell.gas.energy);
    share(2, mass);
    share(3, mass_sum);
    share_makeup(cell.gas.makeup);
    publish_and_store();

    let cells = lanes_along_flow(-NEXT, cell.flux[ACROSS]);
    let low = face_flux(cell.flux[ACROSS], gas_beside(cells.x), gas_beside(cells.y), gas_beside(cells.z), beside(2, cells.y));
    let node_masses = sums_across(3, mass_sum);
    let flux_sum = low.mass + mass_flux_behind;
    share(0, flux_sum);
    share_vector(1, cell.velocity);
    publish_and_store();

    let link_fluxes = sums_across(0, flux_sum);
    let nodes = lanes_along_flow(0, link_fluxes.y);
    let high_momentum = momentum_flux(
        link_fluxes.y,
        vector_beside(1, nodes.x),
        vector_beside(1, nodes.y),
        vector_beside(1, nodes.z),
        node_masses,
    );
    share(0, low.mass);
    share(1, low.energy);
    share_vector(2, high_momentum.velocity);
    share_makeup(low.makeup);
    publish_and_store();

    mass_behind = mass;
    mass_flux_behind = low.mass;
    let high = FaceFlux(cell.flux[ACROSS] + cell.growth[ACROSS], beside(0, NEXT), beside(1, NEXT), makeup_beside(NEXT));
    let low_momentum = MomentumFlux(link_fluxes.x, vector_beside(2, -NEXT));
    let node = remapped_node(cell.velocity, node_masses.x, 0, low_momentum, high_momentum);
    return swept(cell, y, mass, array(low, high), node, LATER_ACROSS);
}

// What the sweep along the columns found for layer y - 2.
struct AlongCarry {
    mass: real,
    low: FaceFlux,
    node_mass: real,
    low_momentum: MomentumFlux,
}
var<private> along_behind: AlongCarry;
// Layers y - 3, y - 2 and y - 1.
var<private> passed: array<Cell, 3>;

// Takes layer y and returns layer y - 2.
fn sweep_along(newest: Cell, y: i32) -> Cell {
    let behind = along_behind;
    let cell = passed[1];
    let ahead = passed[2];
    let mass_ahead = ahead.gas.density * (volume_after(ahead, y - 1, LATER_ALONG) + ahead.growth.y);
    let cells = array(passed[0].gas, cell.gas, ahead.gas, newest.gas);
    let high = face_flux_among(ahead.flux.y, cells, vec2(behind.mass, mass_ahead));
    let mass_sum = mass_ahead + behind.mass;
    let flux_sum = high.mass + behind.low.mass;
    share(0, mass_sum);
    share(1, flux_sum);
    publish_and_store();

    let node_masses = vec2(behind.node_mass, sum_round(0, mass_sum, -1));
    let nodes = array(passed[0].velocity, cell.velocity, ahead.velocity, newest.velocity);
    let high_momentum = momentum_flux_among(sum_round(1, flux_sum, -1), nodes, node_masses);
    passed = array(cell, ahead, newest);
    along_behind = AlongCarry(mass_ahead, high, node_masses.y, high_momentum);

    let node = remapped_node(cell.velocity, node_masses.x, withheld_share(y - 2), behind.low_momentum, high_momentum);
    return swept(cell, y - 2, behind.mass, array(behind.low, high), node, LATER_ALONG);
}
