//! The deck's `[[state]]`s.

use super::entry::{Entry, entry};
use super::scope::{Checked, Scope, given};
use super::{Faults, charges, hydrostatic, medium};
use crate::deck::schema::{self, Deck, RegionShape};
use crate::deck::value::Real;
use crate::mesh::{AXIS_NAMES, Mesh};
use crate::problem::{Flow, InitialState, Medium, Painting, Region, State, Thermal};
use itertools::Itertools;

const MOST_STATES: usize = 100_000;
/// Each is held against every state before it.
const MOST_TRIED_SHOCKS: usize = 100;

pub fn initial_state(
    scope: &Scope,
    deck: &Deck,
    mesh: &Mesh,
    medium: &Medium,
    faults: &mut Faults,
) -> Option<InitialState> {
    faults.keep(scope.require(
        !deck.state.is_empty(),
        "a deck needs at least one [[state]], which fills the domain",
    ))?;
    faults.keep(scope.require(
        deck.state.len() <= MOST_STATES,
        format_args!("the limit is {MOST_STATES} states"),
    ))?;
    let is_legacy = deck.legacy.as_ref().is_some_and(|legacy| legacy.painting == Some(true));
    let painting = if is_legacy { Painting::Legacy } else { Painting::Pointwise };
    let reader = Reader { mesh, painting };
    let read = |(index, state)| reader.state(&scope.at(index), state, index == 0);
    let mut states = faults.keep_all(deck.state.iter().enumerate().map(read))?;
    states[0].velocity.get_or_insert([0.0; 3].map(Into::into));
    states[0].gamma.get_or_insert(medium.gamma.into());
    states[0].tracer.get_or_insert(0.0.into());
    let mut initial = InitialState { states, painting, charges: Vec::new() };
    faults.keep(charges::spread(scope, &deck.state, &mut initial, mesh))?;
    faults.keep(hydrostatic::build(scope, &deck.state, &mut initial, mesh, medium))?;
    let states = &mut initial.states;
    for (index, state) in deck.state.iter().enumerate() {
        if let Some(shock) = &state.shock {
            let flow =
                faults.keep(shocked_flow(&scope.at(index).at("shock"), shock, &states[..index]))?;
            states[index] = states[index].over(&State::uniform(Region::Everywhere, flow));
        }
    }
    Some(initial)
}

struct Reader<'a> {
    mesh: &'a Mesh,
    painting: Painting,
}

impl Reader<'_> {
    fn state(&self, scope: &Scope, state: &schema::State, is_first: bool) -> Checked<State> {
        let region = region(scope, state)?;
        let painted = State { region, ..gas(scope, state, &AXIS_NAMES[..scope.dim])? };
        // CloverLeaf's decks may hold states that miss the mesh.
        let covers_a_cell =
            region.covers_cell(self.mesh, self.painting, region.deepest_cell(self.mesh));
        scope.require(
            covers_a_cell || self.painting == Painting::Legacy,
            "covers no cell's centre; move it, enlarge it or refine the mesh",
        )?;
        if is_first {
            scope.at("shape").require(
                state.shape.is_none(),
                "the first state fills the domain, and takes no shape",
            )?;
            scope.require(charges::sets_density(state), "the first state needs a `density`")?;
            scope.require(
                charges::sets_energy(state),
                "the first state needs a `pressure` or an `energy`",
            )?;
        }
        let sets_something = charges::sets_density(state)
            || charges::sets_energy(state)
            || !given!(state: velocity, gamma, tracer).is_empty()
            || state.hydrostatic == Some(true);
        scope
            .require(
                sets_something,
                "sets none of `density`, `pressure`, `energy`, `velocity`, `gamma` and `tracer`",
            )
            .map(|()| painted)
    }
}

/// What a state says of the gas directly, to be painted everywhere.
pub fn gas(scope: &Scope, state: &schema::State, variables: &[&str]) -> Checked<State> {
    scope.at_most_one(&given!(state: shock, density, total_mass))?;
    scope.at_most_one(&given!(state: shock, pressure, energy, total_energy))?;
    scope.at_most_one(&given!(state: shock, velocity))?;
    scope.at_most_one(&given!(state: shock, gamma))?;
    let positive = |entry: Entry<Real>| entry.optional(|entry| entry.positive_formula(variables));
    let pressure = positive(entry!(scope, state.pressure))?.map(Thermal::Pressure);
    Ok(State {
        region: Region::Everywhere,
        density: positive(entry!(scope, state.density))?,
        thermal: pressure.or(positive(entry!(scope, state.energy))?.map(Thermal::Energy)),
        velocity: entry!(scope, state.velocity)
            .optional(|velocity| velocity.formulas(variables))?,
        gamma: entry!(scope, state.gamma).optional(|entry| medium::gamma(entry, variables))?,
        tracer: entry!(scope, state.tracer).optional(|entry| medium::tracer(entry, variables))?,
    })
}

