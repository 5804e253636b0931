//! What must hold for any deck, tried on random ones.
//!
//! The suite tries a few seeds. The ignored tests try more, or those of `CLOVERLEAF_SEEDS=100..200`.
//! The decks of a seed that fails are left under `target/tmp/properties`.

mod case;
mod reading;
mod solids;
mod view;

use crate::support::{Results, Run, below, seeds_asked_for};
use case::{Case, Gas};
use glam::{DMat3, DVec3};
use reading::{Cell, Reading, worst};
use std::path::PathBuf;
use view::View;

const LONGER_SEEDS: std::ops::Range<u64> = 0..80;
/// In 14 and 51 rounding switches the viscosity of a cell that shears. The others are in f32, and the
/// viscosity amplifies their rounding past any useful bound.
const RULED_BY_ROUNDING: [u64; 4] = [14, 39, 51, 55];
/// Gas that is 1e16 times as dense as the domain's enters by a side that a body crosses.
const FLOODED: u64 = 61;

macro_rules! properties {
    ($($property:ident: $seeds:expr,)+) => {
        mod quickly {
            $(#[test]
            fn $property() {
                super::try_seeds(super::$property, $seeds);
            })+
        }
        mod at_length {
            $(#[test]
            #[ignore = "takes minutes"]
            fn $property() {
                super::try_seeds(super::$property, super::longer_seeds());
            })+
        }
    };
}

properties! {
    a_mirrored_deck_gives_the_mirrored_result: [0, 2],
    swapped_axes_give_the_swapped_result: [1],
    scaled_units_give_scaled_results: [0, 3],
    still_gas_stays_still: [0, 1, 2],
    the_totals_are_the_snapshots_sums: [0, 1, 2, 3],
    a_closed_box_keeps_its_mass_and_energy: [0, 1, 2, 3],
    tiles_and_a_restart_keep_the_bits: [0, super::FLOODED],
}

/// Those asked for, or else all that no known limit spoils.
fn longer_seeds() -> Vec<u64> {
    let usual = || LONGER_SEEDS.filter(|seed| !RULED_BY_ROUNDING.contains(seed)).collect();
    seeds_asked_for().map_or_else(usual, Iterator::collect)
}

fn folder_of(seed: u64) -> PathBuf {
    let test = std::thread::current().name().unwrap().replace("::", "/");
    PathBuf::from(format!("{}/{test}/{seed}", env!("CARGO_TARGET_TMPDIR")))
}

fn try_seeds(property: fn(Case), seeds: impl IntoIterator<Item = u64>) {
    let fails = |&seed: &u64| {
        println!("seed {seed}");
        let holds = std::panic::catch_unwind(|| property(Case::new(seed))).is_ok();
        if holds {
            std::fs::remove_dir_all(folder_of(seed)).unwrap();
        }
        !holds
    };
    let failed: Vec<_> = seeds.into_iter().filter(fails).map(folder_of).collect();
    assert!(failed.is_empty(), "see the decks in {failed:#?}");
}

/// Keeps the run's command and files under `name`, in case the property fails.
fn finish(case: &Case, name: &str, run: &Run) -> Results {
    let folder = folder_of(case.seed).join(name);
    let command = format!("{:?}\n", run.command(&folder));
    std::fs::write(folder.join("command.sh"), command).unwrap();
    run.finish()
}

fn read(case: &Case, name: &str, view: View) -> Reading {
    Reading::new(&finish(case, name, &case.run(view)), case, view)
}

/// What rounding does to one sum, and what it may grow to in a run with shocks.
fn rounding(case: &Case) -> (f64, f64) {
    if case.is_single { (2e-6, 1e-3) } else { (1e-13, 1e-9) }
}

fn a_mirrored_deck_gives_the_mirrored_result(case: Case) {
    let (plain, axes) = (View::plain(case.dim), case.dice("mirror").whole(1, (1 << case.dim) - 1));
    let signs = [1, 2, 4].map(|axis| if axes & axis == 0 { 1.0 } else { -1.0 });
    let mirrored = View { turn: DMat3::from_diagonal(signs.into()), ..plain };
    read(&case, "plain", plain)
        .assert_matches(&read(&case, "mirrored", mirrored), rounding(&case).1);
}

fn swapped_axes_give_the_swapped_result(case: Case) {
    let (plain, mut axes) = (View::plain(case.dim), DVec3::AXES);
    axes.swap(0, case.dim - 1);
    let swapped = View { turn: DMat3::from_cols(axes[0], axes[1], axes[2]), ..plain };
    let read = |name, view, time: &str| {
        let run = case.run(view).set(format!("time={{ {time} }}"));
        Reading::new(&finish(&case, name, &run), &case, view)
    };
    let (times, bound) = if case.has_bodies {
        // The order of the sweeps matters as the square of the step.
        const STEP: f64 = 1e-4;
        let time = format!("steps = {}, fixed_dt = {STEP}", case.steps);
        ([time.clone(), time], rounding(&case).1.max(100.0 * STEP * STEP))
    } else {
        // Even steps sweep in reverse, so after one more step of no length each sweep has its twin.
        // With bodies that step would count, since it fills their ghosts again.
        let time = |steps, first| format!("steps = {steps}, initial_dt = {first}, rise = 1e20");
        ([time(case.steps, "1e3"), time(case.steps + 1, "1e-18")], rounding(&case).1)
    };
    read("plain", plain, &times[0]).assert_matches(&read("swapped", swapped, &times[1]), bound);
}

