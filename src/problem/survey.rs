//! Finds the scales of a problem from its states, its sides and its bodies, without painting it.

use super::{
    Adiabat, Body, CellFrame, Flow, GasRange, InitialState, Medium, Motion, Side, Span, State,
};
use crate::formula::Formula;
use crate::mesh::{IndexBox, Mesh};
use glam::DVec3;
use itertools::Itertools;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The cells at which formulas are tried, shared among the states that have any.
const MOST_SAMPLES: usize = 1 << 16;
/// The places at which a side is tried at the start, and at each later time.
const SIDE_SAMPLES: [usize; 2] = [1024, 4];
/// The remap's error in the pressure at a moving contact is about 10% from this ratio of densities.
const RISKY_CONTRAST: f64 = 100.0;

/// The same on every rank, and whenever the run is to end.
#[derive(Clone, Copy, Debug)]
pub struct Survey {
    pub range: GasRange,
    /// The greatest speed of a body or of the gas, or root of its pressure over its density.
    pub speed: f64,
    pub gammas: Span,
    pub coldest: Adiabat,
    /// In the middle of the first state.
    pub ambient_pressure: f64,
    /// The densities of gases at about one pressure, if they differ so much that it will not stay so.
    risky_contact: Option<Span>,
}

impl Survey {
    pub fn new(
        mesh: &Mesh,
        medium: &Medium,
        initial: &InitialState,
        sides: &[[Side; 2]; 3],
        bodies: &[Body],
    ) -> Self {
        let beyond =
            sides.iter().flatten().flat_map(|side| side.sampled_flows(mesh, SIDE_SAMPLES[0], 0.0));
        // Painting refuses the others, unless another state hides them.
        let flows =
            sampled_flows(mesh, initial).chain(beyond).filter(Flow::is_physical).collect_vec();
        let speeds = flows.iter().map(speed_of);
        let of_a_fall = (2.0 * medium.gravity.abs().dot(mesh.lengths())).sqrt();
        let of_gas = speeds.fold(of_a_fall, f64::max);
        let timed = sides.iter().flatten().filter(|side| side.follows_the_clock());
        let gammas = (flows.iter().map(|flow| flow.gamma))
            .chain(bounds_on_gamma(mesh, initial, sides, of_gas))
            .fold(
                Span::EMPTY.with(flows.first().map_or(medium.gamma, |flow| flow.gamma)),
                Span::with,
            );
        let later = timed.clone().flat_map(|side| flows_in_time(mesh, side, of_gas));
        let coldest =
            Adiabat::under(&flows.iter().copied().chain(later).collect_vec(), gammas.greatest);
        let of_sides = timed.map(|side| {
            speed_in_time(mesh, of_gas, |time| {
                let flows = side.sampled_flows(mesh, SIDE_SAMPLES[1], time);
                flows.iter().map(speed_of).fold(0.0, f64::max)
            })
        });
        let of_drivers = of_sides.fold(body_speed(mesh, bodies, of_gas), f64::max);
        let is_at_rest = of_drivers + of_a_fall == 0.0
            && flows
                .iter()
                .all(|flow| flow.velocity == DVec3::ZERO && flow.pressure == flows[0].pressure);
        Self {
            range: flows
                .iter()
                .fold(GasRange::EMPTY.with_speed(of_drivers.max(of_a_fall)), |range, &flow| {
                    range.with_flow(flow)
                }),
            speed: of_gas.max(of_drivers),
            gammas,
            coldest,
            ambient_pressure: flows.first().map_or(1.0, |flow| flow.pressure),
            risky_contact: risky_contact(&flows)
                .filter(|_| !is_at_rest && !medium.remaps_by_volume),
        }
    }

    pub fn warning(&self) -> Option<String> {
        self.risky_contact.map(|densities| {
            format!(
                "gases at about one pressure have densities {densities}. If they meet in a sharp \
                 contact that moves, the pressure near it will be wrong by 10% or more. \
                 scheme.remap_energy_by = \"volume\" keeps it right"
            )
        })
    }
}

/// Samples of each state, the first one first.
fn sampled_flows(mesh: &Mesh, initial: &InitialState) -> impl Iterator<Item = Flow> {
    let wholes = initial.states.iter().map(|state| state.over(&initial.states[0]));
    let share = MOST_SAMPLES / wholes.clone().filter(|state| !state.is_uniform()).count().max(1);
    wholes.flat_map(move |state| {
        let State { region, .. } = state;
        let bounds = if state.is_uniform() { IndexBox::EMPTY } else { region.bounds(mesh) };
        let covered = bounds
            .intersect(mesh.domain())
            .lattice(share)
            .filter(move |&cell| region.covers_cell(mesh, initial.painting, cell));
        std::iter::once(region.deepest_cell(mesh))
            .chain(covered)
            .filter_map(move |cell| state.flow_at(mesh.cell_center(cell)))
    })
}

