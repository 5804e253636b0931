//! A picture of what a deck states, made without a device.

use super::map::{Map, Mirror, Palette};
use super::marks::Mark;
use super::picture::Picture;
use super::plane::{Cut, MOST_POINTS, Plane, Window};
use crate::error::Result;
use crate::mesh::{IndexBox, Mesh};
use crate::problem::{CellFrame, Problem};
use crate::shape::Bounds;
use glam::{DVec2, DVec3, IVec3};
use itertools::Itertools;
use ndarray::Array2;

pub fn initial_state(problem: &Problem, slice: Option<Cut>) -> Result<Picture> {
    let mesh = &problem.mesh;
    let domain = (0..mesh.dim).map(|axis| mesh.min[axis]..mesh.node_position(mesh.cells)[axis]);
    let through_a_body = problem.bodies.first().filter(|_| mesh.dim == 3).map(|body| {
        let frame = CellFrame::of(mesh);
        let middle = body.placed(&frame, &body.start).bounds().center().z.clamp(0.0, frame.size.z);
        Cut { axis: 2, place: frame.min.z + middle * frame.unit }
    });
    let window = Window::new(&domain.collect_vec(), slice.or(through_a_body))?;
    let cells = mesh.cells.min(IVec3::splat(MOST_POINTS as i32));
    let shown = Mesh {
        cells,
        width: mesh.width * mesh.cells.as_dvec3() / cells.as_dvec3(),
        ..mesh.clone()
    };
    let layer = window.slice.map_or(shown.domain(), |Cut { axis, place }| {
        let cell =
            shown.in_cells(DVec3::splat(place)).as_ivec3().clamp(IVec3::ZERO, cells - 1)[axis];
        shown.domain().with_range(axis, cell, cell + 1)
    });
    let in_plane = |vector: DVec3| DVec2::from(window.axes.map(|axis| vector[axis]));
    let plane = |values: Vec<f64>| {
        let [columns, rows] = window.axes.map(|axis| cells[axis] as usize);
        Plane {
            values: Array2::from_shape_fn((rows, columns), |(row, column)| {
                values[row * columns + column]
            }),
            first: in_plane(shown.cell_center(layer.min)),
            spacing: in_plane(shown.width),
        }
    };
    let marks = problem.probes.iter().filter_map(|probe| {
        let position = mesh.min + mesh.width * probe.starting_place(mesh, &problem.bodies)?;
        let is_near = |Cut { axis, place }| (position[axis] - place).abs() <= mesh.width[axis];
        let is_in_plane = window.slice.is_none_or(is_near);
        Some(Mark { name: probe.name.clone(), position: in_plane(position), is_in_plane })
    });
    let map = Map {
        title: format!("{}: initial density", problem.name),
        // The density is the first of the fields painted.
        plane: plane(problem.initial.paint(&shown, &problem.medium, layer)?),
        gas_fraction: Some(plane(gas_fraction(problem, &shown, layer))),
        palette: Palette::Colours,
        mirror: mesh.is_axisymmetric.then_some(Mirror::Same),
        marks: marks.collect(),
        window,
    };

    map.draw(map.range())
}

/// Over the cells `layer` of the mesh `shown`.
fn gas_fraction(problem: &Problem, shown: &Mesh, layer: IndexBox) -> Vec<f64> {
    let frame = CellFrame::of(&problem.mesh);
    let cell_width = shown.greatest_width() / frame.unit;
    let mut fractions = vec![1.0_f64; layer.count()];
    for body in &problem.bodies {
        let placed = body.placed(&frame, &body.start);
        let bounds = placed.bounds();
        let index = |point: DVec3| (point * frame.unit / shown.width).floor().as_ivec3();
        let near = IndexBox::new(index(bounds.min), index(bounds.max) + 1).grow(IVec3::splat(2));
        // A body may lie across a periodic side, or beyond it.
        let periods = index(bounds.center()).div_euclid(shown.cells) * shown.cells;
        let wraps = IVec3::from(shown.periodic);
        let images = IndexBox::point(IVec3::ZERO).grow(wraps).points();
        let parts =
            images.map(|image| near.shift(image * shown.cells - periods * wraps).intersect(layer));
        for cell in parts.flat_map(IndexBox::points) {
            let point = frame.to_cells(shown.cell_center(cell));
            let distance =
                frame.image_near(placed, bounds, Bounds::round([point])).distance(point).0;
            let fraction = &mut fractions[layer.index_of(cell)];
            *fraction = fraction.min((0.5 + distance / cell_width).max(0.0));
        }
    }
    fractions
}
