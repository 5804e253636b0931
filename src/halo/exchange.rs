//! Carries out a plan, round by round, in two calls so that other work can go between them.

use super::mailbox::{Mailbox, Traffic};
use super::manifest::{End, Manifest};
use super::plan::{self, Direction, Parcel};
use crate::comm::{Comm, Postman};
use crate::error::Result;
use crate::fields::{FieldSet, Fields, Packer};
use crate::gpu::{Buffer, Word};
use crate::mesh::IndexBox;
use crate::problem::HaloOptions;
use glam::IVec3;

pub struct Exchange {
    /// The points of this rank's chunk that no message depends on, if there are any messages.
    pub core: Option<IndexBox>,
    pub traffic: Traffic,
    pack: Packer,
    unpack: Packer,
    rounds: Vec<Round>,
}

struct Round {
    /// Parcels between this rank's own tiles, which never leave the device.
    local: Vec<(Manifest, Buffer<Word>, Manifest)>,
    remote: Option<(Mailbox, Postman)>,
}

impl Round {
    /// Every rank must call this.
    fn new(
        fields: &Fields,
        field_set: FieldSet,
        parcels: Vec<Parcel>,
        options: HaloOptions,
        comm: &Comm,
    ) -> Result<Self> {
        let is_own = |tile| fields.decomposition.rank_of(tile) == comm.rank;
        let (mut local, mut remote) = (Vec::new(), Vec::new());
        for parcel in parcels {
            if !is_own(parcel.source) || !is_own(parcel.target) {
                remote.push(parcel);
            } else if options.self_via_mpi {
                // Boxes between the chunk's own tiles may lie in its core, so they cannot go early.
                let [direct, wrapping] = parcel.split_by_wrapping();
                local.push(direct);
                remote.push(wrapping);
            } else {
                local.push(parcel);
            }
        }
        [&mut local, &mut remote]
            .into_iter()
            .for_each(|parcels| parcels.retain(|parcel| !parcel.boxes.is_empty()));
        let local = local.iter().map(|parcel| {
            let source = Manifest::new(fields, field_set, [parcel], End::Source)?;
            let flat = Buffer::new(&fields.gpu, source.len)?;
            Ok((source, flat, Manifest::new(fields, field_set, [parcel], End::Target)?))
        });
        let local = comm.agree(local.collect())?;
        if !comm.any(!remote.is_empty()) {
            return Ok(Self { local, remote: None });
        }
        let mailbox = || {
            let sent = Manifest::new(
                fields,
                field_set,
                remote.iter().filter(|parcel| is_own(parcel.source)),
                End::Source,
            )?;
            let received = Manifest::new(
                fields,
                field_set,
                remote.iter().filter(|parcel| is_own(parcel.target)),
                End::Target,
            )?;
            Mailbox::new(fields, sent, received, options.staging)
        };
        let mailbox = comm.agree(mailbox())?;
        let postman = comm.agree(Postman::new(
            comm,
            options.scheme,
            &mailbox.sent.messages,
            &mailbox.received.messages,
        ))?;
        Ok(Self { local, remote: Some((mailbox, postman)) })
    }

    fn copy_locally(&self, fields: &Fields, pack: &Packer, unpack: &Packer) {
        for (source, flat, target) in &self.local {
            source.copy(pack, fields, flat);
            target.copy(unpack, fields, flat);
        }
    }
}

impl Exchange {
    /// Every rank must call this.
    pub fn new(
        fields: &Fields,
        field_set: FieldSet,
        direction: Direction,
        options: HaloOptions,
        comm: &Comm,
    ) -> Result<Self> {
        let plan =
            plan::rounds(&fields.decomposition, comm.rank, fields.halo, options.route, direction);
        let rounds = plan
            .into_iter()
            .map(|parcels| Round::new(fields, field_set, parcels, options, comm))
            .collect::<Result<Vec<_>>>()?;
        let unpack = if direction == Direction::Forward {
            Packer::unpacking(fields)
        } else {
            Packer::adding(fields)
        };
        Ok(Self {
            core: rounds
                .iter()
                .any(|round| round.remote.is_some())
                .then(|| core(fields, comm.rank, options)),
            traffic: Traffic::default(),
            pack: comm.agree(Packer::packing(fields))?,
            unpack: comm.agree(unpack)?,
            rounds,
        })
    }

    /// Packs the first messages. Only the points outside [`Self::core`] need to be up to date.
    pub fn start(&mut self, fields: &Fields) {
        let Some(first) = self.first_remote_round() else { return };
        // These are made again once the core is done, but the messages carry parts of them.
        self.rounds[..first]
            .iter()
            .for_each(|round| round.copy_locally(fields, &self.pack, &self.unpack));
        self.rounds[first]
            .remote
            .iter_mut()
            .for_each(|(mailbox, _)| mailbox.post(fields, &self.pack));
        fields.gpu.submit();
    }

    /// Completes the exchange. The device goes on with the work queued since `start`.
    pub fn finish(&mut self, fields: &Fields) -> Result<()> {
        self.complete(fields, self.first_remote_round())
    }

    /// The whole exchange in one call.
    pub fn run(&mut self, fields: &Fields) -> Result<()> {
        self.complete(fields, None)
    }

    fn complete(&mut self, fields: &Fields, posted: Option<usize>) -> Result<()> {
        for (index, round) in self.rounds.iter_mut().enumerate() {
            if let Some((mailbox, _)) = round.remote.as_mut().filter(|_| posted != Some(index)) {
                mailbox.post(fields, &self.pack);
            }
            round.copy_locally(fields, &self.pack, &self.unpack);
            if let Some((mailbox, postman)) = &mut round.remote {
                fields.gpu.submit();
                mailbox.collect(fields, &self.unpack, postman, &mut self.traffic)?;
            }
        }
        Ok(())
    }

    fn first_remote_round(&self) -> Option<usize> {
        self.rounds.iter().position(|round| round.remote.is_some())
    }
}

fn core(fields: &Fields, rank: usize, options: HaloOptions) -> IndexBox {
    let (mesh, chunk) = (fields.mesh(), fields.decomposition.chunk_of(rank));
    let wraps_remotely = mesh.periodic
        & (fields.decomposition.ranks.cmpgt(IVec3::ONE) | glam::BVec3::splat(options.self_via_mpi));
    let rim = |has_neighbour: glam::BVec3| {
        IVec3::select(has_neighbour | wraps_remotely, fields.halo, IVec3::ZERO)
    };
    mesh.points_of(chunk)
        .extend(-rim(chunk.min.cmpgt(IVec3::ZERO)), -rim(chunk.max.cmplt(mesh.cells)))
}
