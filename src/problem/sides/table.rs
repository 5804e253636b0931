//! A side's formulas at the mesh's points: its gas at cells, and its velocity at nodes.
//!
//! What a point gets follows from its global index and the time, and so not from the box asked for.

use super::{Side, SideKind, SidePart};
use crate::mesh::{IndexBox, Mesh};
use crate::problem::{Flow, GasRange, State};
use glam::{DVec3, IVec3};
use itertools::Itertools;
use rayon::prelude::*;

/// An inflow is read at this many layers of ghosts, and further ones repeat the last.
const INFLOW_LAYERS: i32 = 5;
/// Fewer points than this are not worth waking a thread for.
const POINTS_A_THREAD: usize = 512;

#[derive(Clone, Copy)]
pub struct SidePoint {
    pub of_cell: SideKind,
    pub of_node: SideKind,
    /// The cell's, at rest. A wall has none.
    pub gas: Option<Flow>,
    /// The node's.
    pub velocity: DVec3,
}

pub struct SideFault {
    pub key: String,
    pub cause: String,
}

pub struct Tabulator<'a> {
    pub side: &'a Side,
    pub mesh: &'a Mesh,
    /// The values that the kernels hold.
    pub held: GasRange,
    pub time: f64,
}

impl Side {
    /// The points that stand for all that a rank `stores` on and beyond it. Along an axis on which
    /// nothing changes, that is one layer.
    pub fn table_for(&self, stores: IndexBox, mesh: &Mesh) -> IndexBox {
        let (axis, plane) = (self.axis, self.plane(mesh));
        if !(stores.min[axis]..stores.max[axis]).contains(&plane) {
            return IndexBox::EMPTY;
        }
        let is_deep = |part: &SidePart| part.kind == SideKind::Inflow && part.gas_uses(axis);
        let layers = if self.parts.iter().any(is_deep) { INFLOW_LAYERS } else { 0 };
        let first = if self.is_high { plane } else { -layers };
        let even = (0..3).filter(|&other| !self.uses(other));
        even.fold(mesh.clip(stores, IVec3::ZERO), |points, other| points.with_range(other, 0, 1))
            .with_range(axis, first, first + layers + 1)
    }
}

