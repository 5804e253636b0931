//! The contacts of capsules and balls, which need no facets.

use super::segments::{common_normal, crossing};
use super::{Contact, TIE};
use crate::shape::Segment;
use crate::shape::Surface;
use crate::shape::features::is_foremost;
use glam::DVec3;
use itertools::Itertools;
use parry3d_f64::bounding_volume::{Aabb, BoundingVolume};
use parry3d_f64::query::PointQuery;

/// The cosine of the angle within which the facets of a hollow are one wall to a ball.
const SAME_WALL: f64 = 0.99;

/// A capsule or a ball.
#[derive(Clone, Copy)]
pub struct Rod {
    pub ends: Segment,
    pub radius: f64,
}

impl Rod {
    fn is_ball(self) -> bool {
        self.ends[0] == self.ends[1]
    }

    /// The centre of each end, and the direction from there to the other.
    fn caps(self) -> impl Iterator<Item = (DVec3, DVec3)> {
        let [low, high] = self.ends;
        let along = (high - low).normalize_or_zero();
        [(low, along), (high, -along)].into_iter().take(if self.is_ball() { 1 } else { 2 })
    }

    /// The point of its straight part that `point` lies beside.
    fn beside(self, point: DVec3) -> Option<DVec3> {
        let [low, high] = self.ends;
        let share = (point - low).dot(high - low) / low.distance_squared(high);
        (0.0..=1.0).contains(&share).then(|| low.lerp(high, share))
    }

    /// The points at which its straight part and `segment` pass each other.
    fn across(self, segment: Segment) -> Option<[DVec3; 2]> {
        let [own, other] = crossing(self.ends, segment, common_normal(self.ends, segment)?)?;
        Some([self.ends[0].lerp(self.ends[1], own), segment[0].lerp(segment[1], other)])
    }

    pub fn on_rod(self, other: Self, margin: f64) -> Vec<Contact> {
        let between = |own: DVec3, theirs: DVec3| {
            let on_own = Contact::on_ball(own, self.radius, theirs)?;
            let gap = on_own.gap - other.radius;
            (gap <= margin).then(|| Contact::midway(on_own.point, on_own.normal, gap))
        };
        let mut contacts = Vec::new();
        for (own, along) in self.caps() {
            for (theirs, their_along) in other.caps() {
                contacts.extend(between(own, theirs).filter(|contact| {
                    cap_takes(along, contact.normal) && cap_takes(their_along, -contact.normal)
                }));
            }
        }
        // Beside the very end of a straight part, the caps have it.
        let within = |rod: Self, point| {
            rod.beside(point).filter(|foot| rod.ends.iter().all(|end| end.distance(*foot) > TIE))
        };
        contacts.extend(self.caps().filter_map(|(own, _)| between(own, within(other, own)?)));
        contacts.extend(other.caps().filter_map(|(end, _)| between(within(self, end)?, end)));
        contacts.extend(self.across(other.ends).and_then(|[own, theirs]| between(own, theirs)));
        contacts
    }

    pub fn on_surface(self, surface: &Surface, dim: usize, margin: f64) -> Vec<Contact> {
        let mut contacts = Vec::new();
        for (center, along) in self.caps() {
            let on_cap = ball_on(center, self.radius, surface, margin).into_iter();
            contacts.extend(on_cap.filter(|contact| cap_takes(along, contact.normal)));
        }
        if self.is_ball() {
            return contacts;
        }
        let region = Aabb::from_points(self.ends).loosened(self.radius + margin);
        let features = surface.features(dim);
        let on_corners = features.corners.iter().filter_map(|corner| {
            Contact::on_ball(self.beside(corner.at)?, self.radius, corner.at)
                .filter(|contact| contact.gap <= margin && corner.takes(-contact.normal))
        });
        let on_ridges = features.ridges_in(&region).filter_map(|ridge| {
            let [own, theirs] = self.across(ridge.ends)?;
            Contact::on_ball(own, self.radius, theirs)
                .filter(|contact| contact.gap <= margin && ridge.takes(-contact.normal))
        });
        contacts.extend(on_corners.chain(on_ridges));
        contacts
    }
}

/// For the end of a rod that goes on `along`.
fn cap_takes(along: DVec3, push: DVec3) -> bool {
    is_foremost(push, &[along], push)
}

/// The nearest point of each wall that is within `margin` of a ball.
fn ball_on(center: DVec3, radius: f64, surface: &Surface, margin: f64) -> Vec<Contact> {
    let region = Aabb::new(center, center).loosened(radius + margin);
    let feet =
        surface.faces_in(&region).map(|(face, _)| face.project_local_point(center, false).point);
    let near = feet.filter_map(|foot| {
        Contact::on_ball(center, radius, foot).filter(|near| near.gap <= margin)
    });
    let mut kept: Vec<Contact> = Vec::new();
    for contact in near.sorted_by(|a, b| a.gap.total_cmp(&b.gap)) {
        let hides = |nearer: &Contact| {
            nearer.has_behind_it(&contact)
                || nearer.gap < contact.gap - TIE && nearer.normal.dot(contact.normal) > SAME_WALL
        };
        if !kept.iter().any(hides) {
            kept.push(contact);
        }
    }
    kept
}
