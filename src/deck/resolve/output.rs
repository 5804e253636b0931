//! The deck's `[output]`.

use super::entry::{Entry, entry};
use super::scope::{Checked, Scope, given};
use super::settings;
use crate::deck::schema::{self, Deck, Snapshots};
use crate::deck::value::Real;
use crate::problem::{Checkpoints, Medium, Output, Precision, Problem, Quantity, State};
use glam::DVec3;
use itertools::Itertools;
use std::time::Duration;

/// Snapshots by time are refused past this many, which is surely a slip of the exponent.
const MOST_SNAPSHOTS: f64 = 1e6;
const STRONGEST_COMPRESSION: u64 = 9;
/// Long enough to ride out a busy parallel file system.
const STALL_LIMIT: Duration = Duration::from_mins(15);

pub fn unless_zero(every: Option<u64>) -> Option<u64> {
    every.filter(|&steps| steps > 0)
}

/// There is no `medium` if that has a fault.
pub fn output(scope: &Scope, deck: &Deck, medium: Option<&Medium>) -> Checked<Output> {
    let output = &deck.output;
    scope.at_most_one(&given!(output: snapshot_every, snapshot_interval))?;
    let end = settings::end(scope, deck);
    let snapshot_interval =
        entry!(scope, output.snapshot_interval).optional(|entry| interval(entry, end))?;
    let snapshot_every = unless_zero(output.snapshot_every);
    let compression = output.compression.map_or(0, |level| level.0);
    scope.at("compression").require(
        compression <= STRONGEST_COMPRESSION,
        format_args!("must be true, false, or a level from 0 to {STRONGEST_COMPRESSION}"),
    )?;
    Ok(Output {
        summary_every: unless_zero(output.summary_every),
        snapshot_interval,
        snapshot_every,
        final_snapshot: output.snapshots == Some(Snapshots::Final)
            || snapshot_interval.is_some()
            || snapshot_every.is_some(),
        bodies_every: unless_zero(output.bodies_every.or(Some(1))),
        clouds_every: unless_zero(output.bodies_every.or(output.summary_every)),
        probes_every: unless_zero(output.probes_every.or(Some(1))),
        fields: fields(scope, deck, medium)?,
        slices: Vec::new(),
        reference_pressure: entry!(scope, output.reference_pressure)
            .optional(|entry| entry.at_least(0.0))?,
        arrival_overpressure: entry!(scope, output.arrival_overpressure)
            .optional(Entry::positive)?,
        snapshot_precision: output
            .snapshot_precision
            .or(deck.scheme.precision)
            .unwrap_or(Precision::F64),
        compression: compression as u8,
        checkpoints: checkpoints(scope, output)?,
        stall_limit: entry!(scope, output.stall_limit)
            .optional(Entry::duration)?
            .unwrap_or(STALL_LIMIT),
        clover_out: deck.legacy.as_ref().is_some_and(|legacy| legacy.report == Some(true)),
    })
}

/// The simulated time between snapshots.
pub fn interval(entry: &Entry<Real>, end: Option<f64>) -> Checked<f64> {
    let interval = entry.positive()?;
    let cause = format_args!("makes more than the limit of {MOST_SNAPSHOTS} snapshots");
    entry.require(end.is_none_or(|end| end / interval <= MOST_SNAPSHOTS), cause).map(|()| interval)
}

fn fields(scope: &Scope, deck: &Deck, medium: Option<&Medium>) -> Checked<Vec<Quantity>> {
    let listed = scope.entry("fields", deck.output.fields.as_ref()).optional(listed_fields)?;
    let defaults = || medium.map(|medium| Quantity::defaults(scope.dim, deck.has_bodies(), medium));
    Ok(listed.or_else(defaults).unwrap_or_default())
}

pub fn listed_fields(entry: &Entry<Vec<Quantity>>) -> Checked<Vec<Quantity>> {
    let fields = entry.required()?;
    entry.require(!fields.is_empty(), "needs at least one field")?;
    Ok(fields.iter().copied().unique().collect())
}

/// Says so, if running fields would be measured against a pressure that the deck may not mean.
pub fn reference_warning(problem: &Problem) -> Option<String> {
    let Problem { output, survey, initial, .. } = problem;
    let is_even = initial.states[0].has_even_pressure();
    let is_a_guess = output.reference_pressure.is_none() && !is_even;
    (is_a_guess && output.has_running_fields()).then(|| {
        format!(
            "the first state's pressure varies, so the running fields are measured against that \
             in its middle, {:?}; set output.reference_pressure",
            survey.ambient_pressure
        )
    })
}

/// Says so, if no state has nearly the reference pressure, as when that is rounded to a bar.
pub fn strange_reference_warning(problem: &Problem) -> Option<String> {
    let Problem { output, initial, survey, probes, .. } = problem;
    let (reference, first) = (output.reference_pressure?, &initial.states[0]);
    let margin = problem.ambient().arrival_pressure - reference;
    let is_far = |state: &State| {
        let flow = state.over(first).still_flow_when(DVec3::ZERO, 0.0);
        flow.is_some_and(|flow| (flow.pressure - reference).abs() > margin)
    };
    let is_used = output.has_running_fields() || !probes.is_empty();
    (is_used && first.has_even_pressure() && initial.states.iter().all(is_far)).then(|| {
        format!(
            "output.reference_pressure is {reference:?}, but the first state has {:.6e}, so \
             arrivals and positive impulses are not those of a wave in that gas",
            survey.ambient_pressure
        )
    })
}

/// Says so, if every step would work for a snapshot that never comes.
pub fn idle_warning(Problem { output, loads, .. }: &Problem) -> Option<String> {
    let has_surface = loads.bodies.iter().any(|body| body.has_surface);
    let is_idle = output.slices.is_empty() && output.has_running_fields();
    let kept = has_surface.then_some("surfaces").or(is_idle.then_some("running fields"))?;
    (!output.final_snapshot)
        .then(|| format!("only snapshots hold the {kept}, but output.snapshots is \"none\""))
}

fn checkpoints(scope: &Scope, output: &schema::Output) -> Checked<Checkpoints> {
    let kept = output.checkpoints_kept.unwrap_or(2);
    scope.at("checkpoints_kept").require(kept > 0, "must be at least 1")?;
    Ok(Checkpoints {
        every: unless_zero(output.checkpoint_every),
        wall_interval: entry!(scope, output.checkpoint_wall_interval).optional(Entry::duration)?,
        at_end: !given!(output: checkpoint_every, checkpoint_wall_interval, checkpoints_kept)
            .is_empty(),
        kept,
    })
}
