//! Checks a deck's values against each other, and works out what they mean.

mod axis;
mod blocks;
mod bodies;
mod charges;
mod compat;
mod entry;
mod expectations;
mod hydrostatic;
mod load_requests;
mod medium;
mod output;
mod probes;
mod published;
mod scope;
mod settings;
mod sides;
mod slices;
mod states;

pub use blocks::join_blocks;

use super::inputs::Inputs;
use super::report::Fault;
use super::schema::Deck;
use crate::formula::{self, Constants};
use crate::mesh::{AXIS_NAMES, Mesh};
use crate::problem::{InitialState, Probe, Problem, SideKind, Survey};
use glam::DVec3;
use scope::{Checked, Scope};

/// Gathers the faults of parts that can be checked apart, so that all are shown at once.
#[derive(Default)]
struct Faults(Vec<Fault>);

impl Faults {
    fn keep<T>(&mut self, outcome: Checked<T>) -> Option<T> {
        outcome.map_err(|fault| self.0.push(fault)).ok()
    }

    /// Every outcome, if none is a fault.
    fn keep_all<T>(&mut self, outcomes: impl Iterator<Item = Checked<T>>) -> Option<Vec<T>> {
        outcomes.map(|outcome| self.keep(outcome)).collect::<Vec<_>>().into_iter().collect()
    }
}

/// `deck` must have its defaults filled in.
pub fn problem(deck: &Deck, inputs: Inputs) -> Result<Problem, Vec<Fault>> {
    let mut faults = Faults::default();
    resolve(deck, inputs, &mut faults).filter(|_| faults.0.is_empty()).ok_or(faults.0)
}

