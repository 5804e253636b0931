//! The smaller commands, and the program as a drop-in for CloverLeaf.

use crate::support::{Run, below, binary, by_size, repository};
use std::process::Command;

fn printed(arguments: &[&str]) -> String {
    Run::command_line(arguments).env("VK_DRIVER_FILES", "none").finish().stdout
}

#[test]
fn check_foretells_the_cut() {
    let report = printed(&["check", "bm", "--ranks=6", "--set=mesh.cells=[2000,1500]"]);
    assert!(report.contains("3 x 2, each with 1 tile(s) of up to 667 x 750 cells"), "{report}");
}

#[test]
fn check_foretells_the_memory() {
    // Each mesh is large enough for a whole slab. In 3D `compat`'s strips have scratch too.
    for deck in [
        ["bm", "--set=mesh.cells=[2000,1500]", "--set=scheme.compat=false"],
        ["bm3d", "--set=mesh.cells=[96,96,96]", "--set=scheme.compat=true"],
    ] {
        let settings = [&deck[..], &["--set=time.steps=1"]].concat();
        let report = printed(&[&["check"], &settings[..]].concat());
        let mebibytes = report.split("memory").nth(1).unwrap().split("MiB").next().unwrap();
        let run = Run::command_line(&[&["run", "--output=out"], &settings[..]].concat()).finish();
        let rest = run.value("device_bytes") / f64::from(1 << 20)
            - mebibytes.trim().parse::<f64>().unwrap();
        below("MiB beside the fields, less three slabs", rest - 24.0, 2.0);
    }
}

#[test]
fn check_finds_what_a_run_would_refuse() {
    for (argument, phrase) in [
        ("--set=state.0.density='x - 0.5'", "state.0.density"),
        ("--ranks=100003", "100003 ranks"),
        ("--set=mesh.cels=[1,1]", "did you mean `cells`"),
        ("--set=mesh.cells=[200000000,200000000]", "2^40"),
    ] {
        Run::command_line(&["check", "sod", argument]).is_refused(&[phrase]);
    }
}

#[test]
fn a_built_in_deck_can_be_printed_and_changed() {
    let listing = printed(&["decks"]);
    assert!(
        listing.lines().count() == 57 && listing.lines().all(|line| line.len() > 40),
        "{listing}"
    );
    let check = |deck| Run::command_line(&["check", deck]);
    check("a.in").file("a.in", printed(&["decks", "bm16"])).finish();
    let tumbling = check("a.toml").file("a.toml", printed(&["decks", "tumbling"]));
    tumbling.file("bracket.stl", printed(&["decks", "bracket.stl"])).finish();
    Run::command_line(&["decks", "sood"]).is_refused(&["did you mean `sod`"]);
}

#[test]
fn a_converted_deck_gives_the_same_bits() {
    let decks =
        std::fs::read_dir(repository("tests/oracle")).unwrap().map(|entry| entry.unwrap().path());
    let decks: Vec<_> = decks.filter(|path| path.extension().unwrap() == "in").collect();
    assert_eq!(decks.len(), 16);
    // Between them, these have every geometry, a velocity, and both dimensions.
    let few = ["circle_aniso_2d", "corner_2d", "point_2d", "interior_3d", "sphere_aniso_3d"];
    let few = few.map(|name| repository(&format!("tests/oracle/{name}.in"))).to_vec();
    for deck in by_size(few, decks) {
        let converted = Run::toml(printed(&["convert", deck.to_str().unwrap()]));
        // The oracle's tests take the decks to their ends.
        let bits = |run: Run| run.set("time.steps=6").finish().bits();
        assert!(bits(converted) == bits(Run::named(&deck)), "{deck:?}");
    }
    Run::command_line(&["convert", "sod"]).is_refused(&["TOML deck already"]);
}

#[test]
fn editors_and_shells_are_told_of_every_key_and_flag() {
    let schema: serde_json::Value = serde_json::from_str(&printed(&["schema"])).unwrap();
    let time = &schema["definitions"]["Time"];
    assert_eq!(time["additionalProperties"], false);
    assert!(time["properties"]["end"]["description"].as_str().unwrap().contains("lands exactly"));
    assert!(printed(&["completions", "bash"]).contains("--restart"));
}

#[test]
fn under_cloverleafs_name_it_runs_clover_in() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("clover_leaf");
    std::os::unix::fs::symlink(binary(), &program).unwrap();
    let start = || Command::new(&program).current_dir(&folder).output().unwrap();
    assert!(String::from_utf8(start().stderr).unwrap().contains("cannot read clover.in"));
    std::fs::write(folder.path().join("clover.in"), printed(&["decks", "problem1"])).unwrap();
    let console = String::from_utf8(start().stdout).unwrap();
    let file = std::fs::read_to_string(folder.path().join("clover.out")).unwrap();
    let ends_with = |text: &str, starts: [&str; 4]| {
        text.lines().rev().zip(starts.iter().rev()).all(|(line, start)| line.starts_with(start))
    };
    let (clock, overhead) = (" Wall clock    ", " First step overhead ");
    assert!(ends_with(
        &console,
        ["Test problem   1", " This test is considered PASSED", clock, overhead]
    ));
    assert!(ends_with(&file, [" Calculation complete", " Clover is finishing", clock, overhead]));
}

#[test]
fn under_cloverleafs_name_it_takes_the_flags_of_its_ports() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    std::os::unix::fs::symlink(binary(), path("clover_leaf")).unwrap();
    std::os::unix::fs::symlink("/dev/null", path("nowhere")).unwrap();
    std::fs::write(path("small.in"), printed(&["decks", "problem1"])).unwrap();
    std::fs::write(path("small.out"), "earlier").unwrap();
    let status = |line: &str| {
        let mut command = Command::new(path("clover_leaf"));
        command.args(line.split(' ')).current_dir(&folder).output().unwrap().status.code()
    };
    assert_eq!(status("--device 0 --file small.in --out small.out --staging-buffer auto"), Some(0));
    let text = |name| std::fs::read_to_string(path(name)).unwrap();
    assert!(text("small.out").contains("considered PASSED") && text("small.out.1") == "earlier");
    assert_eq!(status("--in small.in --out nowhere"), Some(0));
    assert!(path("nowhere").is_symlink() && !path("clover.out").exists());
    assert_eq!(["--file small.in --device 99", "check small.in"].map(status), [Some(2), Some(0)]);
}

#[test]
fn bench_times_and_checks_each_deck() {
    let bench =
        Run::command_line(&["bench", "--deck=problem1", "--repeat=2", "--json=out/times.json"]);
    let results = bench.clone().ranks(2).finish();
    let timing =
        &serde_json::from_str::<serde_json::Value>(&results.text("times.json")).unwrap()[0];
    let value = |key: &str| timing[key].as_f64().unwrap();
    below(
        "cell-steps",
        value("cell_steps_per_second") * value("median_seconds") - 20.0 * 75.0,
        1e-9,
    );
    assert!(results.stdout.contains("PASSED") && timing["seconds"].as_array().unwrap().len() == 2);
    bench.set("legacy.test_problem=2").attempt().assert_error(3, &["problem1: kinetic_energy"]);
}
