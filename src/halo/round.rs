//! The copies that travel at once: those between a rank's own tiles, and its messages.

use super::cargo::Cargo;
use super::pack_layout::{End, PackLayout};
use super::plan::TileCopy;
use super::remote::Remote;
use crate::comm::Comm;
use crate::error::Result;
use crate::fields::{Fields, Packer, TileBuffers};
use crate::gpu::{Buffer, Word};
use crate::problem::HaloOptions;

pub struct Round {
    /// Copies between this rank's own tiles, which never leave the device.
    local: Vec<(PackLayout, Buffer<Word>, PackLayout)>,
    pub remote: Option<Remote>,
}

impl Round {
    /// Every rank must call this.
    pub fn new(
        fields: &Fields,
        cargo: &Cargo,
        copies: &[TileCopy],
        options: HaloOptions,
        comm: &Comm,
    ) -> Result<Self> {
        let is_own = |tile| fields.decomposition.rank_of(tile) == comm.rank;
        let (mut local, mut remote) = (Vec::new(), Vec::new());
        for copy in copies.iter().cloned() {
            if !is_own(copy.source) || !is_own(copy.target) {
                remote.push(copy);
            } else if options.self_via_mpi {
                // Boxes between the chunk's own tiles may lie in its core, so they cannot go early.
                let [direct, wrapping] = copy.split_by_wrapping();
                local.extend(direct);
                remote.extend(wrapping);
            } else {
                local.push(copy);
            }
        }
        for copies in [&mut local, &mut remote] {
            copies.retain(|copy| !copy.field_boxes(cargo, &fields.decomposition).is_empty());
        }
        let local = local.iter().map(|copy| {
            let source = PackLayout::new(fields, cargo, [copy], End::Source)?;
            let flat = Buffer::new(&fields.gpu, source.len)?;
            Ok((source, flat, PackLayout::new(fields, cargo, [copy], End::Target)?))
        });
        let local = comm.agree(local.collect())?;
        if !comm.any(!remote.is_empty()) {
            return Ok(Self { local, remote: None });
        }
        let pack_layout = |end: End| {
            let own = remote.iter().filter(|copy| is_own(end.tiles_of(copy).0));
            PackLayout::new(fields, cargo, own, end)
        };
        let layouts =
            [comm.agree(pack_layout(End::Source))?, comm.agree(pack_layout(End::Target))?];
        Ok(Self { local, remote: Some(Remote::new(fields, layouts, options, comm)?) })
    }

    pub fn copy_locally(
        &self,
        fields: &Fields,
        buffers: &TileBuffers,
        pack: &Packer,
        unpack: &Packer,
    ) {
        for (source, flat, target) in &self.local {
            source.copy(pack, fields, buffers, flat);
            target.copy(unpack, fields, buffers, flat);
        }
    }
}
