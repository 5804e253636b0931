//! A run that goes wrong ends on every rank, and says why.

use crate::support::{Results, Run, repository};
use std::process::{Command, Stdio};
use std::time::Duration;

#[test]
fn a_blow_up_names_the_first_bad_step_and_cell_on_any_ranks() {
    let run = Run::named("sod").set("time.fixed_dt=0.01");
    let failure = |run: Run| {
        let results = run.attempt();
        results.assert_error(1, &["cell [", "not physical"]);
        assert_eq!(results.summary()["status"], "failed");
        (
            results.value("steps"),
            results.stderr.lines().find(|line| line.starts_with("error")).unwrap().to_owned(),
        )
    };
    let (step, message) = failure(run.clone());
    assert!(message.contains(&format!("after step {step},")));
    for same in [
        run.clone().ranks(3),
        run.clone().ranks(3).set("parallel.exchange_every=3"),
        run.clone().set(format!("time.steps={step}")),
    ] {
        assert_eq!(failure(same).1, message);
    }
    let before = run.set(format!("time.steps={}", step - 1.0)).finish().last_snapshot();
    assert!(
        [before.values("density"), before.values("energy")]
            .concat()
            .iter()
            .all(|&value| value > 0.0)
    );
}

#[test]
fn a_collapsed_time_step_ends_the_run() {
    Run::named("sod")
        .set("time.min_dt=0.1")
        .attempt()
        .assert_error(1, &["after step 0,", "time.min_dt"]);
}

#[test]
fn a_negative_energy_ends_a_run_unless_the_deck_is_cloverleafs() {
    let impact = Run::named(repository("tests/oracle/impact_2d.in"));
    assert!(impact.finish().stderr.contains("warning: step 13 left a cell with a negative energy"));
    impact
        .set("legacy.negative_energy=false")
        .attempt()
        .assert_error(1, &["after step 13,", "cell [19, 26]"]);
}

#[test]
fn a_file_that_cannot_be_written_ends_all_ranks() {
    let folder = tempfile::tempdir().unwrap();
    let run = Run::named("sod").set("time.end=1e6").set("output.snapshot_every=20").ranks(2);
    let job =
        run.command(folder.path()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_for(&folder.path().join("out/snapshots.xmf"));
    (0..1000).for_each(|number| {
        drop(std::fs::create_dir(folder.path().join(format!("out/snapshot_{number:05}.h5"))))
    });
    Results::new(job.wait_with_output().unwrap(), folder)
        .assert_error(1, &["cannot write out/snapshot_"]);
}

#[test]
fn a_rank_that_dies_ends_the_others() {
    let folder = tempfile::tempdir().unwrap();
    let mut job = Run::named("sod")
        .set("time.end=1e6")
        .ranks(2)
        .command(folder.path())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_for(&folder.path().join("out/history.csv"));
    let rank = std::iter::successors(Some(job.id().to_string()), |parent| {
        let children = Command::new("pgrep").args(["-P", parent]).output().unwrap().stdout;
        String::from_utf8(children).unwrap().lines().last().map(str::to_owned)
    });
    assert!(
        Command::new("kill").args(["-KILL", &rank.last().unwrap()]).status().unwrap().success()
    );
    const TIMED_OUT: i32 = 124;
    assert!(![Some(0), Some(TIMED_OUT)].contains(&job.wait().unwrap().code()));
}

fn wait_for(file: &std::path::Path) {
    let appeared = (0..30_000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        file.exists()
    });
    assert!(appeared, "{} never appeared", file.display());
}

#[test]
fn a_result_that_is_not_as_expected_gives_status_3() {
    let run = Run::named("sod").set("time.steps=2").set("expect.mass=0.005625");
    assert_eq!(run.finish().summary()["checks"][0]["passed"], true);
    run.set("expect.mass=0.0057").attempt().assert_error(3, &["mass is 0.00562"]);
    let wrong = Run::named("problem1").set("legacy.test_problem=2").attempt();
    wrong.assert_error(3, &["kinetic_energy"]);
    assert!(wrong.text("clover.out").contains("considered NOT PASSED"));
}
