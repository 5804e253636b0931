//! The bodies as the device knows them: shapes, which never change, and poses.

use super::{footprints, rigid::Rigid};
use crate::error::{Error, Result};
use crate::fields::Fields;
use crate::gpu::{Binding, Buffer, Shader, StreamedBuffer, wgsl};
use crate::problem::{Body, CellFrame, Motion};
use crate::shape::{DistanceGrid, Form, PairList, Profile, Shape};
use bytemuck::{Pod, Zeroable};
use glam::{DQuat, DVec2, DVec3, IVec3};
use std::collections::HashMap;
use std::sync::Arc;

/// The ends of a body that spans a periodic axis are kept this many cells beyond the period.
const CLEAR_OF_ENDS: f64 = 3.0;

/// `Shape` of `shapes.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct DeviceShape {
    grid_min: DVec3,
    radius: f64,
    bricks: IVec3,
    kind: i32,
    half_length: f64,
    first: i32,
    count: i32,
}

/// In the order of `shapes.wgsl`.
enum Kind {
    Capsule,
    DiscPrism,
    PolygonPrism,
    SampledPrism,
    Sampled,
}

/// `Body` of `placement.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct DeviceBody {
    pivot: DVec3,
    reference_pressure: f64,
    middle: DVec3,
    shape: i32,
    moves: u32,
    squeeze: DVec3,
    is_free: u32,
    padding: u32,
}

/// `Pose` of `placement.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct DevicePose {
    rotation: DQuat,
    position: DVec3,
    neighbours: [i32; 2],
    velocity: DVec3,
    record: [i32; 2],
    spin: DVec3,
    padding: f64,
}

#[derive(Default)]
struct ShapeTables {
    shapes: Vec<DeviceShape>,
    corners: Vec<DVec2>,
    grid_words: Vec<u32>,
}

impl ShapeTables {
    /// `most_bytes` is the room for all grids.
    fn add(&mut self, shape: &Shape, most_bytes: u64) -> Result<i32, String> {
        let of_kind = |kind: Kind, half_length| DeviceShape {
            kind: kind as i32,
            half_length,
            ..DeviceShape::default()
        };
        let mut sampled = |shape: &Shape, entry: DeviceShape| {
            let grid =
                DistanceGrid::sample(shape, most_bytes - size_of_val(&self.grid_words[..]) as u64)?;
            let first = self.grid_words.len() as i32;
            self.grid_words.extend(grid.words);
            Ok::<_, String>(DeviceShape { grid_min: grid.min, bricks: grid.bricks, first, ..entry })
        };
        let entry = match &shape.form {
            &Form::Capsule { half_length, radius } => {
                DeviceShape { radius, ..of_kind(Kind::Capsule, half_length) }
            }
            Form::Sampled => sampled(shape, of_kind(Kind::Sampled, 0.0))?,
            &Form::Prism { ref profile, half_length } => match profile {
                &Profile::Disc(radius) => {
                    DeviceShape { radius, ..of_kind(Kind::DiscPrism, half_length) }
                }
                Profile::Sampled(flat) => sampled(
                    flat.as_deref().unwrap_or(shape),
                    of_kind(Kind::SampledPrism, half_length),
                )?,
                Profile::Polygon(polygon) => {
                    let (first, count) =
                        (self.corners.len() as i32, polygon.corners().len() as i32);
                    self.corners.extend(polygon.corners());
                    DeviceShape { first, count, ..of_kind(Kind::PolygonPrism, half_length) }
                }
            },
        };
        self.shapes.push(entry);
        Ok(self.shapes.len() as i32 - 1)
    }
}

pub struct Scenery {
    /// What every kernel on bodies starts with.
    pub shader: Shader,
    fixed: [Binding; 4],
    poses: StreamedBuffer<DevicePose>,
    neighbours: StreamedBuffer<i32>,
}

