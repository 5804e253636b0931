//! Proves a device's answers on small problems, because shader compilers do miscompile.

mod agreement;
#[cfg(test)]
mod tests;
mod variants;

pub use variants::VARIANTS;

use crate::bodies::Surface;
use crate::comm::Comm;
use crate::deck::DeckText;
use crate::driver::Simulation;
use crate::error::{Error, Result};
use crate::gpu::{Adapter, Gpu};
use crate::problem::{Precision, Problem};
use agreement::{check_running_fields, check_surface, check_taps, compare};
use itertools::Itertools;
use std::rc::Rc;
use variants::Variant;

/// No check in single precision asks for more than this.
const SINGLE_RTOL: f64 = 1e-4;

impl Variant {
    /// Gives how far its fields are from those on `other`, the same GPU through another back end.
    /// The error says how it disagrees with the reference, with that, or with itself on other tiles,
    /// which on a GPU get the kernels of large ones.
    pub fn check(&self, adapter: &Adapter, other: Option<&Adapter>) -> Result<Option<f64>> {
        let mut whole = self.run(adapter, &[])?;
        let tiles = format!("parallel.tiles={:?}", &[2, 3, 2][..whole.problem.mesh.dim]);
        let mut fusing = adapter.clone();
        fusing.always_fuses |= adapter.is_tuned_for_a_gpu;
        let mut tiled = self.run(&fusing, &[&tiles, "parallel.exchange_every=2"])?;
        if checked_outcome(&mut whole)? != checked_outcome(&mut tiled)? {
            return Err(Error::failure(
                "its bits depend on the tiles, or on the kernels that large ones get",
            ));
        }
        check_running_fields(&mut whole)?;
        other.map(|other| compare(&mut whole, &mut self.run(other, &[])?)).transpose()
    }

    fn problem(&self, precision: Precision, more_settings: &[&str]) -> Result<Rc<Problem>> {
        let settings = self.settings.iter().chain(more_settings).map(ToString::to_string);
        let mut problem =
            DeckText::built_in("check", self.deck, false).to_problem(&settings.collect_vec())?;
        problem.scheme.precision = precision;
        if precision == Precision::F32 {
            problem
                .expectations
                .iter_mut()
                .for_each(|check| check.rtol = check.rtol.max(SINGLE_RTOL));
        }
        Ok(Rc::new(problem))
    }

    fn run(&self, adapter: &Adapter, more_settings: &[&str]) -> Result<Simulation> {
        let problem = self.problem(adapter.precision, more_settings)?;
        let mut simulation =
            Simulation::new(problem, &Comm::alone(), &Gpu::open(adapter.clone())?)?;
        simulation.take_steps(u64::MAX).map(|()| simulation)
    }
}

fn checked_outcome(simulation: &mut Simulation) -> Result<serde_json::Value> {
    let surfaces = simulation.surfaces()?;
    check_surface(simulation, &surfaces)?;
    check_taps(simulation, &surfaces)?;
    let words = surfaces.iter().flat_map(Surface::words).collect_vec();
    let outcome = simulation.outcome()?;
    let failed = outcome.checks(&simulation.problem).into_iter().filter(|check| !check.passed);
    match failed.format("; ").to_string() {
        none if none.is_empty() => Ok(serde_json::json!([outcome, words])),
        some => Err(Error::failure(some)),
    }
}
