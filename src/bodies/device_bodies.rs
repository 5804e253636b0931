//! The bodies as the device knows them: all shapes, and the kinds and poses of the rank's roster.

use super::shape_tables::{ShapeNumbers, ShapeTables, is_too_crowded};
use super::solid_tables::SolidTables;
use super::{BODIES_A_THREAD, lookout, rigid::Rigid};
use crate::error::{Context, Error, Result};
use crate::fields::Fields;
use crate::gpu::{Binding, Shader, StreamedBuffer};
use crate::problem::{Body, CellFrame, Problem};
use crate::shape::{Bounds, DistanceGrid, PairList};
use bytemuck::{Pod, Zeroable};
use glam::{DQuat, DVec3};
use itertools::Itertools;
use rayon::prelude::*;
use std::collections::HashMap;
use std::sync::Arc;

/// The ends of a body that spans a periodic axis are kept this many cells beyond the period.
const CLEAR_OF_ENDS: f64 = 3.0;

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
    table: i32,
    leader: i32,
    id: i32,
    padding: [i32; 6],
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

impl DevicePose {
    /// With no neighbours and no record.
    fn of(rigid: &Rigid, frame: &CellFrame, speed: f64) -> Self {
        Self {
            rotation: rigid.now.rotation,
            position: frame.to_cells(rigid.now.position),
            velocity: rigid.now.velocity / speed,
            spin: rigid.now.spin * frame.unit / speed,
            ..Self::zeroed()
        }
    }
}

pub struct DeviceBodies {
    /// The constants of `placement.wgsl` and `shapes.wgsl`.
    pub shader: Shader,
    fixed: Vec<Binding>,
    shapes: ShapeNumbers,
    /// By the id of each body of a fixed solid: its table, and the id of its first body.
    solids: HashMap<usize, (i32, usize)>,
    /// The ids of the bodies that the device has.
    ids: Vec<usize>,
    /// For each that is part of a fixed solid, the place of the first of them.
    leaders: Vec<Option<usize>>,
    bodies: StreamedBuffer<DeviceBody>,
    poses: StreamedBuffer<DevicePose>,
    neighbours: StreamedBuffer<i32>,
}

impl DeviceBodies {
    pub fn new(fields: &Fields, problem: &Problem, frame: &CellFrame) -> Result<Self> {
        let (gpu, bodies, has_tables) =
            (&fields.gpu, &problem.bodies, !problem.fixed_solids.is_empty());
        let mut solids = SolidTables::new(
            if has_tables { bodies.len() } else { 0 },
            problem.has_conservative_walls(),
        );
        let mut members = HashMap::new();
        for solid in &problem.fixed_solids {
            let table = solids.add(solid, bodies, fields);
            let table = table.or_input(format_args!("`{}`", bodies[solid.members[0]].name))?;
            members.extend(solid.members.iter().map(|&member| (member, (table, solid.members[0]))));
        }
        let mut tables = ShapeTables::default();
        for (_, body) in bodies.iter().enumerate().filter(|(id, _)| !members.contains_key(id)) {
            let added = tables.add(&body.shape, gpu.adapter().info.largest_binding);
            added.or_input(format_args!("`{}`", body.name))?;
        }
        let shader = with_spacing(fields)
            .constant("KINDS", tables.kinds())
            .constant("BRICK_WIDTH", DistanceGrid::BRICK_WIDTH)
            .constant("FINEST_SAMPLES", DistanceGrid::FINEST_SAMPLES)
            .constant("HAS_TABLES", has_tables)
            .constant("TABLE_BRICK", lookout::BRICK)
            .parameter("SIZE", frame.size)
            .parameter("PERIOD", frame.period)
            .parameter("PER_PERIOD", inverse(frame.period));
        let mut fixed = tables.upload(gpu)?;
        fixed.extend(solids.upload(gpu)?);

        Ok(Self {
            shader,
            fixed,
            shapes: tables.numbers,
            solids: members,
            ids: Vec::new(),
            leaders: Vec::new(),
            bodies: StreamedBuffer::holding(gpu, &[])?,
            poses: StreamedBuffer::holding(gpu, &[])?,
            neighbours: StreamedBuffer::holding(gpu, &[])?,
        })
    }

    /// Numbers the bodies by their places in `rigids`, and says whether that is a change.
    pub fn enrol(&mut self, fields: &Fields, rigids: &[Rigid], frame: &CellFrame) -> Result<bool> {
        let ids = rigids.iter().map(|rigid| rigid.id).collect_vec();
        if ids == self.ids {
            return Ok(false);
        }
        let leader = |id| {
            let (_, first) = self.solids.get(id)?;
            Some(ids.binary_search(first).expect("a solid's first body is known with any other"))
        };
        (self.leaders, self.ids) = (ids.iter().map(leader).collect(), ids);
        let entries = rigids.iter().enumerate().map(|(place, Rigid { id, body, .. })| {
            let mut entry = DeviceBody {
                reference_pressure: body.reference_pressure / fields.units.pressure(),
                leader: self.solid_of(place) as i32,
                id: *id as i32,
                ..for_device(body, frame)
            };
            if let Some(&(table, _)) = self.solids.get(id) {
                entry.table = table;
            } else {
                let (shape, origin) = self.shapes[&Arc::as_ptr(&body.shape)];
                (entry.shape, entry.pivot) = (shape, body.pivot - origin);
            }
            entry
        });
        self.bodies.replace(&entries.collect_vec()).map(|()| true)
    }

