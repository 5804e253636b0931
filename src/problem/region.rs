//! The part of the mesh that a state paints.

use crate::mesh::{IndexBox, Mesh};
use glam::{DVec3, IVec3, Vec3Swizzles};
use itertools::Itertools;

/// A point this many cells outside a shape is inside, so that symmetric decks paint symmetrically.
const EDGE_TOLERANCE: f64 = 1e-6;
/// CloverLeaf moves a state's bounds inwards by a cell over this.
const NUDGE_DIVISOR: f64 = 100.0;

#[derive(Clone, Copy, Debug)]
pub enum Region {
    Everywhere,
    Box {
        min: DVec3,
        max: DVec3,
    },
    Ball {
        center: DVec3,
        radius: f64,
    },
    /// `normal` is a unit vector that points out of it.
    HalfSpace {
        point: DVec3,
        normal: DVec3,
    },
    /// The cell that holds a point.
    Point(DVec3),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Painting {
    /// Cells are judged at their centres, and nodes where they are.
    Pointwise,
    /// Any overlap with a box counts, and a painted cell paints its corners.
    Legacy,
}

impl Region {
    pub fn covers_cell(&self, mesh: &Mesh, painting: Painting, cell: IVec3) -> bool {
        let (low, high) = (mesh.node_position(cell), mesh.node_position(cell + 1));
        let nudge = match painting {
            Painting::Pointwise => DVec3::ZERO,
            Painting::Legacy => mesh.width / NUDGE_DIVISOR * mesh.axes().as_dvec3(),
        };
        let on_each_axis = |holds: glam::BVec3| (0..mesh.dim).all(|axis| holds.test(axis));
        match (*self, painting) {
            // Any other test of the cell might round a point on a face into the next one.
            (Self::Point(point), Painting::Pointwise) => {
                let domain = Self::Box { min: mesh.min, max: mesh.min + mesh.lengths() };
                cell == self.deepest_cell(mesh) && domain.contains(mesh, point)
            }
            (Self::Point(point), Painting::Legacy) => {
                on_each_axis(low.cmple(point + nudge) & high.cmpgt(point + nudge))
            }
            (Self::Box { min, max }, Painting::Legacy) => {
                on_each_axis(high.cmpge(min + nudge) & low.cmplt(max - nudge))
            }
            (Self::Ball { center, radius }, Painting::Legacy) => {
                (0.5 * (low + high) * mesh.axes().as_dvec3()).distance(center + nudge) <= radius
            }
            _ => self.contains(mesh, mesh.cell_center(cell)),
        }
    }

    fn covers_node(&self, mesh: &Mesh, painting: Painting, node: IVec3) -> bool {
        if painting == Painting::Legacy || matches!(self, Self::Point(_)) {
            let around = IndexBox::point(node).extend(mesh.axes(), IVec3::ZERO);
            return around.points().any(|cell| self.covers_cell(mesh, painting, cell));
        }
        self.contains(mesh, mesh.node_position(node))
    }

    fn contains(&self, mesh: &Mesh, position: DVec3) -> bool {
        let slack = EDGE_TOLERANCE * mesh.width;
        match *self {
            Self::Everywhere => true,
            Self::Box { min, max } => {
                position.cmpge(min - slack).all() && position.cmple(max + slack).all()
            }
            Self::Ball { center, radius } => {
                position.distance(center) <= radius + EDGE_TOLERANCE * mesh.least_width()
            }
            Self::HalfSpace { point, normal } => {
                (position - point).dot(normal) <= slack.dot(normal.abs())
            }
            // It has no extent: it paints by the cell that it lies in.
            Self::Point(_) => false,
        }
    }

    /// A box that holds every point that this covers, in the domain.
    pub fn bounds(&self, mesh: &Mesh) -> IndexBox {
        let domain = mesh.nodes_of(mesh.domain());
        let (min, max) = match *self {
            Self::Everywhere | Self::HalfSpace { .. } => return domain,
            Self::Box { min, max } => (min, max),
            Self::Ball { center, radius } => (center - radius, center + radius),
            Self::Point(point) => (point, point),
        };
        let index = |position, margin: f64| (mesh.in_cells(position) + margin).floor().as_ivec3();
        domain.intersect(IndexBox::new(index(min, -1.0), index(max, 3.0)))
    }

    /// The cell that lies deepest in this region. If it is not covered, none is.
    pub fn deepest_cell(&self, mesh: &Mesh) -> IVec3 {
        let middle = mesh.min + 0.5 * mesh.lengths();
        let position = match *self {
            Self::Everywhere => middle,
            Self::Box { min, max } => 0.5 * (min + max),
            Self::Ball { center, .. } | Self::Point(center) => center,
            Self::HalfSpace { normal, .. } => middle - normal.signum() * mesh.lengths(),
        };
        mesh.in_cells(position).floor().as_ivec3().clamp(IVec3::ZERO, mesh.cells - 1)
    }

