//! Conservative walls keep the gas's mass, momentum and energy, or say what they have made.

use super::*;
use crate::same_bits::assert_same_bits;
use crate::support::models::{STILL, ascii_stl, box_triangles, domain};
use crate::support::{Row, Run, within_percent};
use glam::{DMat3, DQuat, DVec2, dvec2, dvec3};

const BLAST: &str = "{ shape = 'ball', center = [9, 17], radius = 4, density = 5, pressure = 20 }";

/// A blast in a closed room of 40 by 28 cells.
pub(super) fn room(bodies: &str) -> Run {
    domain(&[40.0, 28.0], 1, 9.0, &format!("state = [{STILL}, {BLAST}]\nbody = [{bodies}]"))
}

pub(super) fn made(results: &Results, what: &str) -> f64 {
    results.summary()["walls"][format!("made_{what}")].as_f64().unwrap()
}

#[test]
fn a_closed_room_keeps_its_gas_round_any_fixed_bodies() {
    let bodies = "{ shape = 'box', size = [6, 9], position = [20.3, 4.5] },
        { shape = 'ball', radius = 3, position = [22.1, 9.6] },
        { shape = 'box', size = [5, 12], position = [21.3, 25], angle_deg = 10 },
        { shape = 'ellipse', radii = [4, 2.5], position = [32, 15], angle_deg = 50 }";
    for (setting, bound) in
        [("name=plain", ROUNDING), ("mesh.cells=[40,45]", ROUNDING), ("scheme.precision=f32", 2e-6)]
    {
        let results = room(bodies).set(setting).finish();
        below("mass", results.drift("mass"), bound);
        below("energy", results.drift("total_energy"), bound);
    }
    let drift = room(bodies).set(MIRROR).finish().drift("mass");
    assert!(drift.abs() > 1e-3, "mirror walls drift by only {drift}, so this shows nothing");
}

/// Whole rows of cells or of nodes are then just as far from it as some test asks, but for rounding.
#[test]
fn a_stream_stays_even_along_a_flat_wall_on_a_grid_line_or_through_centres() {
    for (precision, bound) in [("f64", ROUNDING), ("f32", 1e-5)] {
        for x in [20.0, 20.5] {
            let block = format!(
                "{{ shape = 'box', size = [21, 6], position = [{x}, 14.2], angle_deg = 90 }}"
            );
            let run =
                room(&block).set("state=[{ density = 1, pressure = 1, velocity = [0.5, 0] }]");
            let run = run.set(format!("scheme.precision={precision}"));
            let results = run.set("time={ steps = 1, fixed_dt = 1e-4 }").finish();
            let energy = results.last_snapshot().values("energy");
            let (row, rows) = (&energy[40 * 10..][..40], &energy[40 * 10..40 * 19]);
            let differences = rows.iter().zip(row.iter().cycle()).map(|(a, b)| (a - b).abs());
            below("unevenness", differences.fold(0.0, f64::max), bound);
        }
    }
}

/// The fill puts thin gas in a cut cell that held dense gas, whose momentum must then go somewhere.
#[test]
fn a_closed_room_keeps_its_energy_where_dense_and_thin_gas_meet_at_a_corner() {
    for density in [1e-9, 1e-12, 1e-18] {
        let states = format!(
            "state=[{{ density = {density:e}, energy = 1e8, velocity = [-1, 0] }},
            {{ shape = 'half_space', point = [20, 0], normal = [-1, 0], density = 1, energy = 1 }}]"
        );
        let block = "{ shape = 'box', size = [8, 8], position = [23.5, 14.3], angle_deg = 20 }";
        let results = room(block).set(states).set("time={ steps = 10 }").finish();
        below("mass", results.drift("mass"), ROUNDING);
        below("energy", results.drift("total_energy"), ROUNDING);
    }
}

