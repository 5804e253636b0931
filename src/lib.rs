//! CloverLeaf's Lagrangian-Eulerian hydrodynamics with immersed rigid bodies, on GPUs, over MPI.

// Each module uses only those listed after it.
mod cli;

mod driver;

mod output;

mod diagnostics;

mod bodies;

mod hydro;

mod halo;

mod fields;

mod gpu;

mod comm;

mod deck;

mod problem;

mod shape;

mod formula;

mod mesh;

mod error;

#[doc(hidden)]
pub use cli::main;
