//! One triangle among others: where they cross it or lie over it, and the pieces that this leaves.

use super::convex::{Convex, HalfSpace, sides_of};
use super::{GAP, Tolerances};
use crate::shape::Segment;
use crate::shape::tree::PARALLEL;
use glam::DVec3;
use parry3d_f64::shape::Triangle;

pub struct Face<'a> {
    triangle: &'a Triangle,
    front: HalfSpace,
    /// The inner sides of its edges.
    rim: [HalfSpace; 3],
    tolerances: Tolerances,
    cuts: Vec<Segment>,
    /// The parts that another face stands in for, or that are too near one for gas to lie between.
    covers: Vec<Convex>,
}

impl<'a> Face<'a> {
    pub fn new(triangle: &'a Triangle, tolerances: Tolerances) -> Self {
        let front = HalfSpace { point: triangle.a, normal: triangle.scaled_normal().normalize() };
        let rim = sides_of(triangle).map(|edge| HalfSpace::left_of(edge, front.normal));
        Self { triangle, front, rim, tolerances, cuts: Vec::new(), covers: Vec::new() }
    }

    pub fn is_untouched(&self) -> bool {
        self.cuts.is_empty()
    }

    /// Which of its edges `other` has too, and runs along the other way.
    pub fn shared_edge(&self, other: &Triangle) -> Option<usize> {
        let theirs = sides_of(other);
        sides_of(self.triangle).iter().position(|&[from, to]| theirs.contains(&[to, from]))
    }

    /// Notes where `other` passes through this face, or ends on it.
    pub fn cut_by(&mut self, other: &Triangle) {
        let Tolerances { rounding, probe, sliver } = self.tolerances;
        let is_on = |point: DVec3| self.front.height(point).abs() <= rounding;
        let mut on_plane = sides_of(other).into_iter().filter_map(|[from, to]| {
            if is_on(from) {
                Some(from)
            } else {
                self.front.crossing([from, to]).filter(|_| !is_on(to))
            }
        });
        let (Some(from), Some(to), None) = (on_plane.next(), on_plane.next(), on_plane.next())
        else {
            return;
        };
        // Beside a sharp corner, the margin would catch a neighbour that only shares that corner.
        let leaves = |corner: DVec3, end: DVec3| {
            let is_left =
                |side: &HalfSpace| side.height(corner) <= rounding && side.height(end) < -sliver;
            self.triangle.vertices().contains(&corner) && self.rim.iter().any(is_left)
        };
        if leaves(from, to) || leaves(to, from) {
            return;
        }
        let cut =
            self.rim.iter().try_fold([from, to], |cut, side| side.raised(-probe).part_of(cut));
        self.cuts.extend(cut.filter(|[from, to]| from.distance(*to) > sliver));
    }

    /// Notes where `other` lies over this face. Of two that coincide, the earlier counts.
    pub fn cover_by(&mut self, other: &Triangle, is_earlier: bool) {
        let Tolerances { rounding, probe, sliver } = self.tolerances;
        let corners = other.vertices();
        let is_ahead = self.front.holds_any(corners, rounding);
        let (lowest, highest) = match other.scaled_normal().normalize().dot(self.front.normal) {
            PARALLEL.. => (if is_earlier { -rounding } else { rounding }, 2.0 * probe),
            // It starts just behind, to meet the cuts of the faces round it, which end there.
            cosine if cosine <= -PARALLEL && is_ahead => (-rounding, GAP),
            _ => return,
        };
        let layer = [self.front.raised(lowest), self.front.raised(highest).opposite()];
        if !(layer.iter().all(|side| side.holds_any(corners, 0.0))
            && self.rim.iter().all(|side| side.holds_any(corners, probe)))
        {
            return;
        }
        let mut cover = Convex::of(other).within_all(layer.into_iter().chain(self.rim));
        cover
            .0
            .iter_mut()
            .for_each(|point| *point -= self.front.height(*point) * self.front.normal);
        if cover.width() > probe {
            if cover.area().dot(self.front.normal) < 0.0 {
                cover.0.reverse();
            }
            self.cuts.extend(cover.edges().filter(|[from, to]| from.distance(*to) > sliver));
            self.covers.push(cover);
        }
    }

    /// The pieces between the cuts, less slivers, each with whether it is covered.
    pub fn pieces(&self) -> Vec<(Convex, bool)> {
        let Tolerances { probe, sliver, .. } = self.tolerances;
        let mut pieces = Vec::new();
        let covers: Vec<_> = self.covers.iter().collect();
        let mut pending = vec![(Convex::of(self.triangle), self.cuts.clone(), covers)];
        while let Some((piece, mut cuts, covers)) = pending.pop() {
            if cuts.is_empty() {
                let is_covered = covers.iter().any(|cover| self.is_under(piece.centroid(), cover));
                pieces.push((piece, is_covered));
                continue;
            }
            let left = HalfSpace::left_of(cuts.swap_remove(cuts.len() / 2), self.front.normal);
            for side in [left, left.opposite()] {
                let part = piece.within(side);
                if part.width() > sliver {
                    let cuts = (cuts.iter().filter(|&cut| side.holds_any(cut, probe)))
                        .filter_map(|&cut| side.part_of(cut));
                    let covers = covers.iter().filter(|cover| side.holds_any(&cover.0, probe));
                    pending.push((part, cuts.collect(), covers.copied().collect()));
                }
            }
        }
        pieces
    }

    /// With some play, so that no point slips between two covers.
    fn is_under(&self, point: DVec3, cover: &Convex) -> bool {
        let Tolerances { probe, sliver, .. } = self.tolerances;
        let mut edges = cover.edges().filter(|[from, to]| from.distance(*to) > probe);
        edges.all(|edge| HalfSpace::left_of(edge, self.front.normal).height(point) > -0.1 * sliver)
    }
}
