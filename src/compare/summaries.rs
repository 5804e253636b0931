//! Compares two `summary.json`s.

use super::{Comparison, momentum_scale, on_both};
use crate::error::Result;
use crate::output::StoredSummary;
use itertools::Itertools;
use serde_json::Value;
use std::path::Path;

const REALS: [&str; 12] = [
    "time",
    "volume",
    "mass",
    "pressure",
    "internal_energy",
    "kinetic_energy",
    "total_energy",
    "potential_energy",
    "tracer_mass",
    "momentum",
    "impulse",
    "probes",
];

/// Compared only exactly. They have parts that are zero but for rounding, or that rounding may
/// bring about. The tables have the loads on a common scale.
const DELICATE: [&str; 7] =
    ["state_hash", "running_hash", "loads", "mean_from", "steady", "floors", "walls"];

pub fn compare(pair: [&Path; 2], comparison: &mut Comparison) -> Result<()> {
    let [a, b] = &on_both(pair, StoredSummary::open)?.map(|summary| summary.json);
    for key in ["status", "cells", "steps"].into_iter().filter(|key| a[key] != b[key]) {
        comparison.mismatch(key, format_args!("{} and {}", a[key], b[key]));
    }
    let is_exact = comparison.rtol == 0.0;
    for key in REALS.into_iter().chain(DELICATE.into_iter().filter(|_| is_exact)) {
        compare_values(key, [&a[key], &b[key]], key, comparison);
    }
    let [mass, kinetic_energy] =
        ["mass", "kinetic_energy"].map(|key| a[key].as_f64().unwrap_or(0.0));
    comparison.gap("momentum", 0).widen_scale(momentum_scale(mass, kinetic_energy));
    Ok(())
}

/// The elements of a list are one quantity, and each key of a table is its own.
fn compare_values(quantity: &str, pair: [&Value; 2], place: &str, comparison: &mut Comparison) {
    match pair {
        [Value::Array(a), Value::Array(b)] if a.len() == b.len() => {
            for (index, pair) in a.iter().zip(b).enumerate() {
                compare_values(quantity, pair.into(), &format!("{place}.{index}"), comparison);
            }
        }
        // A later release may add keys.
        [Value::Object(a), Value::Object(b)] => {
            for key in a.keys().filter(|&key| b.contains_key(key)) {
                let (quantity, place) = (format!("{quantity}.{key}"), format!("{place}.{key}"));
                compare_values(&quantity, [&a[key], &b[key]], &place, comparison);
            }
        }
        [a, b] => match a.as_f64().zip(b.as_f64()) {
            Some(pair) => {
                comparison.gap(quantity, 1).note(pair.into(), || format!("the summary's {place}"))
            }
            None if a == b => {}
            None => comparison.mismatch(place, pair.iter().format(" and ")),
        },
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn what_only_the_summary_holds_must_be_equal_unless_there_is_a_tolerance() {
        let folder = tempfile::tempdir().unwrap();
        let [a, b] = ["a.json", "b.json"].map(|name| folder.path().join(name));
        for (key, values) in [
            ("running_hash", [json!("0a"), json!("0b")]),
            ("mean_from", [json!(1.0), json!(2.0)]),
            ("steady", [json!({ "settled": true }), json!({ "settled": false })]),
            ("floors", [json!({ "added_mass": 1e-30 }), json!(null)]),
            ("walls", [json!({ "made_mass": 1e-17 }), json!({ "made_mass": 0.0 })]),
        ] {
            for (path, value) in [&a, &b].into_iter().zip(values) {
                let summary = json!({ "status": "finished", key: value });
                std::fs::write(path, summary.to_string()).unwrap();
            }
            let differences = |rtol| crate::compare::paths([&a, &b], rtol).unwrap().differences();
            assert!(matches!(&differences(0.0)[..], [only] if only.starts_with(key)), "{key}");
            assert!(differences(1e-12).is_empty(), "{key}");
        }
    }
}
