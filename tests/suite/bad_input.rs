//! What cannot be run is refused once, with its cause, before anything is written.

use crate::support::Run;

#[test]
fn a_wrong_key_or_value_is_named() {
    for (setting, phrases) in [
        ("mesh.cels=[4,4]", &["mesh.cels", "did you mean `cells`"][..]),
        ("mesh.cells=[4]", &["mesh.cells", "two entries"]),
        ("mesh.cells=[0,4]", &["mesh.cells.0", "from 1"]),
        ("mesh.cells=[4.5,4]", &["mesh.cells.0", "whole number"]),
        ("mesh.cells=[200000000,200000000]", &["mesh.cells", "2^40"]),
        ("mesh.cells=[4,", &["mesh.cells", "--set"]),
        ("mesh.max=[-1,1]", &["mesh.max.0", "above mesh.min"]),
        ("gas.gamma=1", &["gas.gamma", "above 1"]),
        ("time={}", &["time", "`end`, `steps` or both"]),
        ("time.end=nan", &["time.end", "NaN"]),
        ("time.steps=-1", &["time.steps", "0 or more"]),
        ("state=[]", &["state", "at least one"]),
        ("state.0.density=-1", &["state.0.density", "must be positive"]),
        ("state.0.density=x - 0.5", &["state.0.density", "but must be positive"]),
        ("state.0.velocity=['log(x - 2)', 0]", &["state.0.velocity", "NaN"]),
        ("state.0.energy=1", &["state.0.energy", "either this or `pressure`"]),
        ("state.0.velocity=[1,2,3]", &["state.0.velocity", "needs 2 entries"]),
        ("state.1.point=[-5,0]", &["state.1", "covers no cell"]),
        ("state.7.density=1", &["state.7", "2 entries"]),
        ("boundary.x_min=periodic", &["boundary.x_min", "both sides"]),
        ("boundary.x=opn", &["boundary.x", "did you mean `open`"]),
        ("boundary.z=wall", &["boundary.z", "2D"]),
        ("scheme={ compat = true, conserve_energy = true }", &["scheme.conserve_energy", "compat"]),
        ("constants.pi=3", &["constants.pi", "name"]),
        ("parallel.ranks=[2,1]", &["parallel.ranks", "the job has 1"]),
        ("parallel.tiles=[1,5]", &["parallel.tiles", "do not fit"]),
        ("name=../up", &["name", "folder"]),
        ("time", &["KEY=VALUE"]),
    ] {
        Run::named("sod").set(setting).is_refused(phrases);
    }
    Run::named("problem1").set("boundary.x=open").is_refused(&["scheme.compat", "wall"]);
}

#[test]
fn a_wrong_file_is_shown_at_its_line() {
    Run::toml("[mesh]\ncells = [4, 4\n").is_refused(&["case.toml:2"]);
    Run::toml("[mesh]\ncells = [4, 4]\n\n[time]\nendd = 1\n").is_refused(&[
        "case.toml:5",
        "time.endd",
        "did you mean `end`",
    ]);
    Run::toml("[time]\nend =\u{a0}1\n").is_refused(&["case.toml:2", "U+00A0"]);
    Run::named("nowhere.toml").is_refused(&["cannot read nowhere.toml"]);
    Run::named("bm16_shrt").is_refused(&["did you mean `bm16_short`"]);
    let legacy = |lines| {
        Run::legacy(format!("*clover\nstate 1 density=1.0 energy=1.0\n{lines}\n*endclover\n"))
    };
    legacy("x_cells=12.0").is_refused(&["clover.in:3", "x_cells", "whole number"]);
    legacy("x_cells=-3").is_refused(&["clover.in:3", "x_cells=-3"]);
    legacy("state 1 density=2.0").is_refused(&["state 1", "again"]);
    legacy("*endother").is_refused(&["clover.in:3", "*other"]);
    Run::legacy("[mesh]").is_refused(&["*clover", ".toml"]);
}

#[test]
fn an_error_is_told_once_on_many_ranks() {
    Run::named("sod").set("gas.gamma=0").ranks(3).is_refused(&["gas.gamma"]);
    // Only the last rank paints the cells that are wrong.
    Run::named("sod").set("state.0.pressure=0.9 - x").ranks(3).is_refused(&["state.0.pressure"]);
}

#[test]
fn a_job_that_does_not_suit_the_problem() {
    Run::named("sod").set("mesh.cells=[2,1]").ranks(3).is_refused(&[
        "3 ranks",
        "2 x 1 cells",
        "fewer ranks",
    ]);
    for cells in ["[100000,100000]", "[1000000,1000000]"] {
        Run::named("sod")
            .set(format!("mesh.cells={cells}"))
            .is_refused(&["does not fit", "more ranks"]);
    }
    Run::named("sod").flag("--device=abacus").is_refused(&["no adapter matches", "adapter 0"]);
    Run::named("sod")
        .env("VK_DRIVER_FILES", "none.json")
        .env("VK_ICD_FILENAMES", "none.json")
        .env("CUDA_VISIBLE_DEVICES", "")
        .flag("--backend=auto")
        .is_refused(&["no Vulkan adapter"]);
}
