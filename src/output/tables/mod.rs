//! The CSV files. Reals are written so that they read back to the same bits.

mod kind;

pub use kind::gaps;

use super::StepRecord;
use super::folder::Folder;
use super::kept_rows::KeptRows;
use crate::bodies::BodyState;
use crate::error::{Context, Result};
use crate::problem::Problem;
use itertools::Itertools;
use kind::Kind;
use rayon::prelude::*;
use serde::Serialize;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::rc::Rc;

/// The device waits while rows are put into words, so a cloud's are shared among threads.
const ROWS_A_THREAD: usize = 256;
const ROWS_AT_ONCE: usize = 1 << 16;

struct Table {
    kind: Kind,
    path: PathBuf,
    writer: BufWriter<File>,
    last_step: Option<u64>,
}

impl Table {
    /// Cuts the file down to the `kept` rows.
    fn open(kind: Kind, problem: &Problem, path: PathBuf, kept: &KeptRows) -> io::Result<Self> {
        let file = File::options().append(true).create(true).open(&path)?;
        file.set_len(kept.bytes)?;
        let mut writer = BufWriter::new(file);
        if kept.bytes == 0 {
            writeln!(writer, "{}", kind.header(problem))?;
        }
        Ok(Self { kind, path, writer, last_step: kept.last_step })
    }

    fn write_step(&mut self, record: &StepRecord, problem: &Problem) -> csv::Result<()> {
        let level = &record.level;
        let (step, time, dt) = (level.step, level.time, level.dt);
        match self.kind {
            Kind::History => self.write_rows(
                step,
                record.summary.map(|totals| (step, time, dt, level.limit, totals)),
            ),
            Kind::Probes => {
                let samples = problem.probes.iter().zip(&record.probes);
                self.write_rows(
                    step,
                    samples.map(|(probe, sample)| (step, time, &probe.name, sample)),
                )
            }
            Kind::Patches => {
                let rows =
                    problem.loads.patches().zip(&record.patches).map(|((body, patch), state)| {
                        (step, time, dt, &problem.bodies[body.id].name, &patch.name, state)
                    });
                self.write_rows(step, rows)
            }
            Kind::Coefficients => {
                let bodies = record.bodies.iter().map(|state| (state.index, "", state.load()));
                let patches = problem.loads.patches().zip(&record.patches);
                let patches =
                    patches.map(|((body, patch), state)| (body.id, &*patch.name, state.load));
                let rows =
                    bodies.merge_by(patches, |a, b| a.0 <= b.0).filter_map(|(id, patch, load)| {
                        let coefficients = problem.loads.wind_of(id)?.coefficients(load);
                        Some((step, time, dt, &problem.bodies[id].name, patch, coefficients))
                    });
                self.write_rows(step, rows)
            }
            Kind::Bodies | Kind::Clouds => {
                let of_clouds = self.kind == Kind::Clouds;
                let rows = record.bodies.iter().filter_map(|state| {
                    let BodyState { position, rotation, velocity, force, torque, .. } = *state;
                    let motion = (position, rotation, velocity, state.angular_velocity);
                    let body = &problem.bodies[state.index];
                    let row = (step, time, dt, &body.name, motion, force, torque, state.impulse);
                    (body.is_in_cloud == of_clouds).then_some(row)
                });
                self.write_rows(step, rows)
            }
        }
    }

    /// A step that has rows already gets no more.
    fn write_rows(
        &mut self,
        step: u64,
        rows: impl IntoIterator<Item: Serialize + Sync>,
    ) -> csv::Result<()> {
        if self.last_step.is_some_and(|last| step <= last) {
            return Ok(());
        }
        for rows in &rows.into_iter().chunks(ROWS_AT_ONCE) {
            self.last_step = Some(step);
            let texts: Vec<_> =
                rows.collect_vec().par_chunks(ROWS_A_THREAD).map(in_words).collect();
            for text in texts {
                self.writer.write_all(&text?)?;
            }
        }
        Ok(())
    }
}

fn in_words(rows: &[impl Serialize]) -> csv::Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    rows.iter().try_for_each(|row| writer.serialize(row))?;
    Ok(writer.into_inner().map_err(csv::IntoInnerError::into_error)?)
}

pub struct Tables {
    problem: Rc<Problem>,
    tables: Vec<Table>,
}

impl Tables {
    /// For a run that goes on from `step`. It keeps what an unbroken one would have written by then.
    pub fn open(
        folder: &Folder,
        problem: Rc<Problem>,
        step: u64,
        mut note: impl FnMut(&str),
    ) -> Result<Self> {
        let mut open = |kind: Kind, goes_on: bool| {
            let path = folder.join(kind.file_name());
            let cannot = format!("cannot write {}", path.display());
            let end = step + u64::from(!goes_on || kind.is_due(&problem.output, step));
            let kept = kind.kept_rows(folder, &problem, end).or_failure(&cannot)?;
            if let Some(damage) = &kept.damage {
                let aside = folder.set_aside(kind.file_name())?;
                std::fs::copy(&aside, &path).or_failure(&cannot)?;
                note(&format!("{} {damage}, and is kept as {}", path.display(), aside.display()));
            }
            if let Some(gap) = kind.gap(&kept, &problem.output, step).filter(|_| goes_on) {
                note(&kind.warning(folder, gap));
            }
            Table::open(kind, &problem, path, &kept).or_failure(cannot)
        };
        // Only probes can be dropped. Their table must not keep steps that are taken again either.
        if problem.probes.is_empty() && folder.join(Kind::Probes.file_name()).exists() {
            open(Kind::Probes, false)?;
        }
        let tables = Kind::of(&problem).map(|kind| open(kind, true)).collect::<Result<_>>()?;
        Ok(Self { tables, problem })
    }

    /// Rows reach the files at once, so that they can be read while the run goes on.
    pub fn append(&mut self, steps: &[StepRecord]) -> Result<()> {
        self.each_table(|table, problem| {
            steps.iter().try_for_each(|record| table.write_step(record, problem))?;
            table.writer.flush()
        })
    }

    /// Waits until the rows are on the disk, so that a checkpoint never outlives them.
    pub fn sync(&mut self) -> Result<()> {
        self.each_table(|table, _| table.writer.get_ref().sync_data())
    }

    fn each_table(&mut self, work: impl Fn(&mut Table, &Problem) -> io::Result<()>) -> Result<()> {
        self.tables.iter_mut().try_for_each(|table| {
            let outcome = work(table, &self.problem);
            outcome.or_failure(format_args!("cannot write {}", table.path.display()))
        })
    }
}
