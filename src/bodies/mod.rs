//! Immersed rigid bodies: the ghost fill that makes them walls, their loads, and their motion.
//!
//! Every rank moves every body, identically, from loads that are summed exactly.

mod contacts;
mod footprints;
mod ghost_fill;
mod loads;
mod rigid;
mod scenery;

pub use rigid::BodyState;

use crate::comm::Comm;
use crate::error::Result;
use crate::fields::Fields;
use crate::gpu::Buffer;
use crate::hydro::{Clock, MOST_QUEUED_STEPS, Moment, Phase};
use crate::mesh::Mesh;
use crate::problem::{CellFrame, Motion, Problem};
use crate::shape::PairList;
use contacts::Contacts;
use footprints::Footprints;
use ghost_fill::GhostFill;
use glam::IVec3;
use loads::Loads;
use rigid::Rigid;
use scenery::Scenery;
use std::rc::Rc;

/// How many layers of ghosts the fill uses up, and how many the loads then need.
pub fn reach(mesh: &Mesh) -> (IVec3, IVec3) {
    (ghost_fill::reach(mesh), loads::reach(mesh) + mesh.axes())
}

pub struct Bodies {
    problem: Rc<Problem>,
    frame: CellFrame,
    rigids: Vec<Rigid>,
    /// The host must then learn each step's length and loads before the next fill.
    pub any_moves: bool,
    pairs: PairList,
    contacts: Option<Contacts>,
    scenery: Scenery,
    footprints: Footprints,
    fill: GhostFill,
    loads: Loads,
    /// For each step settled and not yet collected, the states that are due in the tables.
    reports: Vec<Vec<BodyState>>,
}

impl Bodies {
    pub fn new(problem: Rc<Problem>, fields: &mut Fields) -> Result<Self> {
        for tile in &mut fields.tiles {
            tile.solid_fraction = Some(Buffer::new(&fields.gpu, tile.stored.count())?);
        }
        let frame = CellFrame::of(&problem.mesh);
        let any_moves = problem.bodies.iter().any(|body| !matches!(body.motion, Motion::Fixed));
        let rigids: Vec<_> =
            problem.bodies.iter().map(|body| Rigid::new(body.clone(), &frame)).collect();
        let scenery = Scenery::new(fields, &problem.bodies, &frame)?;
        let mut bodies = Self {
            pairs: PairList::new(frame.period),
            contacts: Contacts::new(&problem, &frame),
            footprints: Footprints::new(fields)?,
            fill: GhostFill::new(fields, scenery.shader.clone())?,
            loads: Loads::new(fields, scenery.shader.clone(), rigids.len(), any_moves)?,
            reports: Vec::new(),
            problem,
            frame,
            rigids,
            any_moves,
            scenery,
        };
        bodies.place(fields)?;
        Ok(bodies)
    }

    /// Tells the device where the bodies are.
    fn place(&mut self, fields: &Fields) -> Result<()> {
        self.pairs.update(
            self.rigids.iter().map(|rigid| footprints::affected(rigid.bounds, &self.frame)),
        );
        let records = self.footprints.update(fields, &self.rigids, &self.frame)?;
        self.loads.expect_records(records.iter().flatten().count());
        self.scenery.update(fields, &self.rigids, &self.pairs, &records, &self.frame)
    }

    pub fn fill(&self, fields: &Fields, clock: &Clock) {
        self.fill.fill(fields, clock, &self.scenery, &self.footprints);
    }

    /// No surface may move more than half a cell in a step.
    pub fn longest_step(&self) -> f64 {
        let near = self.rigids.iter().filter(|rigid| {
            self.any_moves && self.frame.domain_round(rigid.bounds).touches(rigid.bounds.grow(1.0))
        });
        0.5 * self.problem.mesh.least_width() / near.map(Rigid::surface_speed).fold(0.0, f64::max)
    }

    /// How many steps' loads can wait on the device.
    pub fn most_queued_steps(&self) -> usize {
        if self.any_moves { MOST_QUEUED_STEPS } else { self.loads.most_queued_steps }
    }

    /// Queues the loads of the step that is starting.
    pub fn measure_loads(&mut self, fields: &Fields, clock: &Clock) {
        self.loads.measure(fields, clock, &self.scenery, &self.footprints);
    }

    pub fn request_loads(&mut self) {
        self.loads.request();
    }

    /// Applies the loads requested. `ticks` are the clock's readings for their steps.
    pub fn settle(
        &mut self,
        ticks: &[Moment],
        fields: &Fields,
        clock: &Clock,
        comm: &Comm,
    ) -> Result<()> {
        let measured = self.loads.receive(comm)?;
        let mut measured = measured.iter().peekable();
        for (slot, tick) in
            ticks.iter().enumerate().take_while(|(_, tick)| tick.phase == Phase::Stepping)
        {
            for (index, rigid) in self.rigids.iter_mut().enumerate() {
                let load =
                    measured.next_if(|measured| (measured.slot, measured.body) == (slot, index));
                rigid.advance(load.map(|measured| &measured.load), tick, &self.frame)?;
            }
            if self.any_moves {
                if let Some(contacts) = &self.contacts {
                    self.pairs.update(
                        self.rigids
                            .iter()
                            .map(|rigid| footprints::affected(rigid.bounds, &self.frame)),
                    );
                    contacts.resolve(&mut self.rigids, &self.pairs, &self.frame);
                }
                self.fill.forget(fields, clock, &self.scenery, &self.footprints);
                self.place(fields)?;
            }
            self.reports.push(
                self.states(|is_in_cloud| self.problem.output.has_body_row(is_in_cloud, tick.step)),
            );
        }
        Ok(())
    }

    pub fn take_reports(&mut self) -> Vec<Vec<BodyState>> {
        std::mem::take(&mut self.reports)
    }

    /// The state of the single bodies, of the clouds' members, or of both.
    pub fn states(&self, is_wanted: impl Fn(bool) -> bool) -> Vec<BodyState> {
        let wanted =
            self.rigids.iter().enumerate().filter(|(_, rigid)| is_wanted(rigid.body.is_in_cloud));
        wanted.map(|(index, rigid)| rigid.state(index, &self.frame)).collect()
    }
}