    /// The covered cells of `points`, as runs along x.
    pub fn cell_runs(
        &self,
        mesh: &Mesh,
        painting: Painting,
        points: IndexBox,
    ) -> impl Iterator<Item = IndexBox> {
        self.runs(mesh, points.intersect(mesh.domain()), move |cell| {
            self.covers_cell(mesh, painting, cell)
        })
    }

    pub fn node_runs(
        &self,
        mesh: &Mesh,
        painting: Painting,
        points: IndexBox,
    ) -> impl Iterator<Item = IndexBox> {
        self.runs(mesh, points, move |node| self.covers_node(mesh, painting, node))
    }

    /// A periodic axis has one node for both its sides. These are the ones of `points` that this
    /// covers only at a high side, each with the shift that takes it there.
    pub fn joined_nodes(
        &self,
        mesh: &Mesh,
        painting: Painting,
        points: IndexBox,
    ) -> impl Iterator<Item = (IndexBox, IVec3)> {
        let choices = IndexBox::new(IVec3::ZERO, IVec3::from(mesh.periodic) + 1);
        choices.points().skip(1).flat_map(move |is_high| {
            let (shift, axes) = (is_high * mesh.cells, (0..3).filter(|&axis| is_high[axis] == 1));
            let on_sides = axes.fold(points, |on, axis| on.intersect(on.with_range(axis, 0, 1)));
            let images = self.node_runs(mesh, painting, on_sides.shift(shift));
            let nodes = images.flat_map(move |run| run.shift(-shift).points());
            nodes
                .filter(move |&node| !self.covers_node(mesh, painting, node))
                .map(move |node| (IndexBox::point(node), shift))
        })
    }

    /// Regions are convex, so a row has one run, round its deepest point, and bisection finds its ends.
    fn runs(
        &self,
        mesh: &Mesh,
        points: IndexBox,
        covers: impl Fn(IVec3) -> bool,
    ) -> impl Iterator<Item = IndexBox> {
        let points = self.bounds(mesh).intersect(points);
        let (first, last, deepest) = (points.min.x, points.max.x - 1, self.deepest_cell(mesh).x);
        points.with_range(0, 0, i32::from(first <= last)).points().filter_map(move |row| {
            let covers = |x| covers(row.with_x(x));
            let seed = [deepest, deepest + 1]
                .into_iter()
                .map(|x| x.clamp(first, last))
                .find(|&x| covers(x))?;
            let end_towards = |mut outside: i32| {
                let mut inside = seed;
                while inside.abs_diff(outside) > 1 {
                    let middle = inside.midpoint(outside);
                    *(if covers(middle) { &mut inside } else { &mut outside }) = middle;
                }
                inside
            };
            Some(IndexBox::point(row).with_range(
                0,
                end_towards(first - 1),
                end_towards(last + 1) + 1,
            ))
        })
    }

    /// The sum of [`Mesh::cell_size`] over the cells that this covers and none of `others` does.
    pub fn size_of_cells(&self, mesh: &Mesh, painting: Painting, others: &[Self]) -> f64 {
        let domain = mesh.domain();
        // Sizes are linear in y.
        let size = |cells: IndexBox| {
            cells.count() as f64 * mesh.cell_size(cells.min).midpoint(mesh.cell_size(cells.max - 1))
        };
        let own = match self {
            Self::Everywhere => size(domain),
            _ => self.cell_runs(mesh, painting, domain).map(size).sum(),
        };
        let shared_with = |other| {
            let runs = Self::cell_runs(other, mesh, painting, self.bounds(mesh));
            runs.flat_map(|run| self.cell_runs(mesh, painting, run))
        };
        let is_earlier =
            |a: &IndexBox, b: &IndexBox| domain.index_of(a.min) < domain.index_of(b.min);
        let shared = others.iter().map(shared_with).kmerge_by(is_earlier).coalesce(|run, next| {
            let is_joined = run.min.yz() == next.min.yz() && next.min.x <= run.max.x;
            if is_joined {
                Ok(IndexBox::new(run.min, run.max.max(next.max)))
            } else {
                Err((run, next))
            }
        });
        let left = own - shared.map(size).sum::<f64>();
        // Rounding must not leave a sliver of a region that is all covered.
        if left < 0.5 * mesh.cell_size(IVec3::ZERO) { 0.0 } else { left }
    }
}
