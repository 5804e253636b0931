//! The CSV files. Reals are written so that they read back to the same bits.

use super::StepRecord;
use super::folder::{self, Folder};
use crate::bodies::BodyState;
use crate::error::{Context, Result};
use crate::problem::Problem;
use serde::Serialize;
use std::fs::File;
use std::path::PathBuf;
use std::rc::Rc;

struct Table {
    path: PathBuf,
    writer: csv::Writer<File>,
    last_step: Option<u64>,
}

impl Table {
    fn create(folder: &Folder, name: &str, header: &str) -> Result<Self> {
        let path = folder.path().join(name);
        let file =
            File::create_new(&path).or_failure(format_args!("cannot create {}", path.display()))?;
        let mut table = Self {
            path,
            writer: csv::WriterBuilder::new().has_headers(false).from_writer(file),
            last_step: None,
        };
        let written = table.writer.write_record(header.split(','));
        table.flush_after(written).map(|()| table)
    }

    /// A step that has rows already gets no more.
    fn append<R: IntoIterator<Item: Serialize>>(
        &mut self,
        steps: impl Iterator<Item = (u64, R)>,
    ) -> Result<()> {
        let new_rows = steps.filter(|(step, _)| self.last_step.is_none_or(|last| *step > last));
        let mut last_step = self.last_step;
        let written = new_rows
            .flat_map(|(step, rows)| rows.into_iter().map(move |row| (step, row)))
            .try_for_each(|(step, row)| {
                last_step = Some(step);
                self.writer.serialize(row)
            });
        self.last_step = last_step;
        self.flush_after(written)
    }

    /// Rows reach the file at once, so that it can be read while the run goes on.
    fn flush_after(&mut self, written: csv::Result<()>) -> Result<()> {
        written
            .and_then(|()| Ok(self.writer.flush()?))
            .or_failure(format_args!("cannot write {}", self.path.display()))
    }
}

const HISTORY_HEADER: &str = "step,time,dt,limit,volume,mass,pressure,internal_energy,kinetic_energy,\
                              total_energy,momentum_x,momentum_y,momentum_z";
const BODY_HEADER: &str =
    "step,time,dt,body,x,y,z,qw,qx,qy,qz,vx,vy,vz,wx,wy,wz,fx,fy,fz,tx,ty,tz,jx,jy,jz";

pub struct Tables {
    problem: Rc<Problem>,
    history: Table,
    /// Each with whether it is that of the clouds' members.
    bodies: Vec<(bool, Table)>,
}

impl Tables {
    pub fn create(folder: &Folder, problem: Rc<Problem>) -> Result<Self> {
        let kinds = [(false, folder::BODIES), (true, folder::CLOUDS)].into_iter();
        let needed = kinds.filter(|&(of_clouds, _)| {
            problem.bodies.iter().any(|body| body.is_in_cloud == of_clouds)
        });
        let bodies = needed
            .map(|(of_clouds, name)| Ok((of_clouds, Table::create(folder, name, BODY_HEADER)?)));
        Ok(Self {
            history: Table::create(folder, folder::HISTORY, HISTORY_HEADER)?,
            bodies: bodies.collect::<Result<_>>()?,
            problem,
        })
    }

    pub fn append(&mut self, steps: &[StepRecord]) -> Result<()> {
        self.history.append(steps.iter().map(|StepRecord { moment, summary, .. }| {
            (
                moment.step,
                summary.map(|summary| (moment.step, moment.time, moment.dt, moment.limit, summary)),
            )
        }))?;
        let all = &self.problem.bodies;
        for &mut (of_clouds, ref mut table) in &mut self.bodies {
            table.append(steps.iter().map(|StepRecord { moment, bodies, .. }| {
                let rows = bodies
                    .iter()
                    .filter(move |state| all[state.index].is_in_cloud == of_clouds)
                    .map(|state| {
                        let BodyState {
                            index,
                            position,
                            rotation,
                            velocity,
                            angular_velocity,
                            force,
                            torque,
                            impulse,
                        } = *state;
                        let motion = (position, rotation, velocity, angular_velocity);
                        (
                            moment.step,
                            moment.time,
                            moment.dt,
                            &all[index].name,
                            motion,
                            force,
                            torque,
                            impulse,
                        )
                    });
                (moment.step, rows)
            }))?;
        }
        Ok(())
    }
}