#[test]
fn free_bodies_that_touch_or_lie_on_the_floor_leave_still_gas_still() {
    let free = "motion = 'free', density = 2";
    let bodies = format!(
        "{{ shape = 'box', size = [6, 5], position = [10.3, 2.5], {free} }},
        {{ shape = 'box', size = [6, 7], position = [16.3, 3.5], {free} }},
        {{ shape = 'ball', radius = 3, position = [16.7, 10], {free} }}"
    );
    let results = room(&bodies).set(format!("state=[{STILL}]")).finish();
    below("pressure", results.last_snapshot().departure("pressure", &[1.0]), 1e-11);
    let loads = results.rows("bodies.csv").into_iter().map(|row| row.vector("f").length());
    below("load", loads.fold(0.0, f64::max), 1e-11);
}

/// The momentum and the energy of a body, with these moments about its own axes.
fn motion_of(body: &Row, mass: f64, moments: DVec3) -> (DVec3, f64) {
    let (velocity, turn) =
        (body.vector("v"), DQuat::from_vec4(body.vector("q").extend(body.get("qw"))));
    let spin = turn.inverse() * body.vector("w");
    let doubled = mass * velocity.length_squared() + spin.dot(DMat3::from_diagonal(moments) * spin);
    (mass * velocity, 0.5 * doubled)
}

/// The bodies are alike, and start with that much momentum and energy in all.
#[track_caller]
fn assert_gas_and_bodies_conserve(
    results: &Results,
    (mass, moments): (f64, DVec3),
    at_first: (DVec3, f64),
) {
    let (first, last) = (&results.rows("history.csv")[0], results.last_row("history.csv"));
    let mut momentum = last.vector("momentum_") - first.vector("momentum_") - at_first.0;
    let mut energy = last.get("total_energy") - first.get("total_energy") - at_first.1;
    for body in results.rows("bodies.csv").iter().filter(|row| row.get("step") == last.get("step"))
    {
        let own = motion_of(body, mass, moments);
        (momentum, energy) = (momentum + own.0, energy + own.1);
    }
    below("mass", results.drift("mass"), ROUNDING);
    below("momentum", momentum.length() / first.get("mass"), ROUNDING);
    below("energy", energy / first.get("total_energy"), ROUNDING);
}

#[test]
fn several_free_bodies_and_their_gas_keep_their_sums() {
    let free = "motion = 'free', mass = 20, inertia = 100";
    let bodies = format!(
        "{{ shape = 'box', size = [7, 4], position = [19, 20], angle_deg = 30, {free} }},
        {{ shape = 'ellipse', radii = [4, 2.5], position = [9, 5], {free} }}"
    );
    let results = room(&bodies).set("boundary.all=periodic").set("time.end=5").finish();
    assert_gas_and_bodies_conserve(&results, (20.0, DVec3::splat(100.0)), (DVec3::ZERO, 0.0));
}

#[test]
fn a_tumbling_stl_body_and_its_gas_keep_their_sums() {
    let deck = "time.steps = 8\nboundary.all = 'periodic'
        state = [{ density = 1.4, pressure = '2 + sin(pi * x / 8)', velocity = [1, 0, 0.5] }]
        body = [{ shape = 'stl', file = 'box.stl', position = [8.2, 7.9, 8.1], motion = 'free', density = 1, angular_velocity = [0.05, -0.1, 0.15] }]";
    let run = domain(&[16.0; 3], 1, 9.0, deck)
        .file("box.stl", ascii_stl(&box_triangles([6.0, 5.0, 4.0])));
    let (moments, spin) = (dvec3(410.0, 520.0, 610.0), dvec3(0.05, -0.1, 0.15));
    let at_first = (DVec3::ZERO, 0.5 * spin.dot(moments * spin));
    assert_gas_and_bodies_conserve(&run.finish(), (120.0, moments), at_first);
}

