//! `compare`, on runs whose differences are known.

use crate::same_bits::channel_2d;
use crate::support::{Results, Run};

fn compare([a, b]: [&Results; 2], name: &str, rtol: &str) -> Results {
    let [a, b] = [a, b].map(|results| results.path(name).display().to_string());
    Run::command_line(&["compare", &a, &b, "--rtol", rtol]).attempt()
}

#[test]
fn ranks_and_timings_are_no_difference_and_rounding_is_a_small_one() {
    let run = channel_2d()
        .set("state.1.pressure='1 + x / 9 + y / 7'")
        .set("probe=[{ position = [0.8, 0.5] }]");
    let first = run.finish();
    let same = compare([&first, &run.clone().ranks(2).finish()], "", "0").succeeded();
    assert!(same.stdout.contains("agree exactly"));
    let nudged = run.clone().set("gas.gamma='1.4 + 1e-14'").finish();
    compare([&first, &nudged], "", "0")
        .assert_error(3, &["state_hash", "bodies.csv, force", "the field density"]);
    compare([&first, &nudged], "", "1e-10").succeeded();
    let shorter = run.set("time.steps=20").finish();
    compare([&first, &shorter], "", "1")
        .assert_error(3, &["steps: 25 and 20", "rows of probes.csv: only in the first"]);
}

#[test]
fn a_difference_is_located_and_sized() {
    let run = Run::toml(
        "mesh = { cells = [8, 6, 4], max = [8, 6, 4] }\ntime.end = 0\nstate = [{ density = 1, energy = 1 }]",
    );
    let spot =
        run.clone().set("state.1={ shape = 'point', point = [5.5, 2.5, 3.5], density = 1.25 }");
    let pair = [&run.finish(), &spot.finish()];
    let found = "density: 1 value(s), by up to 2.0e-1: 1.0 and 1.25 in snapshot_00000.h5, cell [5, 2, 3] at [5.5, 2.5, 3.5]";
    compare(pair, "snapshot_00000.h5", "0.19").assert_error(3, &[found]);
    compare(pair, "snapshot_00000.h5", "0.21").succeeded();
    compare(pair, "summary.json", "1e-3").assert_error(3, &["192.0 and 192.25"]);
}

#[test]
fn what_is_not_a_result_is_refused() {
    for (a, b, phrase) in [
        ("a.json", "a.json", "no status"),
        ("a.h5", "a.h5", "as a snapshot"),
        ("a.csv", "a.csv", "no column `step`"),
        ("a.json", "a.h5", "is a summary, but"),
        (".", ".", "summary.json"),
    ] {
        let files = Run::command_line(&["compare", a, b]).file("a.json", "{}").file("a.h5", "");
        files.file("a.csv", "x\n1").is_refused(&[phrase]);
    }
}
