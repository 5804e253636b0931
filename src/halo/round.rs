//! The parcels that travel at once: those between a rank's own tiles, and its messages.

use super::mailbox::Mailbox;
use super::manifest::{End, Manifest};
use super::plan::Parcel;
use crate::comm::{Comm, Postman};
use crate::error::Result;
use crate::fields::{FieldSet, Fields, Packer};
use crate::gpu::{Buffer, Word};
use crate::problem::HaloOptions;

pub struct Round {
    /// Parcels between this rank's own tiles, which never leave the device.
    local: Vec<(Manifest, Buffer<Word>, Manifest)>,
    pub remote: Option<(Mailbox, Postman)>,
}

impl Round {
    /// Every rank must call this.
    pub fn new(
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
                local.extend(direct);
                remote.extend(wrapping);
            } else {
                local.push(parcel);
            }
        }
        let local = local.iter().map(|parcel| {
            let source = Manifest::new(fields, field_set, [parcel], End::Source)?;
            let flat = Buffer::new(&fields.gpu, source.len)?;
            Ok((source, flat, Manifest::new(fields, field_set, [parcel], End::Target)?))
        });
        let local = comm.agree(local.collect())?;
        if !comm.any(!remote.is_empty()) {
            return Ok(Self { local, remote: None });
        }
        let manifest = |end: End| {
            let own = remote.iter().filter(|parcel| is_own(end.tiles_of(parcel).0));
            Manifest::new(fields, field_set, own, end)
        };
        let mailbox = || {
            Mailbox::new(fields, manifest(End::Source)?, manifest(End::Target)?, options.staging)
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

    pub fn copy_locally(&self, fields: &Fields, pack: &Packer, unpack: &Packer) {
        for (source, flat, target) in &self.local {
            source.copy(pack, fields, flat);
            target.copy(unpack, fields, flat);
        }
    }
}
