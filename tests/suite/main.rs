//! Runs the program as people do, and checks what it writes against exact and reference answers.
//!
//! `CLOVERLEAF_BINARY` names another build to test. With `CLOVERLEAF_FINE` set, the validation
//! cases run at their fine sizes, which need a GPU.

mod acceptance;
mod axis;
mod backends;
mod bad_input;
mod bodies;
mod cards;
mod charges;
mod commands;
mod comparisons;
mod decks;
mod examples;
mod faults;
mod files;
mod formula_sides;
mod full_disk;
mod fusion;
mod gases;
mod gravity;
mod halo;
mod launchers;
mod library;
mod manual;
mod nodes;
mod oracle;
mod outputs;
mod owners;
mod peaks;
mod physics;
mod pictures;
mod properties;
mod restart;
mod same_bits;
mod scales;
mod sides;
mod single_precision;
mod slices;
mod support;
