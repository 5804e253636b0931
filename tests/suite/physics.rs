//! The gas alone, against exact solutions.

use crate::support::models::domain;
use crate::support::{Results, Run, below, by_size, within_percent};
use glam::DVec3;

fn tube(end: f64, rest: &str) -> Results {
    let n = by_size(200, 800);
    domain(&[1.0, 2.0 / n as f64], n, end, rest).finish()
}

/// A state that fills `x < edge`.
fn left_of(edge: f64, gas: &str) -> String {
    format!("{{ shape = 'half_space', point = [{edge}, 0], normal = [1, 0], {gas} }}")
}

fn mean_density(results: &Results, from: f64, to: f64) -> f64 {
    results.last_snapshot().mean("density", |at| (from..to).contains(&at.x))
}

#[test]
fn sod_tube() {
    let results = tube(
        0.2,
        &format!(
            "state = [{{ density = 0.125, pressure = 0.1 }}, {}]",
            left_of(0.5, "density = 1, pressure = 1")
        ),
    );
    within_percent("density", mean_density(&results, 0.74, 0.8), 0.26557, by_size(0.2, 0.05));
    below("energy drift", results.drift("total_energy"), 1e-12);
}

fn steady_shock(mach: f64, density: f64, percent: f64) {
    let shock = format!("shock = {{ mach = {mach}, direction = [1, 0] }}");
    let deck = format!(
        "state = [{{ density = 1.4, pressure = 1 }}, {}]\nboundary.x_min = {{ type = 'inflow', {shock} }}",
        left_of(0.1, &shock)
    );
    within_percent("density", mean_density(&tube(0.8 / mach, &deck), 0.8, 0.85), density, percent);
}

#[test]
fn mach_3_shock() {
    steady_shock(3.0, 5.4, by_size(0.05, 0.02));
}

#[test]
fn mach_10_shock() {
    steady_shock(10.0, 8.0, by_size(0.3, 0.05));
}

#[test]
fn noh_problem() {
    let results = tube(
        0.6,
        "gas.gamma = '5/3'\nstate = [{ density = 1, pressure = 1e-6, velocity = [-1, 0] }]\nboundary.x_max = 'inflow'",
    );
    within_percent("density", mean_density(&results, 0.08, 0.15), 4.0, by_size(0.4, 0.3));
    let front =
        *results.last_snapshot().line("density", DVec3::X, |_| true).crossings(2.5).last().unwrap();
    within_percent("front", front, 0.2, by_size(1.5, 0.6));
}

/// A charge in the two cells on each axis at the corner of a cold gas.
pub fn sedov(cells: &[usize], energy: f64) -> Run {
    let (dim, charge) = (cells.len(), 2.4 / cells[0] as f64);
    Run::toml(format!(
        "mesh = {{ cells = {cells:?}, max = {:?} }}\ntime.end = 1
        state = [{{ density = 1, pressure = 1e-6 }}, {{ shape = 'box', min = {:?}, max = {:?}, total_energy = {energy} }}]",
        vec![1.2; dim],
        vec![0; dim],
        vec![charge; dim],
    ))
}

#[test]
fn sedov_blast_in_2d() {
    let n = by_size(60, 240);
    let results = sedov(&[n, n], 0.25).finish();
    let front =
        results.last_snapshot().line("density", DVec3::X, |at| at.y < 1.2 / n as f64).blast_front();
    within_percent("front", front, 1.00402, by_size(6.0, 1.6));
    below("energy drift", results.drift("total_energy"), 1e-8);
}

fn sedov_in_3d(cells: [usize; 3]) -> (Results, f64) {
    let results = sedov(&cells, 0.106384).set("time.rise=1.05").finish();
    below("energy drift", results.drift("total_energy"), 1e-8);
    let width = 1.2 / DVec3::from(cells.map(|count| count as f64));
    let front = |axis: DVec3| {
        results
            .last_snapshot()
            .line("density", axis, |at| (at * (1.0 - axis)).cmplt(width).all())
            .blast_front()
    };
    let farthest = DVec3::AXES
        .map(front)
        .into_iter()
        .max_by(|a, b| (a - 1.0).abs().total_cmp(&(b - 1.0).abs()))
        .unwrap();
    (results, farthest)
}

#[test]
fn case_21_sedov_blast_in_3d() {
    let (results, on_an_axis) = sedov_in_3d([by_size(32, 64); 3]);
    within_percent("front on an axis", on_an_axis, 1.0, by_size(12.0, 8.0));
    let diagonal = results
        .last_snapshot()
        .line("density", DVec3::ONE.normalize(), |at| at.x == at.y && at.y == at.z);
    within_percent("front on the diagonal", diagonal.blast_front(), 1.0, by_size(9.0, 4.5));
}

