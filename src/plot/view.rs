//! One field of a run's snapshots, on one plane. No more than that plane is read.

use super::map::{Map, Mirror, Palette};
use super::picture::{self, Picture};
use super::plane::{Cut, MOST_POINTS, Plane, Window};
use crate::error::{Error, Result, did_you_mean};
use crate::fields::exposure::DRY;
use crate::mesh::AXIS_NAMES;
use crate::output::{StoredField, StoredSnapshot};
use crate::problem::Quantity;
use glam::DVec2;
use itertools::Itertools;
use ndarray::Axis;
use std::path::{Path, PathBuf};

const SCHLIEREN: &str = "schlieren";

pub struct View<'a> {
    pub field: &'a str,
    pub slice: Option<Cut>,
    pub is_logarithmic: bool,
}

/// As a part of a file's name.
impl std::fmt::Display for View<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}{}", if self.is_logarithmic { "log_" } else { "" }, self.field)?;
        self.slice.map_or(Ok(()), |slice| write!(formatter, "_{slice}"))
    }
}

/// The density, if the snapshot has it.
pub fn default_field(snapshot: &Path) -> Result<String> {
    let snapshot = StoredSnapshot::open(snapshot)?;
    let field = snapshot.field("density").or(snapshot.fields.first());
    Ok(field.map_or("density", |field| &field.name).to_owned())
}

impl View<'_> {
    pub fn draw(&self, snapshot: &Path) -> Result<Picture> {
        let map = self.map(snapshot)?;
        map.draw(map.range())
    }

    /// Every frame has the same colours.
    pub fn animate(&self, snapshots: &[PathBuf], path: &Path) -> Result<()> {
        let ranges: Vec<_> = snapshots
            .iter()
            .map(|snapshot| self.map(snapshot).map(|map| map.range()))
            .try_collect()?;
        // The first may hold a charge, beside which nothing later would show.
        let later = &ranges[usize::from(ranges.len() > 2)..];
        let range = picture::range_of(later.iter().flat_map(|range| [range.start, range.end]));
        picture::save_animation(
            snapshots.iter().map(|snapshot| self.map(snapshot)?.draw(range.clone())),
            path,
        )
    }

    fn map(&self, snapshot: &Path) -> Result<Map> {
        let snapshot = &StoredSnapshot::open(snapshot)?;
        let domain = snapshot.nodes.iter().map(|nodes| nodes[0]..nodes[nodes.len() - 1]);
        let window =
            Window::new(&domain.collect_vec(), self.slice.or_else(|| own_plane(snapshot)))?;
        let (field, component) = self.source(snapshot)?;
        let (mut plane, mut palette) =
            (read(snapshot, field, component, &window)?, Palette::Colours);
        let mut name =
            if field.is_vector && component.is_none() { "speed" } else { self.field }.to_owned();
        if self.is_logarithmic {
            plane.values.mapv_inplace(f64::log10);
            name = format!("log10 {}", if self.field == SCHLIEREN { &field.name } else { &name });
        }
        if self.field == SCHLIEREN {
            name =
                format!("schlieren of {}", if self.is_logarithmic { &name } else { &field.name });
            (plane, palette) = (plane.steepness(), Palette::Schlieren);
        }
        let bodies = snapshot.field("gas_fraction").filter(|gas| gas.name != self.field);
        let gas_fraction = bodies.map(|gas| read(snapshot, gas, None, &window)).transpose()?;
        if Quantity::RUNNING.iter().any(|running| running.name() == self.field) {
            // Bodies hold no mirror image of these, to blend with the gas beside them.
            let hide = |value: &mut f64, &gas: &f64| {
                *value = if gas > 1.0 - DRY { *value } else { f64::NAN }
            };
            gas_fraction.iter().for_each(|gas| plane.values.zip_mut_with(&gas.values, hide));
            palette = Palette::Partial;
        }
        let points_outward = self.field == "velocity_y" && !self.is_logarithmic;
        let mirror = if points_outward { Mirror::Opposite } else { Mirror::Same };
        Ok(Map {
            mirror: snapshot.is_axisymmetric.then_some(mirror),
            title: format!(
                "{name} at time {}, step {}",
                picture::short(snapshot.time),
                snapshot.step
            ),
            gas_fraction,
            window,
            plane,
            palette,
            marks: Vec::new(),
        })
    }

    /// The stored field to draw, and which component of it.
    fn source<'a>(&self, snapshot: &'a StoredSnapshot) -> Result<(&'a StoredField, Option<usize>)> {
        let stored = snapshot.fields.iter().map(|field| (field.name.clone(), (field, None)));
        let components = snapshot.fields.iter().filter(|field| field.is_vector).flat_map(|field| {
            (0..snapshot.nodes.len()).map(move |axis| {
                (format!("{}_{}", field.name, AXIS_NAMES[axis]), (field, Some(axis)))
            })
        });
        let schlieren =
            snapshot.field("density").map(|density| (SCHLIEREN.to_owned(), (density, None)));
        let known = stored.chain(components).chain(schlieren).collect_vec();
        known.iter().find(|(name, _)| name == self.field).map(|(_, source)| *source).ok_or_else(
            || {
                let names = || known.iter().map(|(name, _)| name.as_str()).unique();
                Error::input(format!(
                    "--field: {} has no `{}`, but {}{}",
                    snapshot.path.display(),
                    self.field,
                    names().join(", "),
                    did_you_mean(self.field, names()),
                ))
            },
        )
    }
}

