//! Carries out the plan: packs on the device, sends one message to each peer, and unpacks.

use super::plan::{Parcel, Round};
use crate::comm::{Comm, Message};
use crate::error::{Error, Result};
use crate::fields::{Fields, Packer, PatchList, PatchTable};
use crate::gpu::{Buffer, Download, Upload};
use glam::IVec3;
use itertools::Itertools;
use std::ops::Range;

pub struct Exchange {
    comm: Comm,
    pack: Packer,
    unpack: Packer,
    /// Parcels between this rank's own tiles never leave the device.
    local: Vec<(Manifest, Buffer<f64>, Manifest)>,
    sent: Manifest,
    received: Manifest,
    outbox: Buffer<f64>,
    inbox: Buffer<f64>,
    download: Download<f64>,
    upload: Upload<f64>,
    arrived: Vec<f64>,
}

/// Where parcels lie in a flat buffer, a peer's all together, and which boxes they hold.
#[derive(Default)]
struct Manifest {
    items: Vec<Item>,
    messages: Vec<Message>,
    len: usize,
}

struct Item {
    tile: usize,
    table: PatchTable,
    values: Range<usize>,
}

#[derive(Clone, Copy)]
enum End {
    Source,
    Target,
}

impl Manifest {
    fn new<'a>(
        fields: &Fields,
        parcels: impl IntoIterator<Item = &'a Parcel>,
        end: End,
    ) -> Result<Self> {
        let decomposition = &fields.decomposition;
        let own_and_other = |parcel: &Parcel| match end {
            End::Source => (parcel.source, parcel.target),
            End::Target => (parcel.target, parcel.source),
        };
        let peer_of = |parcel: &&Parcel| decomposition.rank_of(own_and_other(parcel).1);
        let mut manifest = Self::default();
        for (peer, parcels) in &parcels.into_iter().sorted_by_key(peer_of).chunk_by(peer_of) {
            let start = manifest.len;
            for parcel in parcels {
                let boxes =
                    parcel.boxes.iter().map(|&(sent, received)| [sent, received][end as usize]);
                let list = PatchList::packed(boxes, fields.count());
                let own = own_and_other(parcel).0;
                manifest.items.push(Item {
                    tile: decomposition.tiles_of(decomposition.rank_of(own)).index_of(own),
                    table: PatchTable::new(&fields.gpu, &list)?,
                    values: manifest.len..manifest.len + list.values(),
                });
                manifest.len += list.values().next_multiple_of(Buffer::<f64>::ALIGNMENT);
            }
            manifest.messages.push(Message { peer, values: start..manifest.len });
        }
        if i32::try_from(manifest.len).is_err() {
            return Err(Error::input(
                "a rank's halo has more values than MPI can count; use more ranks",
            ));
        }
        Ok(manifest)
    }

    fn copy(&self, packer: &Packer, fields: &Fields, flat: &Buffer<f64>) {
        for item in &self.items {
            let tile = &fields.tiles[item.tile];
            packer.launch(
                tile,
                fields.state(tile),
                &item.table,
                flat.part_named(item.values.clone(), "parcel"),
            );
        }
    }
}

impl Exchange {
    pub fn new(fields: &Fields, comm: &Comm) -> Result<Self> {
        let (gpu, decomposition) = (&fields.gpu, &fields.decomposition);
        let parcels =
            Round { filled: IVec3::ZERO, fills: fields.halo }.parcels(decomposition, comm.rank);
        let is_own = |tile| decomposition.rank_of(tile) == comm.rank;
        let sent = Manifest::new(
            fields,
            parcels.iter().filter(|parcel| !is_own(parcel.target)),
            End::Source,
        )?;
        let received = Manifest::new(
            fields,
            parcels.iter().filter(|parcel| !is_own(parcel.source)),
            End::Target,
        )?;
        let local = parcels
            .iter()
            .filter(|parcel| is_own(parcel.source) && is_own(parcel.target))
            .map(|parcel| {
                let source = Manifest::new(fields, [parcel], End::Source)?;
                let flat = Buffer::new(gpu, source.len)?;
                Ok((source, flat, Manifest::new(fields, [parcel], End::Target)?))
            });
        Ok(Self {
            comm: comm.clone(),
            pack: Packer::packing(fields)?,
            unpack: Packer::unpacking(fields)?,
            local: local.collect::<Result<_>>()?,
            outbox: Buffer::new(gpu, sent.len)?,
            inbox: Buffer::new(gpu, received.len)?,
            download: Download::new(gpu, sent.len)?,
            upload: Upload::new(gpu, received.len)?,
            arrived: vec![0.0; received.len],
            sent,
            received,
        })
    }

    pub fn run(&mut self, fields: &Fields) -> Result<()> {
        for (source, flat, target) in &self.local {
            source.copy(&self.pack, fields, flat);
            target.copy(&self.unpack, fields, flat);
        }
        if self.sent.messages.is_empty() {
            return Ok(());
        }
        self.sent.copy(&self.pack, fields, &self.outbox);
        self.download.request(&self.outbox, self.sent.len);
        let (sends, receives) = (&self.sent.messages, &self.received.messages);
        self.download
            .receive(|packed| self.comm.exchange(sends, packed, receives, &mut self.arrived))?;
        self.upload.send(&self.arrived, &self.inbox)?;
        self.received.copy(&self.unpack, fields, &self.inbox);
        Ok(())
    }
}
