//! Reads a run's CSV file back, a row at a time.

use crate::error::{Context, Error, Result};
use csv::StringRecord;
use std::fs::File;
use std::path::Path;

pub struct StoredTable {
    pub columns: StringRecord,
    reader: csv::Reader<File>,
    cannot: String,
}

impl StoredTable {
    pub fn open(path: &Path) -> Result<Self> {
        let cannot = format!("cannot read {} as a run's table", path.display());
        let mut reader = csv::Reader::from_path(path).or_input(&cannot)?;
        let table = Self { columns: reader.headers().or_input(&cannot)?.clone(), reader, cannot };
        table.column("step").map(|_| table)
    }

    pub fn column(&self, name: &str) -> Result<usize> {
        let place = self.columns.iter().position(|column| column == name);
        place.ok_or_else(|| Error::input(format!("{}: it has no column `{name}`", self.cannot)))
    }

    /// The name of a row's body or probe, and of its patch if it has one.
    pub fn owner(&self, row: &StringRecord) -> Option<String> {
        let place = |name| self.columns.iter().position(|column| column == name);
        let owner = &row[place("body").or(place("probe"))?];
        let patch = place("patch").map(|patch| &row[patch]).filter(|patch| !patch.is_empty());
        Some(patch.map_or(owner.to_owned(), |patch| format!("{owner} {patch}")))
    }

    pub fn next_row(&mut self) -> Result<Option<StringRecord>> {
        self.reader.records().next().transpose().or_input(&self.cannot)
    }

    pub fn number(&self, row: &StringRecord, column: usize) -> Result<f64> {
        row[column].parse().or_input(format_args!("{}: `{}`", self.cannot, &row[column]))
    }
}
