// The stress in the middle of the step. The gas and the loads must take the same one to conserve.

#import fields/load
#import hydro/clock
#import hydro/dynamics

var<storage, read> viscosity: array<real>;
var<storage, read> divergence: array<real>;

fn stress_at(index: i32) -> real {
    return predicted_stress(load_gas(index), viscosity[index], 0.5 * step_length() * divergence[index]);
}
