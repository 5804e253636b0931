//! Device timers round each launch and copy, for `--profile`.

use super::{Buffer, Download, Gpu};
use crate::error::{Error, Result};
use std::collections::BTreeMap;
use wgpu::BufferUsages;

pub(super) const FEATURES: wgpu::Features = wgpu::Features::TIMESTAMP_QUERY
    .union(wgpu::Features::TIMESTAMP_QUERY_INSIDE_PASSES)
    .union(wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);
const STAMPS_PER_SET: usize = wgpu::QUERY_SET_MAX_QUERIES as usize;

/// Time spent under one name.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
pub struct Tally {
    pub seconds: f64,
    pub calls: u64,
}

pub type Tallies = BTreeMap<String, Tally>;

impl Tally {
    pub fn add(&mut self, seconds: f64) {
        self.seconds += seconds;
        self.calls += 1;
    }
}

/// The timers that have been recorded but not yet read.
#[derive(Default)]
pub(super) struct Pending {
    sets: Vec<wgpu::QuerySet>,
    names: Vec<&'static str>,
}

impl Gpu {
    /// Where to write the two stamps round work called `name`, if work is being timed.
    pub(super) fn next_timer(&self, name: &'static str) -> Option<(wgpu::QuerySet, u32)> {
        let mut pending = self.0.timers.borrow_mut();
        let Pending { sets, names } = pending.as_mut()?;
        let stamp = 2 * names.len();
        names.push(name);
        if stamp / STAMPS_PER_SET == sets.len() {
            let count = STAMPS_PER_SET as u32;
            sets.push(self.0.device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count,
            }));
        }
        Some((sets[stamp / STAMPS_PER_SET].clone(), (stamp % STAMPS_PER_SET) as u32))
    }
}

/// Times all work on a device from when it is made.
pub struct DeviceTimers {
    stamps: Buffer<u64>,
    download: Download<u64>,
    pub tallies: Tallies,
}

impl DeviceTimers {
    pub fn start(gpu: &Gpu) -> Result<Self> {
        if !gpu.0.device.features().contains(FEATURES) {
            return Err(Error::input(format!(
                "--profile needs timers, which {} lacks",
                gpu.adapter().info.name
            )));
        }
        let stamps = Buffer::with_usage(
            gpu,
            STAMPS_PER_SET,
            BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC,
        )?;
        let timers =
            Self { stamps, download: Download::new(gpu, STAMPS_PER_SET)?, tallies: Tallies::new() };
        gpu.0.timers.replace(Some(Pending::default()));
        Ok(timers)
    }

    /// Waits for the work so far, and adds it to the tallies.
    pub fn collect(&mut self) -> Result<()> {
        let gpu = self.stamps.gpu.clone();
        // With the timers away, reading them is not timed.
        let Pending { sets, names } = gpu.0.timers.take().unwrap_or_default();
        let tick_seconds = f64::from(gpu.0.queue.get_timestamp_period()) * 1e-9;
        for (set, names) in sets.iter().zip(names.chunks(STAMPS_PER_SET / 2)) {
            gpu.encode(|encoder| {
                encoder.resolve_query_set(set, 0..2 * names.len() as u32, &self.stamps.raw, 0)
            });
            let stamps = self.download.fetch(&self.stamps, 2 * names.len())?;
            for (name, [start, end]) in names.iter().zip(stamps.as_chunks().0) {
                self.tallies
                    .entry((*name).to_owned())
                    .or_default()
                    .add(end.saturating_sub(*start) as f64 * tick_seconds);
            }
        }
        gpu.0.timers.replace(Some(Pending { sets, names: Vec::new() }));
        Ok(())
    }
}
