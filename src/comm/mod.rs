//! Ranks, reductions and messages. Without a launcher there is one rank, and MPI never starts.

mod ending;
mod extensions;
mod launcher;
mod memory;
mod message;
mod message_set;
mod neighbourhood;
mod post;

pub use extensions::has_persistent_collectives;
pub use launcher::{misleading_variables, node_rank as expected_node_rank};
pub use memory::{HostMemory, MessageMemory};
pub use message::Message;
pub use message_set::{Boxes, MessageSet};
pub use post::Post;

use crate::error::{Context, Error, Result};
use bytemuck::Pod;
use mpi::collective::SystemOperation;
use mpi::datatype::PartitionMut;
use mpi::environment::Universe;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Equivalence};
use serde::{Serialize, de::DeserializeOwned};
use std::rc::Rc;

/// A handle on the job. Methods that involve other ranks must be called by all, in one order.
#[derive(Clone)]
pub struct Comm {
    universe: Option<Rc<Universe>>,
    pub rank: usize,
    pub size: usize,
    /// This rank's place among those that share its node, and their number.
    pub node_rank: usize,
    pub node_size: usize,
    /// The lowest rank on this node.
    pub node: usize,
}

impl Comm {
    pub fn alone() -> Self {
        Self { universe: None, rank: 0, size: 1, node_rank: 0, node_size: 1, node: 0 }
    }

    /// Joins the job that a launcher started. With `force`, MPI starts even without one.
    pub fn join(force: bool) -> Result<Self> {
        if !force && !launcher::is_present() {
            return Ok(Self::alone());
        }
        // The device's driver runs threads of its own, which never call MPI.
        let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled)
            .ok_or_else(|| Error::failure("MPI has been started already"))?;
        let world = universe.world();
        launcher::check_size(world.size() as usize)?;
        ending::abort_on_panic();
        let node = world.split_shared(world.rank());
        let mut lowest = 0;
        node.all_reduce_into(&world.rank(), &mut lowest, SystemOperation::min());
        Ok(Self {
            rank: world.rank() as usize,
            size: world.size() as usize,
            node_rank: node.rank() as usize,
            node_size: node.size() as usize,
            node: lowest as usize,
            universe: Some(Rc::new(universe)),
        })
    }

    pub fn is_root(&self) -> bool {
        self.rank == 0
    }

    /// The communicator of all ranks, if MPI runs.
    pub fn world(&self) -> Option<SimpleCommunicator> {
        self.universe.as_ref().map(|universe| universe.world())
    }

    /// The communicator of all ranks, if there are several.
    pub fn others(&self) -> Option<SimpleCommunicator> {
        self.world().filter(|_| self.size > 1)
    }

    /// Replaces each value by its maximum over the ranks.
    pub fn maximize(&self, values: &mut [u64]) {
        // Some MPI libraries compare unsigned longs as signed ones, so reduce signed ones.
        let flip = |values: &mut [u64]| values.iter_mut().for_each(|value| *value ^= 1 << 63);
        flip(values);
        self.reduce::<i64>(bytemuck::cast_slice_mut(values), SystemOperation::max());
        flip(values);
    }

    /// Replaces each value by its sum over the ranks.
    pub fn add_up(&self, values: &mut [i64]) {
        self.reduce(values, SystemOperation::sum());
    }

    /// Gives all ranks each value that one has set, and the others have left zero. It sums the bits.
    pub fn merge<T: Pod>(&self, values: &mut [T]) {
        self.add_up(bytemuck::cast_slice_mut(values));
    }

    pub fn greatest(&self, value: u64) -> u64 {
        let mut values = [value];
        self.maximize(&mut values);
        values[0]
    }

    pub fn least(&self, value: u64) -> u64 {
        !self.greatest(!value)
    }

    pub fn any(&self, condition: bool) -> bool {
        self.greatest(condition.into()) != 0
    }

    fn reduce<T: Equivalence + Clone>(&self, values: &mut [T], operation: SystemOperation) {
        if let Some(world) = self.others() {
            let own = values.to_vec();
            world.all_reduce_into(&own[..], values, operation);
        }
    }

    /// Every rank's values, one rank after another.
    pub fn concatenate<T: Equivalence + Pod>(&self, own: Vec<T>) -> Result<Vec<T>> {
        let Some(world) = self.others() else { return Ok(own) };
        let mut lengths = vec![0_u64; self.size];
        world.all_gather_into(&(own.len() as u64), &mut lengths[..]);
        let total = i32::try_from(lengths.iter().sum::<u64>())
            .or_failure("too many values to gather from all ranks")
            .map_err(Error::on_all_ranks)?;
        let counts: Vec<i32> = lengths.iter().map(|&length| length as i32).collect();
        let starts: Vec<i32> = counts
            .iter()
            .scan(0, |end, count| Some(std::mem::replace(end, *end + count)))
            .collect();
        let mut all = vec![T::zeroed(); total as usize];
        world.all_gather_varcount_into(
            &own[..],
            &mut PartitionMut::new(&mut all[..], counts, starts),
        );
        Ok(all)
    }

    /// One value from each rank, on all of them.
    pub fn gather<T: Serialize + DeserializeOwned>(&self, own: &T) -> Result<Vec<T>> {
        let line = serde_json::to_string(own).or_failure("cannot encode a message")? + "\n";
        serde_json::Deserializer::from_slice(&self.concatenate(line.into_bytes())?)
            .into_iter()
            .collect::<Result<_, _>>()
            .or_failure("cannot decode a message")
    }

    /// Does `work` on the first rank alone, and gives every rank its outcome.
    pub fn on_root<T: Serialize + DeserializeOwned>(
        &self,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let own = self.agree(self.is_root().then(work).transpose())?;
        Ok(self.gather(&Vec::from_iter(own))?.swap_remove(0).swap_remove(0))
    }

    /// If any rank has an error, all return that of the lowest.
    pub fn agree<T>(&self, outcome: Result<T>) -> Result<T> {
        if !self.any(outcome.is_err()) {
            return outcome;
        }
        let errors = self.gather(&outcome.err())?;
        Err(errors.into_iter().flatten().next().expect("some rank has an error").on_all_ranks())
    }
}

/// The name and version of the MPI library that the program is linked to.
pub fn library() -> String {
    let version = mpi::environment::library_version().unwrap_or_default();
    version.split([',', '\n']).next().unwrap_or_default().to_owned()
}
