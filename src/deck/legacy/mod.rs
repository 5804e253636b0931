//! Reads CloverLeaf's `clover.in` as the TOML deck that means the same.

mod numbers;
mod settings;
mod words;

use super::report::Source;
use super::schema::{self, Deck, RegionShape, Snapshots};
use super::value::Real;
use crate::error::Result;
use crate::mesh::AXIS_NAMES;
use settings::{Group, Settings};
use std::collections::HashMap;
use std::ops::Range;

/// Also notes in `source` which words set each key of the deck.
pub fn parse(source: &mut Source, warnings: &mut Vec<String>) -> Result<Deck> {
    let settings = Settings::read(source, warnings)?;
    let mut translator = Translator { dim: settings.dim, spans: HashMap::new() };
    let mut deck = translator.deck(&settings.run);
    for (&number, state) in &settings.states {
        match translator.state(number, state, deck.state.len()) {
            Some(state) => deck.state.push(state),
            None => warnings.push(source.render(
                state.span.clone(),
                &format!(
                    "state {number} paints nothing: it names no `geometry` that a {}D deck has",
                    settings.dim
                ),
            )),
        }
    }
    source.spans = translator.spans;
    Ok(deck)
}

struct Translator {
    dim: usize,
    spans: HashMap<String, Range<usize>>,
}

impl Translator {
    /// The value of the legacy key `old`, which becomes the key `new`.
    fn number(&mut self, group: &Group, old: &str, new: &str) -> Option<f64> {
        let (value, span) = group.numbers.get(old)?;
        self.spans.insert(new.to_owned(), span.clone());
        Some(*value)
    }

    fn real(&mut self, group: &Group, old: &str, new: &str, default: f64) -> Option<Real> {
        Some(self.number(group, old, new).unwrap_or(default).into())
    }

    /// The values of a family of keys such as `xmin`, `ymin` and `zmin`.
    fn vector<T>(
        &mut self,
        group: &Group,
        suffix: &str,
        new: &str,
        default: f64,
        convert: fn(f64) -> T,
    ) -> Option<Vec<T>> {
        let names = &AXIS_NAMES[..self.dim];
        let component =
            |(axis, name)| self.number(group, &format!("{name}{suffix}"), &format!("{new}.{axis}"));
        Some(
            names
                .iter()
                .enumerate()
                .map(component)
                .map(|value| convert(value.unwrap_or(default)))
                .collect(),
        )
    }

    fn deck(&mut self, run: &Group) -> Deck {
        let mut count =
            |old, new, default: f64| self.number(run, old, new).unwrap_or(default).max(0.0) as u64;
        let steps = count("end_step", "time.steps", 640_000.0).max(1);
        let output = schema::Output {
            summary_every: Some(count("summary_frequency", "output.summary_every", 10.0)),
            snapshot_every: Some(count("visit_frequency", "output.snapshot_every", 0.0))
                .filter(|&every| every > 0),
            snapshots: Some(Snapshots::None),
            ..Default::default()
        };
        let rise = if self.dim == 2 { 1.5 } else { 1.05 };
        Deck {
            mesh: schema::Mesh {
                cells: self.vector(run, "_cells", "mesh.cells", 10.0, |cells| cells as i64),
                min: self.vector(run, "min", "mesh.min", 0.0, Real::from),
                max: self.vector(run, "max", "mesh.max", 100.0, Real::from),
                ..Default::default()
            },
            time: schema::Time {
                end: self.real(run, "end_time", "time.end", 10.0),
                steps: Some(steps),
                initial_dt: self.real(run, "initial_timestep", "time.initial_dt", 0.1),
                max_dt: self.real(run, "max_timestep", "time.max_dt", 1.0),
                min_dt: Some(1e-7.into()),
                rise: self.real(run, "timestep_rise", "time.rise", rise),
                ..Default::default()
            },
            scheme: schema::Scheme {
                compat: Some(true),
                conserve_energy: Some(false),
                ..Default::default()
            },
            output,
            legacy: Some(schema::Legacy {
                painting: Some(true),
                timing: Some(true),
                floor: Some(1e-16.into()),
                negative_energy: Some(true),
                report: Some(true),
                test_problem: self
                    .number(run, "test_problem", "legacy.test_problem")
                    .map(|number| number as i64)
                    .filter(|&number| number > 0),
            }),
            ..Default::default()
        }
    }

    /// The state that comes `index`th in the deck, unless its geometry paints nothing.
    fn state(&mut self, number: i64, group: &Group, index: usize) -> Option<schema::State> {
        let key = |name: &str| format!("state.{index}.{name}");
        let mut vector = |suffix, name| self.vector(group, suffix, &key(name), 0.0, Real::from);
        let mut state = schema::State { velocity: vector("vel", "velocity"), ..Default::default() };
        if number != 1 {
            state.shape = Some(group.geometry?);
        }
        match state.shape {
            Some(RegionShape::Box) => {
                (state.min, state.max) = (vector("min", "min"), vector("max", "max"))
            }
            Some(RegionShape::Ball) => {
                state.center = vector("min", "center");
                state.radius = self.real(group, "radius", &key("radius"), 0.0);
            }
            Some(_) => state.point = vector("min", "point"),
            None => {}
        }
        state.density = self.real(group, "density", &key("density"), 0.0);
        state.energy = self.real(group, "energy", &key("energy"), 0.0);
        self.spans.insert(format!("state.{index}"), group.span.clone());
        Some(state)
    }
}
