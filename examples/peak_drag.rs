//! A parameter study: the peak drag on a cylinder, for shocks of three strengths.

use cloverleaf_rs::{Deck, Error, Quantity};

fn main() -> Result<(), Error> {
    for mach in [1.5, 2.0, 3.0] {
        let deck = Deck::open("cylinder")?.set(format!("constants.mach={mach}"));
        let mut simulation = deck.set("mesh.cells=[128,64]").set("time.end=0.35").start()?;
        let mut peak_drag = 0.0_f64;
        while !simulation.is_over() {
            simulation.advance(1)?;
            peak_drag =
                simulation.bodies().map(|(_, body)| body.force[0]).fold(peak_drag, f64::max);
        }
        let pressure = simulation.field(Quantity::Pressure)?.values.into_iter().fold(0.0, f64::max);
        println!(
            "Mach {mach}: peak drag {peak_drag:.3}; at time {:.3}, highest pressure {pressure:.2} \
             and kinetic energy {:.3}",
            simulation.time(),
            simulation.summary()?.kinetic_energy,
        );
    }
    Ok(())
}
