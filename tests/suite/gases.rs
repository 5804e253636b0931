//! A tracer, and gases of different gamma.

use crate::same_bits::assert_same_bits;
use crate::support::models::{MIRROR, STILL, domain};
use crate::support::{Results, Run, below, by_size, within_percent};
use glam::DVec3;

/// A ball of `gas` crosses a periodic box, at the pressure of the air round it.
fn drifting(dim: usize, n: usize, end: f64, gas: &str) -> Run {
    let deck = format!(
        "boundary.all = 'periodic'
        state = [{{ density = 1, pressure = 1, velocity = {:?} }},
            {{ shape = 'ball', center = {:?}, radius = 0.25, {gas} }}]",
        &[1.0, 0.5, -0.7][..dim],
        vec![0.5; dim]
    );
    domain(&vec![1.0; dim], n, end, &deck)
}

#[track_caller]
fn assert_tracer_is_kept(results: &Results, bound: f64) {
    below("tracer", results.drift("tracer_mass"), bound);
    below("tracer's range", results.last_snapshot().departure("tracer", &[0.5]), 0.5);
}

#[test]
fn a_tracer_keeps_its_mass_its_range_and_its_edge() {
    let n = by_size(64, 128);
    let lap = drifting(2, n, 1.0, "tracer = 1").set("state.0.velocity=[1,0]").finish();
    assert_tracer_is_kept(&lap, 1e-13);
    let row = lap
        .last_snapshot()
        .line("tracer", DVec3::X, |at| (0.5..0.5 + 1.0 / n as f64).contains(&at.y));
    let [outer, middle, inner] = [0.05, 0.5, 0.95].map(|level| row.crossings(level)[0]);
    below("the edge's width in cells", (inner - outer) * n as f64, 8.0);
    below("the edge's place in cells", (middle - 0.25) * n as f64, 0.5);
}

#[test]
fn a_moving_interface_keeps_its_pressure() {
    for (density, gamma) in [(0.138, 1.4), (0.138, 5.0 / 3.0), (5.0, 1.1), (1000.0, 3.0)] {
        let gas = format!("density = {density}, gamma = {gamma}");
        let results = drifting(2, by_size(32, 64), by_size(0.3, 1.0), &gas).finish();
        below("pressure", results.last_snapshot().departure("pressure", &[1.0]), 1e-4);
        within_percent("mean pressure", results.value("pressure"), 1.0, 1e-2);
        below("energy", results.drift("total_energy"), 1e-13);
        assert!(!results.stderr.contains("sharp contact"), "{}", results.stderr);
    }
}

#[test]
fn one_gas_keeps_its_pressure_at_a_contact_of_a_million_if_remapped_by_volume() {
    let heavy = "density = 1e6, pressure = 1, velocity = [1, 0]";
    let deck = format!(
        "state = [{{ density = 1, pressure = 1, velocity = [1, 0] }},
            {{ shape = 'half_space', point = [0.5, 0], normal = [1, 0], {heavy} }}]
        boundary = {{ x_min = {{ type = 'open', {heavy} }}, x_max = 'open' }}
        scheme.remap_energy_by = 'volume'"
    );
    let snapshot = domain(&[1.0, 0.0025], 400, 0.2, &deck).finish().last_snapshot();
    below("pressure", snapshot.departure("pressure", &[1.0]), 1e-6);
    below("contact", snapshot.line("density", DVec3::X, |_| true).crossings(5e5)[0] - 0.7, 0.0025);
}

#[test]
fn a_tube_of_two_gases_has_the_exact_contact() {
    // Where the fan in the left gas and the shock in the right one give the same speed.
    let behind_fan = |p: f64| 5.0 * 1.4_f64.sqrt() * (1.0 - p.powf(1.0 / 7.0));
    let star = (0..200)
        .fold(0.3, |p: f64, _| p + 0.1 * (behind_fan(p) - (p - 0.1) * (6.0 / (p + 0.025)).sqrt()));
    let contact = 0.5 + 0.2 * behind_fan(star);
    let n = by_size(200, 800);
    let deck = format!(
        "state = [{{ density = 0.125, pressure = 0.1, gamma = '5/3' }},
            {{ shape = 'half_space', point = [0.5, 0], normal = [1, 0], density = 1, pressure = 1, gamma = 1.4 }}]
        probe = [{{ position = [{}, 0] }}]",
        contact + 0.03
    );
    let results = domain(&[1.0, 2.0 / n as f64], n, 0.2, &deck).finish();
    let snapshot = results.last_snapshot();
    let near =
        snapshot.cells("pressure").into_iter().filter(|(at, _)| (at.x - contact).abs() < 0.04);
    let worst = near.map(|(_, p)| (p / star - 1.0).abs()).fold(0.0, f64::max);
    below("pressure, %", 100.0 * worst, by_size(0.8, 0.3));
    within_percent("probe", results.last_row("probes.csv").get("pressure"), star, 0.8);
    let found = snapshot.line("gamma", DVec3::X, |_| true).crossings(1.5)[0];
    below("contact, in cells", (found - contact) * n as f64, 1.0);
}

