//! A run's tables, as curves against time.

use super::panel::{Curve, PANEL, draw_panel};
use super::picture::Picture;
use crate::error::Result;
use crate::output::StoredTable;
use indexmap::IndexMap;
use itertools::Itertools;
use std::path::Path;

/// More bodies than this are drawn as their sum, and of more probes only these.
pub const MOST_CURVES: usize = 10;

/// Each panel's name, and the columns that it shows.
type Panels = &'static [(&'static str, &'static [&'static str])];
const ENERGIES: Panels =
    &[("energy", &["total_energy", "internal_energy"]), ("kinetic energy", &["kinetic_energy"])];
const LOADS: Panels = &[
    ("force", &["fx", "fy", "fz"]),
    ("torque", &["tx", "ty", "tz"]),
    ("impulse", &["jx", "jy", "jz"]),
];
const COEFFICIENTS: Panels = &[
    ("drag coefficient", &["drag"]),
    ("lift coefficient", &["lift", "side"]),
    ("moment coefficient", &["pitch", "roll", "yaw"]),
];
const PROBES: Panels = &[("pressure", &["pressure"]), ("density", &["density"])];

/// There is no picture of a table without rows.
pub fn curves(table: &Path) -> Result<Option<Picture>> {
    let mut table = StoredTable::open(table)?;
    let has_bodies = table.column("body").is_ok();
    let by_column = [("drag", COEFFICIENTS), ("body", LOADS), ("probe", PROBES)];
    let panels = by_column.into_iter().find(|(column, _)| table.column(column).is_ok());
    let panels = panels.map_or(ENERGIES, |(_, panels)| panels);
    let columns = panels.iter().flat_map(|(_, columns)| *columns).copied().collect_vec();
    let owners = read(&mut table, &columns, has_bodies)?;
    if owners.is_empty() {
        return Ok(None);
    }
    let drawn = Picture::draw((PANEL.0, PANEL.1 * panels.len() as u32), |area| {
        area.split_evenly((panels.len(), 1)).iter().zip(panels).try_for_each(
            |(area, (name, shown))| {
                let all = owners.iter().flat_map(|(owner, curves)| {
                    let of_panel =
                        columns.iter().zip(curves).filter(|(column, _)| shown.contains(column));
                    of_panel.map(move |(column, curve)| {
                        (format!("{owner} {}", column.replace('_', " ")), curve)
                    })
                });
                // A 2D run has components that are always zero.
                let varies = |curve: &Curve| curve.iter().any(|point| point.1 != 0.0);
                let (some, zero): (Vec<_>, Vec<_>) = all.partition(|(_, curve)| varies(curve));
                draw_panel(area, ["time", name], if some.is_empty() { &zero } else { &some })
            },
        )
    });
    drawn.map(Some)
}

/// For each body or probe, a curve for each of `columns`.
fn read(
    table: &mut StoredTable,
    columns: &[&str],
    of_bodies: bool,
) -> Result<IndexMap<String, Vec<Curve>>> {
    // Patches may overlap, so no sum of them means anything.
    let (time, can_sum) = (table.column("time")?, of_bodies && table.column("patch").is_err());
    let places: Vec<_> = columns.iter().map(|column| table.column(column)).try_collect()?;
    let dt = of_bodies.then(|| table.column("dt")).transpose()?;
    let empty = vec![Curve::new(); places.len()];
    let (mut owners, mut sums, mut has_more) = (IndexMap::new(), empty.clone(), false);
    // The spike of an impulsive start would dwarf a coefficient.
    let (step, least_step) = (table.column("step")?, if columns[0] == "drag" { 2.0 } else { 0.0 });
    while let Some(row) = table.next_row()? {
        if table.number(&row, step)? < least_step {
            continue;
        }
        let (time, name) = (table.number(&row, time)?, table.owner(&row).unwrap_or_default());
        let has_room = owners.len() < MOST_CURVES || owners.contains_key(&name);
        has_more |= !has_room;
        let mut own = has_room.then(|| owners.entry(name).or_insert_with(|| empty.clone()));
        let start = time - dt.map_or(Ok(0.0), |dt| table.number(&row, dt))?;
        for (index, &place) in places.iter().enumerate() {
            let value = table.number(&row, place)?;
            // A force or a torque is that at the start of its step, and an impulse that at its end.
            let time = if columns[index].starts_with('j') { time } else { start };
            own.iter_mut().for_each(|curves| curves[index].push((time, value)));
            match sums[index].last_mut() {
                Some(last) if last.0 == time => last.1 += value,
                _ => sums[index].push((time, value)),
            }
        }
    }
    Ok(if has_more && can_sum { IndexMap::from([("sum of".to_owned(), sums)]) } else { owners })
}
