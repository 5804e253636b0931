//! Whether a body can be resolved where it stands.

use super::motion::trial_times;
use crate::problem::{Body, CellFrame, FixedSolid, Motion};
use crate::shape::{Bounds, Compound, Shape};
use glam::DVec3;
use itertools::Itertools;

/// The cells round a body that its ghost fill and loads touch.
const BAND: f64 = 3.0;
/// In cells: less than this is rounding in the deck's numbers.
pub const SLACK: f64 = 1e-4;

/// A warning for a shape from a file that is so large that its units are likely to be wrong.
pub fn overhang(shape: &Shape, frame: &CellFrame) -> Option<String> {
    const SUSPICIOUS_RATIO: f64 = 2.0;
    let ratio = Bounds::round(shape.corners().0).size().max_element() / frame.size.max_element();
    (ratio > SUSPICIOUS_RATIO).then(|| {
        format!(
            "is {ratio:.1} times as long as the domain; check its `scale`, which is 0.001 for \
             millimetres in a deck in metres"
        )
    })
}

/// Each member has surface in the domain, but the others may hide it all.
pub fn check_room(solid: &FixedSolid, bodies: &[Body], frame: &CellFrame) -> Result<(), String> {
    let parts = solid.parts(bodies, frame);
    let domain = inside_of(Bounds { min: DVec3::ZERO, max: frame.size }, frame);
    let is_covered = |corner: DVec3| parts.iter().any(|(part, _)| part.distance(corner).0 <= 0.0);
    // Joining the parts takes long, and a corner in the gas settles it.
    let is_full = [domain.min, domain.max].into_iter().all(is_covered)
        && !FixedSolid::compound(&parts, frame)?.has_surface_in(domain);
    if is_full { Err(Compound::LEAVES_NO_GAS.to_owned()) } else { Ok(()) }
}

/// The domain without its sides.
fn inside_of(domain: Bounds, frame: &CellFrame) -> Bounds {
    let mut inside = domain.grow(-SLACK);
    if frame.dim == 2 {
        (inside.min.z, inside.max.z) = (-SLACK, SLACK);
    }
    inside
}

fn is_in_sight(body: &Body, frame: &CellFrame) -> bool {
    let placed = body.placed(frame, &body.start);
    placed.has_surface_in(inside_of(frame.domain_round(placed.bounds()), frame))
}

/// A warning for a prescribed body that starts outside, and that is not seen to come in by the `end`.
pub fn absence(body: &Body, frame: &CellFrame, end: f64) -> Option<String> {
    let Motion::Prescribed { velocity, .. } = &body.motion else { return None };
    if is_in_sight(body, frame) {
        return None;
    }
    let turns = (0..3).any(|axis| body.can_tilt(axis));
    let mut bounds = match turns {
        true => Bounds::round([frame.to_cells(body.start.position)])
            .grow(body.shape.reach_from(body.pivot).0),
        false => body.placed(frame, &body.start).bounds(),
    };
    let comes = trial_times(0.0, end).chain([end]).tuple_windows().any(|(from, to)| {
        let velocity = velocity.each_ref().map(|along| along.at(&[from.midpoint(to)]));
        let before = bounds;
        bounds = bounds.shift(DVec3::from(velocity) * (to - from) / frame.unit);
        let swept = Bounds::round_all([before, bounds]);
        swept.touches(inside_of(frame.domain_round(swept), frame))
    });
    (!comes).then(|| "starts outside the domain, and seems not to enter it by time.end".to_owned())
}

pub fn check_position(body: &Body, frame: &CellFrame) -> Result<(), String> {
    let placed = body.placed(frame, &body.start);
    let bounds = placed.bounds();
    // One that holds the whole domain has no surface in it either.
    let may_come = matches!(body.motion, Motion::Prescribed { .. })
        && placed.distance(0.5 * frame.size).0 > 0.0;
    if !may_come && !is_in_sight(body, frame) {
        let whole = Bounds { min: DVec3::ZERO, max: frame.size };
        let (own, whole) = (frame.describe(bounds), frame.describe(whole));
        return Err(format!(
            "is outside the domain: none of its surface lies in it. It spans {own}, and the \
             domain {whole}"
        ));
    }
    for axis in (0..frame.dim).filter(|&axis| frame.period[axis] > 0.0) {
        let (name, period) = (crate::mesh::AXIS_NAMES[axis], frame.period[axis]);
        let can_tilt = body.can_tilt(axis);
        let reach =
            if can_tilt { body.shape.reach_from(body.pivot).0 } else { 0.5 * bounds.size()[axis] };
        if bounds.size()[axis] + SLACK >= period && can_tilt {
            return Err(format!(
                "spans the periodic {name} axis, so it may turn about no other; lock its rotation"
            ));
        }
        if bounds.size()[axis] + SLACK < period && reach + BAND > 0.5 * period + SLACK {
            return Err(format!(
                "is too large for the periodic {name} axis: it reaches {reach:.1} cells, and \
                 with {BAND} more must fit in half the period of {period:.0}; shrink it, or \
                 make it span the axis"
            ));
        }
    }
    Ok(())
}
