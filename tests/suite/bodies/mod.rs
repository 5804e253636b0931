//! Immersed bodies. The numbered cases are those of the table in `docs/validation.md`.

mod at_rest;
mod bad_input;
mod chills;
mod contacts;
mod in_time;
mod inertia;
mod means;
mod moving_2d;
mod moving_3d;
mod shapes;
mod solids;
mod starts;
mod streams;
mod surfaces;
mod taps;
mod time_step;
mod walls;

use crate::support::models::MIRROR;
use crate::support::{Results, below};
use glam::DVec3;

/// What rounding does to a conserved sum over a run.
const ROUNDING: f64 = 1e-12;

/// The triangle of the validation cases, without its position.
const TRIANGLE: &str =
    "shape = 'polygon', vertices = [[0, 0], [0.4, 0], [0.1, 0.3]], angle_rad = 0.3";
const AT_CENTROID: &str = "origin = ['0.5/3', 0.1]";
const TILTED: &str = "angle_deg = 40, axis = [1, 2, 3]";
const BRICK: &str = "shape = 'box', size = [0.4, 0.3, 0.25], angle_deg = 40, axis = [1, 2, 3]";
const BALL: &str = "shape = 'ball', radius = 0.2";
const MIDDLE: &str = "position = [0.47, 0.52, 0.49]";

/// Asserts that a vector is within `percent` of the exact one's length from it.
#[track_caller]
fn vector_within_percent(what: &str, found: DVec3, exact: DVec3, percent: f64) {
    below(&format!("{what}, %"), 100.0 * found.distance(exact) / exact.length(), percent);
}

/// The first step's acceleration of a body that starts at rest.
fn first_acceleration(results: &Results) -> DVec3 {
    let first = &results.rows("bodies.csv")[0];
    first.vector("v") / first.get("dt")
}

/// Asserts that two runs, which start `shift` apart, end with their bodies moving alike.
#[track_caller]
fn assert_shifted(first: &Results, second: &Results, shift: DVec3) {
    let [first, second] = [first, second].map(|results| results.last_row("bodies.csv"));
    let motions =
        ["q", "v", "w"].map(|prefix| first.vector(prefix).distance(second.vector(prefix)));
    below(
        "difference",
        motions.into_iter().fold(second.vector("").distance(first.vector("") + shift), f64::max),
        1e-10,
    );
}
