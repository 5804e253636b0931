//! Which tables a run has, their columns, and the rows that each should hold.

use crate::output::folder::{self, Folder};
use crate::output::kept_rows::KeptRows;
use crate::problem::{BODY_TABLE_HEADER, Body, Output, Problem, is_due};
use itertools::Itertools;
use std::io;
use std::ops::RangeInclusive;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    History,
    Bodies,
    Clouds,
    Probes,
    Patches,
    Coefficients,
}

impl Kind {
    pub fn of(problem: &Problem) -> impl Iterator<Item = Self> {
        let has_bodies = |in_cloud| problem.bodies.iter().any(|body| body.is_in_cloud == in_cloud);
        let kinds = [
            (Self::History, true),
            (Self::Bodies, has_bodies(false)),
            (Self::Clouds, has_bodies(true)),
            (Self::Probes, !problem.probes.is_empty()),
            (Self::Patches, problem.loads.patches().next().is_some()),
            (Self::Coefficients, problem.loads.bodies.iter().any(|body| body.wind.is_some())),
        ];
        kinds.into_iter().filter_map(|(kind, is_needed)| is_needed.then_some(kind))
    }

    pub fn file_name(self) -> &'static str {
        match self {
            Self::History => folder::HISTORY,
            Self::Bodies => folder::BODIES,
            Self::Clouds => folder::CLOUDS,
            Self::Probes => folder::PROBES,
            Self::Patches => folder::PATCHES,
            Self::Coefficients => folder::COEFFICIENTS,
        }
    }

    pub fn header(self, problem: &Problem) -> String {
        match self {
            Self::History => {
                let always = "step,time,dt,limit,volume,mass,pressure,internal_energy,kinetic_energy,\
                              total_energy,momentum_x,momentum_y,momentum_z";
                let potential = problem.medium.has_gravity().then_some("potential_energy");
                let tracer = problem.medium.has_tracer.then_some("tracer_mass");
                [Some(always), potential, tracer].into_iter().flatten().join(",")
            }
            Self::Bodies | Self::Clouds => BODY_TABLE_HEADER.to_owned(),
            Self::Probes => "step,time,probe,density,pressure,energy,vx,vy,vz".to_owned(),
            Self::Patches => "step,time,dt,body,patch,area,fx,fy,fz,tx,ty,tz,jx,jy,jz".to_owned(),
            Self::Coefficients => {
                "step,time,dt,body,patch,drag,lift,side,pitch,roll,yaw".to_owned()
            }
        }
    }

    fn every(self, output: &Output) -> Option<u64> {
        match self {
            Self::History => output.summary_every,
            Self::Bodies | Self::Patches | Self::Coefficients => output.bodies_every,
            Self::Clouds => output.clouds_every,
            Self::Probes => output.probes_every,
        }
    }

    /// Bodies have no loads before the first step.
    fn has_step_0(self) -> bool {
        matches!(self, Self::History | Self::Probes)
    }

    /// Whether a run that goes on past `step` has rows for it.
    pub fn is_due(self, output: &Output, step: u64) -> bool {
        if step == 0 { self.has_step_0() } else { is_due(self.every(output), step) }
    }

    /// The rows in `folder` of the steps before `end`.
    pub fn kept_rows(self, folder: &Folder, problem: &Problem, end: u64) -> io::Result<KeptRows> {
        let exactly = |rows: usize| rows..=rows;
        let rows_a_step = match self {
            Self::History => exactly(1),
            Self::Patches => exactly(problem.loads.patches().count()),
            Self::Coefficients => {
                let bodies = problem.loads.bodies.iter().filter(|body| body.wind.is_some());
                exactly(bodies.map(|body| 1 + body.patches.len()).sum())
            }
            // There may have been fewer before a restart.
            Self::Probes => 1..=problem.probes.len().max(1),
            Self::Bodies | Self::Clouds => {
                let is_member = |body: &&Body| body.is_in_cloud == (self == Self::Clouds);
                exactly(problem.bodies.iter().filter(is_member).count())
            }
        };
        KeptRows::read(&folder.join(self.file_name()), &self.header(problem), rows_a_step, end)
    }

    /// The first steps that lack rows, of a run that has taken `steps` steps.
    pub fn gap(self, kept: &KeptRows, output: &Output, steps: u64) -> Option<RangeInclusive<u64>> {
        kept.first_gap(self.has_step_0(), self.every(output), steps).filter(|_| steps > 0)
    }

    pub fn warning(self, folder: &Folder, gap: RangeInclusive<u64>) -> String {
        let steps = match gap.into_inner() {
            (first, last) if first == last => format!("step {first}"),
            (first, last) => format!("steps {first} to {last}"),
        };
        let path = folder.join(self.file_name());
        format!("{} lacks rows of {steps}: they were lost, or not asked for then", path.display())
    }
}

/// A warning for each table that has lost rows, of a run that has finished after `steps` steps.
pub fn gaps(folder: &Folder, problem: &Problem, steps: u64) -> Vec<String> {
    let gap = |kind: Kind| {
        let kept = kind.kept_rows(folder, problem, steps + 1).unwrap_or_default();
        // The last step has rows, due or not.
        let last = (steps > 0 && !kept.ends_with(steps)).then_some(steps..=steps);
        kind.gap(&kept, &problem.output, steps).or(last).map(|gap| kind.warning(folder, gap))
    };
    Kind::of(problem).filter_map(gap).collect()
}
