//! Tells whether a deck still states the problem that an earlier run was solving.

use super::schema::{Body, Deck, Legacy, Output, Parallel, Slice, Time};
use crate::error::{Context, Error, Result};
use crate::problem::{Problem, Walls};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;
use toml::Value;

/// Stands for an input whose copy is lost. Any file matches it, so that the rest is still compared.
const GONE: &str = "a file that is gone";

#[derive(Serialize, Deserialize)]
pub struct Fingerprint {
    /// The deck as run, and the CRC-32 of each file that it names.
    deck: String,
    inputs: BTreeMap<String, u32>,
    #[serde(skip)]
    mesh_follows_ranks: bool,
}

impl Fingerprint {
    pub fn of(problem: &Problem) -> Self {
        let inputs =
            problem.inputs.iter().map(|(name, bytes)| (name.clone(), crc32fast::hash(bytes)));
        let Problem { deck, mesh_follows_ranks, .. } = problem;
        Self {
            deck: deck.clone(),
            inputs: inputs.collect(),
            mesh_follows_ranks: *mesh_follows_ranks,
        }
    }

    /// That of a run's own deck, if `folder` has it.
    pub fn stored_in(folder: &Path, deck: &str) -> Option<Self> {
        let deck = std::fs::read_to_string(folder.join(deck)).ok()?;
        let inputs = super::inputs::copies_named_in(&deck).into_iter().filter_map(|name| {
            let checksum = crc32fast::hash(&std::fs::read(folder.join(&name)).ok()?);
            Some((name, checksum))
        });
        Some(Self { inputs: inputs.collect(), deck, mesh_follows_ranks: false })
    }

    /// Refuses a change to the physics of the run that `place` holds.
    pub fn check_against(&self, earlier: &Self, place: &Path) -> Result<()> {
        let (now, then) = (self.physics(place)?, earlier.physics(place)?);
        let [cells, earlier_cells] = [&now, &then].map(|deck| deck["mesh"].get("cells"));
        if let Some((cells, earlier_cells)) = cells.zip(earlier_cells)
            && self.mesh_follows_ranks
            && cells != earlier_cells
        {
            return Err(Error::input(format!(
                "mesh.cells_per_rank: makes {cells} cells on these ranks, but the run of {} has \
                 {earlier_cells}. To go on with other ranks, add --set 'mesh.cells={earlier_cells}'",
                place.display()
            )));
        }
        let Some((key, now, then)) = first_difference(String::new(), Some(&now), Some(&then))
        else {
            return Ok(());
        };
        let [now, then] =
            [now, then].map(|value| value.map_or("not set".to_owned(), Value::to_string));
        Err(Error::input(format!(
            "{key}: is {now}, but was {then} in the run of {}. A run that goes on may change only \
             its end, its probes, its bodies' `surface`, and the tables output, parallel and expect",
            place.display()
        )))
    }

    /// Those of its run, if that has bodies.
    pub fn walls(&self) -> Option<Walls> {
        self.as_run().ok().filter(Deck::has_bodies)?.scheme.walls
    }

    fn as_run(&self) -> Result<Deck, toml::de::Error> {
        let mut deck: Deck = toml::from_str(&self.deck)?;
        // Before format 3 there was no key, and no other kind.
        if deck.has_bodies() {
            deck.scheme.walls.get_or_insert(Walls::Mirror);
        }
        deck.fill_defaults("");
        Ok(deck)
    }

    fn physics(&self, place: &Path) -> Result<Value> {
        let cannot = format!("cannot read the deck of {}", place.display());
        let mut deck = self.as_run().or_input(&cannot)?;
        for file in deck.named_files() {
            let checksum = self.inputs.get(file);
            *file = checksum.map_or(GONE.to_owned(), |sum| format!("a file with CRC-32 {sum:08x}"));
        }
        let mut deck = deck.physics();
        (deck.time.end, deck.time.steps, deck.output) = Default::default();
        (deck.time.steady, deck.time.steady_window) = (None, None);
        Value::try_from(deck).or_input(&cannot)
    }
}

impl Deck {
    /// This deck without the keys that cannot change its result.
    pub fn physics(&self) -> Self {
        let legacy =
            self.legacy.clone().map(|legacy| Legacy { report: None, test_problem: None, ..legacy });
        let intervals = self.output.slice.iter().filter_map(|slice| slice.interval.clone());
        let output = Output {
            slice: intervals
                .map(|interval| Slice { interval: Some(interval), ..Slice::default() })
                .collect(),
            snapshot_interval: self.output.snapshot_interval.clone(),
            // The loads count as settled only from then on.
            mean_from: self.time.steady.as_ref().and(self.output.mean_from.clone()),
            ..Output::default()
        };
        Self {
            name: None,
            time: Time { wall_limit: None, ..self.time.clone() },
            probe: Vec::new(),
            body: self.body.iter().map(|body| Body { surface: None, ..body.clone() }).collect(),
            output,
            parallel: Parallel::default(),
            expect: None,
            legacy,
            ..self.clone()
        }
    }
}

/// Whether two problems must end in the same state.
pub fn have_one_result(a: &Problem, b: &Problem) -> bool {
    let physics =
        |problem: &Problem| toml::from_str(&problem.deck).map(|deck: Deck| deck.physics());
    a.inputs == b.inputs && physics(a).is_ok_and(|a| physics(b) == Ok(a))
}

type Difference<'a> = (String, Option<&'a Value>, Option<&'a Value>);

fn first_difference<'a>(
    key: String,
    a: Option<&'a Value>,
    b: Option<&'a Value>,
) -> Option<Difference<'a>> {
    let within =
        |part: &str| if key.is_empty() { part.to_owned() } else { format!("{key}.{part}") };
    match (a, b) {
        (Some(Value::Table(a)), Some(Value::Table(b))) => (a.keys().chain(b.keys()))
            .find_map(|part| first_difference(within(part), a.get(part), b.get(part))),
        (Some(Value::Array(a)), Some(Value::Array(b))) => {
            (0..a.len().max(b.len())).find_map(|index| {
                first_difference(within(&index.to_string()), a.get(index), b.get(index))
            })
        }
        (Some(_), Some(Value::String(file))) if file == GONE => None,
        _ => (a != b).then_some((key, a, b)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::deck::builtin;

    #[test]
    fn only_a_change_to_the_physics_changes_the_result() {
        let with = |setting: &str| {
            builtin::find("sod").unwrap().to_problem(&[setting.to_owned()]).unwrap()
        };
        let keeps = |setting| have_one_result(&with("name=plain"), &with(setting));
        assert!(
            ["parallel.tiles=[2,1]", "output.summary_every=3", "gas.gamma=1.4"]
                .into_iter()
                .all(keeps)
        );
        assert!(!["time.steps=3", "gas.gamma=1.5", "scheme.precision=f32"].into_iter().any(keeps));
    }
}
