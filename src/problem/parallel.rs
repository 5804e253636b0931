//! How a run is cut up and how its halos travel. None of it changes a bit of the result.

use glam::IVec3;
use serde::{Deserialize, Serialize};

pub struct Parallel {
    pub ranks: Option<IVec3>,
    pub tiles: Option<IVec3>,
    pub halo: HaloOptions,
    /// Steps between exchanges, with a halo that many times as deep.
    pub exchange_every: u64,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct HaloOptions {
    #[serde(rename = "halo")]
    pub scheme: MessageScheme,
    pub staging: Staging,
    pub route: Route,
    pub overlap: bool,
    pub self_via_mpi: bool,
}

impl Default for HaloOptions {
    fn default() -> Self {
        Self {
            scheme: MessageScheme::P2p,
            staging: Staging::Copy,
            route: Route::Direct,
            overlap: true,
            self_via_mpi: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MessageScheme {
    /// Non-blocking sends and receives.
    P2p,
    /// `MPI_Ineighbor_alltoallv`.
    Neighbor,
    /// The same collective, set up once.
    Persistent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Staging {
    /// Pack in device memory, then copy to the host's.
    Copy,
    /// Pack straight into the memory that MPI sends from.
    Mapped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    /// Every neighbour at once.
    Direct,
    /// Faces only, one axis after another, so that edges and corners ride along.
    ByAxis,
}