impl Tabulator<'_> {
    /// In the order of `points`. The error is that of the first point that has one.
    pub fn table(&self, points: IndexBox) -> Result<Vec<SidePoint>, SideFault> {
        let axis = self.side.axis;
        let along =
            IVec3::from([0, 1, 2].map(|other| i32::from(other != axis && self.side.uses(other))));
        let faces = points.extend(along, IVec3::ZERO).with_range(axis, 0, 1);
        let owners = each_of(faces, |face| self.owner(face))?;
        let corners = IndexBox::new(IVec3::ZERO, along + 1).points().collect_vec();
        each_of(points, |point| {
            let mut face = point;
            face[axis] = 0;
            let round = corners.iter().map(|corner| owners[faces.index_of(face - corner)]);
            let (own, (of_node, velocity)) =
                (owners[faces.index_of(face)], self.node(point, round)?);
            let gas = own.gas.as_ref().map(|gas| self.gas(own, gas, point)).transpose()?;
            Ok(SidePoint { of_cell: own.kind, of_node, gas, velocity })
        })
    }

    /// The cell or node that `point` stands for, if the last is `last`.
    fn in_domain(&self, point: IVec3, last: IVec3) -> IVec3 {
        let Mesh { periodic, cells, .. } = *self.mesh;
        IVec3::select(periodic, point.rem_euclid(cells), point.clamp(IVec3::ZERO, last))
    }

    fn owner(&self, face: IVec3) -> Result<&SidePart, SideFault> {
        let middle = self.side.face_of(self.in_domain(face, self.mesh.cells - 1), self.mesh);
        for part in self.side.parts[1..].iter().rev() {
            let covers = part.covers.at(middle.extend(self.time).as_ref());
            if covers.is_nan() {
                return Err(self.fault(part, ".where", "is not a number", middle));
            } else if covers != 0.0 {
                return Ok(part);
            }
        }
        Ok(&self.side.parts[0])
    }

    /// An inflow is read at the ghost itself. A far field is read at the cell that it meets, so that
    /// gas which equals it is left alone.
    fn gas(&self, part: &SidePart, gas: &State, point: IVec3) -> Result<Flow, SideFault> {
        let (axis, plane) = (self.side.axis, self.side.plane(self.mesh));
        let mut cell = self.in_domain(point, self.mesh.cells - 1);
        cell[axis] = match (part.kind, self.side.is_high) {
            (SideKind::Inflow, false) => point[axis].min(-1),
            (SideKind::Inflow, true) => point[axis].min(plane + INFLOW_LAYERS - 1),
            _ => plane - i32::from(self.side.is_high),
        };
        let position = self.mesh.cell_center(cell);
        let flow = gas.still_flow_when(position, self.time).expect("a side omits nothing");
        if let Some((allowed, value)) = flow.fault() {
            let cause = format!("its {} {}", allowed.key, allowed.refusal(value));
            return Err(self.fault(part, "", &cause, position));
        }
        if let Some((what, held, found)) = self.held.exceeded_by(GasRange::EMPTY.with_flow(flow)) {
            let cause = format!("this deck holds {what} {held}, but it gives {:.1e}", found.least);
            return Err(self.fault(part, "", &cause, position));
        }
        Ok(flow)
    }

    /// A node is an inflow's if any face `round` it is, and else a wall's if any is. Walls take their
    /// share of its speed through the side, so that a slot passes the volume that its faces should.
    fn node<'p>(
        &self,
        point: IVec3,
        round: impl ExactSizeIterator<Item = &'p SidePart> + Clone,
    ) -> Result<(SideKind, DVec3), SideFault> {
        let axis = self.side.axis;
        let of_kind = |kind| round.clone().filter(move |part| part.kind == kind);
        let walls = of_kind(SideKind::Wall).count();
        let mut node = self.in_domain(point, self.mesh.cells);
        if of_kind(SideKind::Inflow).count() == 0 {
            node[axis] = self.side.plane(self.mesh);
            let kind = if walls > 0 { SideKind::Wall } else { SideKind::Open };
            return Ok((kind, self.mean_velocity(of_kind(SideKind::Open), node)?));
        }
        node[axis] = point[axis];
        let mut velocity = self.mean_velocity(of_kind(SideKind::Inflow), node)?;
        velocity[axis] *= 1.0 - walls as f64 / round.len() as f64;
        Ok((SideKind::Inflow, velocity))
    }

    fn mean_velocity<'p>(
        &self,
        parts: impl Iterator<Item = &'p SidePart>,
        node: IVec3,
    ) -> Result<DVec3, SideFault> {
        let (position, mut mean, mut count) = (self.mesh.node_position(node), DVec3::ZERO, 0);
        for (faces, part) in parts.dedup_by_with_count(|a, b| std::ptr::eq(*a, *b)) {
            let velocity = part.gas.as_ref().and_then(|gas| gas.velocity_when(position, self.time));
            let velocity = velocity.expect("a side omits nothing");
            if !velocity.is_finite() || velocity.length_squared() >= self.held.energy.greatest {
                let (most, found) = (self.held.energy.greatest.sqrt(), self.mesh.trim(velocity));
                let cause = format!(
                    "its speed must be a number under {most:.1e}, but its velocity is {found:?}"
                );
                return Err(self.fault(part, "", &cause, position));
            }
            count += faces;
            mean += (velocity - mean) * (faces as f64 / count as f64);
        }
        Ok(mean)
    }

    fn fault(&self, part: &SidePart, key: &str, cause: &str, position: DVec3) -> SideFault {
        // An f32 prints without the noise of rounding.
        let (place, time) = (self.mesh.trim(position.as_vec3()), self.time as f32);
        let when = if self.side.follows_the_clock() {
            format!(" and t = {time:?}")
        } else {
            String::new()
        };
        SideFault {
            key: format!("{}{key}", part.key),
            cause: format!("{cause} at {place:?}{when}"),
        }
    }
}

fn each_of<T: Send>(
    points: IndexBox,
    work: impl Fn(IVec3) -> Result<T, SideFault> + Sync,
) -> Result<Vec<T>, SideFault> {
    let indices = (0..points.count()).into_par_iter().with_min_len(POINTS_A_THREAD);
    indices.map(|index| work(points.point_at(index))).collect::<Vec<_>>().into_iter().collect()
}
