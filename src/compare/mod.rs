//! Finds what differs between the results of two runs. Times and ranks are not results.

mod comparison;
mod convergence;
mod nest;
mod snapshots;
mod summaries;
mod tables;

pub use convergence::Convergence;

use crate::error::{Context, Error, Result};
use crate::output::folder::{self, Folder};
use comparison::Comparison;
use itertools::Itertools;
use std::ops::Range;
use std::path::Path;

type Compare = fn([&Path; 2], &mut Comparison) -> Result<()>;

pub fn paths(pair: [&Path; 2], rtol: f64) -> Result<Comparison> {
    let mut comparison = Comparison::new(rtol);
    compare(pair, &mut comparison).map(|()| comparison)
}

fn compare(pair: [&Path; 2], comparison: &mut Comparison) -> Result<()> {
    let [(kind, compare), (other_kind, _)] = on_both(pair, kind_of)?;
    if kind != other_kind {
        let [a, b] = pair.map(Path::display);
        return Err(Error::input(format!("{a} is a {kind}, but {b} is a {other_kind}")));
    }
    compare(pair, comparison)
}

fn kind_of(path: &Path) -> Result<(&'static str, Compare)> {
    let about = path.metadata().or_input(format_args!("cannot read {}", path.display()))?;
    Ok(match path.extension().and_then(|extension| extension.to_str()) {
        _ if about.is_dir() => ("folder", folders),
        Some("json") => ("summary", summaries::compare),
        Some("csv") => ("table", tables::compare),
        Some("h5") => ("snapshot", snapshots::compare),
        _ => {
            let path = path.display();
            return Err(Error::input(format!("{path} is not a folder, a .json, a .csv or a .h5")));
        }
    })
}

fn folders(pair: [&Path; 2], comparison: &mut Comparison) -> Result<()> {
    let folders = pair.map(|path| Folder(path.to_owned()));
    let [a, b] = folders.each_ref().map(|folder| folder.join(folder::SUMMARY));
    compare([&a, &b], comparison)?;
    let snapshots = on_both(folders.each_ref(), Folder::snapshot_names)?;
    let snapshots = snapshots.into_iter().flatten().sorted().dedup();
    for name in folder::TABLES.map(str::to_owned).into_iter().chain(snapshots) {
        let paths =
            folders.each_ref().map(|folder| Some(folder.join(&name)).filter(|path| path.exists()));
        if let Some([a, b]) = comparison.both(&name, paths) {
            compare([&a, &b], comparison)?;
        }
    }
    Ok(())
}

fn on_both<T, R>([a, b]: [T; 2], mut work: impl FnMut(T) -> Result<R>) -> Result<[R; 2]> {
    Ok([work(a)?, work(b)?])
}

/// So many `layers`, in runs that are small enough to read at once.
fn slabs(layers: usize, values_a_layer: usize) -> impl Iterator<Item = Range<usize>> {
    const VALUES_A_SLAB: usize = 1 << 22;
    let thickness = (VALUES_A_SLAB / values_a_layer).max(1);
    (0..layers).step_by(thickness).map(move |first| first..layers.min(first + thickness))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Momentum may be zero by symmetry, so it is measured against the most that the gas could have.
fn momentum_scale(mass: f64, kinetic_energy: f64) -> f64 {
    (2.0 * mass * kinetic_energy).sqrt()
}
