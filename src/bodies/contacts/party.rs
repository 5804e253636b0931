//! A body as contacts see it. Lengths are in cells and times in steps.

use crate::bodies::rigid::Rigid;
use crate::bodies::rotation::tensor_in_mesh_axes;
use crate::problem::{Body, CellFrame, Inertia, Kinematics, turn};
use glam::{BVec3, DMat3, DQuat, DVec3};
use std::ops::{Add, Mul};

/// Each gains a digit or more, since a body turns little in half a step.
const TOP_ITERATIONS: usize = 12;

/// A velocity and a spin, or an impulse and its moment.
#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Screw {
    pub linear: DVec3,
    pub angular: DVec3,
}

impl Screw {
    /// Of an impulse that acts at the end of `arm`.
    pub fn of_impulse(impulse: DVec3, arm: DVec3) -> Self {
        Self { linear: impulse, angular: arm.cross(impulse) }
    }

    /// The velocity that this motion gives the end of `arm`.
    pub fn at(self, arm: DVec3) -> DVec3 {
        self.linear + self.angular.cross(arm)
    }

    /// That of this impulse, on a body with that `motion`.
    pub fn work_at(self, motion: Self) -> f64 {
        self.linear.dot(motion.linear) + self.angular.dot(motion.angular)
    }

    /// The most that this motion gives a point within `radius`.
    pub fn speed_within(self, radius: f64) -> f64 {
        self.linear.length() + self.angular.length() * radius
    }
}

impl Add for Screw {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { linear: self.linear + other.linear, angular: self.angular + other.angular }
    }
}

impl Mul<f64> for Screw {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self { linear: self.linear * factor, angular: self.angular * factor }
    }
}

/// The inverse of a body's own inertia, which is zero for freedoms that are locked.
///
/// Its layer of gas is left out, or the bodies' own momentum would not be kept.
#[derive(Clone, Copy)]
pub struct Mobility {
    linear: DVec3,
    angular: DMat3,
}

impl Mobility {
    pub const NONE: Self = Self { linear: DVec3::ZERO, angular: DMat3::ZERO };

    pub fn of(body: &Body, rotation: DQuat, cell: f64) -> Self {
        let Some(inertia) = body.inertia() else { return Self::NONE };
        let [moves, turns] = [0, 3].map(|first| {
            let is_locked = BVec3::from(std::array::from_fn(|axis| inertia.locked[first + axis]));
            DVec3::from(!is_locked)
        });
        // Scaled first, so that the determinant stays in range in any units.
        let (scale, free) = (inertia.tensor.z_axis.z, DMat3::from_diagonal(turns));
        let tensor = free * (tensor_in_mesh_axes(inertia, rotation) / scale) * free;
        let inverse = (tensor + (DMat3::IDENTITY - free)).inverse();
        Self { linear: moves / inertia.mass, angular: free * inverse * (cell * cell / scale) }
    }

    pub fn response(&self, load: Screw) -> Screw {
        Screw { linear: self.linear * load.linear, angular: self.angular * load.angular }
    }
}

/// The step that the bodies have just taken.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub frame: &'a CellFrame,
    pub dt: f64,
}

impl Step<'_> {
    pub fn motion(self, at: &Kinematics) -> Screw {
        Screw { linear: at.velocity / self.frame.unit, angular: at.spin } * self.dt
    }

    /// The most that its surface moves in a step at its present speed.
    pub fn travel(self, rigid: &Rigid) -> f64 {
        self.motion(&rigid.now).speed_within(rigid.turning_radius / self.frame.unit)
    }

    /// Its place in the middle of the step, with the momenta that it has at the end.
    pub fn middle(self, rigid: &Rigid) -> Kinematics {
        self.coast(&rigid.body, rigid.now, -0.5)
    }

    /// After `steps` with no load. A top turns about the mean of its first and last spins in its own
    /// axes, which keeps its energy as well as its momenta.
    pub fn coast(self, body: &Body, from: Kinematics, steps: f64) -> Kinematics {
        let with =
            |spin| self.displace(body, from, self.motion(&Kinematics { spin, ..from }) * steps);
        let mut to = with(from.spin);
        for _ in 0..if is_top(body) { TOP_ITERATIONS } else { 0 } {
            to = with(from.spin.midpoint(from.rotation * (to.rotation.inverse() * to.spin)));
        }
        to
    }

    /// Moved by `shift`, with its momentum and its angular momentum about its centre.
    pub fn displace(self, body: &Body, from: Kinematics, shift: Screw) -> Kinematics {
        let position = from.position + shift.linear * self.frame.unit;
        if shift.angular == DVec3::ZERO {
            return Kinematics { position, ..from };
        }
        let rotation = (turn(shift.angular) * from.rotation).normalize();
        Kinematics { position, ..self.turned_to(body, from, rotation) }
    }

    /// With the spin that keeps its angular momentum.
    pub fn turned_to(self, body: &Body, from: Kinematics, rotation: DQuat) -> Kinematics {
        let spin = match body.inertia() {
            Some(inertia) if is_top(body) => {
                let tensor = inertia.tensor / inertia.tensor.x_axis.x;
                let momentum = from.rotation * (tensor * (from.rotation.inverse() * from.spin));
                rotation * (tensor.inverse() * (rotation.inverse() * momentum))
            }
            _ => from.spin,
        };
        Kinematics { rotation, spin, ..from }
    }

    /// With the motion that `load` adds.
    pub fn kick(self, body: &Body, at: Kinematics, load: Screw) -> Kinematics {
        let jump =
            Mobility::of(body, at.rotation, self.frame.unit).response(load) * self.dt.recip();
        Kinematics {
            velocity: at.velocity + jump.linear * self.frame.unit,
            spin: at.spin + jump.angular,
            ..at
        }
    }
}

/// Whether its spin changes as it turns. One with a locked axis keeps its spin.
fn is_top(body: &Body) -> bool {
    body.inertia().is_some_and(|Inertia { locked, tensor, .. }| {
        locked[3..] == [false; 3] && *tensor != DMat3::IDENTITY * tensor.x_axis.x
    })
}

/// One side of some links: a free body, or what one link meets that it cannot move.
pub struct Party {
    pub mobility: Mobility,
    /// Its links in their order, each with the side that it is on.
    pub links: Vec<(usize, usize)>,
    /// Its motion without the links' impulses, and with them.
    pub unloaded: Screw,
    pub motion: Screw,
    /// How many points push it. Each may count on that share of its mass.
    pub shares: f64,
    /// Whether the last sweep changed it enough to matter.
    pub is_stirred: bool,
}

impl Party {
    pub fn new(mobility: Mobility) -> Self {
        let still = Screw::default();
        Self {
            mobility,
            links: Vec::new(),
            unloaded: still,
            motion: still,
            shares: 0.0,
            is_stirred: false,
        }
    }
}
