//! `summary.json`: what was run where, how it ended, and whether that was as expected.

use crate::comm::Comm;
use crate::diagnostics::{ProbeTotals, Summary};
use crate::error::{Error, Result};
use crate::fields::Fields;
use crate::hydro::Moment;
use crate::problem::{Expectation, Precision, Problem};
use serde::Serialize;
use std::time::Duration;

const FORMAT: u32 = 1;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    Finished,
    Stopped,
    Failed,
}

/// What a problem runs on.
#[derive(Serialize)]
pub struct Job {
    pub cells: Vec<i32>,
    pub ranks: usize,
    /// Ranks on each axis, and tiles on each axis of a rank's chunk.
    pub rank_grid: Vec<i32>,
    pub tiles: Vec<i32>,
    /// One for each rank.
    pub devices: Vec<String>,
    /// All buffers of all ranks.
    pub device_bytes: u64,
    pub software_device: bool,
    pub versions: Versions,
}

#[derive(Serialize)]
pub struct Versions {
    pub cloverleaf_rs: &'static str,
    pub driver: String,
    pub mpi: String,
    pub hdf5: String,
}

impl Job {
    pub fn new(fields: &Fields, comm: &Comm) -> Result<Self> {
        let (mesh, adapter) = (fields.mesh(), &fields.gpu.adapter().info);
        let (major, minor, release) = hdf5::library_version();
        Ok(Self {
            cells: mesh.trim(mesh.cells),
            ranks: comm.size,
            rank_grid: mesh.trim(fields.decomposition.ranks),
            tiles: mesh.trim(fields.decomposition.tiles),
            devices: comm.gather(&adapter.name)?,
            device_bytes: comm.gather(&fields.gpu.allocated_bytes())?.into_iter().sum(),
            software_device: comm.any(adapter.is_software),
            versions: Versions {
                cloverleaf_rs: env!("CARGO_PKG_VERSION"),
                driver: adapter.driver.clone(),
                mpi: crate::comm::library(),
                hdf5: format!("{major}.{minor}.{release}"),
            },
        })
    }
}

/// Where a run has got to. All of it is the same on any ranks and tiles.
#[derive(Serialize)]
pub struct Outcome {
    pub steps: u64,
    pub time: f64,
    #[serde(flatten)]
    pub summary: Summary,
    pub state_hash: String,
    /// On all bodies together.
    pub impulse: [f64; 3],
    pub probes: Vec<ProbeTotals>,
}

impl Outcome {
    pub fn checks(&self, problem: &Problem) -> Vec<Check> {
        let check = |&Expectation { name, value: expected, rtol, test_problem }: &Expectation| {
            let found = self.value_of(name);
            let passed = (found - expected).abs() <= rtol * expected.abs();
            Check { name, expected, found, rtol, passed, test_problem }
        };
        problem.expectations.iter().map(check).collect()
    }

    /// What a key of `[expect]` stands for.
    fn value_of(&self, name: &str) -> f64 {
        match name {
            "impulse_x" => self.impulse[0],
            "impulse_y" => self.impulse[1],
            "impulse_z" => self.impulse[2],
            "peak_pressure" => {
                self.probes.iter().map(|probe| probe.peak_pressure).fold(f64::NAN, f64::max)
            }
            name => serde_json::json!(self)[name].as_f64().unwrap_or(f64::NAN),
        }
    }
}

/// The time that this job has spent, on the steps after `first_step`.
pub struct Timings {
    pub first_step: u64,
    pub setup: Duration,
    pub stepping: Duration,
    pub checkpointing: Duration,
    /// The seconds of this job's first two steps.
    first_seconds: Vec<f64>,
}

impl Timings {
    pub fn new(first_step: u64, setup: Duration) -> Self {
        Self {
            first_step,
            setup,
            stepping: Duration::ZERO,
            checkpointing: Duration::ZERO,
            first_seconds: Vec::new(),
        }
    }

    pub fn add_steps(&mut self, steps: usize, took: Duration) {
        self.stepping += took;
        let noted = steps.min(2 - self.first_seconds.len());
        self.first_seconds.extend(std::iter::repeat_n(took.as_secs_f64() / steps as f64, noted));
    }
}

#[derive(Serialize)]
pub struct RunReport {
    format: u32,
    pub name: String,
    pub status: RunStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    pub scheme: &'static str,
    precision: Precision,
    #[serde(flatten)]
    pub outcome: Outcome,
    pub checks: Vec<Check>,
    #[serde(flatten)]
    pub job: Job,
    /// The step that this job started from. The times that follow are its own.
    pub first_step: u64,
    pub setup_seconds: f64,
    /// The step loop with its summaries and tables, but not its snapshots and checkpoints.
    pub loop_seconds: f64,
    pub checkpoint_seconds: f64,
    pub cell_steps_per_second: f64,
    /// How much longer the first step took than the second. Some drivers compile in it.
    #[serde(skip)]
    pub first_step_overhead: f64,
    #[serde(skip)]
    pub profile: Option<super::Profile>,
}

/// A final value against the one that the deck expects.
#[derive(Serialize)]
pub struct Check {
    pub name: &'static str,
    pub expected: f64,
    pub found: f64,
    pub rtol: f64,
    pub passed: bool,
    /// Set if the expected value is this published problem's.
    pub test_problem: Option<i64>,
}

impl std::fmt::Display for Check {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { name, found, expected, rtol, .. } = self;
        write!(formatter, "{name} is {found:?}, not {expected:?} to a relative {rtol:e}")
    }
}

impl RunReport {
    pub fn new(
        problem: &Problem,
        status: RunStatus,
        outcome: Outcome,
        job: Job,
        timings: &Timings,
    ) -> Self {
        let cell_steps =
            problem.mesh.domain().count() as f64 * (outcome.steps - timings.first_step) as f64;
        let loop_seconds = timings.stepping.as_secs_f64();
        Self {
            format: FORMAT,
            name: problem.name.clone(),
            status,
            error: None,
            scheme: problem.scheme.name(),
            precision: problem.scheme.precision,
            checks: if status == RunStatus::Finished {
                outcome.checks(problem)
            } else {
                Vec::new()
            },
            outcome,
            job,
            first_step: timings.first_step,
            setup_seconds: timings.setup.as_secs_f64(),
            loop_seconds,
            checkpoint_seconds: timings.checkpointing.as_secs_f64(),
            cell_steps_per_second: if cell_steps > 0.0 { cell_steps / loop_seconds } else { 0.0 },
            first_step_overhead: match timings.first_seconds[..] {
                [first, second] => first - second,
                _ => 0.0,
            },
            profile: None,
        }
    }

    /// What can be said without the device or the other ranks.
    pub fn of_error(now: Moment, error: &Error) -> serde_json::Value {
        serde_json::json!({
            "format": FORMAT,
            "status": RunStatus::Failed,
            "error": error.message,
            "steps": now.step,
            "time": now.time,
        })
    }
}
