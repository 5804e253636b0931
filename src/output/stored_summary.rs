//! Reads a run's `summary.json` back.

use crate::error::{Context, Error, Result};
use crate::problem::Steady;
use serde_json::Value;
use std::path::Path;

pub struct StoredSummary {
    pub json: Value,
}

impl StoredSummary {
    pub fn open(path: &Path) -> Result<Self> {
        let cannot = format!("cannot read {} as a run's summary", path.display());
        let json: Value =
            serde_json::from_slice(&std::fs::read(path).or_input(&cannot)?).or_input(&cannot)?;
        match json["status"] {
            Value::String(_) => Ok(Self { json }),
            _ => Err(Error::input(format!("{cannot}: it has no status"))),
        }
    }

    /// Its last step and time, if the run has finished.
    pub(super) fn end(&self) -> Option<(u64, f64)> {
        let end = self.json["steps"].as_u64().zip(self.json["time"].as_f64());
        end.filter(|_| self.json["status"] == "finished")
    }

    /// Whether the loads settled, by the measure that is `asked` for now.
    pub(super) fn has_settled(&self, asked: Option<Steady>) -> bool {
        let steady = &self.json["steady"];
        steady["settled"] == true && serde_json::from_value(steady.clone()).ok() == asked
    }
}
