//! The deck's `[[body]]`s and `[[cloud]]`s.

mod clouds;
mod fixed;
mod header;
mod members;
mod motion;
mod path;
mod placement;
mod revolution;
mod scene;
mod shapes;
mod thickness;

pub use motion::trial_times;
pub use scene::DEEPEST;

use super::Faults;
use super::entry::entry;
use super::scope::{Checked, Scope, given};
use super::settings;
use crate::deck::inputs::Inputs;
use crate::deck::schema::{self, BodyShape, Deck};
use crate::mesh::Mesh;
use crate::problem::{Body, CellFrame, FixedSolid, Side, SideKind, Wall, Walls};
use glam::DVec3;
use scene::Scene;
use std::collections::HashSet;
use std::sync::Arc;
use thickness::Verdict;

const MOST_BODIES: usize = 1_000_000;
/// The halo grows with this ratio of a cell's widths.
const MOST_ELONGATED: f64 = 8.0;
const MOST_WARNINGS: usize = 5;

struct Reader<'a> {
    frame: CellFrame,
    walls: Walls,
    is_axisymmetric: bool,
    inputs: &'a Inputs,
    /// When the run ends, if the deck says and that is after its start.
    end: Option<f64>,
    scene: Scene,
    names: HashSet<String>,
    /// Of walls that the gas will not meet as drawn. No number of lesser warnings may hide these.
    wall_warnings: Vec<String>,
    warnings: Vec<String>,
}

/// `gas_places` are points that the deck means to be in the gas, each with what it is called.
pub fn bodies(
    root: &Scope,
    deck: &Deck,
    mesh: &Mesh,
    inputs: &Inputs,
    gas_places: impl Iterator<Item = (String, DVec3)>,
    warnings: &mut Vec<String>,
    faults: &mut Faults,
) -> Option<(Vec<Body>, Vec<FixedSolid>)> {
    let is_compact =
        !deck.has_bodies() || mesh.greatest_width() <= MOST_ELONGATED * mesh.least_width();
    faults.keep(root.at("mesh.cells").require(
        is_compact,
        format_args!("with bodies, cells may be at most {MOST_ELONGATED} times as long as wide"),
    ))?;
    faults.keep(root.at("body").require(
        deck.body.len() <= MOST_BODIES,
        format_args!("a deck may have at most {MOST_BODIES} bodies"),
    ))?;
    let frame = CellFrame::of(mesh);
    let mut reader = Reader {
        frame,
        walls: deck.scheme.walls.unwrap_or(Walls::Conservative),
        is_axisymmetric: mesh.is_axisymmetric,
        inputs,
        end: settings::end(root, deck).filter(|&end| end > 0.0),
        scene: Scene::new(frame),
        names: HashSet::new(),
        wall_warnings: Vec::new(),
        warnings: Vec::new(),
    };
    let singles = deck.body.iter().enumerate().map(|(index, body)| ("body", index, body));
    let clouds = deck.cloud.iter().enumerate().map(|(index, cloud)| ("cloud", index, cloud));
    faults.keep_all(singles.chain(clouds).map(|(table, index, body)| {
        let scope = root.at(table).at(index);
        let name = entry!(scope, body.name).label()?;
        if table == "body" {
            reader.single(&scope, body, name)
        } else {
            reader.cloud(&scope, body, name)
        }
    }))?;
    let groups = reader.scene.fixed_groups().into_iter();
    let solids = faults.keep_all(groups.map(|members| reader.fixed_solid(root, members)))?;
    let buried = gas_places.filter_map(|(place, position)| {
        Some(format!(
            "{place} is inside `{}`, where there is no gas",
            reader.scene.holder(position)?.name
        ))
    });
    warnings.extend(first_few(reader.wall_warnings, "bodies' walls"));
    warnings.extend(first_few(reader.warnings, "bodies"));
    warnings.extend(first_few(buried, "places inside bodies"));
    Some((reader.scene.bodies, solids.into_iter().flatten().collect()))
}

/// Warnings for the first free bodies that start inside a wall, and can fall out by it, and for the
/// openings that they cannot leave by.
pub fn unheld(bodies: &[Body], sides: &[[Side; 2]; 3], mesh: &Mesh) -> Vec<String> {
    let frame = CellFrame::of(mesh);
    let walls = Wall::among(sides, &frame);
    let warning = |body| walls.iter().find_map(|wall| wall.warning(body, &frame));
    let has_free_body = bodies.iter().any(Body::is_free);
    let grilles = sides
        .iter()
        .flatten()
        .filter(|side| has_free_body && side.has(SideKind::Wall) && side.has_gas());
    let grilles = grilles.map(|side| {
        format!(
            "the side {} is partly a wall, so free bodies bounce off all of it, its openings too",
            side.name()
        )
    });
    first_few(bodies.iter().filter_map(warning), "bodies inside sides").chain(grilles).collect()
}

