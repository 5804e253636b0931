//! The bodies that a deck has placed so far.

use super::placement::SLACK;
use crate::mesh::IndexBox;
use crate::problem::{Body, CellFrame};
use crate::shape::{Bounds, BoundsTree, GAP, Groups, Placed};
use glam::{DVec3, IVec3};
use rayon::prelude::*;

/// In cells: a point deeper than this in a body is not on its wall.
pub const DEEPEST: f64 = 0.25;

pub struct Scene {
    pub bodies: Vec<Body>,
    bounds: Vec<Bounds>,
    tree: BoundsTree,
    frame: CellFrame,
}

impl Scene {
    pub fn new(frame: CellFrame) -> Self {
        Self {
            bodies: Vec::new(),
            bounds: Vec::new(),
            tree: BoundsTree::new(&[], frame.period),
            frame,
        }
    }

    /// The first of the bodies that `counts` which `body` overlaps. Touching is not overlapping.
    pub fn overlapped(&self, body: &Body, counts: impl Fn(&Body) -> bool) -> Option<&Body> {
        let placed = body.placed(&self.frame, &body.start);
        let overlaps = |image: &Placed| placed.overlap_with(image) > SLACK;
        let mut near = self.near(placed.bounds());
        near.find(|(other, image)| counts(other) && overlaps(image)).map(|(other, _)| other)
    }

    /// The first body that has this position inside it, and not just on its wall.
    pub fn holder(&self, position: DVec3) -> Option<&Body> {
        let point = self.frame.to_cells(position);
        let mut near = self.near(Bounds::round([point]));
        near.find(|(_, image)| image.distance(point).0 < -DEEPEST).map(|(body, _)| body)
    }

    /// The fixed bodies, in groups that touch or overlap.
    pub fn fixed_groups(&self) -> Vec<Vec<usize>> {
        let is_fixed = |&number: &usize| !self.bodies[number].moves();
        let pairs = (0..self.bodies.len()).into_par_iter().filter(is_fixed).flat_map_iter(|own| {
            let near = self.tree.touching(self.bounds[own].grow(GAP)).into_iter();
            let earlier = near.take_while(move |&other| other < own).filter(is_fixed);
            earlier.filter(move |&other| self.are_joined(own, other)).map(move |other| (own, other))
        });
        let mut groups = Groups::new(self.bodies.len());
        pairs.collect::<Vec<_>>().into_iter().for_each(|(own, other)| groups.join(own, other));
        groups.into_lists().into_iter().filter(|group| is_fixed(&group[0])).collect()
    }

    fn are_joined(&self, first: usize, second: usize) -> bool {
        let (frame, [a, b]) = (&self.frame, [first, second].map(|number| &self.bodies[number]));
        // Members of a cloud come near each other by chance, not by a rounded number.
        let gap = if a.is_in_cloud || b.is_in_cloud { SLACK } else { GAP };
        let (own, theirs) = (self.bounds[first], self.bounds[second]);
        let nearest = frame.periods_in(own.center() - theirs.center());
        let turns = IndexBox::point(IVec3::ZERO).grow(frame.period.cmpgt(DVec3::ZERO).into());
        let shifts = turns.points().map(|turns| nearest + turns.as_dvec3() * frame.period);
        shifts.filter(|&shift| own.grow(gap).touches(theirs.shift(shift))).any(|shift| {
            a.placed(frame, &a.start).is_joined_to(&b.placed(frame, &b.start).shifted(shift), gap)
        })
    }

    /// The bodies whose bounds touch these, each with its periodic image that does.
    fn near(&self, bounds: Bounds) -> impl Iterator<Item = (&Body, Placed<'_>)> {
        self.tree.touching(bounds).into_iter().map(move |index| {
            let body = &self.bodies[index];
            let placed = body.placed(&self.frame, &body.start);
            (body, self.frame.image_near(placed, self.bounds[index], bounds))
        })
    }

    pub fn add(&mut self, body: Body) {
        let bounds = body.placed(&self.frame, &body.start).bounds();
        self.tree.insert(self.bodies.len(), bounds);
        self.bounds.push(bounds);
        self.bodies.push(body);
    }
}
