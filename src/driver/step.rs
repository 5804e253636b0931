//! One step, as the method states it. The halo's depth, deep halos, and which work hides the halo's
//! messages all follow from this list; `sequence.rs` carries it out.

use super::simulation::{Simulation, solid_fraction};
use super::stage::{Stage, Work, Writes};
use crate::bodies::{self, Bodies};
use crate::error::Result;
use crate::halo::Sides;
use crate::hydro::{self, Phase, StepInputs, Viscosity};
use crate::problem::Problem;
use glam::IVec3;

/// The stages that take the state to the next time. The halo is exchanged after them.
pub const ADVANCE: &[Stage] = &[
    Stage::new(choose_time_step, Writes::Nothing),
    Stage::new(raise_to_floors, Writes::State),
    Stage::new(start_walls, Writes::Nothing).near_bodies().only_if(Problem::has_conservative_walls),
    Stage::new(measure_loads, Writes::Nothing).reaching(bodies::load_reach).near_bodies(),
    Stage::new(lagrange_and_remap, Writes::State)
        .reaching(hydro::reach)
        .beyond_sides_if(hydro::reads_beyond_sides)
        .able_to_fuse()
        .in_parts(),
    Stage::new(move_bodies, Writes::Nothing).near_bodies(),
    Stage::new(correct_walls, Writes::State)
        .reaching(bodies::wall_reach)
        .near_bodies()
        .only_if(Problem::has_conservative_walls)
        .in_parts(),
    Stage::new(move_sides, Writes::Nothing).only_if(Problem::has_sides_in_time),
];

/// The stages that ready an exchanged state for output and for the next step. The initial state
/// goes through them too.
pub const PREPARE: &[Stage] = &[
    Stage::new(fill_sides, Writes::Sides).reaching(Sides::reach),
    Stage::new(fill_bodies, Writes::State).reaching(bodies::fill_reach).near_bodies(),
    Stage::new(refill_sides, Writes::Sides).reaching(Sides::reach).near_bodies(),
    Stage::new(find_viscosity, Writes::Derived).reaching(Viscosity::reach).in_parts(),
];

fn choose_time_step(simulation: &mut Simulation, work: Work) -> Result<()> {
    let for_bodies = simulation.bodies.as_mut().map(Bodies::look_ahead).unwrap_or_default();
    simulation.clock.tick(
        work.land_at,
        simulation.sides.tables.dt,
        for_bodies,
        simulation.floors.is_on(),
    )?;
    // Moving bodies ask for the tick themselves, with their loads.
    if simulation.sides.tables.follow_the_clock()
        && !simulation.bodies.as_ref().is_some_and(|all| all.any_moves)
    {
        simulation.clock.request_latest();
        simulation.fields.gpu.submit();
    }
    Ok(())
}

fn raise_to_floors(simulation: &mut Simulation, work: Work) -> Result<()> {
    let Simulation { floors, fields, clock, bodies, .. } = simulation;
    floors.raise(fields, clock, solid_fraction(bodies.as_ref(), fields), work.depth);
    Ok(())
}

fn start_walls(simulation: &mut Simulation, work: Work) -> Result<()> {
    let Simulation { bodies, fields, clock, viscosity, .. } = simulation;
    let inputs = StepInputs { step: work.step, clock, viscosity };
    bodies.iter().for_each(|bodies| bodies.start_walls(fields, inputs, work.depth));
    Ok(())
}

fn measure_loads(simulation: &mut Simulation, _: Work) -> Result<()> {
    let Simulation { bodies: Some(bodies), fields, clock, viscosity, .. } = simulation else {
        return Ok(());
    };
    bodies.measure_loads(fields, clock, viscosity);
    if bodies.any_moves {
        clock.request_latest();
        fields.gpu.submit();
    }
    Ok(())
}

fn lagrange_and_remap(simulation: &mut Simulation, work: Work) -> Result<()> {
    let Simulation { problem, hydro, fields, clock, viscosity, .. } = simulation;
    // Conservative walls take their own step in the layers that they read.
    let spare =
        if problem.has_conservative_walls() { bodies::wall_reach(problem) } else { IVec3::ZERO };
    hydro.advance(
        fields,
        StepInputs { step: work.step, clock, viscosity },
        work.depth - spare,
        work.part,
    );
    Ok(())
}

/// The host moves the bodies while the device moves the gas.
fn move_bodies(simulation: &mut Simulation, _: Work) -> Result<()> {
    let Simulation { bodies, fields, clock, .. } = simulation;
    let Some(bodies) = bodies.as_mut().filter(|bodies| bodies.any_moves) else {
        return Ok(());
    };
    fields.gpu.submit();
    bodies.advance(&clock.receive_latest()?, fields, clock)
}

fn correct_walls(simulation: &mut Simulation, work: Work) -> Result<()> {
    let Simulation { bodies, fields, clock, viscosity, .. } = simulation;
    let inputs = StepInputs { step: work.step, clock, viscosity };
    bodies
        .iter_mut()
        .for_each(|bodies| bodies.correct_walls(fields, inputs, work.depth, work.part));
    Ok(())
}

/// The host works out the sides for the step's end while the device moves the gas.
fn move_sides(simulation: &mut Simulation, _: Work) -> Result<()> {
    simulation.fields.gpu.submit();
    let tick = simulation.clock.receive_latest()?;
    if tick.phase == Phase::Stepping { simulation.set_sides(&tick) } else { Ok(()) }
}

fn fill_sides(simulation: &mut Simulation, _: Work) -> Result<()> {
    simulation.sides.fill(&simulation.fields);
    Ok(())
}

fn refill_sides(simulation: &mut Simulation, _: Work) -> Result<()> {
    let Simulation { bodies, sides, fields, .. } = simulation;
    bodies.iter().try_for_each(|bodies| sides.refill(fields, bodies.near_sides()))
}

fn fill_bodies(simulation: &mut Simulation, _: Work) -> Result<()> {
    let Simulation { bodies, fields, clock, .. } = simulation;
    bodies.iter_mut().try_for_each(|bodies| bodies.fill(fields, clock))
}

/// Also finds the rates that limit the next step.
fn find_viscosity(simulation: &mut Simulation, work: Work) -> Result<()> {
    let Simulation { viscosity, fields, clock, exchange, .. } = simulation;
    let sure = if exchange.is_lean() { work.sure_depth } else { work.depth };
    viscosity.compute(fields, clock, sure, work.part, work.is_from_a_step);
    if exchange.reaches_a_zone() {
        viscosity.extend(fields, clock, sure, work.depth);
    }
    Ok(())
}
