//! Where two straight pieces of line pass each other.

use super::TIE;
use crate::shape::Segment;
use glam::DVec3;

/// Lines that cross at an angle with a smaller sine are left to their ends.
const LEAST_CROSSING: f64 = 0.02;

pub fn common_normal(first: Segment, second: Segment) -> Option<DVec3> {
    let [a, b] = [first, second].map(|[from, to]| (to - from).normalize_or_zero());
    Some(a.cross(b)).filter(|normal| normal.length() > LEAST_CROSSING).map(DVec3::normalize)
}

/// The share of each segment at which they cross, seen along `normal`.
pub fn crossing(first: Segment, second: Segment, normal: DVec3) -> Option<[f64; 2]> {
    let (a, b, apart) = (first[1] - first[0], second[1] - second[0], second[0] - first[0]);
    let shares = [b, a].map(|other| apart.cross(other).dot(normal) / a.cross(b).dot(normal));
    shares.iter().all(|share| (-TIE..=1.0 + TIE).contains(share)).then_some(shares)
}
