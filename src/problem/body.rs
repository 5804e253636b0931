//! Rigid bodies as a deck states them, and the frame of cells in which their geometry is done.

use crate::formula::Formula;
use crate::mesh::Mesh;
use crate::shape::{Bounds, Placed, Shape};
use glam::{DMat3, DQuat, DVec3};
use std::sync::Arc;

#[derive(Clone)]
pub struct Body {
    pub name: String,
    pub is_in_cloud: bool,
    pub shape: Arc<Shape>,
    /// In the shape's own coordinates: the point that the deck places, and the pivot, which torque
    /// is taken about. They differ for a free body whose centre of mass is elsewhere.
    pub origin: DVec3,
    pub pivot: DVec3,
    pub start: Kinematics,
    pub motion: Motion,
    pub reference_pressure: f64,
}

/// Where a body's pivot is and how the body moves, in the deck's units and the mesh's axes.
#[derive(Clone, Copy, Debug)]
pub struct Kinematics {
    pub position: DVec3,
    pub rotation: DQuat,
    pub velocity: DVec3,
    pub spin: DVec3,
}

#[derive(Clone)]
pub enum Motion {
    Fixed,
    /// Formulas in t.
    Prescribed {
        velocity: Arc<[Formula; 3]>,
        spin: Arc<[Formula; 3]>,
    },
    Free(Inertia),
}

#[derive(Clone, Copy)]
pub struct Inertia {
    pub mass: f64,
    /// About the centre of mass, in the shape's own axes.
    pub tensor: DMat3,
    pub force: DVec3,
    /// Along and then about each of the mesh's axes.
    pub locked: [bool; 6],
}

impl Body {
    pub fn inertia(&self) -> Option<&Inertia> {
        match &self.motion {
            Motion::Free(inertia) => Some(inertia),
            _ => None,
        }
    }

    pub fn placed(&self, frame: &CellFrame, at: &Kinematics) -> Placed<'_> {
        Placed {
            shape: &self.shape,
            origin: frame.to_cells(at.position) - at.rotation * self.pivot,
            rotation: at.rotation,
        }
    }

    /// Whether turning can ever change how far it reaches along `axis`.
    pub fn can_tilt(&self, axis: usize) -> bool {
        (0..3).any(|other| other != axis && self.turns_about(other))
    }

    fn turns_about(&self, axis: usize) -> bool {
        match &self.motion {
            Motion::Fixed => false,
            Motion::Prescribed { spin, .. } => spin[axis].as_constant() != Some(0.0),
            Motion::Free(inertia) => !inertia.locked[3 + axis] || self.start.spin[axis] != 0.0,
        }
    }
}

/// The rotation about `vector` by its length. `libm` gives every rank the same bits.
pub fn turn(vector: DVec3) -> DQuat {
    let (sin, cos) = libm::sincos(0.5 * vector.length());
    DQuat::from_vec4((sin * vector.normalize_or_zero()).extend(cos))
}

/// Lengths in units of the widest cell, from the domain's low corner.
#[derive(Clone, Copy)]
pub struct CellFrame {
    pub dim: usize,
    pub unit: f64,
    pub min: DVec3,
    /// A cell's width on each axis, and the domain's. Both are 0 along z in 2D.
    pub spacing: DVec3,
    pub size: DVec3,
    /// The domain's size on periodic axes, else 0.
    pub period: DVec3,
}

impl CellFrame {
    pub fn of(mesh: &Mesh) -> Self {
        let unit = mesh.greatest_width();
        let spacing = mesh.width / unit * mesh.axes().as_dvec3();
        let size = spacing * mesh.cells.as_dvec3();
        Self {
            dim: mesh.dim,
            unit,
            min: mesh.min,
            spacing,
            size,
            period: DVec3::select(mesh.periodic, size, DVec3::ZERO),
        }
    }

    pub fn to_cells(self, position: DVec3) -> DVec3 {
        (position - self.min) / self.unit
    }

    /// The whole periods that bring `offset` closest to zero, once subtracted.
    pub fn periods_in(self, offset: DVec3) -> DVec3 {
        if self.period == DVec3::ZERO {
            return DVec3::ZERO;
        }
        DVec3::select(
            self.period.cmpgt(DVec3::ZERO),
            self.period * (offset / self.period).round(),
            DVec3::ZERO,
        )
    }

    /// The domain, and on periodic axes as much of its images as holds `bounds`.
    pub fn domain_round(self, bounds: Bounds) -> Bounds {
        let is_unbounded = self.period.cmpgt(DVec3::ZERO);
        Bounds {
            min: DVec3::select(is_unbounded, bounds.min - 1.0, DVec3::ZERO),
            max: DVec3::select(is_unbounded, bounds.max + 1.0, self.size),
        }
    }

    /// The image of `placed` that is nearest to `other`.
    pub fn image_near<'a>(self, placed: Placed<'a>, own: Bounds, other: Bounds) -> Placed<'a> {
        placed.shifted(-self.periods_in(own.center() - other.center()))
    }
}
