//! `summary.json`: what was run where, how it ended, and whether that was as expected.

use crate::comm::Comm;
use crate::diagnostics::Summary;
use crate::error::Result;
use crate::fields::Fields;
use crate::hydro::Moment;
use crate::problem::{Expectation, Problem};
use serde::Serialize;
use std::time::Duration;

const FORMAT: u32 = 1;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    Finished,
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

#[derive(Serialize)]
pub struct RunReport {
    format: u32,
    pub name: String,
    pub status: RunStatus,
    pub scheme: &'static str,
    pub steps: u64,
    pub time: f64,
    #[serde(flatten)]
    pub summary: Summary,
    pub state_hash: String,
    pub checks: Vec<Check>,
    #[serde(flatten)]
    pub job: Job,
    pub setup_seconds: f64,
    /// The step loop with its summaries and tables, but not its snapshots.
    pub loop_seconds: f64,
    pub cell_steps_per_second: f64,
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

impl RunReport {
    pub fn new(
        problem: &Problem,
        status: RunStatus,
        (now, summary, hash): (Moment, Summary, u64),
        job: Job,
        setup: Duration,
        stepping: Duration,
    ) -> Self {
        let cell_steps = problem.mesh.domain().count() as f64 * now.step as f64;
        let check = |expectation: &Expectation| {
            let found = match expectation.name {
                "steps" => now.step as f64,
                "time" => now.time,
                name => serde_json::json!(summary)[name].as_f64().unwrap_or(f64::NAN),
            };
            let Expectation { name, value: expected, rtol, test_problem } = *expectation;
            Check {
                name,
                expected,
                found,
                rtol,
                passed: (found - expected).abs() <= rtol * expected.abs(),
                test_problem,
            }
        };
        Self {
            format: FORMAT,
            profile: None,
            name: problem.name.clone(),
            status,
            scheme: problem.scheme.name(),
            steps: now.step,
            time: now.time,
            summary,
            state_hash: format!("{hash:016x}"),
            checks: problem
                .expectations
                .iter()
                .filter(|_| status == RunStatus::Finished)
                .map(check)
                .collect(),
            job,
            setup_seconds: setup.as_secs_f64(),
            loop_seconds: stepping.as_secs_f64(),
            cell_steps_per_second: if now.step == 0 {
                0.0
            } else {
                cell_steps / stepping.as_secs_f64()
            },
        }
    }
}
