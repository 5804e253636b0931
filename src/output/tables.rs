//! The CSV files. Reals are written so that they read back to the same bits.

use super::StepRecord;
use super::folder::{self, Folder};
use crate::diagnostics::Summary;
use crate::error::{Context, Result};
use serde::Serialize;
use std::fs::File;
use std::path::PathBuf;

struct Table {
    path: PathBuf,
    writer: csv::Writer<File>,
}

impl Table {
    fn create(folder: &Folder, name: &str, header: &str) -> Result<Self> {
        let path = folder.path().join(name);
        let file =
            File::create_new(&path).or_failure(format_args!("cannot create {}", path.display()))?;
        let mut table =
            Self { path, writer: csv::WriterBuilder::new().has_headers(false).from_writer(file) };
        table.append([header.split(',').collect::<Vec<_>>()])?;
        Ok(table)
    }

    /// The rows reach the file at once, so it can be read while the run goes on.
    fn append(&mut self, rows: impl IntoIterator<Item = impl Serialize>) -> Result<()> {
        let written = rows.into_iter().try_for_each(|row| self.writer.serialize(row));
        written
            .and_then(|()| Ok(self.writer.flush()?))
            .or_failure(format_args!("cannot write {}", self.path.display()))
    }
}

/// A row for each summary.
pub struct History {
    table: Table,
    last_step: Option<u64>,
}

impl History {
    pub fn create(folder: &Folder) -> Result<Self> {
        let header = "step,time,dt,limit,volume,mass,pressure,internal_energy,kinetic_energy,total_energy,\
                      momentum_x,momentum_y,momentum_z";
        Ok(Self { table: Table::create(folder, folder::HISTORY, header)?, last_step: None })
    }

    /// A step that has a row already gets no other.
    pub fn append(&mut self, steps: &[StepRecord]) -> Result<()> {
        let rows = steps.iter().filter_map(|StepRecord { moment, summary, .. }| {
            let summary: Summary = (*summary)?;
            let is_new = self.last_step.replace(moment.step) != Some(moment.step);
            is_new.then_some((moment.step, moment.time, moment.dt, moment.limit, summary))
        });
        self.table.append(rows)
    }
}
