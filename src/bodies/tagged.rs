//! Rows that the bodies' owners keep through a batch of steps, for the first rank to put in order.

use super::rigid::Rigid;
use crate::comm::Comm;
use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

/// Whose row it is. Rows sort by step, and then in the deck's order.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
pub struct Tag {
    /// Its step's place in the batch.
    pub slot: usize,
    pub id: usize,
}

impl Tag {
    pub fn new(slot: usize, rigid: &Rigid) -> Self {
        Self { slot, id: rigid.id }
    }
}

/// Every rank must call this, and only the first gets any.
pub fn collect_in_order<T: Pod + Send>(comm: &Comm, own: Vec<T>, tag: fn(&T) -> Tag) -> Vec<T> {
    let mut rows = comm.collect_on_root(own);
    rows.par_sort_unstable_by_key(tag);
    rows
}
