//! What `scheme.compat` needs of the rest of its deck, which is to ask for nothing that CloverLeaf lacks.

use super::Faults;
use super::scope::Scope;
use crate::deck::schema::Deck;
use crate::mesh::Mesh;
use crate::problem::{Medium, Side, SideKind};

pub fn check(
    root: &Scope,
    deck: &Deck,
    mesh: &Mesh,
    sides: &[[Side; 2]; 3],
    medium: &Medium,
    faults: &mut Faults,
) {
    let key = root.at("scheme.compat");
    faults.keep(key.require(
        sides.iter().flatten().all(|side| side.is(SideKind::Wall)) && !deck.has_bodies(),
        "needs every side to be a wall, and no bodies; set it to false",
    ));
    let features = [
        (mesh.is_axisymmetric, "an axisymmetric mesh"),
        (medium.has_gravity(), "gas.gravity"),
        (medium.has_tracer, "a `tracer`"),
        (medium.has_several_gases, "a state's own `gamma`"),
        (medium.remaps_by_volume, "scheme.remap_energy_by = \"volume\""),
    ];
    if let Some((_, feature)) = features.into_iter().find(|&(is_used, _)| is_used) {
        faults.0.push(key.fault(format_args!("cannot be used with {feature}; set it to false")));
    }
}
