//! No flow lowers its least entropy, so conservative walls must not drain the heat of the gas beside them.

use super::walls::{made, room};
use super::*;
use crate::support::Snapshot;
use crate::support::models::STILL;

/// How far the gas's p / ρ^γ falls short of still gas's, at worst, in the cells that the fill leaves alone.
fn entropy_lost(snapshot: &Snapshot) -> f64 {
    let fields = ["gas_fraction", "density", "pressure"].map(|field| snapshot.values(field));
    let cells = itertools::izip!(&fields[0], &fields[1], &fields[2]);
    let gas = cells.filter(|&(&gas_fraction, ..)| gas_fraction > 0.5);
    gas.map(|(_, density, pressure)| 1.0 - pressure / (density / 1.4).powf(1.4)).fold(0.0, f64::max)
}

/// Each fill copies more of the high pressure into a cut cell, however short the step.
#[test]
fn gas_ahead_of_a_jump_in_pressure_does_not_pay_for_the_fill() {
    let jump =
        "shape = 'half_space', point = [20, 14], normal = [1, 1], density = 1.4, pressure = 100";
    let results =
        room("{ shape = 'box', size = [16, 8], position = [20.3, 14.3], angle_deg = 20 }")
            .set(format!("state=[{STILL}, {{ {jump} }}]"))
            .set("time={ steps = 20, fixed_dt = 1e-4 }")
            .finish();
    below("entropy lost", entropy_lost(&results.last_snapshot()), 0.1);
    below("energy", results.drift("total_energy"), ROUNDING);
}

#[test]
fn a_strong_blast_and_a_hypersonic_wake_keep_about_half_their_entropy_or_more() {
    let blast = "shape = 'ball', center = [9, 17], radius = 4, density = 1.4, pressure = 1e5";
    let stream = "{ density = 1.4, pressure = 1, velocity = [10, 0] }";
    for states in [format!("{STILL}, {{ {blast} }}"), stream.to_owned()] {
        let results =
            room("{ shape = 'ellipse', radii = [5, 7], position = [19.2, 14.3], angle_deg = 15 }")
                .set(format!("state=[{states}]"))
                .set("time={ steps = 30 }")
                .set("output.snapshot_every=3")
                .finish();
        let lost = results.snapshots().iter().map(entropy_lost).fold(0.0, f64::max);
        // The walls stop at a half, and the step's own error comes on top.
        below("entropy lost", lost, 0.6);
        below("energy made", made(&results, "energy") / results.value("total_energy"), 1e-3);
    }
}