#[test]
fn an_inflow_brings_its_own_gas_and_an_open_side_lets_that_out() {
    let deck = "state = [{ density = 1, pressure = 1, velocity = [0.5, 0] }]
        boundary = { x_min = { type = 'inflow', density = 0.2, gamma = '5/3', tracer = 0.75 }, x_max = 'open' }";
    let snapshot = domain(&[1.0, 0.125], 32, 4.0, deck).finish().last_snapshot();
    for (field, value) in
        [("pressure", 1.0), ("density", 0.2), ("gamma", 5.0 / 3.0), ("tracer", 0.75)]
    {
        below(field, snapshot.departure(field, &[value]), 1e-6);
    }
}

#[test]
fn walls_keep_the_tracer_and_the_pressure_at_an_interface() {
    let helium = "density = 0.2, gamma = '5/3', tracer = 1";
    let carried = "body=[{ shape = 'box', size = [0.3, 0.2], angle_deg = 20, position = [0.7, 0.55], \
        motion = 'prescribed', velocity = [1, 0.5] }]";
    let drift = drifting(2, 32, 0.5, helium).set(carried);
    let results = drift.finish();
    assert_tracer_is_kept(&results, 1e-12);
    below("pressure", results.last_snapshot().departure("pressure", &[1.0]), 1e-11);
    let mirrored = drift.set(MIRROR).finish();
    below("with mirror walls", mirrored.last_snapshot().departure("pressure", &[1.0]), 1e-12);

    let stirring = drifting(2, 32, 0.5, helium)
        .set(carried)
        .set("body.0.angular_velocity=6")
        .set("state.0.velocity=[-1,0]");
    let results = stirring.finish();
    assert_tracer_is_kept(&results, 1e-12);
    below("mass", results.drift("mass"), 1e-12);
    let gammas = results.last_snapshot().values("gamma").into_iter();
    let overshoots = gammas.map(|gamma| f64::max(0.4 / (gamma - 1.0), (gamma - 1.0) * 1.5) - 1.0);
    below("gamma - 1 beyond both gases'", overshoots.fold(0.0, f64::max), 0.01 + 1e-12);
}

/// Everything at once: in 3D and single precision, under gravity, round a free body.
#[test]
fn gases_have_the_same_bits_on_any_ranks_and_across_a_restart() {
    let run = drifting(3, 12, 0.1, "density = 0.3, gamma = 1.6, tracer = 1")
        .set("body=[{ shape = 'ball', radius = 0.22, position = [0.8, 0.5, 0.5], motion = 'free', density = 3 }]")
        .set("boundary.z=wall")
        .set("gas.gravity=[0,0.2,-1]")
        .set("scheme.precision=f32")
        .set("time={ steps = 8 }");
    let whole = run.finish();
    assert_tracer_is_kept(&whole, 1e-6);
    assert_same_bits(&run, &[(2, "ranks = [1, 1, 2], tiles = [2, 1, 1]")]);
    let first_part = run.clone().set("time.steps=3").set("output.checkpoints_kept=1").finish();
    let resumed = run.flag("--resume").attempt_in(first_part.folder).succeeded();
    assert!(resumed.bits() == whole.bits());
}

#[test]
fn bad_gases_are_refused_and_compat_takes_none() {
    let room = domain(&[1.0, 1.0], 8, 1.0, &format!("state = [{STILL}]"));
    for (setting, phrase) in [
        ("state.0.gamma=1", "must be above 1"),
        ("state.0.gamma='1.4 - x'", "but must be above 1"),
        ("state.0.tracer=1.1", "must be from 0 to 1"),
        ("state.0.tracer='2 * x'", "but must be from 0 to 1"),
        ("boundary.x={ type = 'wall', tracer = 1 }", "does not take this key"),
        ("expect.tracer_mass=1", "a deck with no `tracer`"),
        ("expect.potential_energy=1", "a deck with no gas.gravity"),
    ] {
        room.clone().set(setting).attempt().assert_error(2, &[phrase]);
    }
    room.clone()
        .set("state.0.gamma=1.5")
        .set("scheme.remap_energy_by=mass")
        .is_refused(&["must be \"volume\""]);
    for (setting, name) in [
        (crate::axis::ROUND, "axisymmetric"),
        ("gas.gravity=[0,-1]", "gas.gravity"),
        ("state.0.tracer=1", "`tracer`"),
        ("state.0.gamma=1.5", "`gamma`"),
        ("scheme.remap_energy_by=volume", "remap_energy_by"),
    ] {
        room.clone().set("scheme.compat=true").set(setting).is_refused(&["scheme.compat", name]);
    }
}
