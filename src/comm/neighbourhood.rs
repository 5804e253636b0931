//! MPI's neighbourhood collectives. The `mpi` crate does not wrap them, so all of our unsafe
//! calls to MPI are here.
//!
//! The graph has one edge for each distinct peer. Cartesian communicators and repeated edges
//! give wrong data in some libraries when a periodic axis has one or two ranks.

use super::{Comm, Message};
use crate::error::{Error, Result};
use mpi::ffi::{self, MPI_Comm, MPI_Datatype, MPI_Info, MPI_Request};
use mpi::raw::AsRaw;
use mpi::traits::Equivalence;
use std::ffi::{CStr, c_int, c_void};
use std::mem::MaybeUninit;

/// MPI 4's name for the persistent collective, and that of Open MPI 4's extension.
const INIT_NAMES: [&CStr; 2] = [c"MPI_Neighbor_alltoallv_init", c"MPIX_Neighbor_alltoallv_init"];

type Init = unsafe extern "C" fn(
    *const c_void,
    *const c_int,
    *const c_int,
    MPI_Datatype,
    *mut c_void,
    *const c_int,
    *const c_int,
    MPI_Datatype,
    MPI_Comm,
    MPI_Info,
    *mut MPI_Request,
) -> c_int;

/// One direction's messages as MPI takes them. They stay put while any request lives.
struct Edges {
    peers: Vec<c_int>,
    counts: Vec<c_int>,
    starts: Vec<c_int>,
    len: usize,
}

impl Edges {
    fn new(messages: &[Message]) -> Self {
        // One entry more keeps MPI from seeing a dangling pointer when there are no messages.
        let list = |entry: fn(&Message) -> usize| {
            messages.iter().map(|message| entry(message) as c_int).chain([0]).collect()
        };
        Self {
            peers: list(|message| message.peer),
            counts: list(|message| message.values.len()),
            starts: list(|message| message.values.start),
            len: messages.last().map_or(0, |message| message.values.end),
        }
    }
}

pub struct Neighbourhood {
    graph: MPI_Comm,
    sends: Edges,
    receives: Edges,
    init: Option<Init>,
    /// The persistent request, with the addresses of the buffers that it was made for.
    standing: Option<(MPI_Request, [usize; 2])>,
    /// MPI must outlive the graph.
    _comm: Comm,
}

impl Neighbourhood {
    pub fn new(comm: &Comm, sends: &[Message], receives: &[Message]) -> Self {
        let world = comm.world().expect("messages need MPI");
        let degrees = [receives.len(), sends.len()].map(|degree| degree as c_int);
        let (sends, receives) = (Edges::new(sends), Edges::new(receives));
        let mut graph = MaybeUninit::uninit();
        // SAFETY: each list has at least its degree of entries, and MPI aborts if it cannot
        // set `graph`.
        let graph = unsafe {
            let unweighted = ffi::RSMPI_UNWEIGHTED();
            ffi::MPI_Dist_graph_create_adjacent(
                world.as_raw(),
                degrees[0],
                receives.peers.as_ptr(),
                unweighted,
                degrees[1],
                sends.peers.as_ptr(),
                unweighted,
                ffi::RSMPI_INFO_NULL,
                0,
                graph.as_mut_ptr(),
            );
            graph.assume_init()
        };
        Self { graph, sends, receives, init: None, standing: None, _comm: comm.clone() }
    }

    /// Sets the collective up once, at the first exchange.
    pub fn persistent(mut self) -> Result<Self> {
        self.init = Some(find_init(&INIT_NAMES)?);
        Ok(self)
    }

    pub fn exchange(&mut self, outbox: &[u64], inbox: &mut [u64]) {
        let Self { graph, sends, receives, .. } = self;
        assert!(outbox.len() >= sends.len && inbox.len() >= receives.len);
        let (from, to, word) = (
            outbox.as_ptr().cast::<c_void>(),
            inbox.as_mut_ptr().cast::<c_void>(),
            u64::equivalent_datatype().as_raw(),
        );
        let (send_counts, send_starts) = (sends.counts.as_ptr(), sends.starts.as_ptr());
        let (counts, starts) = (receives.counts.as_ptr(), receives.starts.as_ptr());
        let addresses = [from.addr(), to.addr()];
        // SAFETY: the buffers hold every message and are borrowed until the wait returns. A
        // persistent request is started only on the very buffers that it was made for.
        unsafe {
            let mut request = ffi::RSMPI_REQUEST_NULL;
            if let Some(init) = self.init {
                let made_for;
                (request, made_for) = *self.standing.get_or_insert_with(|| {
                    init(
                        from,
                        send_counts,
                        send_starts,
                        word,
                        to,
                        counts,
                        starts,
                        word,
                        *graph,
                        ffi::RSMPI_INFO_NULL,
                        &raw mut request,
                    );
                    (request, addresses)
                });
                assert_eq!(
                    addresses, made_for,
                    "the driver moved a mapped buffer; set parallel.halo = \"neighbor\""
                );
                ffi::MPI_Start(&raw mut request);
            } else {
                ffi::MPI_Ineighbor_alltoallv(
                    from,
                    send_counts,
                    send_starts,
                    word,
                    to,
                    counts,
                    starts,
                    word,
                    *graph,
                    &raw mut request,
                );
            }
            ffi::MPI_Wait(&raw mut request, ffi::RSMPI_STATUS_IGNORE);
        }
    }
}

pub fn has_persistent_collectives() -> bool {
    find_init(&INIT_NAMES).is_ok()
}

/// Looks the call up as the program runs, so that it builds against a library without it.
fn find_init(names: &[&CStr]) -> Result<Init> {
    // SAFETY: a symbol of one of these names is a function with the signature that MPI specifies.
    let found = names.iter().find_map(|name| unsafe {
        std::mem::transmute::<*mut c_void, Option<Init>>(libc::dlsym(
            libc::RTLD_DEFAULT,
            name.as_ptr(),
        ))
    });
    found.ok_or_else(|| {
        Error::input(format!(
            "parallel.halo: {} has no persistent collectives; use \"neighbor\" or \"p2p\"",
            super::library()
        ))
    })
}

impl Drop for Neighbourhood {
    fn drop(&mut self) {
        // SAFETY: no exchange is under way, and `_comm` keeps MPI running until after this.
        unsafe {
            if let Some((request, _)) = &mut self.standing {
                ffi::MPI_Request_free(request);
            }
            ffi::MPI_Comm_free(&raw mut self.graph);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_library_without_the_call_is_bad_input() {
        let error = super::find_init(&[c"MPI_Neighbor_alltoallv_absent"]).unwrap_err();
        assert!(
            error.exit == crate::error::Exit::BadInput
                && error.message.contains("no persistent collectives")
        );
    }
}
