//! A cloud's members, from a CSV file with a row for each.

use crate::deck::resolve::entry::LARGEST_REAL;
use crate::problem::BODY_TABLE_HEADER;
use glam::{DQuat, DVec3};

/// The columns that say something about a member.
const COLUMNS: [&str; 14] =
    ["x", "y", "z", "qw", "qx", "qy", "qz", "vx", "vy", "vz", "wx", "wy", "wz", "radius"];

/// One row. What it omits comes from the cloud's own keys.
pub struct Member {
    pub line: u64,
    values: [Option<f64>; COLUMNS.len()],
}

impl Member {
    /// Columns `first` and the two after it, over `default`.
    fn vector(&self, first: &str, default: DVec3) -> DVec3 {
        let first = COLUMNS.iter().position(|name| *name == first).unwrap_or(0);
        std::array::from_fn(|axis| self.values[first + axis].unwrap_or(default[axis])).into()
    }

    pub fn position(&self) -> DVec3 {
        self.vector("x", DVec3::ZERO)
    }

    pub fn rotation(&self) -> Option<DQuat> {
        self.values[3..7].iter().any(Option::is_some).then(|| {
            DQuat::from_vec4(self.vector("qx", DVec3::ZERO).extend(self.values[3].unwrap_or(0.0)))
        })
    }

    pub fn velocity(&self, default: DVec3) -> DVec3 {
        self.vector("vx", default)
    }

    pub fn spin(&self, default: DVec3) -> DVec3 {
        self.vector("wx", default)
    }

    pub fn radius(&self) -> Option<f64> {
        self.values[COLUMNS.len() - 1]
    }
}

/// The other columns of bodies.csv are ignored, so that rows of one run can start another.
fn is_of_a_runs_table(column: &str) -> bool {
    BODY_TABLE_HEADER.split(',').any(|known| known.eq_ignore_ascii_case(column))
}

pub fn read(text: &str, dim: usize, most: usize) -> Result<Vec<Member>, String> {
    // Where the comma is the decimal mark, spreadsheets separate columns with semicolons.
    let delimiter = text.bytes().find(|byte| b",;\t".contains(byte)).unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .trim(csv::Trim::All)
        .flexible(true)
        .from_reader(text.as_bytes());
    let column_of =
        |name: &str| match COLUMNS.iter().position(|known| known.eq_ignore_ascii_case(name)) {
            None if !name.is_empty() && !is_of_a_runs_table(name) => Err(format!(
                "there is no column `{name}`; the first row names columns among {}",
                COLUMNS.join(", ")
            )),
            column => Ok(column),
        };
    let columns: Vec<_> = reader
        .headers()
        .map_err(|error| error.to_string())?
        .iter()
        .map(column_of)
        .collect::<Result<_, _>>()?;
    if let Some(column) = itertools::Itertools::duplicates(columns.iter().flatten()).next() {
        return Err(format!("the column `{}` is there twice", COLUMNS[*column]));
    }

    let mut members = Vec::new();
    for row in reader.records() {
        let row = row.map_err(|error| error.to_string())?;
        let mut member = Member {
            line: row.position().map_or(0, csv::Position::line),
            values: [None; COLUMNS.len()],
        };
        let line = member.line;
        for (place, cell) in row.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            let Some(column) = columns
                .get(place)
                .ok_or_else(|| format!("line {line} has more values than there are columns"))?
            else {
                continue;
            };
            let number =
                if delimiter == b',' { cell.parse() } else { cell.replace(',', ".").parse() };
            let value = number.ok().filter(|value: &f64| value.abs() <= LARGEST_REAL);
            member.values[*column] = Some(value.ok_or_else(|| {
                let name = COLUMNS[*column];
                format!(
                    "line {line}: {name} is `{cell:.40}`, not a number within ±{LARGEST_REAL:e}"
                )
            })?);
        }
        match member.values[..dim].iter().position(Option::is_none) {
            Some(_) if row.iter().all(str::is_empty) => {}
            Some(missing) => return Err(format!("line {line} has no {}", COLUMNS[missing])),
            None if members.len() == most => {
                return Err(format!("a deck may have at most {} bodies", super::MOST_BODIES));
            }
            None => members.push(member),
        }
    }
    if members.is_empty() { Err("it has no rows".to_owned()) } else { Ok(members) }
}
