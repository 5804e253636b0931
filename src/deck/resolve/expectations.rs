//! The deck's `[expect]`.

use super::entry::{Entry, entry};
use super::scope::{Checked, Scope, given};
use crate::deck::schema::Deck;
use crate::problem::{Expectation, Medium, Problem};

/// There is no `medium` if that has a fault.
pub fn expectations(
    scope: &Scope,
    deck: &Deck,
    medium: Option<&Medium>,
) -> Checked<Vec<Expectation>> {
    let Some(expect) = &deck.expect else { return Ok(Vec::new()) };
    if medium.is_some_and(|medium| !medium.has_gravity()) {
        scope.only(&given!(expect: potential_energy), &[], "a deck with no gas.gravity")?;
    }
    if medium.is_some_and(|medium| !medium.has_tracer) {
        scope.only(&given!(expect: tracer_mass), &[], "a deck with no `tracer`")?;
    }
    let rtol = entry!(scope, expect.rtol).at_least(0.0)?;
    let mut expectations = Vec::from_iter(expect.steps.map(|steps| Expectation {
        name: "steps",
        value: steps as f64,
        rtol: 0.0,
        test_problem: None,
    }));
    for (name, value) in [
        ("time", &expect.time),
        ("volume", &expect.volume),
        ("mass", &expect.mass),
        ("pressure", &expect.pressure),
        ("internal_energy", &expect.internal_energy),
        ("kinetic_energy", &expect.kinetic_energy),
        ("total_energy", &expect.total_energy),
        ("potential_energy", &expect.potential_energy),
        ("tracer_mass", &expect.tracer_mass),
        ("impulse_x", &expect.impulse_x),
        ("impulse_y", &expect.impulse_y),
        ("impulse_z", &expect.impulse_z),
        ("peak_pressure", &expect.peak_pressure),
    ] {
        let value = scope.entry(name, value.as_ref()).optional(Entry::real)?;
        expectations.extend(value.map(|value| Expectation {
            name,
            value,
            rtol,
            test_problem: None,
        }));
    }
    scope.require(!expectations.is_empty(), "names no value to expect")?;
    Ok(expectations)
}

/// Says of each that no run of this problem can meet that it will fail.
pub fn warnings(problem: &Problem) -> Vec<String> {
    let warning = |&Expectation { name, value, rtol, .. }: &Expectation| {
        let admits_zero = value == 0.0 || rtol >= 1.0;
        let lack = match name {
            "peak_pressure" if problem.probes.is_empty() => "probe",
            _ if admits_zero => return None,
            "impulse_x" | "impulse_y" | "impulse_z" if problem.bodies.is_empty() => "body",
            "impulse_z" if problem.mesh.dim == 2 => "z axis",
            _ => return None,
        };
        Some(format!("expect.{name} will fail at the end of the run, since the deck has no {lack}"))
    };
    problem.expectations.iter().filter_map(warning).collect()
}

#[cfg(test)]
mod tests {
    use crate::deck::builtin;

    #[test]
    fn what_cannot_be_met_is_warned_of() {
        for (deck, settings, lack) in [
            ("sod", &["expect.peak_pressure=1"][..], Some("probe")),
            ("sod", &["expect.peak_pressure=1", "probe=[{ position = [0.5, 0] }]"], None),
            ("sod", &["expect.impulse_x=1"], Some("body")),
            ("sod", &["expect.impulse_x=0"], None),
            ("cylinder", &["expect.impulse_z=1"], Some("z axis")),
            ("cylinder", &["expect.impulse_x=1"], None),
        ] {
            let settings: Vec<_> = settings.iter().map(ToString::to_string).collect();
            let warnings = builtin::find(deck).unwrap().to_problem(&settings).unwrap().warnings;
            let found = warnings.iter().find_map(|line| Some(line.split_once("deck has no ")?.1));
            assert_eq!(found, lack, "{settings:?}");
        }
    }
}
