//! The deck's `[gas]`, and what its states and sides add to that.

use super::entry::{Entry, entry};
use super::scope::{Checked, Scope};
use crate::deck::schema::{Carrier, Deck};
use crate::deck::value::Real;
use crate::formula::Formula;
use crate::problem::{Allowed, Medium};

pub fn medium(root: &Scope, deck: &Deck) -> Checked<Medium> {
    let (scope, gas) = (root.at("gas"), &deck.gas);
    let of_states = deck.state.iter().map(|state| [&state.gamma, &state.tracer]);
    let of_sides = deck.boundary.tables().map(|side| [&side.gamma, &side.tracer]);
    let given = of_states.chain(of_sides).map(|keys| keys.map(Option::is_some));
    let [has_several_gases, has_tracer] =
        given.fold([false; 2], |any, own| [any[0] || own[0], any[1] || own[1]]);
    let carrier = deck.scheme.remap_energy_by;
    root.at("scheme.remap_energy_by").require(
        !(has_several_gases && carrier == Some(Carrier::Mass)),
        "must be \"volume\" if a state or a side gives a `gamma`: by mass, the pressure is wrong \
         wherever two gases meet",
    )?;
    Ok(Medium {
        gravity: entry!(scope, gas.gravity).optional(Entry::vector)?.unwrap_or_default(),
        has_tracer,
        has_several_gases,
        remaps_by_volume: has_several_gases || carrier == Some(Carrier::Volume),
        ..Medium::of_one_gas(gamma(&entry!(scope, gas.gamma), &[])?.at(&[]))
    })
}

pub fn gamma(entry: &Entry<Real>, variables: &[&str]) -> Checked<Formula> {
    formula_within(entry, variables, Allowed::GAMMA)
}

pub fn tracer(entry: &Entry<Real>, variables: &[&str]) -> Checked<Formula> {
    formula_within(entry, variables, Allowed::TRACER)
}

/// One that varies is checked where it is worked out.
fn formula_within(entry: &Entry<Real>, variables: &[&str], allowed: Allowed) -> Checked<Formula> {
    let formula = entry.formula(variables)?;
    if let Some(value) = formula.as_constant() {
        entry.require(allowed.admits(value), allowed.refusal(value))?;
    }
    Ok(formula)
}
