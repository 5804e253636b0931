//! `clover.out`, with the lines that CloverLeaf's benchmark harnesses read.

use super::{Job, RunReport, StepRecord};
use crate::diagnostics::Summary;
use crate::error::{Context, Result};
use crate::hydro::TimeLevel;
use crate::problem::Problem;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// How the check's lines start, with a test problem's number and without one.
const TEST_PROBLEM: &str = "Test problem";
const KINETIC_ENERGY: &str = "The kinetic energy";

pub struct CloverOut {
    path: PathBuf,
    file: File,
    /// CloverLeaf prints 4 digits in 2D and 8 in 3D.
    digits: usize,
    /// It divides times by the cells of a plane, in 3D too.
    plane_cells: f64,
    /// The end of each `Step` line: the first cell, since the limiting one is not tracked.
    first_cell: String,
    first_step: u64,
    time: f64,
    loop_seconds: f64,
}

impl CloverOut {
    /// For a run that goes on from `now`. It keeps what the file says of the steps until then.
    pub fn open(path: &Path, problem: &Problem, job: &Job, now: TimeLevel) -> Result<Self> {
        let mesh = &problem.mesh;
        let [x, y, _] = mesh.cell_center(glam::IVec3::ZERO).to_array().map(scientific);
        let earlier = || std::fs::read_to_string(path).unwrap_or_default();
        let kept = if now.step > 0 { bytes_until(&earlier(), now.step) } else { 0 };
        let file = File::options().append(true).create(true).open(path).and_then(|file| {
            // A device or a pipe has no length to set.
            if file.metadata()?.is_file() {
                file.set_len(kept as u64)?;
            }
            Ok(file)
        });
        let mut out = Self {
            path: path.to_owned(),
            file: file.or_input(format_args!("cannot create {}", path.display()))?,
            digits: if mesh.dim == 2 { 4 } else { 8 },
            plane_cells: f64::from(mesh.cells.x) * f64::from(mesh.cells.y),
            first_cell: format!("{0:8},{0:8} x {x:>9} y {y:>9}", 1),
            first_step: now.step,
            time: now.time,
            loop_seconds: 0.0,
        };
        if kept > 0 {
            return Ok(out);
        }
        let scheme = &problem.scheme;
        out.write(&format!(
            "\nClover Version    1.300 (cloverleaf-rs {}, {scheme})\n       MPI Version\n   \
             Task Count {:6}\n\n Cells {}\n Device {}\n\n",
            job.versions.cloverleaf_rs,
            job.ranks,
            mesh.describe(mesh.cells),
            job.devices[0],
        ))?;
        Ok(out)
    }

    /// The steps of a batch are timed together, so each is given an equal share.
    pub fn append(&mut self, steps: &[StepRecord], loop_time: Duration) -> Result<()> {
        let step_seconds = (loop_time.as_secs_f64() - self.loop_seconds) / steps.len() as f64;
        let mut text = String::new();
        for StepRecord { level, summary, .. } in steps {
            if level.step > 0 {
                self.loop_seconds += step_seconds;
                let (step, start, limit, dt) =
                    (level.step, self.time, level.limit, scientific(level.dt));
                text += &format!(
                    " Step {step:7} time {start:11.7} control {limit:>8}    timestep {dt:>10}{}\n",
                    self.first_cell
                );
                text += &format!(
                    " Wall clock    {:.9}\n Average time per cell    {:E}\n \
                     Step time per cell       {:E}\n",
                    self.loop_seconds,
                    self.loop_seconds / ((step - self.first_step) as f64 * self.plane_cells),
                    step_seconds / self.plane_cells,
                );
            }
            self.time = level.time;
            text.extend(summary.map(|summary| self.summary_rows(level.step, &summary)));
        }
        self.write(&text)
    }

    pub fn finish(&mut self, report: &RunReport) -> Result<()> {
        let (check, timing) = closing_lines(report);
        let summary = self.summary_rows(report.outcome.steps, &report.outcome.summary);
        self.write(&format!(
            "{summary}{check}\n Calculation complete\n Clover is finishing\n{timing}"
        ))
    }

