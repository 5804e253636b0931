// Returns the kinetic energy that the remap lost to the cells round each node, as heat. Without
// it, strong shocks converge to the wrong state.

// The loss can be negative. A looser bound fails in the near vacuum behind a hypersonic body, and
// a bound of zero biases the density behind shocks.
const MOST_COOLING = 0.01;

var<private> unheated: Cell;
var<private> heat_sum_behind: real;

// Takes layer y and returns layer y - 1.
fn return_lost_energy(newest: Cell) -> Cell {
    let doubled_heat = newest.loss * newest.per_node_mass;
    share(0, doubled_heat);
    publish();

    let heat_sum = sum_round(0, doubled_heat, 1);
    var cell = unheated;
    cell.gas.energy += max(0.5 * PER_CORNER * (heat_sum + heat_sum_behind), -MOST_COOLING * cell.gas.energy);
    unheated = newest;
    heat_sum_behind = heat_sum;
    return cell;
}