fn region(scope: &Scope, state: &schema::State) -> Checked<Region> {
    let takes = |keys: &[&str], owner: &str| {
        scope.only(&given!(state: min, max, center, radius, point, normal), keys, owner)
    };
    Ok(match state.shape {
        None => takes(&[], "a state with no `shape`").map(|()| Region::Everywhere)?,
        Some(RegionShape::Box) => {
            takes(&["min", "max"], "a box")?;
            Region::Box {
                min: entry!(scope, state.min).vector()?,
                max: entry!(scope, state.max).vector()?,
            }
        }
        Some(RegionShape::Ball) => {
            takes(&["center", "radius"], "a ball")?;
            Region::Ball {
                center: entry!(scope, state.center).vector()?,
                radius: entry!(scope, state.radius).at_least(0.0)?,
            }
        }
        Some(RegionShape::HalfSpace) => {
            takes(&["point", "normal"], "a half space")?;
            Region::HalfSpace {
                point: entry!(scope, state.point).vector()?,
                normal: entry!(scope, state.normal).direction()?,
            }
        }
        Some(RegionShape::Point) => {
            takes(&["point"], "a point")?;
            Region::Point(entry!(scope, state.point).vector()?)
        }
    })
}

/// The gas behind a shock that runs into one of `states`.
pub fn shocked_flow(scope: &Scope, shock: &schema::Shock, states: &[State]) -> Checked<Flow> {
    let (mach, direction) =
        (entry!(scope, shock.mach).at_least(1.0)?, entry!(scope, shock.direction).direction()?);
    let ahead =
        states.get(shock.into.unwrap_or(0)).and_then(|ahead| ahead.over(&states[0]).uniform_flow());
    let ahead = ahead.ok_or_else(|| {
        scope.at("into").fault("must name an earlier, uniform state; they count from 0")
    })?;
    Ok(ahead.behind_shock(mach, direction))
}

/// Says so, if a shock was worked out for other gas than is painted in the state that it runs into.
pub fn shock_warning(deck: &Deck, initial: &InitialState, mesh: &Mesh) -> Option<String> {
    let InitialState { states, painting, .. } = initial;
    let shocks = deck.state.iter().map(|state| &state.shock);
    let shocks = shocks.chain(deck.boundary.tables().map(|side| &side.shock)).flatten();
    let mut targets = shocks.filter_map(|shock| shock.into).unique().take(MOST_TRIED_SHOCKS);
    let is_other_gas = |&into: &usize| {
        let Some(ahead) = states.get(into) else { return false };
        let cell = ahead.region.deepest_cell(mesh);
        let painted = (states[..=into].iter())
            .filter(|state| state.region.covers_cell(mesh, *painting, cell))
            .fold(states[0].clone(), |below, state| state.over(&below));
        let middle = mesh.cell_center(cell);
        painted.flow_at(middle) != ahead.over(&states[0]).flow_at(middle)
    };
    targets.find(is_other_gas).map(|into| {
        format!(
            "a shock into state.{into} takes what that omits from the first state, not from the \
             state that it is painted over; give state.{into} those values"
        )
    })
}

#[cfg(test)]
mod tests {
    use crate::deck::DeckText;
    use crate::error::Result;
    use crate::problem::Problem;

    fn problem(later_states: &str, rest: &str) -> Result<Problem> {
        let text = format!(
            "mesh = {{ cells = [100, 2], min = [-1, 0], max = [1, 1] }}\ntime.end = 1\n{rest}
            state = [{{ density = 1, pressure = 1 }}, {later_states}]"
        );
        DeckText::built_in("deck", &text, false).to_problem(&[])
    }

    #[test]
    fn a_point_on_any_face_paints_one_cell_beside_it() {
        let at = |x| problem(&format!("{{ shape = 'point', point = [{x}, 1], density = 2 }}"), "");
        for face in 0..=100 {
            let Problem { mesh, medium, initial, .. } = at(f64::from(face - 50) / 50.0).unwrap();
            let cells = mesh.domain();
            let densities = initial.paint(&mesh, &medium, cells).unwrap();
            let painted: Vec<_> =
                cells.points().filter(|&cell| densities[cells.index_of(cell)] == 2.0).collect();
            let [cell] = painted[..] else { panic!("{face}: {painted:?}") };
            assert!((face - 1..=face).contains(&cell.x) && cell.y == 1, "{face}: {cell}");
        }
        assert!(at(-1.001).is_err() && at(1.001).is_err());
    }

    #[test]
    fn a_shock_into_a_state_that_inherits_from_a_later_one_than_the_first_is_warned_of() {
        let shock = "shock = { mach = 2, direction = [1, 0], into = 2 }";
        let driver = "{ shape = 'box', min = [-1, 0], max = [0, 1], pressure = 10 }";
        for (ahead, is_warned_of) in [
            ("center = [-0.5, 0.25], density = 2", true),
            ("center = [-0.5, 0.25], density = 2, pressure = 10", false),
            ("center = [0.5, 0.25], density = 2", false),
        ] {
            let states = format!("{driver}, {{ shape = 'ball', radius = 0.2, {ahead} }}");
            let in_a_state = problem(&format!("{states}, {{ {shock} }}"), "");
            let at_a_side =
                problem(&states, &format!("boundary.x_min = {{ type = 'inflow', {shock} }}"));
            for problem in [in_a_state, at_a_side] {
                let warnings = problem.unwrap().warnings.concat();
                assert_eq!(warnings.contains("a shock into state.2"), is_warned_of, "{ahead}");
            }
        }
    }
}
