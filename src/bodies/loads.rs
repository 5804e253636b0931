//! Measures force, torque and layer mass on the device, and sums them exactly at each body's owner.

use super::load_layout::RecordLayout;
use super::rigid::Load;
use super::{MIRROR_RESIDENT, Roster};
use crate::comm::Post;
use crate::error::Result;
use crate::fields::{DeviceSum, ExactSum, Fields, PatchKernel, PatchTable, Tile};
use crate::gpu::{Binding, Buffer, Shader, StepLog};
use crate::hydro::MOST_QUEUED_STEPS;
use itertools::Itertools;

/// Loads that do not steer the run wait on the device for up to this many records.
const MOST_QUEUED_RECORDS: usize = 1 << 16;
/// Ranks divide the records, so however many there are, N ranks may queue N steps, up to this.
const STEPS_FOR_RANKS: usize = 16;

/// The records of some steps for this rank's bodies: its own, and those that others have sent.
pub struct Measured<'a> {
    own: &'a [DeviceSum],
    /// Each under its header, in order.
    sent: Vec<((usize, usize), &'a [DeviceSum])>,
    places: &'a [Option<usize>],
    room: usize,
    layout: &'a RecordLayout,
}

impl Measured<'_> {
    /// In the step at `slot` among those queued, on the body at `place` of the roster.
    pub fn load(&self, slot: usize, place: usize, id: usize) -> Option<Load> {
        let len = self.layout.len();
        let own =
            self.places[place].map(|record| &self.own[(slot * self.room + record) * len..][..len]);
        let sent = &self.sent[self.sent.partition_point(|part| part.0 < (slot, id))..];
        let sent = sent.iter().take_while(|part| part.0 == (slot, id)).map(|part| part.1);
        let mut parts = own.filter(|record| header(record).is_some()).into_iter().chain(sent);
        let first = parts.next()?;
        let value = |term: usize| ExactSum::from(first[term]).value();
        let joint_value = |term: usize| {
            let others = parts.clone().map(|part| ExactSum::from(part[term]));
            others.fold(ExactSum::from(first[term]), |sum, part| sum + part).value()
        };
        Some(match parts.clone().next() {
            None => self.layout.load((1..len).map(value)),
            Some(_) => self.layout.load((1..len).map(joint_value)),
        })
    }
}

pub struct Loads {
    pub most_queued_steps: usize,
    kernel: PatchKernel,
    records: StepLog<DeviceSum>,
    /// The records that a step has room for, and those that it uses.
    room: usize,
    in_use: usize,
    /// For each body of the roster that touches this rank's cells, its record.
    places: Vec<Option<usize>>,
    layout: RecordLayout,
}

impl Loads {
    /// Bodies that do not move stay on the `roster` for good.
    pub fn new(fields: &Fields, shader: Shader, roster: &Roster) -> Result<Self> {
        let (gpu, problem, room) = (&fields.gpu, &*roster.problem, roster.rigids.len());
        let layout = RecordLayout::of(fields, problem);
        let shader = (layout.include(shader, fields, problem))
            .importing("bodies/body_loads")
            .constant("TELLS_THE_GAS", true)
            .parameter("RECORDS_PER_STEP", room);
        let (name, resident) = match problem.has_conservative_walls() {
            true => ("wall_loads", None),
            false => ("body_loads", Some(MIRROR_RESIDENT)),
        };
        let most_queued_steps = if problem.has_moving_body() {
            1
        } else {
            let fewest = roster.courier.comm.size.min(STEPS_FOR_RANKS);
            (MOST_QUEUED_RECORDS / problem.bodies.len()).clamp(fewest, MOST_QUEUED_STEPS)
        };

        Ok(Self {
            most_queued_steps,
            kernel: PatchKernel::tuned(gpu, shader, name, resident)?,
            records: StepLog::new(gpu, most_queued_steps, room * layout.len())?,
            room,
            in_use: 0,
            places: Vec::new(),
            layout,
        })
    }

    /// Takes each body's record for the steps to come. No earlier records may be waiting.
    pub fn expect(&mut self, places: Vec<Option<usize>>, fields: &Fields) -> Result<()> {
        (self.in_use, self.places) = (places.iter().flatten().count(), places);
        // Only moving bodies outgrow it. They use one slot, so the kernel need not know.
        if self.in_use > self.room {
            let most = Buffer::<DeviceSum>::most_bound(&fields.gpu) / self.layout.len();
            self.room = (self.in_use * 3 / 2).min(most).max(self.in_use);
            self.records = StepLog::new(&fields.gpu, 1, self.room * self.layout.len())?;
        }
        Ok(())
    }

    /// `inputs` gives the kernel all but its sums.
    pub fn measure(
        &mut self,
        fields: &Fields,
        tables: &[PatchTable],
        inputs: impl Fn(&Tile) -> Vec<Binding>,
    ) {
        let slot = self.records.next_slot_using(self.in_use * self.layout.len());
        for (tile, table) in fields.tiles.iter().zip(tables) {
            let mut bindings = inputs(tile);
            bindings.push(self.records.named("sums"));
            self.kernel.launch_for_slot(tile, table, slot, &bindings);
        }
    }

    pub fn request(&mut self) {
        self.records.request();
    }

    /// Sends the records requested to their bodies' owners, and then does `work` with this rank's.
    pub fn receive<T>(
        &mut self,
        roster: &mut Roster,
        work: impl FnOnce(&mut Roster, &Measured) -> T,
    ) -> Result<T> {
        let Self { records, room, places, layout, .. } = self;
        records.receive(|own| {
            let outgoing = for_owners(own, layout, roster);
            let incoming = roster.courier.trade(&outgoing, roster.routes.watchers.iter().copied());
            let sent = incoming.values().flat_map(|list| list.chunks(layout.len()));
            let sent = sent.filter_map(|record| Some((header(record)?, record)));
            let sent = sent.sorted_unstable_by_key(|&(header, _)| header).collect();
            work(roster, &Measured { own, sent, places, room: *room, layout })
        })
    }
}

/// The records that were written for other ranks' bodies.
fn for_owners(records: &[DeviceSum], layout: &RecordLayout, roster: &Roster) -> Post<DeviceSum> {
    let mut post: Post<_> = roster.routes.owners.iter().map(|&rank| (rank, Vec::new())).collect();
    if post.is_empty() {
        return post;
    }
    for record in records.chunks(layout.len()) {
        let place = header(record).and_then(|(_, id)| roster.place_of(id));
        let list = place.and_then(|place| post.get_mut(&(roster.postings[place].owner as usize)));
        list.into_iter().for_each(|list| list.extend(record));
    }
    post
}

/// A record's slot and its body's id, if a kernel wrote to it.
fn header(record: &[DeviceSum]) -> Option<(usize, usize)> {
    let [tag, slot, ..]: [i64; 4] = bytemuck::cast(record[0]);
    (tag > 0).then(|| (slot as usize, tag as usize - 1))
}
