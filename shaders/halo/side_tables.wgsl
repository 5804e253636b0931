// What kind of side a point lies on or beyond, and what that side holds there.
//
// Constants: LOW_KINDS and HIGH_KINDS, with a bit for each kind that a side has; and SIDES_VARY, unless
// each side is the same everywhere and always, and so has one entry.

#import fields/mirror
#import fields/state

const WALL = 1;
const INFLOW = 2;
const OPEN = 4;
const HAS_OPEN_SIDE = any(((LOW_KINDS | HIGH_KINDS) & vec3(OPEN)) != vec3(0));
const HAS_MIXED_SIDE = any(((LOW_KINDS & (LOW_KINDS - vec3(1))) | (HIGH_KINDS & (HIGH_KINDS - vec3(1)))) != vec3(0));

// A side's inflow or far-field state.
struct Side {
    velocity: Vector,
    density: real,
    pressure: real,
    makeup: Makeup,
}

// As in the state, the gas is a cell's and the velocity a node's. Each has a kind of its own.
struct StoredSide {
    velocity: vec3<Double>,
    density: Double,
    pressure: Double,
    makeup: array<Double, 2>,
    kind_of_cell: i32,
    kind_of_node: i32,
}

// A side's box of entries, with x fastest. The nearest stands for any point outside it.
struct Table {
    first: vec3<i32>,
    start: i32,
    size: vec3<i32>,
}

var<storage, read> sides: array<StoredSide>;
var<storage, read> side_tables: array<Table>;

fn all_nearer_kinds(point: vec3<i32>) -> vec3<i32> {
    return select(LOW_KINDS, HIGH_KINDS, point > vec3(0));
}

// The domain's cell or node that a point reads: its mirror image in walls, or else the nearest.
fn inner_point(point: vec3<i32>, is_wall: vec3<bool>, is_cell: bool) -> vec3<i32> {
    let image = select(mirror_about(point, CELLS).point, mirror_beyond(point, CELLS), is_cell);
    return select(select(clamp(point, vec3(0), CELLS - i32(is_cell)), image, is_wall), point, PERIODIC);
}

// Where along a side a point is looked up, if it lies beyond others too.
fn site_of(point: vec3<i32>, is_cell: bool) -> vec3<i32> {
    return inner_point(point, (all_nearer_kinds(point) & vec3(WALL)) != vec3(0), is_cell);
}

// Of the side on `axis` that is nearer to `point`: as far out as that, and otherwise at `site`.
fn entry(point: vec3<i32>, site: vec3<i32>, axis: i32) -> i32 {
    let side = 2 * axis + i32(point[axis] > 0);
    if !SIDES_VARY { return side; }
    let table = side_tables[side];
    let place = clamp(select(site, point, unit(axis) == vec3(1)) - table.first, vec3(0), table.size - 1);
    return table.start + place.x + table.size.x * (place.y + table.size.y * place.z);
}

fn nearer_kinds(point: vec3<i32>, is_cell: bool) -> vec3<i32> {
    var kinds = all_nearer_kinds(point);
    if HAS_MIXED_SIDE {
        for (var axis = 0; axis < DIM; axis++) {
            let index = entry(point, site_of(point, is_cell), axis);
            kinds[axis] = select(sides[index].kind_of_node, sides[index].kind_of_cell, is_cell);
        }
    }
    return kinds;
}

fn side_of_entries(of_cell: i32, of_node: i32) -> Side {
    let cell = sides[of_cell];
    let makeup = Makeup(narrow(cell.makeup[0]), narrow(cell.makeup[1]));
    return Side(narrow_vector(sides[of_node].velocity), narrow(cell.density), narrow(cell.pressure), makeup);
}

fn nearer_side(point: vec3<i32>, axis: i32) -> Side {
    return side_of_entries(entry(point, site_of(point, true), axis), entry(point, site_of(point, false), axis));
}

// For the problem of a cell or a node that lies `on_sides`. The far field has the same means taken as
// the gas inside, so that gas which equals it is left alone.
fn far_field(point: vec3<i32>, axis: i32, on_sides: vec3<bool>, is_cell: bool) -> Side {
    if !SIDES_VARY { return nearer_side(point, axis); }
    let cell = site_of(point, true);
    let node = site_of(point, false);
    var mean = Side();
    for (var index = 0; index < CORNERS; index++) {
        let cell_round = nearest_cell(node - corner(index));
        let node_round = select(cell + corner(index), node, on_sides);
        let side = side_of_entries(entry(point, select(cell_round, cell, is_cell), axis), entry(point, select(node, node_round, is_cell), axis));
        if is_cell {
            mean = Side(mean.velocity + PER_CORNER * side.velocity, side.density, side.pressure, side.makeup);
        } else {
            mean = Side(side.velocity, mean.density + PER_CORNER * side.density, mean.pressure + PER_CORNER * side.pressure, mean.makeup + PER_CORNER * side.makeup);
        }
    }
    return mean;
}
