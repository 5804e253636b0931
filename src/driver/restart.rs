//! Takes a simulation into a checkpoint, and out of one.

use super::simulation::Simulation;
use super::stage::Writes;
use crate::bodies::Surface;
use crate::deck::Fingerprint;
use crate::diagnostics::SavedRunning;
use crate::error::{Error, Exit, Result};
use crate::output::checkpoint::{self, Header};
use crate::problem::{BodyRequest, Problem};
use std::path::{Path, PathBuf};

pub fn header(simulation: &mut Simulation, surfaces: &[Surface]) -> Result<Header> {
    let loads =
        simulation.loads.as_ref().map(|loads| simulation.comm.on_root(|| Ok(loads.totals.clone())));
    Ok(Header {
        fingerprint: Fingerprint::of(&simulation.problem),
        clock: simulation.now,
        state_hash: simulation.state_hash()?,
        bodies: simulation.bodies.as_ref().map_or(Ok(Vec::new()), |bodies| bodies.save())?,
        probes: simulation.probe_totals(),
        loads: loads.transpose()?,
        surfaces: surfaces.iter().map(|surface| surface.header.clone()).collect(),
        floors: simulation.floors.report,
        walls: simulation.wall_report(),
        running: simulation.saved_running()?,
    })
}

/// Loads the first of `checkpoints` that is whole, and returns it.
pub fn restore<'a>(
    simulation: &mut Simulation,
    checkpoints: &'a [PathBuf],
    mut warn: impl FnMut(&str),
) -> Result<&'a Path> {
    let mut damage = Vec::new();
    for path in checkpoints {
        match load(simulation, path) {
            Ok((header, surfaces)) => {
                damage.iter().for_each(|damage| warn(&format!("passed over {damage}")));
                return simulation.go_on_from(&header, surfaces).map(|()| path.as_path());
            }
            Err(error) if error.exit == Exit::Failed && error.on_all_ranks => {
                damage.push(format!("{}: {error}", path.display()));
            }
            Err(error) => return Err(error),
        }
    }
    let message = format!("there is no whole checkpoint to go on from:\n  {}", damage.join("\n  "));
    Err(Error::input(message).on_all_ranks())
}

fn load(simulation: &mut Simulation, path: &Path) -> Result<(Header, Vec<Surface>)> {
    let Simulation { problem, fields, running, transfer, comm, .. } = simulation;
    let header = comm.on_root(|| {
        let header = checkpoint::read_header(path)?;
        Fingerprint::of(problem).check_against(&header.fingerprint, path)?;
        check_running(problem, &header, path).map(|()| header)
    })?;
    let words = comm.is_root().then(|| checkpoint::read_surfaces(path, &header));
    let surfaces =
        Surface::all_from(&header.surfaces, &comm.agree(words.transpose())?.unwrap_or_default());
    checkpoint::read_state(path, &problem.output, (fields, running.as_ref()), transfer, comm)?;
    let hash_of = |saved: SavedRunning| saved.hash;
    let running_hash = simulation.saved_running()?.map(hash_of);
    if simulation.state_hash()? != header.state_hash
        || running_hash.is_some() && running_hash != header.running.map(hash_of)
    {
        return Err(Error::failure("its fields do not match their checksum").on_all_ranks());
    }
    Ok((header, surfaces))
}

/// Running fields sum up the whole run, so they cannot start late or change their meaning.
fn check_running(problem: &Problem, header: &Header, path: &Path) -> Result<()> {
    let (path, now) = (path.display(), problem.ambient());
    let is_new_surface = |body: &&BodyRequest| {
        body.has_surface && header.surfaces.iter().all(|surface| surface.body != body.id)
    };
    let refusal = match header.running.map(|saved| saved.ambient) {
        _ if !problem.output.has_running_fields() => return Ok(()),
        Some(then) if then == now => match problem.loads.bodies.iter().find(is_new_surface) {
            Some(body) => {
                format!("body.{}.surface: the run of {path} kept no running fields there", body.id)
            }
            None => return Ok(()),
        },
        None => format!("output.fields: asks for running fields, but the run of {path} kept none"),
        Some(then) if then.pressure != now.pressure => format!(
            "output.reference_pressure: is {:?}, but the running fields of {path} are against {:?}",
            now.pressure, then.pressure
        ),
        Some(_) => {
            format!("output.arrival_overpressure: is not that of the running fields of {path}")
        }
    };
    Err(Error::input(format!("{refusal}. They sum up a whole run, so start a new one")))
}

impl Simulation {
    fn go_on_from(&mut self, header: &Header, surfaces: Vec<Surface>) -> Result<()> {
        self.now = header.clock;
        self.floors.report = header.floors;
        self.clock.set(&self.fields, &self.now)?;
        let sides = self.set_sides(&header.clock);
        self.comm.agree(sides).and_then(|()| self.sides.tables.check(&self.comm))?;

        if let Some(bodies) = &mut self.bodies {
            self.comm.agree(bodies.restore(&header.bodies, self.now, &self.fields, &self.clock))?;
            bodies
                .made()
                .into_iter()
                .for_each(|made| made.report = header.walls.unwrap_or_default());
        }
        // Only conservative walls store the state from before the fill. It must not be filled twice.
        self.exchange_and_prepare(match self.problem.has_conservative_walls() {
            true => |_| true,
            false => |writes| writes != Writes::State,
        })?;
        self.start_loads(header.loads.clone().unwrap_or_default(), surfaces)?;
        self.start_probes(&header.probes)
    }
}
