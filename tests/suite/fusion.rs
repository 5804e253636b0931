//! On a large 2D mesh the step finds the next viscosity itself. That must change nothing.
//! No Vulkan GPU does so, and there these tests compare only ranks and tiles.

use crate::restart::assert_legs_agree;
use crate::same_bits::channel_2d;
use crate::support::{RANK, Results, Run, repository};

const FUSING: &str = "CLOVERLEAF_ALWAYS_FUSE";

fn fused(run: &Run) -> Run {
    run.clone().env(FUSING, "1")
}

fn last_viscosity(results: &Results) -> Vec<f64> {
    results.last_snapshot().values("viscosity")
}

#[track_caller]
fn assert_unchanged(run: Run, ranks: usize, parallel: &str) {
    let run = run.set("output.fields=['viscosity']");
    let apart = run.finish();
    let joined = fused(&run).ranks(ranks).set(format!("parallel={{ {parallel} }}")).finish();
    assert!(joined.bits() == apart.bits());
    assert!(last_viscosity(&apart).iter().any(|&q| q > 0.0));
    assert!(last_viscosity(&joined) == last_viscosity(&apart));
}

fn channel() -> Run {
    channel_2d().set("body=[]").set("mesh.cells=[131,37]")
}

#[test]
fn with_open_and_periodic_sides_and_steps_queued_past_a_snapshot() {
    assert_unchanged(channel().set("output.snapshot_interval=0.004"), 2, "tiles = [1, 2]");
}

#[test]
fn with_compat_walls_and_deep_halos() {
    let run = Run::named(repository("tests/oracle/open_wall_2d.in"))
        .set("time.steps=31")
        .set("output.snapshots=final");
    assert_unchanged(run, 2, "exchange_every = 2");
}

#[test]
fn with_a_radius_and_gravity_in_both_precisions() {
    let run = Run::toml(
        "mesh = { cells = [40, 30], max = [4, 3], geometry = 'axisymmetric' }
        time.steps = 20
        gas.gravity = [-1, 0]
        state = [{ density = 1, pressure = 1 }, { shape = 'box', min = [1, 0], max = [2, 1], pressure = 9 }]",
    );
    assert_unchanged(run.clone(), 1, "");
    assert_unchanged(run.set("scheme.precision=f32"), 1, "");
}

#[test]
fn with_floors_on_thin_tiles_and_only_one_rank_of_two_fused() {
    let run = Run::named(repository("tests/fixtures/format-2/deck.toml"))
        .set("mesh={ cells = [64, 5], max = [64, 5] }");
    let apart = run.finish();
    assert!(apart.summary()["floors"]["added_mass"].as_f64() > Some(0.0));
    let first_fuses = format!("if [ {RANK} = 0 ]; then export {FUSING}=1; fi");
    assert!(
        run.ranks(2).set("parallel.tiles=[3, 2]").wrapped(&first_fuses).finish().bits()
            == apart.bits()
    );
}

#[test]
fn a_fault_is_laid_at_the_same_cell() {
    let impact = Run::named(repository("tests/oracle/impact_2d.in"));
    let attempt = fused(&impact).set("legacy.negative_energy=false").attempt();
    attempt.assert_error(1, &["after step 13,", "cell [19, 26]"]);
}

#[test]
fn across_a_restart() {
    assert_legs_agree(fused(&channel()), &[(7, 1, ""), (25, 2, "")]);
}
