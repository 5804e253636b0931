//! What the kernels of loads, surfaces and taps share: what they read, and how a load is recorded.

use super::rigid::Load;
use super::walls::{self, ConservativeWalls};
use super::{DeviceBodies, GhostFill};
use crate::fields::{DeviceSum, Fields, Tile};
use crate::gpu::{Binding, Shader};
use crate::hydro::{Clock, Viscosity};
use crate::mesh::Mesh;
use crate::problem::Problem;
use glam::{DVec3, IVec3};
use nalgebra::{Matrix6, Vector6};

/// The farthest that the pressure is read from a cell, in widths of the widest cell.
const FARTHEST_PROBE: f64 = 2.0;

pub fn reach(mesh: &Mesh) -> IVec3 {
    mesh.points_spanning(FARTHEST_PROBE * mesh.greatest_width())
}

/// What takes an element's area to the deck's units.
pub fn area_unit(mesh: &Mesh) -> f64 {
    mesh.greatest_width().powi(mesh.dim as i32 - 1) * mesh.depth()
}

/// What a kernel that finds the elements of the walls reads in a tile.
pub fn inputs(
    (fields, clock, viscosity): (&Fields, &Clock, &Viscosity),
    on_device: &DeviceBodies,
    (walls, fill): (Option<&ConservativeWalls>, &GhostFill),
) -> impl Fn(&Tile) -> Vec<Binding> {
    move |tile| {
        let mut own = vec![fields.state.named(tile, "state"), clock.binding()];
        own.push(fill.solid_fraction.named(tile, "solid_fraction"));
        own.extend(viscosity.bindings(tile));
        own.extend(walls.into_iter().flat_map(|walls| walls.bindings(tile)));
        on_device.bindings(&own)
    }
}

/// A record is a header and `terms` sums, as `body_loads.wgsl` writes it.
pub struct RecordLayout {
    /// The components of a load that exist in this dimension.
    pub freedoms: &'static [usize],
    pub terms: usize,
    /// What takes a force and a mass to the deck's units, and the length that makes them moments.
    force_unit: f64,
    mass_unit: f64,
    length_unit: f64,
}

impl RecordLayout {
    pub fn of(fields: &Fields, problem: &Problem) -> Self {
        let (mesh, cell) = (fields.mesh(), fields.mesh().greatest_width());
        let freedoms: &[usize] = if mesh.dim == 2 { &[0, 1, 5] } else { &[0, 1, 2, 3, 4, 5] };
        let layer_terms = freedoms.len() * (freedoms.len() + 1) / 2;
        Self {
            freedoms,
            terms: freedoms.len() + if problem.has_moving_body() { layer_terms } else { 0 },
            force_unit: fields.units.pressure() * area_unit(mesh),
            mass_unit: fields.units.density * area_unit(mesh) * cell,
            length_unit: cell,
        }
    }

    /// Adds to the bodies' `shader` the file that finds the elements of this problem's walls.
    pub fn include(&self, shader: Shader, fields: &Fields, problem: &Problem) -> Shader {
        let mesh = fields.mesh();
        let shader = DeviceSum::include(shader)
            .constant("LOAD_REACH", reach(mesh))
            .constant("TERMS", self.terms);
        if problem.has_conservative_walls() {
            return walls::include(shader, fields, problem).file("bodies/walls/loads");
        }
        let area = area_unit(mesh);
        let face_areas =
            DVec3::splat(mesh.cell_volume() / area) / mesh.width * mesh.axes().as_dvec3();
        shader.constant("FACE_AREAS", face_areas).file("bodies/mirror_loads")
    }

    pub fn len(&self) -> usize {
        1 + self.terms
    }

    pub fn load(&self, mut terms: impl Iterator<Item = f64>) -> Load {
        let arm = |freedom: usize| if freedom < 3 { 1.0 } else { self.length_unit };
        let mut load = Load { at_probes: Vector6::zeros(), layer_mass: Matrix6::zeros() };
        for (&freedom, value) in self.freedoms.iter().zip(&mut terms) {
            load.at_probes[freedom] = value * self.force_unit * arm(freedom);
        }
        for (place, &row) in self.freedoms.iter().enumerate() {
            for (&column, value) in self.freedoms[..=place].iter().zip(&mut terms) {
                let mass = value * self.mass_unit * arm(row) * arm(column);
                (load.layer_mass[(row, column)], load.layer_mass[(column, row)]) = (mass, mass);
            }
        }
        load
    }
}
