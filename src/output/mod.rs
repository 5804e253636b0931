//! The files of a run.

pub mod checkpoint;
mod clover_out;
mod collective;
mod destination;
pub mod folder;
mod grid_file;
mod job;
mod kept_rows;
mod occasion;
mod outcome;
mod profile;
mod recorder;
pub mod replacement;
mod report;
mod snapshot;
mod snapshot_series;
mod stored_snapshot;
mod stored_summary;
mod stored_table;
mod surfaces;
mod tables;
mod xdmf;

pub use clover_out::closing_lines;
pub use destination::{Destination, Origin, Start};
pub use job::{Job, Versions};
pub use occasion::Occasion;
pub use outcome::{Check, Outcome};
pub use profile::Profile;
pub use recorder::Recorder;
pub use report::{RunReport, RunStatus, Timings};
pub use stored_snapshot::{StoredField, StoredSnapshot};
pub use stored_summary::StoredSummary;
pub use stored_table::StoredTable;
pub use surfaces::{PRESSURE_COEFFICIENT, StoredSurface};

use crate::bodies::BodyState;
use crate::diagnostics::{PatchState, Sample, Summary};
use crate::hydro::TimeLevel;

/// What is known of one step.
pub struct StepRecord {
    pub level: TimeLevel,
    pub summary: Option<Summary>,
    pub bodies: Vec<BodyState>,
    pub patches: Vec<PatchState>,
    pub probes: Vec<Sample>,
}
