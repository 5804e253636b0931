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

pub fn compare(pair: [&Path; 2], comparison: &mut Comparison) -> Result<()> {
    let [a, b] = &on_both(pair, StoredSummary::open)?.map(|summary| summary.json);
    let hash = (comparison.rtol == 0.0).then_some("state_hash");
    for key in ["status", "cells", "steps"].into_iter().chain(hash).filter(|key| a[key] != b[key]) {
        comparison.mismatch(key, format_args!("{} and {}", a[key], b[key]));
    }
    REALS.into_iter().for_each(|key| compare_values(key, [&a[key], &b[key]], key, comparison));
    // They have parts that are zero but for rounding. The tables have them on a common scale.
    if comparison.rtol == 0.0 {
        compare_values("loads", [&a["loads"], &b["loads"]], "loads", comparison);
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
