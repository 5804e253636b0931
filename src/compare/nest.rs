//! Snapshots of one domain whose meshes each refine the coarsest, and their fields on that mesh.

use crate::error::{Error, Result};
use crate::output::{StoredField, StoredSnapshot};
use itertools::Itertools;
use ndarray::{Array4, ArrayD, Axis};
use std::ops::Range;

/// Of a domain's length.
const SAME_PLACE: f64 = 1e-9;

/// Counts along z, y and x. In 2D they are along y, nothing and x, so that layers come first.
pub type Counts = [usize; 3];

pub struct Member {
    pub snapshot: StoredSnapshot,
    /// Its cells in each of the coarsest mesh's.
    pub ratios: Counts,
}

/// Coarsest first.
pub struct Nest(pub Vec<Member>);

fn cells_of(snapshot: &StoredSnapshot) -> Counts {
    match snapshot.nodes.iter().map(|nodes| nodes.len() - 1).collect_vec()[..] {
        [x, y, z] => [z, y, x],
        ref flat => [flat[1], 1, flat[0]],
    }
}

impl Nest {
    pub fn new(mut snapshots: Vec<StoredSnapshot>) -> Result<Self> {
        snapshots.sort_by_key(|snapshot| cells_of(snapshot).iter().product::<usize>());
        let coarsest = &snapshots[0];
        let ratios_of = |snapshot: &StoredSnapshot| {
            let [a, b] = [coarsest, snapshot].map(|side| side.path.display());
            let has_its_ends = |(own, other): (&Vec<f64>, &Vec<f64>)| {
                let [own, other] = [own, other].map(|nodes| [nodes[0], nodes[nodes.len() - 1]]);
                (0..2).all(|end| (own[end] - other[end]).abs() <= SAME_PLACE * (own[1] - own[0]))
            };
            if snapshot.nodes.len() != coarsest.nodes.len()
                || snapshot.is_axisymmetric != coarsest.is_axisymmetric
                || !coarsest.nodes.iter().zip(&snapshot.nodes).all(has_its_ends)
            {
                return Err(Error::input(format!("{a} and {b} are not of one domain")));
            }
            let [few, many] = [coarsest, snapshot].map(cells_of);
            if !(0..3).all(|axis| many[axis].is_multiple_of(few[axis])) {
                return Err(Error::input(format!(
                    "the {} cells of {b} are not a multiple, on each axis, of the {} of {a}",
                    snapshot.describe_mesh(),
                    coarsest.describe_mesh(),
                )));
            }
            Ok(std::array::from_fn(|axis| many[axis] / few[axis]))
        };
        let ratios: Vec<_> = snapshots.iter().map(ratios_of).try_collect()?;
        let members = snapshots.into_iter().zip(ratios);
        Ok(Self(members.map(|(snapshot, ratios)| Member { snapshot, ratios }).collect()))
    }

    pub fn cells(&self) -> Counts {
        cells_of(&self.0[0].snapshot)
    }

    /// So many `layers` of the coarsest mesh, in runs that every member can read at once.
    pub fn slabs(&self, layers: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let most_cells = self.0.iter().map(|member| cells_of(&member.snapshot).iter().product());
        super::slabs(layers, most_cells.fold(0, usize::max) / self.cells()[0])
    }

    /// How many times finer than the coarsest each mesh is, if that is one number on the axes
    /// that are refined at all.
    pub fn refinements(&self) -> Option<Vec<usize>> {
        let along = |axis: usize| self.0.iter().map(|member| member.ratios[axis]).collect_vec();
        let refined = (0..3).map(along).filter(|ratios| ratios.iter().any(|&ratio| ratio > 1));
        refined.dedup().exactly_one().ok()
    }
}

impl Member {
    /// A field in some `layers` of the coarsest mesh, with its components last. A cell has the mean
    /// over its volume, and a node the value of the node that lies on it.
    pub fn coarsened(&self, field: &StoredField, layers: Range<usize>) -> Result<Array4<f64>> {
        let (snapshot, ratio) = (&self.snapshot, self.ratios[0]);
        let mut ratios = self.ratios.to_vec();
        if snapshot.nodes.len() == 2 {
            ratios.remove(1);
        }
        let stride = |axis| ratios.get(axis).copied().filter(|_| field.is_on_nodes).unwrap_or(1);
        let end = if field.is_on_nodes { (layers.end - 1) * ratio + 1 } else { layers.end * ratio };
        let rest = field.shape[1..].iter().map(|&length| 0..length);
        let ranges = std::iter::once(layers.start * ratio..end).chain(rest).enumerate();
        let values = snapshot.values(field, ranges.map(|(axis, range)| (range, stride(axis))))?;
        let values = self.with_four_axes(field, values);
        if field.is_on_nodes {
            return Ok(values);
        }
        let ((_, rows, columns, parts), [_, per_row, per_column]) = (values.dim(), self.ratios);
        let mut means = Array4::zeros((layers.len(), rows / per_row, columns / per_column, parts));
        let size = |layer: usize| self.size_in_layer(field, layers.start * ratio + layer);
        for (layer, values) in values.outer_iter().enumerate() {
            let sizes: f64 = (0..ratio).map(|other| size(layer - layer % ratio + other)).sum();
            let share = size(layer) / (sizes * (per_row * per_column) as f64);
            for ((row, column, part), value) in values.indexed_iter() {
                means[(layer / ratio, row / per_row, column / per_column, part)] += share * value;
            }
        }
        Ok(means)
    }

    /// What the cells round a field's point in this `layer` have their mean volume in proportion to.
    pub fn size_in_layer(&self, field: &StoredField, layer: usize) -> f64 {
        let radii = &self.snapshot.nodes[1];
        let round =
            || [layer.saturating_sub(field.is_on_nodes.into()), (layer + 1).min(radii.len() - 1)];
        if self.snapshot.is_axisymmetric {
            round().iter().map(|&node| radii[node]).sum()
        } else {
            1.0
        }
    }

    fn with_four_axes(&self, field: &StoredField, mut values: ArrayD<f64>) -> Array4<f64> {
        if self.snapshot.nodes.len() == 2 {
            values.insert_axis_inplace(Axis(1));
        }
        if !field.is_vector {
            values.insert_axis_inplace(Axis(3));
        }
        values.into_dimensionality().expect("a field has the mesh's shape")
    }
}
