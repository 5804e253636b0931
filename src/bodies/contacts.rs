//! Frictionless impulses between bodies, and between bodies and walls. They add no stiffness.

use super::rigid::{Rigid, join};
use crate::problem::{Body, CellFrame, Problem, Side};
use crate::shape::{Bounds, Contact, PairList};
use glam::DVec3;

/// A wall that starts more than this many cells inside a body is a plane of symmetry to it.
const CUT_DEPTH: f64 = 0.5;

/// All points `x` with `x . normal < offset`, in cells.
#[derive(Clone, Copy)]
struct Wall {
    normal: DVec3,
    offset: f64,
}

impl Wall {
    fn depth_of(self, bounds: Bounds) -> f64 {
        self.offset - bounds.min.dot(self.normal).min(bounds.max.dot(self.normal))
    }
}

pub struct Contacts {
    restitution: f64,
    /// For each body, the walls that it bounces off.
    walls: Vec<Vec<Wall>>,
}

impl Contacts {
    pub fn new(problem: &Problem, frame: &CellFrame) -> Option<Self> {
        let sides = (0..frame.dim).flat_map(|axis| {
            let low = Wall { normal: DVec3::AXES[axis], offset: 0.0 };
            problem.sides[axis]
                .into_iter()
                .zip([low, Wall { normal: -low.normal, offset: -frame.size[axis] }])
        });
        let walls = sides.filter_map(|(side, wall)| (side == Side::Wall).then_some(wall));
        let walls_of = |body: &Body| {
            let bounds = body.placed(frame, &body.start).bounds();
            walls
                .clone()
                .filter(|wall| body.inertia().is_some() && wall.depth_of(bounds) <= CUT_DEPTH)
                .collect()
        };
        Some(Self {
            restitution: problem.restitution?,
            walls: problem.bodies.iter().map(walls_of).collect(),
        })
    }

    /// In a fixed order, so that every rank finds the same bits.
    pub fn resolve(&self, rigids: &mut [Rigid], pairs: &PairList, frame: &CellFrame) {
        for (index, walls) in self.walls.iter().enumerate() {
            let (rigid, later) =
                rigids[index..].split_first_mut().expect("a body for each list of walls");
            for wall in walls {
                if wall.depth_of(rigid.bounds) > 0.0
                    && let Some(contact) = rigid
                        .body
                        .placed(frame, &rigid.now)
                        .contact_with_wall(wall.normal, wall.offset)
                {
                    self.bounce(&mut [(&mut *rigid, contact)], frame);
                }
            }
            for other in pairs.near(index).iter().filter_map(|other| other.checked_sub(index + 1)) {
                self.collide(rigid, &mut later[other], frame);
            }
        }
    }

    fn collide(&self, first: &mut Rigid, second: &mut Rigid, frame: &CellFrame) {
        let to_image = frame.periods_in(first.bounds.center() - second.bounds.center());
        if first.body.inertia().or(second.body.inertia()).is_none()
            || !first.bounds.touches(second.bounds.shift(to_image))
        {
            return;
        }
        let image = second.body.placed(frame, &second.now).shifted(to_image);
        if let Some(contact) = first.body.placed(frame, &first.now).contact_with(&image) {
            let reaction =
                Contact { point: contact.point - to_image, normal: -contact.normal, ..contact };
            self.bounce(&mut [(first, contact), (second, reaction)], frame);
        }
    }

    fn bounce<const N: usize>(&self, parties: &mut [(&mut Rigid, Contact); N], frame: &CellFrame) {
        let levers = parties.each_ref().map(|(rigid, contact)| {
            let arm = (contact.point - frame.to_cells(rigid.now.position)) * frame.unit;
            join(contact.normal, arm.cross(contact.normal))
        });
        let yields: [_; N] = std::array::from_fn(|party| parties[party].0.response(levers[party]));
        let mobility: f64 = levers.iter().zip(&yields).map(|(lever, give)| lever.dot(give)).sum();
        let parting: f64 = levers
            .iter()
            .zip(&*parties)
            .map(|(lever, (rigid, _))| lever.dot(&rigid.motion()))
            .sum();
        // With next to no freedom along the normal, any push would have to be enormous.
        let masses = parties
            .iter()
            .filter_map(|(rigid, _)| rigid.body.inertia())
            .map(|inertia| inertia.mass);
        if mobility * masses.fold(0.0, f64::max) < 1e-12 {
            return;
        }
        let impulse = -(1.0 + self.restitution) * parting.min(0.0) / mobility;
        for ((rigid, contact), give) in parties.iter_mut().zip(yields) {
            rigid.nudge(impulse * give, contact.depth * frame.unit / mobility * give, frame);
        }
    }
}
