//! A run that is stopped, killed or damaged goes on to the bits of an unbroken one.

use crate::peaks::RUNNING;
use crate::same_bits::{channel_2d, channel_3d, colliding_cloud};
use crate::support::models::CONSERVATIVE;
use crate::support::{
    Results, Run, Snapshot, by_size, repository, signal, wait_for, within_percent,
};
use std::time::Duration;

const PROBES_2D: &str =
    "probe=[{ name = 'a, \"b\"', position = [0.8, 0.45] }, { position = [0, 0.9] }]";

#[track_caller]
fn then(earlier: Results, run: Run) -> Results {
    run.attempt_in(earlier.folder).succeeded()
}

/// Each leg is the step at which it ends, its ranks and its `[parallel]` table.
#[track_caller]
pub fn assert_legs_agree(run: Run, legs: &[(u64, usize, &str)]) {
    let run = run.set("output.checkpoints_kept=1");
    let unbroken = run.clone().set(format!("time.steps={}", legs.last().unwrap().0)).finish();
    let mut legs = legs.iter().map(|(steps, ranks, parallel)| {
        let leg = run
            .clone()
            .set(format!("time.steps={steps}"))
            .set(format!("parallel={{ {parallel} }}"));
        leg.ranks(*ranks).flag("--resume")
    });
    let first = legs.next().unwrap().finish();
    let last = legs.fold(first, then);
    assert!(last.value("first_step") > 0.0);
    assert!(last.bits() == unbroken.bits());
}

#[test]
fn at_odd_and_even_steps_with_free_bodies_and_deep_halos() {
    let run = colliding_cloud()
        .set(CONSERVATIVE)
        .set(RUNNING)
        .set("probe=[{ position = [30.5, 21.5] }, { position = [61, 0] }, { name = 'arm', body = 'cloud0.1', from = [0, 0], to = [40, 0], count = 9 }]");
    assert_legs_agree(
        run,
        &[(13, 1, "exchange_every = 2"), (32, 3, "exchange_every = 3"), (45, 2, "tiles = [2, 2]")],
    );
}

#[test]
fn with_a_prescribed_body_in_3d() {
    let run = channel_3d().set("body.0.motion=prescribed").set("body.0.velocity=[1,'t',0]");
    assert_legs_agree(
        run.set(RUNNING).set(
            "probe=[{ position = [0.7, 0.5, 0.3] }, { body = 'body0', position = [0, 0, 0.2] }]",
        ),
        &[(3, 2, ""), (6, 1, "tiles = [1, 2, 2]")],
    );
}

#[test]
fn with_compat_walls() {
    assert_legs_agree(
        Run::named(repository("tests/oracle/open_wall_2d.in")),
        &[(7, 1, ""), (20, 2, "")],
    );
}

fn with_checkpoints() -> Run {
    channel_2d().set(PROBES_2D).set("output.checkpoint_every=10").set("output.snapshot_every=6")
}

#[test]
fn an_earlier_checkpoint_rewinds_the_tables_and_the_series() {
    let run = with_checkpoints();
    let first = run.finish();
    assert_eq!(first.checkpoints(), ["checkpoint_20.h5", "checkpoint_25.h5"]);
    let (bits, series) = (first.bits(), first.text("snapshots.xmf"));
    let again = then(first, run.clone().flag("--restart=out/checkpoint_20.h5").ranks(2));
    assert!(again.bits() == bits && again.text("snapshots.xmf") == series);

    let branch = run.flag(&format!("--restart={}", again.path("checkpoint_20.h5").display()));
    assert!(branch.finish().bits() == bits);
    let without_probes = branch.set("probe=[]").set("time.steps=22").finish();
    assert_eq!(without_probes.last_row("probes.csv").get("step"), 20.0);
    assert!(!without_probes.stderr.contains("lacks rows"));
}

