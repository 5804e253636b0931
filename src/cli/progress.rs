//! What a run tells the person, or the log, that watches it.

use super::{complain, say};
use crate::driver::Observer;
use crate::gpu::DeviceChoice;
use crate::hydro::Moment;
use crate::output::{self, Job, RunReport};
use crate::problem::Problem;
use bytesize::ByteSize;
use itertools::Itertools;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

const LINE_INTERVAL: Duration = Duration::from_secs(5);

pub struct Progress {
    problem: Rc<Problem>,
    chose_automatically: bool,
    warns: bool,
    speaks: bool,
    folder: PathBuf,
    last_line: Instant,
}

impl Progress {
    pub fn new(problem: Rc<Problem>, device: &DeviceChoice, is_root: bool, quiet: bool) -> Self {
        let mut progress = Self {
            problem: problem.clone(),
            chose_automatically: *device == DeviceChoice::Auto,
            warns: is_root,
            speaks: is_root && !quiet,
            folder: PathBuf::new(),
            last_line: Instant::now(),
        };
        problem.warnings.iter().for_each(|warning| progress.warn(warning));
        progress
    }

    pub fn finished(&self, report: &RunReport) {
        self.say(&format!(
            "Finished {} steps to time {:.6e} in {:.3} s: {:.3e} cell-steps a second.\n\
             Kinetic energy {:?}, total energy {:?}, state hash {}.\nResults are in {}",
            report.steps,
            report.time,
            report.loop_seconds,
            report.cell_steps_per_second,
            report.summary.kinetic_energy,
            report.summary.total_energy,
            report.state_hash,
            self.folder.display(),
        ));
        if self.problem.output.clover_out {
            let (check, timing) = output::closing_lines(report);
            let check = if check.is_empty() {
                "This run is unchecked: it has no published answer.\n"
            } else {
                &check
            };
            self.say(format!("{check}{timing}").trim_end());
        }
    }

    fn say(&self, text: &str) {
        if self.speaks {
            say(text);
        }
    }
}

impl Observer for Progress {
    fn started(&mut self, job: &Job, folder: &Path) {
        if job.software_device && self.chose_automatically {
            self.warn("no GPU was found, so this runs on the CPU through a software driver, which is slow");
        }
        self.folder = folder.to_owned();
        self.say(&format!(
            "{}: {} cells, {} scheme, on {} rank(s) of {} tile(s), with {} on {}",
            self.problem.name,
            job.cells.iter().join(" x "),
            self.problem.scheme.name(),
            job.rank_grid.iter().join(" x "),
            job.tiles.iter().product::<i32>(),
            ByteSize(job.device_bytes),
            job.devices.iter().unique().join(", "),
        ));
    }

    fn advanced(&mut self, now: Moment) {
        if self.last_line.elapsed() >= LINE_INTERVAL {
            self.last_line = Instant::now();
            self.say(&format!(
                "step {}, time {:.6e}, dt {:.3e} ({})",
                now.step, now.time, now.dt, now.limit
            ));
        }
    }

    fn warn(&mut self, message: &str) {
        if self.warns {
            complain(&format!("warning: {message}"));
        }
    }
}
