//! `cloverleaf-rs decks` and `convert`, which print decks.

use super::{print, warn};
use crate::deck::{DeckText, builtin};
use crate::error::{Error, Result, did_you_mean};
use std::path::Path;

pub fn show(name: Option<&str>) -> Result<()> {
    let Some(name) = name else {
        let line = |deck: DeckText| format!("{:16}{}\n", deck.origin, deck.description());
        return print(builtin::all().map(line).collect::<String>());
    };
    let deck = builtin::find(name).map(|deck| deck.text.into_bytes());
    print(deck.or_else(|| builtin::file(name).map(Vec::from)).ok_or_else(|| {
        let suggestion = did_you_mean(name, builtin::names().iter().map(String::as_str));
        Error::input(format!("there is no built-in deck `{name}`{suggestion}"))
    })?)
}

pub fn convert(deck: &Path) -> Result<()> {
    let deck = DeckText::find(deck)?;
    if !deck.is_legacy {
        return Err(Error::input(format!("{} is a TOML deck already", deck.origin)));
    }
    let problem = deck.to_problem(&[])?;
    problem.warnings.iter().for_each(|warning| warn(warning));
    print(problem.deck)
}
