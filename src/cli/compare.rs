//! `cloverleaf-rs compare`.

use super::print;
use crate::compare;
use crate::error::{Error, Exit, Result};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A run's folder, or its summary.json, one of its CSV files or one of its snapshots
    a: PathBuf,
    /// Another of the same kind
    b: PathBuf,
    /// The difference allowed, as a share of the largest magnitude of each quantity
    #[arg(long, value_name = "X", default_value = "0")]
    #[arg(value_parser = tolerance, allow_negative_numbers = true)]
    rtol: f64,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|rtol| (0.0..f64::INFINITY).contains(rtol))
        .ok_or("needs a number, 0 or more")
}

pub fn run(&Arguments { ref a, ref b, rtol }: &Arguments) -> Result<()> {
    let comparison = compare::paths([a, b], rtol)?;
    let (a, b, differences) = (a.display(), b.display(), comparison.differences());
    if !differences.is_empty() {
        let message = format!("{a} and {b} differ:\n  {}", differences.join("\n  "));
        return Err(Error::new(Exit::CheckFailed, message));
    }
    let (values, gap) = (comparison.values, comparison.widest_gap());
    let closeness = if gap == 0.0 { "exactly".to_owned() } else { format!("to {gap:.1e}") };
    print(format!("{a} and {b} agree {closeness}, in {values} values.\n"))
}