impl Scenery {
    pub fn new(fields: &Fields, bodies: &[Body], frame: &CellFrame) -> Result<Self> {
        let gpu = &fields.gpu;
        let (mut tables, mut known, mut device_bodies) =
            (ShapeTables::default(), HashMap::new(), Vec::new());
        for body in bodies {
            let shape = match known.get(&Arc::as_ptr(&body.shape)) {
                Some(&shape) => shape,
                None => tables
                    .add(&body.shape, gpu.adapter().info.largest_binding)
                    .map_err(|cause| Error::input(format!("`{}`: {cause}", body.name)))?,
            };
            known.insert(Arc::as_ptr(&body.shape), shape);
            device_bodies.push(DeviceBody {
                reference_pressure: body.reference_pressure / fields.units.pressure(),
                shape,
                ..for_device(body, frame)
            });
        }
        let inverse =
            |lengths: DVec3| lengths.map(|length| if length > 0.0 { length.recip() } else { 0.0 });
        let shader = fields
            .shader()
            .constant("KINDS", tables.shapes.iter().fold(0, |kinds, shape| kinds | 1 << shape.kind))
            .constant("BRICK_WIDTH", DistanceGrid::BRICK_WIDTH)
            .constant("SPACING", frame.spacing)
            .constant("PER_SPACING", inverse(frame.spacing))
            .constant("SIZE", frame.size)
            .constant("PERIOD", frame.period)
            .constant("PER_PERIOD", inverse(frame.period))
            .files(wgsl![
                "fields/load",
                "fields/stencil",
                "hydro/clock",
                "bodies/shapes",
                "bodies/placement"
            ]);
        let fixed = [
            Buffer::holding(gpu, &tables.shapes)?.named("shapes"),
            Buffer::holding(gpu, &tables.corners)?.named("corners"),
            Buffer::holding(gpu, &tables.grid_words)?.named("grid_words"),
            Buffer::holding(gpu, &device_bodies)?.named("bodies"),
        ];
        Ok(Self {
            shader,
            fixed,
            poses: StreamedBuffer::holding(gpu, &[])?,
            neighbours: StreamedBuffer::holding(gpu, &[])?,
        })
    }

    pub fn update(
        &mut self,
        fields: &Fields,
        rigids: &[Rigid],
        pairs: &PairList,
        records: &[Option<usize>],
        frame: &CellFrame,
    ) -> Result<()> {
        let claims: Vec<_> =
            rigids.iter().map(|rigid| footprints::claim(rigid.bounds, frame)).collect();
        let mut neighbours = Vec::new();
        let pose = |(index, rigid): (usize, &Rigid)| {
            let first = neighbours.len() as i32;
            let own = claims[index];
            let is_near = |&&other: &&usize| {
                own.touches(
                    claims[other].shift(frame.periods_in(own.center() - claims[other].center())),
                )
            };
            neighbours.extend(pairs.near(index).iter().filter(is_near).map(|&other| other as i32));
            DevicePose {
                rotation: rigid.now.rotation,
                position: frame.to_cells(rigid.now.position),
                neighbours: [first, neighbours.len() as i32],
                velocity: rigid.now.velocity / fields.units.speed,
                record: [records[index].unwrap_or(0) as i32, 0],
                spin: rigid.now.spin * frame.unit / fields.units.speed,
                padding: 0.0,
            }
        };
        let poses: Vec<_> = rigids.iter().enumerate().map(pose).collect();
        if fields.gpu.adapter().info.is_software {
            for (rigid, DevicePose { neighbours: [first, end], .. }) in rigids.iter().zip(&poses) {
                let near = neighbours[*first as usize..*end as usize].iter();
                check_crowding(rigid, near.map(|&other| &rigids[other as usize]))?;
            }
        }
        self.poses.replace(&poses)?;
        self.neighbours.replace(&neighbours)
    }

    /// `own`, and those of the scenery.
    pub fn bindings(&self, own: &[Binding]) -> Vec<Binding> {
        [own, &self.fixed, &[self.poses.named("poses"), self.neighbours.named("neighbours")]]
            .concat()
    }
}

fn for_device(body: &Body, frame: &CellFrame) -> DeviceBody {
    let bounds = body.placed(frame, &body.start).bounds();
    let (mut middle, mut squeeze) = (DVec3::ZERO, DVec3::ONE);
    for axis in (0..3).filter(|&axis| frame.period[axis] > 0.0 && !body.can_tilt(axis)) {
        let (length, period) = (bounds.size()[axis], frame.period[axis]);
        middle[axis] = (bounds.center() - frame.to_cells(body.start.position))[axis];
        if length > period - CLEAR_OF_ENDS {
            squeeze[axis] = ((length - 2.0 * CLEAR_OF_ENDS) / period).clamp(0.0, 1.0);
        }
    }
    let (moves, is_free) = (!matches!(body.motion, Motion::Fixed), body.inertia().is_some());
    DeviceBody {
        pivot: body.pivot,
        middle,
        squeeze,
        moves: moves.into(),
        is_free: is_free.into(),
        ..DeviceBody::default()
    }
}

/// Mesa's software driver silently ends a lane's loops after 65,535 turns in all.
fn check_crowding<'a>(rigid: &Rigid, near: impl Iterator<Item = &'a Rigid>) -> Result<()> {
    const MOST_TURNS_A_POINT: usize = 16_000;
    let turns = |other: &Rigid| match &other.body.shape.form {
        Form::Capsule { .. } | Form::Prism { profile: Profile::Disc(_), .. } => 2,
        Form::Prism { profile: Profile::Polygon(polygon), .. } => 4 + 2 * polygon.corners().len(),
        _ => 12,
    };
    if near.map(turns).sum::<usize>() <= MOST_TURNS_A_POINT {
        return Ok(());
    }
    let name = &rigid.body.name;
    Err(Error::input(format!("too many bodies lie near `{name}` for a software driver; use a GPU")))
}
