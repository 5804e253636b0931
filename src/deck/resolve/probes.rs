//! The deck's `[[probe]]`s: points and lines, which stand still or ride on a body.

use super::Faults;
use super::bodies::DEEPEST;
use super::entry::{Entry, entry};
use super::scope::{Checked, Scope, given};
use crate::deck::schema::{self, Deck};
use crate::error::did_you_mean;
use crate::mesh::Mesh;
use crate::problem::{Body, Probe};
use glam::DVec3;
use std::collections::{HashMap, HashSet};

/// The queued samples of this many fit any adapter's largest binding.
const MOST_PROBES: usize = 8_000;

/// The probes of each entry. Those on bodies have yet to be [mounted](mount).
pub fn entries(
    root: &Scope,
    deck: &Deck,
    mesh: &Mesh,
    faults: &mut Faults,
) -> Option<Vec<Vec<Probe>>> {
    let counts = deck.probe.iter().map(|probe| probe.count.unwrap_or(1));
    faults.keep(root.at("probe").require(
        counts.fold(0, usize::saturating_add) <= MOST_PROBES,
        format_args!("a deck may have at most {MOST_PROBES} probes, with each point of a line"),
    ))?;
    // A fault in it is that of `[output]`.
    let common = root.entry("", deck.output.reference_pressure.as_ref()).real().ok();
    let mut names = HashSet::new();
    faults.keep_all(deck.probe.iter().enumerate().map(|(index, probe)| {
        let scope = root.at("probe").at(index);
        let reference = entry!(scope, probe.reference_pressure).optional(Entry::real)?.or(common);
        let probes = points(&scope, probe)?.into_iter().map(|(name, position, key)| {
            let cause = format_args!("another probe is called `{name}` too");
            scope.at("name").require(names.insert(name.clone()), cause)?;
            let point = Probe {
                name,
                position: position.into(),
                body: probe.body.clone(),
                reference_pressure: reference.unwrap_or(0.0),
                has_reference: reference.is_some(),
                carrier: None,
            };
            let may_be_inside = point.body.is_some() || point.place(mesh, None).is_some();
            scope.at(key).require(may_be_inside, "lies outside the mesh").map(|()| point)
        });
        probes.collect()
    }))
}

/// Each one's name and position, and the key to blame for that.
fn points(scope: &Scope, probe: &schema::Probe) -> Checked<Vec<(String, DVec3, &'static str)>> {
    let name = entry!(scope, probe.name).label()?;
    let Some(&key_of_a_line) = given!(probe: from, to, count).first() else {
        return Ok(vec![(name.to_owned(), entry!(scope, probe.position).vector()?, "position")]);
    };
    scope.at_most_one(&[given!(probe: position), vec![key_of_a_line]].concat())?;
    let (from, to) = (entry!(scope, probe.from).vector()?, entry!(scope, probe.to).vector()?);
    let count = *entry!(scope, probe.count).required()?;
    scope.at("count").require(count >= 2, "a line needs at least 2 points")?;
    let point = |number: usize| {
        let position = match number + 1 < count {
            true => from + (to - from) * number as f64 / (count - 1) as f64,
            false => to,
        };
        (format!("{name}.{number}"), position, if number == 0 { "from" } else { "to" })
    };
    Ok((0..count).map(point).collect())
}

/// All probes, with each that names a body given to it.
pub fn mount(
    root: &Scope,
    entries: Vec<Vec<Probe>>,
    (mesh, bodies): (&Mesh, &[Body]),
    warnings: &mut Vec<String>,
    faults: &mut Faults,
) -> Option<Vec<Probe>> {
    let has_riders = entries.iter().flatten().any(|probe| probe.body.is_some());
    let names = || bodies.iter().filter(|_| has_riders).map(|body| body.name.as_str());
    let ids: HashMap<_, _> = names().zip(0..).collect();
    let mounted = entries.into_iter().enumerate().map(|(index, mut probes)| {
        let (scope, Some(name)) = (root.at("probe").at(index), probes[0].body.clone()) else {
            return Ok(probes);
        };
        let id: usize = *ids.get(name.as_str()).ok_or_else(|| {
            scope.at("body").fault(format!("no body is called `{name}`{}", did_you_mean(&name, names())))
        })?;
        probes.iter_mut().for_each(|probe| probe.carrier = Some(id));
        if let Some(outside) = probes.iter().find(|probe| probe.starting_place(mesh, bodies).is_none()) {
            let cause = format!(
                "`{}` starts outside the mesh, since its position is in the coordinates of `{name}`",
                outside.name
            );
            scope.require(bodies[id].moves(), &cause)?;
            warnings.push(format!("the probe {cause}"));
        }
        let is_buried = |probe: &&Probe| {
            bodies[id].shape.distance(DVec3::from(probe.position) / mesh.greatest_width()).0 < -DEEPEST
        };
        warnings.extend(probes.iter().find(is_buried).map(|probe| {
            format!("the probe `{}` is inside `{name}`, where there is no gas", probe.name)
        }));
        Ok(probes)
    });
    faults.keep_all(mounted).map(|entries| entries.concat())
}