#[test]
fn a_slot_passes_on_all_that_enters_it() {
    let deck = format!(
        "state = [{STILL}]\nboundary = {{ x_min = {{ type = 'open', density = 7, pressure = 5 }}, x_max = 'open' }}
        body = [{{ shape = 'box', size = [16, 16], position = [24.12, 0] }}, {{ shape = 'box', size = [16, 16], position = [24.12, 24] }}]"
    );
    let results = domain(&[48.0, 24.0], 1, 200.0, &deck).set("output.snapshot_interval=4").finish();
    // The jet flaps, so the flows agree only in the mean.
    let settled = results.snapshots().split_off(25);
    let flow_at = |x: usize| -> f64 {
        let flows = settled.iter().map(|snapshot| {
            let (density, speed) = (snapshot.values("density"), snapshot.values("velocity_x"));
            let at_node = |y: usize| speed[49 * y + x] + speed[49 * y + x + 1];
            (0..24).map(|y| density[48 * y + x] * (at_node(y) + at_node(y + 1)) / 4.0).sum::<f64>()
        });
        flows.sum()
    };
    within_percent("flow out over flow in", flow_at(40), flow_at(8), 1.0);
}

#[test]
fn a_partition_3_cells_thick_is_nearly_tight() {
    let (middle, normal) = (dvec2(32.0, 32.192), DVec2::from_angle(120_f64.to_radians()));
    for (thickness, bound) in [(3, 2e-3), (4, 2e-4)] {
        let deck = format!(
            "state = [{STILL}, {{ shape = 'half_space', point = {middle}, normal = {normal}, density = 14, pressure = 10 }}]
            body = [{{ shape = 'box', size = [192, {thickness}], position = {middle}, angle_deg = 30 }}]"
        );
        let snapshot = domain(&[64.0; 2], 1, 64.0, &deck).finish().last_snapshot();
        let beyond = |at: DVec3| normal.dot(at.truncate() - middle) > 0.5 * f64::from(thickness);
        below("rise in pressure", snapshot.mean("pressure", beyond) - 1.0, bound);
    }
}

#[test]
fn what_a_narrow_gap_makes_is_counted_and_warned_of() {
    let block = "{ shape = 'box', size = [10, 8], position = [20, 7.3], motion = 'prescribed', velocity = [0, -0.5] }";
    let run = room(block).set(format!("state=[{STILL}]")).set("time.end=6.4");
    let results = run.finish();
    let first = &results.rows("history.csv")[0];
    let gained = |total| results.value(total) - first.get(total);
    let work = 0.5 * results.last_row("bodies.csv").get("jy");
    below("mass", (gained("mass") - made(&results, "mass")) / first.get("mass"), ROUNDING);
    let unexplained = gained("total_energy") - work - made(&results, "energy");
    below("energy", unexplained / first.get("total_energy"), ROUNDING);
    let share = 100.0 * made(&results, "mass") / results.value("mass");
    assert!(results.stderr.contains(&format!("mass by {share:+.2}%")), "{}", results.stderr);
    crate::restart::assert_legs_agree(run, &[(11, 2, ""), (16, 1, "tiles = [1, 2]")]);
}

#[test]
fn the_deep_halo_travels_only_near_a_body_and_follows_it() {
    let ball =
        "shape = 'ball', radius = 3, position = [8, 8], motion = 'prescribed', velocity = [4, 0]";
    let deck = format!(
        "state = [{{ density = '1.4 + 0.2 * sin(x + y)', pressure = 1, velocity = [3.5, 0] }}]
        boundary.x = 'periodic'\nbody = [{{ {ball} }}]"
    );
    let run = domain(&[128.0, 16.0], 1, 14.0, &deck);
    assert_same_bits(&run, &[(2, "ranks = [2, 1]"), (2, "exchange_every = 2, route = 'by_axis'")]);

    let bytes = |run: Run| {
        let results = run
            .set("time={ steps = 1 }")
            .set("boundary.x=wall")
            .flag("--profile")
            .ranks(2)
            .finish();
        serde_json::from_str::<serde_json::Value>(&results.text("profile.json")).unwrap()["halo_bytes"].as_u64()
    };
    let near = run.clone().set("body.0.position=[60,8]");
    let [without, far, near] = [run.clone().set("body=[]"), run, near].map(bytes);
    assert!(
        far == without && near > without.map(|bytes| 2 * bytes),
        "{without:?} {far:?} {near:?}"
    );
}