/// The first `warnings`, and a line to say so if there are more.
fn first_few(
    warnings: impl IntoIterator<Item = String>,
    subject: &str,
) -> impl Iterator<Item = String> {
    let mut shown: Vec<_> = warnings.into_iter().take(MOST_WARNINGS + 1).collect();
    if let Some(last) = shown.get_mut(MOST_WARNINGS) {
        *last = format!("there are more warnings about {subject} than these {MOST_WARNINGS}");
    }
    shown.into_iter()
}

impl Reader<'_> {
    fn single(&mut self, scope: &Scope, body: &schema::Body, name: &str) -> Checked<()> {
        scope.only(
            &given!(body: count, min, max, seed, stl_file),
            &[],
            "a body that is not a cloud",
        )?;
        entry!(scope, body.position).required()?;
        let mut placed = Body { name: name.to_owned(), ..self.unnamed(scope, body, "file", name)? };
        if self.is_axisymmetric {
            revolution::revolve(scope, body, &mut placed, &self.frame)
                .map_err(|fault| fault.about(name))?;
        }
        // A fixed body may turn out to be part of a thicker solid.
        if placed.moves() {
            self.heed(
                thickness::of_body(&placed, &self.frame, self.walls),
                scope,
                &format!("`{name}`"),
            )?;
        }
        self.add(placed).map_err(|cause| scope.fault(cause))
    }

    /// The body that a cloud's keys describe, at the origin.
    fn template(
        &mut self,
        scope: &Scope,
        body: &schema::Body,
        stl_key: &str,
        name: &str,
    ) -> Checked<Body> {
        let template = self.unnamed(scope, body, stl_key, name)?;
        self.heed(
            thickness::of_shape(&template.shape, &self.frame, self.walls),
            scope,
            &format!("`{name}`"),
        )?;
        Ok(template)
    }

    fn unnamed(
        &mut self,
        scope: &Scope,
        body: &schema::Body,
        stl_key: &str,
        name: &str,
    ) -> Checked<Body> {
        let shape = shapes::shape(scope, body, stl_key, self.frame.unit, self.inputs)
            .map_err(|fault| fault.about(name))?;
        let overhang =
            (body.shape == Some(BodyShape::Stl)).then(|| placement::overhang(&shape, &self.frame));
        self.warnings.extend(overhang.flatten().map(|warning| format!("`{name}` {warning}")));
        let body =
            motion::body(scope, body, Arc::new(shape), self.frame.unit, self.end.unwrap_or(0.0))
                .map_err(|fault| fault.about(name))?;
        let release = body.inertia().and_then(|inertia| inertia.release);
        if release.zip(self.end).is_some_and(|(release, end)| release >= end) {
            self.warnings.push(format!("`{name}` is not released by time.end"));
        }
        Ok(body)
    }

    fn heed(&mut self, verdict: Verdict, scope: &Scope, subject: &str) -> Checked<()> {
        let warning = verdict.map_err(|cause| scope.fault(format!("{subject} {cause}")))?;
        self.wall_warnings.extend(warning.map(|warning| format!("{subject} {warning}")));
        Ok(())
    }

    fn add(&mut self, body: Body) -> Result<(), String> {
        let name = &body.name;
        if !self.names.insert(name.clone()) {
            return Err(format!("another body is called `{name}` too"));
        }
        placement::check_position(&body, &self.frame)
            .map_err(|cause| format!("`{name}` {cause}"))?;
        if self.warnings.len() <= MOST_WARNINGS {
            let absence = self.end.and_then(|end| placement::absence(&body, &self.frame, end));
            self.warnings.extend(absence.map(|warning| format!("`{name}` {warning}")));
        }
        if let Some(other) =
            self.scene.overlapped(&body, |other| body.inertia().or(other.inertia()).is_some())
        {
            return Err(format!(
                "`{name}` overlaps `{}` at the start, which a free body may not",
                other.name
            ));
        }
        self.scene.add(body);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::deck::DeckText;

    #[test]
    fn many_warnings_are_cut_short_openly_and_hide_no_leak() {
        let warnings = |held: usize| {
            let mut deck = "mesh = { cells = [80, 20], max = [80, 20] }\ntime.end = 1
                state = [{ density = 1, pressure = 1 }]
                [[body]]\nshape = 'ball'\nradius = 1.75\nposition = [75, 10]\n"
                .to_owned();
            for x in (1..=held).map(|number| 10 * number) {
                deck += &format!(
                    "[[body]]\nshape = 'ball'\nradius = 3\nposition = [{x}, 10]
                    motion = 'free'\ndensity = 1\nrelease = 2\n"
                );
            }
            DeckText::built_in("deck", &deck, false).to_problem(&[]).unwrap().warnings
        };
        let [five, six] = [5, 6].map(warnings);
        assert!(five.len() == 6 && five[0].contains("some gas leaks"), "{five:?}");
        assert_eq!(six[..6], five);
        assert_eq!(six[6..], ["there are more warnings about bodies than these 5"]);
    }
}
