//! Ends every rank from one of them, when the ranks cannot meet to end in order.

use super::Comm;
use crate::error::{Error, Exit};
use mpi::topology::SimpleCommunicator;
use mpi::traits::Communicator;
use std::io::Write;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// A time limit is waited out in this many parts, so that a job that is suspended loses only one.
const TICKS: u32 = 100;

impl Comm {
    /// Ends every rank at once, if MPI runs.
    pub fn abort(&self, exit: Exit) {
        if self.universe.is_some() {
            abort(exit);
        }
    }

    /// Tells an error that the other ranks do not know of, and ends them all. There must be some.
    pub fn abort_with(&self, error: &Error) -> ! {
        tell_and_abort(self.rank, error)
    }

    /// Does `work`, which may wait for other ranks for ever. After `limit`, `error` ends the job.
    pub fn within<T>(&self, limit: Duration, error: &Error, work: impl FnOnce() -> T) -> T {
        if self.size == 1 {
            return work();
        }
        let rank = self.rank;
        std::thread::scope(|scope| {
            let (_working, done) = mpsc::channel::<()>();
            scope.spawn(move || {
                let passes = |_| done.recv_timeout(limit / TICKS) == Err(RecvTimeoutError::Timeout);
                if (0..TICKS).all(passes) {
                    tell_and_abort(rank, error);
                }
            });
            work()
        })
    }
}

/// Unwinding would finalize MPI, which waits for ranks that are waiting for this one.
pub fn abort_on_panic() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        abort(Exit::Failed);
    }));
}

fn tell_and_abort(rank: usize, error: &Error) -> ! {
    std::io::stderr().write_all(format!("error: on rank {rank}: {error}\n").as_bytes()).ok();
    abort(error.exit)
}

/// Other threads call this too. MPI's funneled mode does not promise that, but the main thread may
/// be stuck, and Open MPI and MPICH both end the job.
fn abort(exit: Exit) -> ! {
    SimpleCommunicator::world().abort(exit as i32)
}
