//! The files of a run.

mod clover_out;
mod folder;
mod grid_file;
mod profile;
mod report;
mod snapshot;
mod tables;
mod xdmf;

pub use clover_out::closing_lines;
pub use folder::Destination;
pub use profile::Profile;
pub use report::{Job, RunReport, RunStatus};

use crate::bodies::BodyState;
use crate::comm::Comm;
use crate::diagnostics::Summary;
use crate::error::Result;
use crate::fields::{Fields, Transfer};
use crate::hydro::Moment;
use crate::problem::Problem;
use clover_out::CloverOut;
use folder::Folder;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;
use tables::Tables;
use xdmf::Series;

/// What is known of one step.
pub struct StepRecord {
    pub moment: Moment,
    pub summary: Option<Summary>,
    pub bodies: Vec<BodyState>,
}

/// Writes a run's files as it goes. Every rank calls every method.
pub struct Recorder {
    problem: Rc<Problem>,
    comm: Comm,
    folder: Folder,
    snapshot_count: usize,
    /// Only the first rank writes these.
    texts: Option<Texts>,
}

struct Texts {
    tables: Tables,
    series: Series,
    clover_out: Option<CloverOut>,
}

impl Recorder {
    pub fn create(
        problem: Rc<Problem>,
        job: &Job,
        destination: &Destination,
        comm: &Comm,
        note: impl FnOnce(&str),
    ) -> Result<Self> {
        let folder = comm.on_root(|| destination.claim(&problem))?;
        let texts = comm.is_root().then(|| {
            folder.replace(folder::DECK, problem.deck.as_bytes())?;
            problem
                .inputs
                .iter()
                .try_for_each(|(name, contents)| folder.replace(name, contents))?;
            let clover_out = problem
                .output
                .clover_out
                .then(|| CloverOut::create(&destination.clover_out(note)?, &problem, job));
            Ok(Texts {
                tables: Tables::create(&folder, problem.clone())?,
                series: Series::default(),
                clover_out: clover_out.transpose()?,
            })
        });
        let texts = comm.agree(texts.transpose())?;
        Ok(Self { problem, comm: comm.clone(), folder, snapshot_count: 0, texts })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// `loop_time` is the time that the steps so far have taken, these included.
    pub fn record(&mut self, steps: &[StepRecord], loop_time: Duration) -> Result<()> {
        self.write_texts(|texts, _| {
            texts.tables.append(steps)?;
            texts.clover_out.as_mut().map_or(Ok(()), |file| file.append(steps, loop_time))
        })
    }

    pub fn snapshot(
        &mut self,
        fields: &Fields,
        transfer: &mut Transfer,
        now: Moment,
    ) -> Result<()> {
        let name = folder::snapshot_name(self.snapshot_count);
        snapshot::write(
            &self.folder.path().join(&name),
            &self.problem,
            fields,
            transfer,
            now,
            &self.comm,
        )?;
        self.snapshot_count += 1;
        let problem = self.problem.clone();
        self.write_texts(|texts, folder| texts.series.append(folder, &problem, &name, now.time))
    }

    pub fn finish(
        &mut self,
        report: &RunReport,
        now: Moment,
        bodies: Vec<BodyState>,
    ) -> Result<()> {
        self.write_texts(|texts, folder| {
            texts.tables.append(&[StepRecord {
                moment: now,
                summary: Some(report.summary),
                bodies,
            }])?;
            texts.clover_out.as_mut().map_or(Ok(()), |file| file.finish(report))?;
            report
                .profile
                .as_ref()
                .map_or(Ok(()), |profile| folder.replace_json(folder::PROFILE, profile))?;
            folder.replace_json(folder::SUMMARY, report)
        })
    }

    fn write_texts(&mut self, write: impl FnOnce(&mut Texts, &Folder) -> Result<()>) -> Result<()> {
        self.comm.agree(self.texts.as_mut().map_or(Ok(()), |texts| write(texts, &self.folder)))
    }
}