#[test]
#[ignore = "takes minutes without a GPU"]
fn case_25_sedov_blast_on_flat_cells() {
    within_percent("front on an axis", sedov_in_3d([32, 32, 64]).1, 1.0, 12.0);
}

/// A shock tube along `axis`, in units where the tube's length, density and speed have these sizes.
fn scaled_tube(dim: usize, axis: usize, [length, density, speed]: [f64; 3]) -> [f64; 3] {
    let along = |long: f64, short: f64| {
        (0..dim).map(|own| if own == axis { long } else { short }).collect::<Vec<_>>()
    };
    let cells: Vec<_> = along(40.0, 2.0).iter().map(|&count| count as usize).collect();
    let pressure = density * speed * speed;
    let results = Run::toml(format!(
        "mesh = {{ cells = {cells:?}, max = {:?} }}\ntime.end = {:e}
        state = [{{ density = {:e}, pressure = {:e} }},
                 {{ shape = 'half_space', point = {:?}, normal = {:?}, density = {density:e}, pressure = {pressure:e} }}]",
        along(length, length / 20.0),
        0.4 * length / speed,
        density / 8.0,
        pressure / 10.0,
        along(length / 2.0, 0.0),
        along(1.0, 0.0),
    ))
    .finish();
    let energy = |key| results.value(key) / (results.value("volume") * pressure);
    [results.value("steps"), energy("kinetic_energy"), energy("internal_energy")]
}

#[track_caller]
fn assert_alike(found: [f64; 3], expected: [f64; 3]) {
    assert!(expected[1] > 0.01, "the gas hardly moved");
    found
        .iter()
        .zip(expected)
        .for_each(|(found, expected)| below("difference", found / expected - 1.0, 1e-11));
}

#[test]
fn a_tube_is_the_same_along_each_axis() {
    for dim in [2, 3] {
        let along_x = scaled_tube(dim, 0, [1.0; 3]);
        (1..dim).for_each(|axis| assert_alike(scaled_tube(dim, axis, [1.0; 3]), along_x));
    }
}

#[test]
fn a_tube_is_the_same_in_interstellar_and_micrometre_units() {
    let plain = scaled_tube(2, 0, [1.0; 3]);
    for units in [[3.086e18, 1.67e-24, 1e6], [1e-6, 1.2, 340.0]] {
        assert_alike(scaled_tube(2, 0, units), plain);
    }
}

#[test]
fn a_periodic_box_conserves_mass_momentum_and_energy() {
    for (lengths, n, velocity) in
        [(&[1.0, 1.0][..], 32, ""), (&[1.0, 1.0, 1.0], 12, ", '0.2 + cos(2 * pi * y)'")]
    {
        let deck = format!(
            "boundary.all = 'periodic'
            state = [{{ density = '1 + 0.5 * sin(2 * pi * (x + y))', pressure = 'if(x < 0.4, 3, 1)',
                        velocity = ['0.5 + sin(2 * pi * y)', '0.3 * cos(2 * pi * x) - 0.4'{velocity}] }}]"
        );
        let results = domain(lengths, n, 0.3, &deck).finish();
        for column in
            &["mass", "total_energy", "momentum_x", "momentum_y", "momentum_z"][..2 + lengths.len()]
        {
            below(column, results.drift(column), 1e-13);
        }
    }
}

/// The mean error in density once a small sound wave has gone round a periodic tube.
fn sound_wave_error(n: usize) -> f64 {
    let deck = "boundary.all = 'periodic'\nconstants.a = 1e-6
        state = [{ density = '1.4 * (1 + a * sin(2 * pi * x))', pressure = '1 + 1.4 * a * sin(2 * pi * x)', velocity = ['0.5 + a * sin(2 * pi * x)', 0] }]";
    let cells = domain(&[1.0, 1.0 / n as f64], n, 1.0 / 1.5, deck)
        .finish()
        .last_snapshot()
        .cells("density");
    cells
        .iter()
        .map(|(at, density)| {
            ((density / 1.4 - 1.0) / 1e-6 - (std::f64::consts::TAU * at.x).sin()).abs()
        })
        .sum::<f64>()
        / n as f64
}

#[test]
fn a_smooth_wave_converges_at_second_order() {
    let [coarse, fine] = by_size([64, 128], [256, 512]).map(sound_wave_error);
    below("order less 2", (coarse / fine).log2() - 2.0, 0.3);
}

#[test]
fn a_shock_leaves_through_an_open_side() {
    let shock = "shock = { mach = 2, direction = [1, 0] }";
    let deck = format!(
        "state = [{{ density = 1.4, pressure = 1 }}, {}]\nboundary = {{ x_min = {{ type = 'inflow', {shock} }}, x_max = 'open' }}",
        left_of(0.5, shock)
    );
    within_percent(
        "pressure",
        tube(0.5, &deck).last_snapshot().mean("pressure", |at| at.x > 0.95),
        4.5,
        0.5,
    );
}