    fn summary_rows(&self, step: u64, summary: &Summary) -> String {
        let columns = [
            ("Volume", summary.volume),
            ("Mass", summary.mass),
            ("Density", summary.mass / summary.volume),
            ("Pressure", summary.pressure),
            ("Internal Energy", summary.internal_energy),
            ("Kinetic Energy", summary.kinetic_energy),
            ("Total Energy", summary.total_energy),
        ];
        let titles = columns.map(|(title, _)| format!("{title:>16}")).concat();
        let values =
            columns.map(|(_, value)| format!(" {:>15}", fortran_e(value, self.digits))).concat();
        format!("\n Time    {:?}\n{:13}{titles}\n step:{step:7}{values}\n\n", self.time, "")
    }

    fn write(&mut self, text: &str) -> Result<()> {
        self.file
            .write_all(text.as_bytes())
            .or_failure(format_args!("cannot write {}", self.path.display()))
    }
}

/// Where the lines of later steps start, or else those that close the file.
fn bytes_until(text: &str, step: u64) -> usize {
    let next_step = format!(" Step {:7} ", step + 1);
    let starts = [&next_step, TEST_PROBLEM, KINETIC_ENERGY, " Calculation complete"];
    starts.into_iter().filter_map(|start| text.find(start)).min().unwrap_or(text.len())
}

/// The lines of the kinetic energy's check, if there is one, and those of the run's time.
pub fn closing_lines(report: &RunReport) -> (String, String) {
    // A test problem's or a benchmark's comes after that of `[expect]`.
    let check = report.checks.iter().rfind(|check| check.name == "kinetic_energy").map(|check| {
        let percent = fortran_e(100.0 * (check.found / check.expected - 1.0).abs(), 7);
        let verdict = if check.passed { "PASSED" } else { "NOT PASSED" };
        let subject = check
            .test_problem
            .map_or(KINETIC_ENERGY.to_owned(), |number| format!("{TEST_PROBLEM}{number:4}"));
        format!(
            "{subject} is within {percent:>15}% of the expected solution\n \
             This test is considered {verdict}\n"
        )
    });
    let RunReport { loop_seconds, first_step_overhead, .. } = report;
    let timing = format!(
        " Wall clock    {loop_seconds:.9}\n First step overhead   {first_step_overhead:.9}\n"
    );
    (check.unwrap_or_default(), timing)
}

/// The leading digits of `value`, with a point after the first, and its decimal exponent.
fn decimal_parts(value: f64, digits: usize) -> (String, i32) {
    let text = format!("{value:.*e}", digits - 1);
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (mantissa.to_owned(), exponent.parse().unwrap_or(0))
}

/// As `4.00E-02`.
fn scientific(value: f64) -> String {
    let (mantissa, exponent) = decimal_parts(value, 3);
    format!("{mantissa}E{exponent:+03}")
}

/// As Fortran's `E` format writes a value that is not negative: `0.2506E+02`.
fn fortran_e(value: f64, digits: usize) -> String {
    let (mantissa, exponent) = decimal_parts(value, digits);
    format!("0.{}E{:+03}", mantissa.replace('.', ""), exponent + i32::from(value != 0.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_look_like_fortrans() {
        assert_eq!(
            [25.06, 0.6, 0.0, 99.999].map(|value| fortran_e(value, 4)),
            ["0.2506E+02", "0.6000E+00", "0.0000E+00", "0.1000E+03"]
        );
        assert_eq!([0.04, -1234.0].map(scientific), ["4.00E-02", "-1.23E+03"]);
    }

    #[test]
    fn a_run_that_goes_on_keeps_no_verdict() {
        let steps = " Step      87 time   0.1\n";
        for subject in ["Test problem   2", "The kinetic energy"] {
            let text = format!("{steps}{subject} is within 0%\n PASSED\n Calculation complete\n");
            assert_eq!(bytes_until(&text, 87), steps.len());
        }
    }
}
