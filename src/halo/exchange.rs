//! Carries out a plan, round by round, in two calls so that other work can go between them.

use super::cargo::Cargo;
use super::plan::{self, Direction, TileCopy};
use super::round::Round;
use super::staging;
use super::traffic::Traffic;
use crate::comm::Comm;
use crate::error::Result;
use crate::fields::{Fields, Packer, TileBuffers};
use crate::mesh::IndexBox;
use crate::problem::{HaloOptions, Staging};
use glam::IVec3;

pub struct Exchange {
    /// The points of this rank's chunk that no message depends on.
    pub core: IndexBox,
    wants_overlap: bool,
    /// What `parallel.staging` came to, if there are messages.
    pub staging: Option<Staging>,
    /// Why the messages are slow, if they need not be.
    pub warning: Option<String>,
    pub traffic: Traffic,
    pack: Packer,
    unpack: Packer,
    rounds: Vec<Round>,
    pub cargo: Cargo,
    plan: Vec<Vec<TileCopy>>,
    /// With the staging that was settled on.
    options: HaloOptions,
    reaches_a_zone: bool,
}

impl Exchange {
    /// Every rank must call this.
    pub fn new(
        fields: &Fields,
        cargo: Cargo,
        direction: Direction,
        options: HaloOptions,
        comm: &Comm,
    ) -> Result<Self> {
        let plan =
            plan::rounds(&fields.decomposition, comm.rank, fields.halo, options.route, direction);
        let open = |options| open_rounds(fields, &plan, &cargo, options, comm);
        let (rounds, settled) = staging::settle(options, &fields.gpu, comm, open)?;
        let has_messages = rounds.iter().any(|round| round.remote.is_some());
        // Such a message takes less time than cutting the kernels in two would.
        let stays_on_the_card =
            settled.staging == Staging::Device && fields.gpu.adapter().serves_every_rank;
        let unpack = if direction == Direction::Forward {
            Packer::unpacking(fields)
        } else {
            Packer::adding(fields)
        };
        Ok(Self {
            core: core(fields, comm.rank, options),
            wants_overlap: options.overlap && !stays_on_the_card,
            staging: has_messages.then_some(settled.staging),
            warning: settled.warning,
            traffic: Traffic::default(),
            pack: comm.agree(Packer::packing(fields))?,
            unpack: comm.agree(unpack)?,
            options: HaloOptions { staging: settled.staging, ..options },
            reaches_a_zone: reaches_a_zone(fields, &plan, &cargo),
            rounds,
            cargo,
            plan,
        })
    }

    /// Whether some ghosts are left stale, away from the zones.
    pub fn is_lean(&self) -> bool {
        self.cargo.is_lean()
    }

    /// Whether some of this rank's copies carry more than they would away from the zones.
    pub fn reaches_a_zone(&self) -> bool {
        self.reaches_a_zone
    }

    /// From now on carries everything within `zones`. Every rank must call this, with all that reach
    /// its points or ghosts.
    pub fn cover(&mut self, zones: Vec<IndexBox>, fields: &Fields, comm: &Comm) -> Result<()> {
        let cargo = self.cargo.covering(zones);
        let boxes = |copy: &TileCopy, cargo| copy.field_boxes(cargo, &fields.decomposition);
        let mut copies = self.plan.iter().flatten();
        if comm.any(copies.any(|copy| boxes(copy, &cargo) != boxes(copy, &self.cargo))) {
            // The device may still be unpacking from memory that is about to go.
            comm.agree(fields.gpu.finish())?;
            self.rounds.clear();
            self.rounds = open_rounds(fields, &self.plan, &cargo, self.options, comm)?;
        }
        self.reaches_a_zone = reaches_a_zone(fields, &self.plan, &cargo);
        self.cargo = cargo;
        Ok(())
    }

    /// Whether there are messages, and other work should be done while they travel.
    pub fn overlaps(&self) -> bool {
        self.wants_overlap && self.first_remote_round().is_some()
    }

    /// Packs the first messages. Only the points outside [`Self::core`] need to be up to date.
    pub fn start(&mut self, fields: &Fields, buffers: &TileBuffers) -> Result<()> {
        let Some(first) = self.first_remote_round() else { return Ok(()) };
        // These are made again once the core is done, but the messages carry parts of them.
        self.rounds[..first]
            .iter()
            .for_each(|round| round.copy_locally(fields, buffers, &self.pack, &self.unpack));
        self.rounds[first]
            .remote
            .iter_mut()
            .try_for_each(|remote| remote.post(fields, buffers, &self.pack))?;
        fields.gpu.submit();
        Ok(())
    }

    /// Completes the exchange. The device goes on with the work queued since `start`.
    pub fn finish(&mut self, fields: &Fields, buffers: &TileBuffers) -> Result<()> {
        self.complete(fields, buffers, self.first_remote_round())
    }

    /// The whole exchange in one call.
    pub fn run(&mut self, fields: &Fields, buffers: &TileBuffers) -> Result<()> {
        self.complete(fields, buffers, None)
    }

    fn complete(
        &mut self,
        fields: &Fields,
        buffers: &TileBuffers,
        posted: Option<usize>,
    ) -> Result<()> {
        for (index, round) in self.rounds.iter_mut().enumerate() {
            if let Some(remote) = round.remote.as_mut().filter(|_| posted != Some(index)) {
                remote.post(fields, buffers, &self.pack)?;
            }
            round.copy_locally(fields, buffers, &self.pack, &self.unpack);
            if let Some(remote) = &mut round.remote {
                fields.gpu.submit();
                remote.collect(fields, buffers, &self.unpack, &mut self.traffic)?;
            }
        }
        Ok(())
    }

    fn first_remote_round(&self) -> Option<usize> {
        self.rounds.iter().position(|round| round.remote.is_some())
    }
}

fn open_rounds(
    fields: &Fields,
    plan: &[Vec<TileCopy>],
    cargo: &Cargo,
    options: HaloOptions,
    comm: &Comm,
) -> Result<Vec<Round>> {
    plan.iter().map(|copies| Round::new(fields, cargo, copies, options, comm)).collect()
}

fn reaches_a_zone(fields: &Fields, plan: &[Vec<TileCopy>], cargo: &Cargo) -> bool {
    let mut boxes = plan.iter().flatten().flat_map(|copy| &copy.boxes);
    boxes.any(|&(_, ghosts)| cargo.has_zone_in(ghosts, fields.mesh()))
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
