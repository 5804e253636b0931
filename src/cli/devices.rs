//! `cloverleaf-rs devices`.

use super::{arguments::DeviceArgument, say};
use crate::comm::Comm;
use crate::driver::VARIANTS;
use crate::error::{Error, Exit, Result};
use crate::gpu::{Adapter, AdapterInfo};
use crate::problem::Precision;
use bytesize::ByteSize;
use itertools::Itertools;

#[derive(clap::Args)]
pub struct Arguments {
    /// Run every variant of the kernels on small problems with known answers, on each rank's adapter
    #[arg(long)]
    check: bool,
    /// Check only the variants whose names hold this text, such as 2D or body
    #[arg(long, value_name = "TEXT", requires = "check", value_parser = part_of_a_variant)]
    only: Option<String>,
    /// Choose the adapters, and check them, for this precision
    #[arg(long, value_name = "BITS", default_value = "f64")]
    precision: Precision,
    #[command(flatten)]
    device: DeviceArgument,
}

fn part_of_a_variant(text: &str) -> Result<String, String> {
    let names = || VARIANTS.iter().map(|variant| variant.name);
    match names().any(|name| name.contains(text)) {
        true => Ok(text.to_owned()),
        false => Err(format!("the variants are {}", names().join(", "))),
    }
}

pub fn run(arguments: &Arguments, comm: &Comm) -> Result<Exit> {
    let listing =
        Adapter::all().iter().map(|adapter| &adapter.info).enumerate().map(describe).join("\n");
    let listings = comm.gather(&(comm.node_rank == 0).then_some(listing))?;
    let tell = |text: &str| comm.is_root().then(|| say(text));
    for (rank, listing) in listings.iter().enumerate() {
        listing
            .iter()
            .for_each(|listing| _ = tell(&format!("The node of rank {rank} has:\n{listing}")));
    }
    let adapter = arguments.device.choice().adapter_for(comm, arguments.precision)?;
    for (rank, taken) in
        comm.gather(&(adapter.index, adapter.info.name.clone()))?.iter().enumerate()
    {
        tell(&format!("Rank {rank} takes adapter {}: {}", taken.0, taken.1));
    }
    adapter.crowding.iter().for_each(|warning| _ = tell(&format!("warning: {warning}")));
    if !arguments.check {
        return Ok(Exit::Finished);
    }

    let mut wrong = Vec::new();
    let part = arguments.only.as_deref().unwrap_or_default();
    for variant in VARIANTS.iter().filter(|variant| variant.name.contains(part)) {
        let faults = comm.gather(&variant.check(&adapter).err())?.into_iter().enumerate();
        let faults =
            faults.filter_map(|(rank, fault)| Some(format!("WRONG on rank {rank}: {}", fault?)));
        let faults = faults.collect_vec();
        wrong.extend(faults.first().map(|_| variant.name));
        tell(&format!(
            "{:32}{}",
            variant.name,
            if faults.is_empty() { "ok".to_owned() } else { faults.join("; ") }
        ));
    }
    if wrong.is_empty() {
        return Ok(Exit::Finished);
    }
    let message =
        format!("these kernels give wrong answers with this driver: {}", wrong.join(", "));
    Err(Error::new(Exit::CheckFailed, message).on_all_ranks())
}

fn describe((index, info): (usize, &AdapterInfo)) -> String {
    let lacks = match info.lacks.join(" and ") {
        nothing if nothing.is_empty() => nothing,
        lacks => format!("\n    lacks {lacks}"),
    };
    format!(
        "  adapter {index}: {} ({})\n    driver {}\n    largest binding {}, largest buffer {}, \
         workgroup memory {}{lacks}",
        info.name,
        if info.is_software { "software".to_owned() } else { format!("GPU {}", info.pci_address) },
        info.driver,
        ByteSize(info.largest_binding),
        ByteSize(info.largest_buffer),
        ByteSize(info.workgroup_bytes.into()),
    )
}