fn scaled_units_give_scaled_results(case: Case) {
    let (plain, dice) = (View::plain(case.dim), &mut case.dice("units"));
    let (density, speed) = (dice.factor(24.0), dice.factor(12.0));
    // Any other length has the kernels compiled afresh.
    let length =
        if case.seed % 7 == 6 { dice.factor(12.0) } else { 2_f64.powi(dice.whole(-40, 40)) };
    let middle = dice.within(100.0 * case.axes()).round();
    let scaled = View { length, density, speed, middle, ..plain };
    read(&case, "plain", plain).assert_matches(&read(&case, "scaled", scaled), rounding(&case).1);
}

fn still_gas_stays_still(case: Case) {
    let case = Case { gas: Gas::Still, has_bodies: true, has_gravity: false, ..case };
    let Reading { cells, bodies, .. } = read(&case, "still", View::plain(case.dim));
    let of_cell = |cell: &Cell| {
        let pressure = (case.gamma - 1.0) * cell.density * cell.energy;
        (cell.density - 1.3).abs() + (pressure - 0.7).abs() + cell.speed_squared.sqrt()
    };
    let gas = cells.iter().filter(|cell| cell.gas_fraction > 0.0);
    below("gas", worst(gas.map(of_cell)), 10.0 * rounding(&case).0);
    let speeds = bodies.iter().map(|[_, velocity, spin, _]| velocity.length() + spin.length());
    below("bodies", worst(speeds), 10.0 * rounding(&case).0);
}

fn the_totals_are_the_snapshots_sums(case: Case) {
    type Term<'a> = &'a dyn Fn(&Cell) -> f64;
    let (case, view) = (Case { gas: Gas::Wild, ..case }, View::plain(case.dim));
    // A snapshot shows cut cells as the fill leaves them, and conservative walls total them before it.
    let results = finish(&case, "wild", &case.run(view).set("scheme.walls=mirror"));
    let (cells, totals) =
        (Reading::new(&results, &case, view).cells, results.last_row("history.csv"));
    let volume = case.width.to_array()[..case.dim].iter().product::<f64>();
    let check = |total: &str, per_volume: Term, size: Term| {
        let sum = |term: Term| {
            cells.iter().map(|cell| volume * cell.gas_fraction * term(cell)).sum::<f64>()
        };
        let miss = (totals.get(total) - sum(per_volume)) / sum(size).max(f64::MIN_POSITIVE);
        below(total, miss, 10.0 * rounding(&case).0);
    };
    let positive: [(_, Term); 4] = [
        ("volume", &|_| 1.0),
        ("mass", &|cell| cell.density),
        ("internal_energy", &|cell| cell.density * cell.energy),
        ("kinetic_energy", &|cell| 0.5 * cell.density * cell.speed_squared),
    ];
    positive.into_iter().for_each(|(total, term)| check(total, term, term));
    for (axis, name) in view::AXES.into_iter().enumerate() {
        let size = |cell: &Cell| cell.density * cell.speed_squared.sqrt();
        check(&format!("momentum_{name}"), &|cell| cell.density * cell.velocity[axis], &size);
    }
}

fn a_closed_box_keeps_its_mass_and_energy(case: Case) {
    let gas = case.dice("gas").pick(&[Gas::Slow, Gas::Wild]);
    let case = Case { gas, is_closed: true, has_bodies: false, has_gravity: false, ..case };
    let results = finish(&case, "closed", &case.run(View::plain(case.dim)));
    below("mass", results.drift("mass"), rounding(&case).0);
    // In hypersonic gas the guards of the energy fix may add heat, and the run must then say so.
    let gain = results.drift("total_energy");
    below("energy", if gas == Gas::Wild { gain.min(0.0) } else { gain }, rounding(&case).0);
    let warning = format!("has gained {:.3}% of its energy", 100.0 * gain);
    assert_eq!(results.stderr.contains(&warning), gain > 1e-4, "{}", results.stderr);
}

fn tiles_and_a_restart_keep_the_bits(case: Case) {
    let dice = &mut case.dice("cuts");
    let case = Case { gas: dice.pick(&[Gas::Mild, Gas::Wild]), ..case };
    let run = case.run(View::plain(case.dim)).set("output.checkpoints_kept=1");
    let (whole, pause) = (finish(&case, "whole", &run), dice.whole(1, case.steps - 1));
    let mut cut = || {
        let tiles: Vec<_> = (0..case.dim).map(|_| dice.whole(1, 2)).collect();
        let every = if case.has_bodies { 1 } else { dice.whole(1, 2) };
        let parallel = format!("parallel={{ tiles = {tiles:?}, exchange_every = {every} }}");
        run.clone().set(parallel).flag("--resume").ranks(dice.whole(1, 2) as usize)
    };
    let first = finish(&case, "first", &cut().set(format!("time.steps={pause}")));
    assert!(cut().attempt_in(first.folder).succeeded().bits() == whole.bits());
}

/// Here dense gas loads a wall, and gas 1e22 times as thin is handed the opposite push. What the walls
/// then make varies thirtyfold with rounding, so this tries twins. Flung gas would make far more in each.
#[test]
fn walls_make_little_energy_from_thin_gas_or_warn_of_it() {
    const WARNED_SHARE: f64 = 1e-3;
    let case = Case { gas: Gas::Wild, steps: 3, ..Case::new(209) };
    let made_by_twin = |twin| {
        let first_step = format!("time.initial_dt=4.00000000{twin}e-6");
        let results = case.run(View::plain(case.dim)).set(first_step).finish();
        let made = results.summary()["walls"]["made_energy"].as_f64().unwrap();
        let share = (made / results.value("total_energy")).abs();
        assert!(share < WARNED_SHARE || results.stderr.contains("walls have changed"), "{share}");
        share
    };
    below(
        "least energy made",
        (0..6).map(made_by_twin).fold(f64::INFINITY, f64::min),
        WARNED_SHARE,
    );
}
