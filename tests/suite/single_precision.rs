//! `precision = "f32"`, against the oracle, exact solutions and double precision.

use crate::same_bits::{assert_same_bits, channel_2d, channel_3d, colliding_cloud};
use crate::support::models::domain;
use crate::support::{Run, below};

const SINGLE: &str = "scheme.precision=f32";

#[test]
fn the_published_problem_takes_the_same_steps_to_nearly_its_answer() {
    let results = Run::named("problem1").set(SINGLE).finish();
    assert_eq!(
        (results.value("steps"), results.summary()["precision"].as_str()),
        (75.0, Some("f32"))
    );
    below("kinetic energy", results.value("kinetic_energy") / 1.82280367310258 - 1.0, 1e-5);
}

#[test]
fn the_clock_keeps_double_precision() {
    let run = Run::named("sod").set(SINGLE).set("mesh.cells=[8,1]").set("output.summary_every=1");
    let results = run.set("time={ fixed_dt = 1e-3, end = 0.3005 }").finish();
    let times = results.rows("history.csv").iter().map(|row| row.get("time")).collect::<Vec<_>>();
    let sums = std::iter::successors(Some(0.0), |time| Some(time + 1e-3));
    assert_eq!(times, sums.take(301).chain([0.3005]).collect::<Vec<_>>());
    below("the last step", results.last_row("history.csv").get("dt") / 5e-4 - 1.0, 1e-7);
}

#[test]
fn loads_are_close_to_those_of_double_precision() {
    // Later collisions amplify any disturbance, in double precision too.
    for run in [channel_2d(), channel_3d(), colliding_cloud().set("time.steps=30")] {
        let [double, single] = [run.clone(), run.set(SINGLE)].map(|run| run.finish());
        let impulse = |results: &crate::support::Results| {
            glam::DVec3::from_array(
                serde_json::from_value(results.summary()["impulse"].clone()).unwrap(),
            )
        };
        below(
            "impulse",
            impulse(&single).distance(impulse(&double)) / impulse(&double).length(),
            1e-3,
        );
        below("energy", single.value("total_energy") / double.value("total_energy") - 1.0, 1e-4);
    }
}

#[test]
fn the_bits_hold_on_any_ranks_and_across_a_restart() {
    let run = colliding_cloud().set(SINGLE).set("probe=[{ position = [30.5, 21.5] }]");
    assert_same_bits(&run, &[(3, "tiles = [3, 1], halo = 'neighbor', staging = 'mapped'")]);
    crate::restart::assert_legs_agree(run, &[(13, 2, ""), (30, 1, "")]);
}

#[test]
fn a_shock_in_units_beyond_its_range_is_still_right() {
    let deck = "state = [{ density = 1.4e-44, pressure = 1e-32 }]
        boundary.x_min = { type = 'inflow', shock = { mach = 2, direction = [1, 0] } }";
    let run = domain(&[1.0, 0.005], 200, 4e33, deck).set("mesh.max=[1e40, 5e37]").set(SINGLE);
    let pressure = run.finish().last_snapshot().mean("pressure", |at| (2e39..6e39).contains(&at.x));
    below("pressure behind it", pressure / 4.5e-32 - 1.0, 5e-3);
}
