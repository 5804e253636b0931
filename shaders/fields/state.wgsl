// The fields of the state, as the table in `problem/state.rs` lists them.
//
// Constants: FIELDS, their count; the numbers DENSITY, ENERGY and VELOCITY_X; HAS_TRACER and
// HAS_SEVERAL_GASES; REMAPS_BY_VOLUME, if the remap carries the energy with the volume and not the mass;
// and, with a bit for each field, CELL_FIELDS and on each axis the COMPONENT_FIELDS along it.

#import fields/mesh

// The components of the velocity follow one another, and so do the parts of the make-up.
const VELOCITY = VELOCITY_X;
const MAKEUP = VELOCITY + DIM;
const GAS_FIELDS = MAKEUP + PARTS;
// With moving conservative walls: the volume that a cell's gas takes beyond what the bodies leave it,
// as a share of the cell.
const SURPLUS = GAS_FIELDS;

// What a gas is made of, as far as the problem tells gases apart: the tracer's share of its mass,
// and its heat capacity, 1 / (gamma - 1). Only the first PARTS exist.
alias Makeup = vec2<real>;
const PARTS = i32(HAS_TRACER) + i32(HAS_SEVERAL_GASES);
const TRACER = 0;
const HEAT_CAPACITY = i32(HAS_TRACER);

// What a cell holds. Its energy is internal, and per unit mass.
struct Gas {
    density: real,
    energy: real,
    makeup: Makeup,
}

// A cell and its low node.
struct Flow {
    gas: Gas,
    velocity: Vector,
}

// Every field of the state at one point.
alias Values = array<real, FIELDS>;

fn flow_of(values: Values) -> Flow {
    var flow = Flow(Gas(values[DENSITY], values[ENERGY], Makeup()), Vector());
    for (var part = 0; part < PARTS; part++) { flow.gas.makeup[part] = values[MAKEUP + part]; }
    for (var axis = 0; axis < DIM; axis++) { flow.velocity[axis] = values[VELOCITY + axis]; }
    return flow;
}

fn with_flow(values: Values, flow: Flow) -> Values {
    var changed = values;
    changed[DENSITY] = flow.gas.density;
    changed[ENERGY] = flow.gas.energy;
    for (var part = 0; part < PARTS; part++) { changed[MAKEUP + part] = flow.gas.makeup[part]; }
    for (var axis = 0; axis < DIM; axis++) { changed[VELOCITY + axis] = flow.velocity[axis]; }
    return changed;
}

// The tracer mixes by mass. The heat capacity mixes by volume, as gases at one pressure then keep it.
fn by_part(of_mass: real, of_volume: real) -> Makeup {
    return Makeup(select(of_volume, of_mass, HAS_TRACER), of_volume);
}

// What a unit of volume holds, in which form gases can be averaged.
fn contents(gas: Gas) -> vec4<real> {
    return vec4(gas.density, gas.density * gas.energy, by_part(gas.density, 1) * gas.makeup);
}

fn gas_holding(mean: vec4<real>) -> Gas {
    let per_density = recip(mean.x);
    return Gas(mean.x, mean.y * per_density, in_bounds(by_part(per_density, 1) * mean.zw));
}

fn in_bounds(makeup: Makeup) -> Makeup {
    var bounded = makeup;
    if HAS_TRACER { bounded[TRACER] = clamp(makeup[TRACER], 0, 1); }
    return bounded;
}

// The others are on nodes.
fn is_on_cells(field: i32) -> bool {
    return ((CELL_FIELDS >> u32(field)) & 1) == 1;
}

// Whether a wall normal to `axis` mirrors it with the other sign.
fn is_along(axis: i32, field: i32) -> bool {
    return ((COMPONENT_FIELDS[axis] >> u32(field)) & 1) == 1;
}