fn resolve(deck: &Deck, inputs: Inputs, faults: &mut Faults) -> Option<Problem> {
    let constants = faults.keep(constants(deck))?;
    let root = Scope { key: String::new(), constants: &constants, dim: deck.dim() };
    faults.keep(root.at("mesh.cells").require_a_dimension())?;

    let name = faults.keep(settings::name(&root, deck));
    let mesh = faults.keep(settings::mesh(&root.at("mesh"), &deck.mesh));
    let medium = faults.keep(medium::medium(&root, deck));
    let timing = faults.keep(settings::timing(&root.at("time"), deck));
    let scheme = faults.keep(settings::scheme(&root, deck));
    let output = faults.keep(output::output(&root.at("output"), deck, medium.as_ref()));
    let parallel = faults.keep(settings::parallel(&root.at("parallel"), &deck.parallel));
    let expectations =
        faults.keep(expectations::expectations(&root.at("expect"), deck, medium.as_ref()));
    let (mut mesh, medium) = (mesh?, medium?);
    let output = output.and_then(|output| slices::added_to(output, &root, deck, &mesh, faults));
    let probes = probes::entries(&root, deck, &mesh, faults);
    let mut initial = states::initial_state(&root.at("state"), deck, &mesh, &medium, faults)?;
    let sides = sides::sides(&root.at("boundary"), deck, &mesh, &initial, faults)?;
    mesh.periodic = sides.each_ref().map(|[low, _]| low.is(SideKind::Periodic)).into();
    // Only the parts that are walls need their mirrors to be exact.
    mesh.walls =
        [0, 1].map(|end| sides.each_ref().map(|sides| sides[end].has(SideKind::Wall)).into());
    faults.keep(axis::check(&root, deck, &mesh, &sides, &medium))?;
    faults.keep(hydrostatic::check_sides(&root, &initial, &sides, &mesh, &medium))?;

    let scheme = scheme?;
    if scheme.compat {
        compat::check(&root, deck, &mesh, &sides, &medium, faults);
    }

    let mut warnings = Vec::new();
    let contact = faults.keep(settings::contact(&root.at("contact"), deck));
    let places = gas_places(deck, &mesh, &initial, probes.as_deref().unwrap_or_default());
    let (mut bodies, fixed_solids) =
        bodies::bodies(&root, deck, &mesh, &inputs, places, &mut warnings, faults)?;
    bodies.iter_mut().for_each(|body| body.add_weight(medium.gravity));
    let stream = load_requests::free_stream(&sides, &initial);
    let loads = load_requests::load_requests(&root, deck, (&mesh, stream), &mut bodies, faults);
    let probes = probes
        .and_then(|entries| probes::mount(&root, entries, (&mesh, &bodies), &mut warnings, faults));
    if contact.flatten().is_some() {
        warnings.extend(bodies::unheld(&bodies, &sides, &mesh));
    }
    charges::keep_those_near(&bodies, &mut initial, &mesh);
    warnings.extend(charges::warning(deck, &initial, &sides));
    warnings.extend(states::shock_warning(deck, &initial, &mesh));
    let survey = Survey::new(&mesh, &medium, &initial, &sides, &bodies);
    faults.keep(survey.range.fits(scheme.precision).map_err(|why| root.at("state").fault(why)));
    warnings.extend(survey.warning());
    let mut as_run = deck.clone();
    let inputs = inputs.relocate(&mut as_run);
    let timing = timing?;
    let test_problem = deck.legacy.as_ref().and_then(|legacy| legacy.test_problem);
    let published = test_problem.and_then(|number| {
        published::expectation(number, &mesh, &medium, &initial, &timing, &mut warnings)
    });
    let mut problem = Problem {
        name: name?,
        deck: faults.keep(toml::to_string(&as_run).map_err(|error| root.fault(error)))?,
        mesh,
        mesh_follows_ranks: false,
        medium,
        timing,
        scheme,
        initial,
        sides,
        bodies,
        fixed_solids,
        loads: loads?,
        survey,
        contact: contact?,
        inputs,
        probes: probes?,
        output: output?,
        parallel: parallel?,
        expectations: expectations?.into_iter().chain(published).collect(),
        warnings,
    };
    faults.keep(sides::try_formulas(&problem));
    faults.keep(load_requests::check_tapped_area(&root, &problem));
    problem.warnings.extend(output::idle_warning(&problem));
    problem.warnings.extend(output::strange_reference_warning(&problem));
    problem.warnings.extend(output::reference_warning(&problem));
    problem.warnings.extend(expectations::warnings(&problem));
    Some(problem)
}

/// The probes that stand still, and the middles of the states that hold a total.
fn gas_places(
    deck: &Deck,
    mesh: &Mesh,
    initial: &InitialState,
    probes: &[Vec<Probe>],
) -> impl Iterator<Item = (String, DVec3)> {
    let states = deck.state.iter().zip(&initial.states).enumerate().skip(1);
    let charges = states.filter(|(_, (state, _))| charges::is_charge(state));
    let charges = charges.map(|(index, (_, state))| {
        (format!("the middle of state.{index}"), mesh.cell_center(state.region.deepest_cell(mesh)))
    });
    charges.chain(
        probes
            .iter()
            .flatten()
            .filter(|probe| probe.body.is_none())
            .map(|probe| (format!("the probe `{}`", probe.name), probe.position.into())),
    )
}

fn constants(deck: &Deck) -> Checked<Constants> {
    // A deck's own constants may take these names.
    let counts = AXIS_NAMES.iter().zip(deck.mesh.cells.iter().flatten());
    let mut constants: Constants =
        counts.map(|(axis, &cells)| (format!("cells_{axis}"), cells as f64)).collect();
    for (name, value) in &deck.constants {
        let scope = Scope { key: "constants".to_owned(), constants: &constants, dim: deck.dim() };
        let entry = scope.entry(name, Some(value));
        entry.require(
            formula::is_free_name(name),
            "a constant needs a name of letters, digits and `_` that formulas do not use",
        )?;
        let value = entry.real()?;
        constants.insert(name.clone(), value);
    }
    Ok(constants)
}
