//! Rigid bodies as a deck states them.

use super::{CellFrame, Path};
use crate::formula::Formula;
use crate::shape::{Placed, Shape};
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
    /// One that is held has this velocity and spin only from its release.
    pub start: Kinematics,
    pub motion: Motion,
    pub reference_pressure: f64,
}

/// Where a body's pivot is and how the body moves, in the deck's units and the mesh's axes.
#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Kinematics {
    pub position: DVec3,
    pub rotation: DQuat,
    pub velocity: DVec3,
    pub spin: DVec3,
}

impl Kinematics {
    pub const STILL: Self = Self {
        position: DVec3::ZERO,
        rotation: DQuat::IDENTITY,
        velocity: DVec3::ZERO,
        spin: DVec3::ZERO,
    };
}

#[derive(Clone)]
pub enum Motion {
    Fixed,
    /// Formulas in t. Where there is a path, they are its rates.
    Prescribed {
        velocity: Arc<[Formula; 3]>,
        spin: Arc<[Formula; 3]>,
        path: Option<Arc<Path>>,
    },
    Free(Inertia),
}

#[derive(Clone)]
pub struct Inertia {
    pub mass: f64,
    /// About the centre of mass, in the shape's own axes.
    pub tensor: DMat3,
    /// The steady force, and formulas in t that add to it.
    pub force: DVec3,
    pub timed_force: Option<Arc<[Formula; 3]>>,
    /// It is held still until this time.
    pub release: Option<f64>,
    /// Along and then about each of the mesh's axes.
    pub locked: [bool; 6],
}

impl Body {
    pub fn moves(&self) -> bool {
        !matches!(self.motion, Motion::Fixed)
    }

    pub fn is_free(&self) -> bool {
        self.inertia().is_some()
    }

    pub fn inertia(&self) -> Option<&Inertia> {
        match &self.motion {
            Motion::Free(inertia) => Some(inertia),
            _ => None,
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match &self.motion {
            Motion::Prescribed { path, .. } => path.as_deref(),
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

    pub fn add_weight(&mut self, gravity: DVec3) {
        if let Motion::Free(inertia) = &mut self.motion
            && gravity != DVec3::ZERO
        {
            inertia.force += inertia.mass * gravity;
        }
    }

    pub fn moved_by(mut self, offset: DVec3) -> Self {
        self.start.position += offset;
        self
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