#[test]
fn a_damaged_checkpoint_is_named_and_passed_over() {
    let run = with_checkpoints();
    let mut results = run.finish();
    let (bits, whole) = (results.bits(), std::fs::read(results.path("checkpoint_25.h5")).unwrap());
    let flipped = |place: usize| {
        let mut bytes = whole.clone();
        bytes[place] ^= 4;
        bytes
    };
    let in_header = whole.windows(7).position(|bytes| bytes == b"full_dt").unwrap() + 12;
    let cut_short = whole[..whole.len() - 100].to_vec();
    for (ranks, damaged) in
        [(1, cut_short), (1, flipped(100)), (1, flipped(in_header)), (2, flipped(whole.len() - 99))]
    {
        std::fs::write(results.path("checkpoint_25.h5"), damaged).unwrap();
        results = then(results, run.clone().flag("--restart=out").ranks(ranks));
        assert!(
            results.stderr.contains("warning: passed over out/checkpoint_25.h5"),
            "{}",
            results.stderr
        );
        assert!(results.value("first_step") == 20.0 && results.bits() == bits);
    }

    assert_eq!(
        std::fs::metadata(results.path("checkpoint_25.h5.1")).unwrap().len(),
        whole.len() as u64 - 100
    );

    let newer = hdf5::File::open_rw(results.path("checkpoint_25.h5")).unwrap();
    newer.attr("format").unwrap().write_scalar(&99_u32).unwrap();
    newer.close().unwrap();
    let results = run.clone().flag("--restart=out").attempt_in(results.folder);
    results.assert_error(2, &["checkpoint_25.h5 has format 99"]);

    results.checkpoints().iter().for_each(|name| std::fs::write(results.path(name), "").unwrap());
    let results = run.flag("--restart=out").attempt_in(results.folder);
    results.assert_error(2, &["no whole checkpoint", "checkpoint_20.h5", "checkpoint_25.h5"]);
    assert!(results.bits() == bits);
}

#[test]
fn a_change_to_the_physics_is_refused_by_its_key() {
    let run = with_checkpoints().set("time.steps=2");
    let mut results = run.finish();
    let checkpoint = format!("--restart={}", results.path("checkpoint_2.h5").display());
    run.clone()
        .set("body.0.radius=0.16")
        .flag(&checkpoint)
        .is_refused(&["body.0.radius: is 0.16, but was 0.15"]);
    results = run.clone().set("gas.gamma=1.3").flag("--resume").attempt_in(results.folder);
    results.assert_error(2, &["gas.gamma"]);
    let summary = results.text("summary.json");
    results = then(results, run.flag("--resume"));
    assert!(results.stdout.contains("finished already") && results.text("summary.json") == summary);
}

#[test]
fn signals_and_the_wall_limit_stop_a_run_with_a_checkpoint() {
    let endless =
        Run::named("vortices").set("mesh.cells=[32,32]").set("time={ end = 1e9 }").flag("--resume");
    let mut results = endless.clone().set("time.wall_limit=00:00:01").attempt();
    for (name, run) in
        [("USR1", endless.clone().ranks(2)), ("TERM", endless.clone()), ("INT", endless.clone())]
    {
        assert_eq!(
            (results.status, results.summary()["status"].as_str()),
            (4, Some("stopped")),
            "{}",
            results.stderr
        );
        let job = run.start_in(results.folder);
        wait_for(|| !job.path("summary.json").exists());
        let rival = endless.command(job.folder()).output().unwrap();
        assert!(String::from_utf8_lossy(&rival.stderr).contains("another run is using out"));
        signal(name, &job.ranks()[..1]);
        results = job.wait();
    }
    assert_eq!(results.status, 4);
    let to_the_end = endless.set(format!("time.steps={}", results.value("steps") + 3.0));
    assert!(then(results, to_the_end.clone()).bits() == to_the_end.finish().bits());
}