/// Samples miss a gas that is small or that comes late. A formula may grow for ever, so its bounds
/// are taken up to several times, and count where they are physical.
fn bounds_on_gamma(
    mesh: &Mesh,
    initial: &InitialState,
    sides: &[[Side; 2]; 3],
    speed: f64,
) -> Vec<f64> {
    let parts = sides.iter().flatten().flat_map(|side| &side.parts);
    let gases = initial.states.iter().chain(parts.filter_map(|part| part.gas.as_ref()));
    let formulas = gases.filter_map(|gas| gas.gamma.as_ref());
    let (low, high) = (mesh.min, mesh.node_position(mesh.cells));
    let crossing = mesh.lengths().max_element() / speed;
    let ends = (-10..10).map(|exponent| libm::scalbn(crossing, exponent)).chain([f64::INFINITY]);
    let varying = formulas.filter(|formula| formula.as_constant().is_none());
    let bounds = varying.cartesian_product(ends).flat_map(|(formula, end)| {
        formula.range(&[[low.x, high.x], [low.y, high.y], [low.z, high.z], [0.0, end]])
    });
    bounds.filter(|&gamma| gamma > 1.0 && gamma.is_finite()).collect()
}

fn flows_in_time(mesh: &Mesh, side: &Side, gas_speed: f64) -> impl Iterator<Item = Flow> {
    let flows_at = |time| side.sampled_flows(mesh, SIDE_SAMPLES[1], time);
    trial_times(mesh, gas_speed).flat_map(flows_at).filter(Flow::is_physical)
}

fn speed_of(flow: &Flow) -> f64 {
    (flow.pressure / flow.density).sqrt().max(flow.velocity.length())
}

/// About the greatest of the speeds `at` all times. A late one counts only as far as it would not
/// have crossed the domain by then, since a formula may grow for ever.
fn speed_in_time(mesh: &Mesh, gas_speed: f64, at: impl Fn(f64) -> f64) -> f64 {
    let length = mesh.lengths().max_element();
    trial_times(mesh, gas_speed).map(|time| at(time).min(length / time)).fold(0.0, f64::max)
}

/// They are multiples of the gas's crossing time, so that no answer depends on the unit of time.
fn trial_times(mesh: &Mesh, gas_speed: f64) -> impl Iterator<Item = f64> {
    let crossing = if gas_speed > 0.0 { mesh.lengths().max_element() / gas_speed } else { 1.0 };
    (-250..250).map(move |exponent| libm::scalbn(crossing, exponent))
}

/// About the greatest speed that a body's own motion or force gives it, while it crosses the domain.
fn body_speed(mesh: &Mesh, bodies: &[Body], gas_speed: f64) -> f64 {
    let (length, cell) = (mesh.lengths().max_element(), CellFrame::of(mesh).unit);
    let peak_after = |law: &[Formula; 3], time: f64| {
        DVec3::from(law.each_ref().map(|part| part.peak(time, 2.0 * time)))
    };
    let speed_of = |body: &Body| {
        let reach = body.shape.reach_from(body.pivot).1 * cell;
        let surface = |velocity: DVec3, spin: DVec3| velocity.length() + spin.length() * reach;
        let later = match &body.motion {
            Motion::Fixed => 0.0,
            Motion::Free(inertia) => (2.0 * length * inertia.force.length() / inertia.mass).sqrt(),
            Motion::Prescribed { velocity, spin, .. } => speed_in_time(mesh, gas_speed, |time| {
                surface(peak_after(velocity, time), peak_after(spin, time))
            }),
        };
        later.max(surface(body.start.velocity, body.start.spin))
    };
    // A cloud's members may share one law.
    let have_one_law = |a: &&Body, b: &&Body| match (&a.motion, &b.motion) {
        (Motion::Prescribed { velocity: a, .. }, Motion::Prescribed { velocity: b, .. }) => {
            Arc::ptr_eq(a, b)
        }
        _ => false,
    };
    let inertias = bodies.iter().filter_map(Body::inertia);
    let forces = inertias.filter_map(|inertia| Some((inertia.timed_force.as_ref()?, inertia.mass)));
    let pushed = forces.unique_by(|(force, _)| Arc::as_ptr(force)).map(|(force, mass)| {
        speed_in_time(mesh, gas_speed, |time| peak_after(force, time).length() / mass * time)
    });
    bodies.iter().dedup_by(have_one_law).map(speed_of).chain(pushed).fold(0.0, f64::max)
}

fn risky_contact(flows: &[Flow]) -> Option<Span> {
    let mut by_pressure = BTreeMap::new();
    for flow in flows {
        let densities =
            by_pressure.entry(libm::log2(flow.pressure).round() as i32).or_insert(Span::EMPTY);
        *densities = densities.with(flow.density);
    }
    let widest = by_pressure.into_values().max_by(|a, b| a.decades().total_cmp(&b.decades()));
    widest.filter(|densities| densities.greatest >= RISKY_CONTRAST * densities.least)
}

#[cfg(test)]
mod tests {
    use crate::deck::builtin;

    #[test]
    fn a_gas_that_comes_late_or_briefly_is_among_the_gammas() {
        for (gamma, least) in
            [("if(t > 1e9, 1.1, 1.4)", 1.1), ("1.4 - 0.2 * (abs(t - 1.3) < 0.01)", 1.2)]
        {
            let side = format!("boundary.x_min={{ type = 'inflow', gamma = '{gamma}' }}");
            let gammas = builtin::find("sod").unwrap().to_problem(&[side]).unwrap().survey.gammas;
            assert!((gammas.least - least).abs() < 1e-15 && gammas.greatest == 1.4, "{gammas:?}");
        }
    }
}
