//! Where a run has got to, and whether that is as its deck expects.

use crate::bodies::WallReport;
use crate::diagnostics::{LoadReport, ProbeReport, Summary};
use crate::hydro::FloorReport;
use crate::problem::{Expectation, Problem};
use serde::Serialize;
use serde_json::Value;

/// All of it is the same on any ranks and tiles.
#[derive(Serialize)]
pub struct Outcome {
    pub steps: u64,
    pub time: f64,
    #[serde(flatten)]
    pub summary: Summary,
    pub state_hash: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub running_hash: Option<String>,
    /// On all bodies together.
    pub impulse: [f64; 3],
    pub probes: Vec<ProbeReport>,
    /// Only the first rank has them.
    #[serde(flatten)]
    pub loads: LoadReport,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub floors: Option<FloorReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub walls: Option<WallReport>,
}

impl Outcome {
    /// Says so, if the floors have added enough to show in the totals.
    pub fn floor_warning(&self) -> Option<String> {
        const NEGLIGIBLE_SHARE: f64 = 1e-6;
        let FloorReport { density, energy, added_mass, added_energy } = self.floors?;
        let (mass, total_energy) = (self.summary.mass, self.summary.own_energy());
        (added_mass > NEGLIGIBLE_SHARE * mass || added_energy > NEGLIGIBLE_SHARE * total_energy).then(|| {
            format!(
                "the gas fell to the least density ({density:.1e}) or energy ({energy:.1e}) that \
                 the precision holds. Keeping it there added a mass of {added_mass:.1e} and an \
                 energy of {added_energy:.1e}; the totals are {mass:.1e} and {total_energy:.1e}"
            )
        })
    }

    /// Says so, if conservative walls have made or lost enough to matter.
    pub fn wall_warning(&self) -> Option<String> {
        const NEGLIGIBLE_SHARE: f64 = 1e-3;
        let (made, summary) = (self.walls?, self.summary);
        let shares = [made.made_mass / summary.mass, made.made_energy / summary.own_energy()];
        let of_tracer =
            made.made_tracer_mass.zip(summary.tracer_mass).map(|(made, held)| made / held);
        // Once nearly all of the tracer has left, what remains is no measure.
        let of_tracer = of_tracer
            .filter(|_| made.made_tracer_mass.is_some_and(|made| made.abs() > 1e-9 * summary.mass));
        shares.iter().chain(&of_tracer).any(|share| share.abs() > NEGLIGIBLE_SHARE).then(|| {
            let [mass, energy] = shares.map(|share| 100.0 * share);
            let tracer = of_tracer.map_or(String::new(), |share| format!(", its tracer by {:+.2}%", 100.0 * share));
            format!(
                "the bodies' walls have changed the gas's mass by {mass:+.2}%{tracer} and its energy by \
                 {energy:+.2}%. They cannot conserve in a gap under 2 cells wide, or beside gas that \
                 is nearly empty or cold; a finer mesh narrows both"
            )
        })
    }

    pub fn checks(&self, problem: &Problem) -> Vec<Check> {
        Check::all(problem, &serde_json::json!(self))
    }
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

impl Check {
    /// Of a `summary` as its file has it, so that a run that finished earlier is judged alike.
    pub(super) fn all(problem: &Problem, summary: &Value) -> Vec<Self> {
        let check = |&Expectation { name, value: expected, rtol, test_problem }: &Expectation| {
            let found = value_of(name, summary).unwrap_or(f64::NAN);
            let passed = (found - expected).abs() <= rtol * expected.abs();
            Self { name, expected, found, rtol, passed, test_problem }
        };
        problem.expectations.iter().map(check).collect()
    }
}

/// What a key of `[expect]` stands for.
fn value_of(name: &str, summary: &Value) -> Option<f64> {
    match name {
        "impulse_x" => summary["impulse"][0].as_f64(),
        "impulse_y" => summary["impulse"][1].as_f64(),
        "impulse_z" => summary["impulse"][2].as_f64(),
        "peak_pressure" => {
            let probes = summary["probes"].as_array()?.iter();
            probes.filter_map(|probe| probe[name].as_f64()).reduce(f64::max)
        }
        name => summary[name].as_f64(),
    }
}

impl std::fmt::Display for Check {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { name, found, expected, rtol, .. } = self;
        write!(formatter, "{name} is {found:?}, not {expected:?} to a relative {rtol:e}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_key_of_expect_finds_its_value() {
        let summary = serde_json::json!({
            "steps": 7,
            "impulse": [1.0, 2.0, 3.0],
            "probes": [{ "peak_pressure": 5.0 }, { "peak_pressure": 4.0 }],
        });
        let names = ["steps", "impulse_x", "impulse_y", "impulse_z", "peak_pressure"];
        assert_eq!(names.map(|name| value_of(name, &summary)), [7.0, 1.0, 2.0, 3.0, 5.0].map(Some));
    }
}