/// Kills a run again and again, half of the times as it starts to write a file.
fn survives_kills(ranks: usize) {
    let run = channel_2d()
        .set(PROBES_2D)
        .set("body.0.motion=free")
        .set("body.0.density=300")
        .set("time.steps=1000000");
    let run = run.set("output={ checkpoint_every = 3, snapshot_every = 7 }").flag("--resume");
    let (mut folder, mut during_a_write) = (tempfile::tempdir().unwrap(), 0);
    for kill in 0..by_size(3, 50) {
        let job = run.clone().ranks(ranks).start_in(folder);
        let rows = || std::fs::metadata(job.path("probes.csv")).map_or(0, |file| file.len());
        let before = rows();
        wait_for(|| rows() > before);
        let processes = job.ranks();
        std::thread::sleep(Duration::from_micros(kill * 7919 % 60_000));
        if kill % 2 == 0 {
            wait_for(|| job.is_writing());
        }
        signal("KILL", &processes);
        during_a_write += usize::from(job.is_writing());
        folder = job.wait().folder;
    }
    println!("measured: {during_a_write} kills on {ranks} rank(s) left a partial file");
    let rows =
        std::fs::read_to_string(folder.path().join("out/bodies.csv")).unwrap().lines().count();
    let to_the_end = run.set(format!("time.steps={}", rows + 5));
    let (resumed, unbroken) = (to_the_end.attempt_in(folder), to_the_end.finish());
    assert!(resumed.bits() == unbroken.bits(), "{}", resumed.stderr);
    assert_eq!(resumed.file_names(), unbroken.file_names());
    assert_eq!(resumed.text("snapshots.xmf"), unbroken.text("snapshots.xmf"));
}

#[test]
fn kills_on_one_rank_lose_nothing() {
    survives_kills(1);
}

#[test]
fn kills_on_three_ranks_lose_nothing() {
    survives_kills(3);
}

#[test]
fn the_files_of_format_1_still_open() {
    let stored = |name: &str| repository("tests/fixtures/format-1").join(name);
    let resumed = |folder: &str, steps: u32| {
        let checkpoint = stored(folder).join("checkpoint_7.h5");
        let run = Run::named(stored(folder).join("deck.toml")).set(format!("time.steps={steps}"));
        let resumed = run.clone().flag(&format!("--restart={}", checkpoint.display())).finish();
        assert_eq!(
            [resumed.value("first_step"), resumed.value("steps")],
            [7, steps].map(f64::from)
        );
        (resumed, run.set("scheme.walls=mirror"))
    };
    // These came from open sides that were lopsided, so no run from the start reaches their state.
    let (as_stored, _) = resumed("", 7);
    let snapshot = Snapshot::open(stored("snapshot_00000.h5"));
    for field in ["density", "energy", "velocity"] {
        assert_eq!(as_stored.last_snapshot().values(field), snapshot.values(field));
    }
    resumed("", 12);

    // Another adapter or release rounds in its own way.
    let compare = |a: std::path::PathBuf, b: std::path::PathBuf| {
        Run::command_line(&["compare", a.to_str().unwrap(), b.to_str().unwrap(), "--rtol=1e-10"])
            .finish()
    };
    let (resumed, unbroken) = resumed("periodic", 12);
    compare(resumed.path("summary.json"), unbroken.finish().path("summary.json"));
    let afresh = unbroken.set("time.steps=7").finish();
    compare(stored("periodic/snapshot_00000.h5"), afresh.path("snapshot_00000.h5"));

    // Its own checkpoints go on with mirror walls too, unless the deck asks for others.
    let again = Run::named(stored("periodic/deck.toml")).set("time.steps=13").flag("--resume");
    let again = then(resumed, again);
    assert_eq!((again.value("first_step"), again.summary().get("walls")), (12.0, None));
    let changed =
        Run::named(stored("periodic/deck.toml")).set("scheme.walls=conservative").flag("--resume");
    changed.attempt_in(again.folder).assert_error(2, &["scheme.walls", "was \"mirror\""]);
}