/// That of a 3D snapshot which is one cell thick, as a slice's is.
fn own_plane(snapshot: &StoredSnapshot) -> Option<Cut> {
    let axis = snapshot.nodes.iter().positions(|nodes| nodes.len() == 2).exactly_one().ok()?;
    let ends = &snapshot.nodes[axis];
    (snapshot.nodes.len() == 3).then(|| Cut { axis, place: ends[0].midpoint(ends[1]) })
}

/// Without a `component`, a vector gives its length.
fn read(
    snapshot: &StoredSnapshot,
    field: &StoredField,
    component: Option<usize>,
    window: &Window,
) -> Result<Plane> {
    let dim = snapshot.nodes.len();
    let length = |axis: usize| field.shape[dim - 1 - axis];
    let stride = |axis: usize| length(axis).div_ceil(MOST_POINTS);
    let in_space =
        (0..dim).rev().map(|axis| match window.slice.filter(|slice| slice.axis == axis) {
            Some(slice) => {
                let distance =
                    |&index: &usize| (snapshot.coordinate(field, axis, index) - slice.place).abs();
                let nearest = (0..length(axis))
                    .min_by(|a, b| distance(a).total_cmp(&distance(b)))
                    .unwrap_or(0);
                (nearest..nearest + 1, 1)
            }
            None => (0..length(axis), stride(axis)),
        });
    let components = field
        .is_vector
        .then(|| (component.map_or(0..field.shape[dim], |index| index..index + 1), 1));
    let values = snapshot.values(field, in_space.chain(components))?;
    let [columns, rows] = window.axes.map(|axis| values.shape()[dim - 1 - axis]);
    let components = values.len() / (rows * columns);
    let values =
        values.into_shape_with_order((rows, columns, components)).expect("no value is lost");
    let spacing =
        |axis: usize| stride(axis) as f64 * (snapshot.nodes[axis][1] - snapshot.nodes[axis][0]);
    Ok(Plane {
        values: values.map_axis(Axis(2), |parts| {
            if components == 1 { parts[0] } else { parts.dot(&parts).sqrt() }
        }),
        first: DVec2::from(window.axes.map(|axis| snapshot.coordinate(field, axis, 0))),
        spacing: DVec2::from(window.axes.map(spacing)),
    })
}
