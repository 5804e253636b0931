//! Immersed rigid bodies: the ghost fill that makes them walls, their loads, and their motion.
//!
//! A rank knows only the bodies near it, and moves those that it owns.

mod contacts;
mod continued;
mod courier;
mod device_bodies;
mod footprints;
mod forcing;
mod ghost_fill;
mod horizon;
mod law;
mod ledger;
mod load_layout;
mod loads;
mod lookout;
mod motion;
mod passes;
mod posting;
mod readings;
mod reports;
mod rigid;
mod roster;
mod rotation;
mod shape_tables;
mod solid_tables;
mod state;
mod surfaces;
mod tagged;
mod time_step;
mod troubles;
mod walls;
mod zones;

pub use courier::BodyCosts;
pub use ledger::{PatchLoad, StepLoads};
pub use state::{BodyState, SavedBody};
pub use surfaces::{Element, Surface, SurfaceHeader};
pub use walls::{
    WallReport, largest_buffer as largest_wall_buffer, most_values as most_wall_values,
    reach as wall_reach,
};

use crate::comm::Comm;
use crate::error::Result;
use crate::fields::Fields;
use crate::hydro::{Clock, TimeLevel};
use crate::problem::{CellFrame, Problem};
use crate::shape::{Bounds, PairList};
use contacts::Contacts;
use device_bodies::DeviceBodies;
use footprints::Footprints;
use ghost_fill::{GhostFill, Pass};
use glam::IVec3;
use horizon::Horizon;
use ledger::Ledger;
use loads::Loads;
use rayon::prelude::*;
use reports::Reports;
use rigid::Rigid;
use roster::Roster;
use std::rc::Rc;
use surfaces::Surfaces;
use time_step::Outlook;
use troubles::Troubles;
use walls::ConservativeWalls;

/// Fewer bodies than this are not worth waking a thread for.
const BODIES_A_THREAD: usize = 256;

/// The kernels of mirror walls mostly wait, so more workgroups pay for a few spilled registers.
const MIRROR_RESIDENT: usize = 5;

/// How many layers of the state the ghost fill reads beyond the points that it fills.
pub fn fill_reach(problem: &Problem) -> IVec3 {
    ghost_fill::reach(&problem.mesh)
}

/// How many layers of the state and the viscosity the loads read beyond a tile's own cells.
pub fn load_reach(problem: &Problem) -> IVec3 {
    load_layout::reach(&problem.mesh)
}

pub struct Bodies {
    frame: CellFrame,
    /// If so, the host learns each step's length and loads before the next fill. Else the loads
    /// wait on the device.
    pub any_moves: bool,
    roster: Roster,
    /// The end of the last step that the bodies have moved through.
    now: TimeLevel,
    outlook: Outlook,
    horizon: Horizon,
    /// Whether the halo goes by zones, and whether they must be drawn before it next travels.
    has_zones: bool,
    needs_zones: bool,
    has_overstepped: bool,
    /// Whether the device has yet to learn of a handover.
    is_behind: bool,
    troubles: Troubles,
    reports: Reports,
    ledger: Ledger,
    pairs: PairList,
    contacts: Option<Contacts>,
    on_device: DeviceBodies,
    footprints: Footprints,
    fill: GhostFill,
    loads: Loads,
    surfaces: Option<Surfaces>,
    walls: Option<ConservativeWalls>,
}

impl Bodies {
    /// It waits for no other rank.
    pub fn new(
        problem: Rc<Problem>,
        fields: &Fields,
        comm: &Comm,
        has_zones: bool,
    ) -> Result<Self> {
        let (frame, conserves) = (CellFrame::of(&problem.mesh), problem.has_conservative_walls());
        let roster = Roster::new(problem.clone(), fields, comm);
        let on_device = DeviceBodies::new(fields, &problem, &frame)?;
        let mut bodies = Self {
            any_moves: problem.has_moving_body(),
            now: TimeLevel::default(),
            outlook: Outlook::new(&problem),
            horizon: Horizon::OPEN,
            has_zones,
            needs_zones: true,
            has_overstepped: false,
            is_behind: true,
            troubles: Troubles::default(),
            reports: Reports::default(),
            ledger: Ledger::default(),
            pairs: PairList::new(frame.period),
            contacts: Contacts::new(&problem, &frame),
            footprints: Footprints::new(fields, conserves)?,
            fill: GhostFill::new(fields, on_device.shader.clone(), conserves)?,
            loads: Loads::new(fields, on_device.shader.clone(), &roster)?,
            surfaces: Surfaces::new(fields, on_device.shader.clone(), &problem)?,
            walls: conserves
                .then(|| ConservativeWalls::new(fields, &problem, &on_device))
                .transpose()?,
            frame,
            roster,
            on_device,
        };
        bodies.place(fields)?;
        Ok(bodies)
    }

    /// Tells the device which bodies there are, and where.
    fn place(&mut self, fields: &Fields) -> Result<()> {
        let Self { roster: Roster { rigids, .. }, frame, pairs, on_device, .. } = self;
        if std::mem::take(&mut self.is_behind) && on_device.enrol(fields, rigids, frame)? {
            self.walls.iter_mut().for_each(ConservativeWalls::forget_bodies);
        }
        let mut claims = list_pairs(pairs, rigids, self.footprints.margin_of_pairs(), frame);
        let to_claim = |bounds: &mut Bounds| *bounds = footprints::claim(*bounds, frame);
        claims.par_iter_mut().with_min_len(BODIES_A_THREAD).for_each(to_claim);
        let depth = fields.halo - ghost_fill::reach(fields.mesh());
        let records = self.footprints.update(fields, depth, rigids, pairs, frame)?;
        on_device.update(fields, rigids, (pairs, &claims), &records, frame)?;
        self.surfaces.iter_mut().try_for_each(|surfaces| surfaces.follow(&self.roster, fields))?;
        self.loads.expect(records, fields)
    }

    /// Puts the bodies back. The state of mirror walls has been filled for them already.
    pub fn restore(
        &mut self,
        saved: &[SavedBody],
        now: TimeLevel,
        fields: &Fields,
        clock: &Clock,
    ) -> Result<()> {
        self.now = now;
        self.roster.start_from(saved);
        (self.is_behind, self.needs_zones) = (true, true);
        self.place(fields)?;
        if self.walls.is_none() {
            self.launch(Pass::Fill, fields, clock);
        }
        Ok(())
    }
}

/// Returns each body's bounds. `margin` must be the same each time.
fn list_pairs(
    pairs: &mut PairList,
    rigids: &[Rigid],
    margin: f64,
    frame: &CellFrame,
) -> Vec<Bounds> {
    let rigids = rigids.par_iter().with_min_len(BODIES_A_THREAD);
    let bounds: Vec<_> = rigids.map(|rigid| rigid.bounds).collect();
    pairs.update(&bounds, |bounds| footprints::claim(bounds, frame).grow(margin));
    bounds
}