#[test]
fn a_checkpoint_of_format_3_still_opens() {
    let stored = repository("tests/fixtures/format-3");
    let run = Run::named(stored.join("deck.toml")).set("time.steps=12");
    let resumed = run
        .clone()
        .flag(&format!("--restart={}", stored.join("checkpoint_7.h5").display()))
        .finish();
    assert_eq!(resumed.value("first_step"), 7.0);
    let [resumed, unbroken] =
        [resumed, run.finish()].map(|results| results.value("kinetic_energy"));
    within_percent("kinetic energy", resumed, unbroken, 1e-8);
}

#[test]
fn lost_rows_and_an_end_that_has_passed_are_warned_of() {
    let run = with_checkpoints().flag("--resume");
    let results = then(run.clone().set("time.steps=12").finish(), run.clone());
    assert!(!results.stderr.contains("lacks rows") && !results.stderr.contains("passed"));
    let first_rows: String = results.text("bodies.csv").split_inclusive('\n').take(21).collect();
    std::fs::write(results.path("bodies.csv"), first_rows).unwrap();
    std::fs::remove_file(results.path("probes.csv")).unwrap();

    let warns = |results: &Results, end: &str| {
        for phrase in [
            "bodies.csv lacks rows of steps 21 to 25",
            "probes.csv lacks rows of steps 0 to 25",
            &format!("{end}, which has already passed: the results are those of step 25"),
        ] {
            assert!(results.stderr.contains(phrase), "{}", results.stderr);
        }
        assert!(!results.stderr.contains("history.csv"));
    };
    let finished = then(results, run.clone().set("time.steps=20"));
    warns(&finished, "time.steps is 20");
    // As if the run had been killed.
    std::fs::remove_file(finished.path("summary.json")).unwrap();
    let again = then(finished, run.clone().set("time.end=0.001"));
    warns(&again, "time.end is 0.001");

    let history = again.text("history.csv");
    std::fs::write(again.path("history.csv"), &history[..history.len() - 9]).unwrap();
    assert!(then(again, run).stderr.contains("history.csv lacks rows of step 25"));
}

#[test]
fn a_table_that_was_edited_is_kept_aside() {
    let run = with_checkpoints().flag("--resume");
    let results = run.clone().set("time.steps=2").finish();
    let edited = results.text("history.csv").replace(',', ";");
    std::fs::write(results.path("history.csv"), &edited).unwrap();
    let results = then(results, run.set("time.steps=4"));
    assert_eq!(results.text("history.csv.1"), edited);
    assert_eq!(results.last_row("history.csv").get("step"), 4.0);
}

#[test]
fn a_finished_run_is_judged_by_what_the_deck_now_expects() {
    let run = Run::named("sod").set("time.steps=2").flag("--resume");
    let [wrong, right] =
        ["expect.mass=1", "expect.mass=0.005625"].map(|mass| run.clone().set(mass));
    let again = wrong.attempt_in(wrong.attempt().folder);
    again.assert_error(3, &["\"mass\" not as expected"]);
    let corrected = then(again, right.clone());
    assert!(corrected.stdout.contains("finished already"));
    right.set("expect.steps=3").attempt_in(corrected.folder).assert_error(3, &["steps is 2.0"]);
}

#[test]
fn clover_out_goes_on_in_the_working_directory() {
    let run = Run::command_line(&["run", "problem1", "--set=output.checkpoint_every=50"]);
    let results = run.finish();
    let results = then(results, run.flag("--restart=output/problem1-001/checkpoint_50.h5"));
    let report = std::fs::read_to_string(results.folder.path().join("clover.out")).unwrap();
    assert_eq!(report.lines().filter(|line| line.starts_with(" Step  ")).count(), 75);
    assert!(report.contains("considered PASSED"));
}