    /// Enough for the walls' correction, but not for a fill or for loads.
    pub fn update_poses(
        &mut self,
        fields: &Fields,
        rigids: &[Rigid],
        frame: &CellFrame,
    ) -> Result<()> {
        let poses = rigids.iter().map(|rigid| DevicePose::of(rigid, frame, fields.units.speed));
        self.poses.replace(&poses.collect_vec())
    }

    pub fn update(
        &mut self,
        fields: &Fields,
        rigids: &[Rigid],
        (pairs, claims): (&PairList, &[Bounds]),
        records: &[Option<usize>],
        frame: &CellFrame,
    ) -> Result<()> {
        let (leaders, speed) = (&self.leaders, fields.units.speed);
        let mut poses = Vec::new();
        let posed = rigids.par_iter().zip(records).with_min_len(BODIES_A_THREAD);
        let posed = posed.map(|(rigid, record)| DevicePose {
            record: [record.unwrap_or(0) as i32, 0],
            ..DevicePose::of(rigid, frame, speed)
        });
        posed.collect_into_vec(&mut poses);

        // Each thread lists the neighbours of a run of bodies, and the lists are then joined.
        let list = |(run, poses): (usize, &mut [DevicePose])| {
            let (mut listed, mut solids) = (Vec::new(), Vec::new());
            for (place, pose) in (run * BODIES_A_THREAD..).zip(poses) {
                let own = claims[place];
                let near = pairs.near(place).iter().filter(|&&other| {
                    let other = claims[other];
                    own.touches(other.shift(frame.periods_in(own.center() - other.center())))
                });
                solids.extend(near.map(|&other| leaders[other].unwrap_or(other) as i32));
                solids.sort_unstable();
                solids.dedup();
                pose.neighbours = [listed.len(), listed.len() + solids.len()].map(|end| end as i32);
                listed.append(&mut solids);
            }
            listed
        };
        let lists: Vec<_> = poses.par_chunks_mut(BODIES_A_THREAD).enumerate().map(list).collect();
        let mut neighbours = Vec::new();
        for (poses, listed) in poses.chunks_mut(BODIES_A_THREAD).zip(lists) {
            let ends = poses.iter_mut().flat_map(|pose| &mut pose.neighbours);
            ends.for_each(|end| *end += neighbours.len() as i32);
            neighbours.extend(listed);
        }
        if fields.gpu.is_software() {
            check_crowding(rigids, &poses, &neighbours, &self.leaders)?;
        }
        self.poses.replace(&poses)?;
        self.neighbours.replace(&neighbours)
    }

    /// The body that stands for this one on the device.
    pub fn solid_of(&self, body: usize) -> usize {
        self.leaders[body].unwrap_or(body)
    }

    /// `own`, and those of `placement.wgsl`.
    pub fn bindings(&self, own: &[Binding]) -> Vec<Binding> {
        let (poses, neighbours) = (self.poses.named("poses"), self.neighbours.named("neighbours"));
        [own, &self.fixed, &[self.bodies.named("bodies"), poses, neighbours]].concat()
    }
}

fn inverse(lengths: DVec3) -> DVec3 {
    lengths.map(|length| if length > 0.0 { length.recip() } else { 0.0 })
}

/// The constants of the fields, and a cell's widths in units of the widest.
pub fn with_spacing(fields: &Fields) -> Shader {
    let CellFrame { spacing, unit, .. } = CellFrame::of(fields.mesh());
    let fall = fields.medium.gravity * unit / fields.units.energy();
    fields
        .shader()
        .constant("SPACING", spacing)
        .constant("PER_SPACING", inverse(spacing))
        .constant("FALL", fall)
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
    DeviceBody {
        table: -1,
        middle,
        squeeze,
        moves: body.moves().into(),
        is_free: body.is_free().into(),
        ..DeviceBody::default()
    }
}

fn check_crowding(
    rigids: &[Rigid],
    poses: &[DevicePose],
    neighbours: &[i32],
    leaders: &[Option<usize>],
) -> Result<()> {
    for (rigid, &DevicePose { neighbours: [first, end], .. }) in rigids.iter().zip(poses) {
        let near = neighbours[first as usize..end as usize].iter();
        let near = near.filter(|&&other| leaders[other as usize].is_none());
        if is_too_crowded(near.map(|&other| &*rigids[other as usize].body.shape)) {
            let name = &rigid.body.name;
            return Err(Error::input(format!(
                "too many bodies lie near `{name}` for a software driver; use a GPU"
            )));
        }
    }
    Ok(())
}
