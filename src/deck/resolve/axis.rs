//! What an axisymmetric mesh needs of the rest of its deck.

use super::scope::{Checked, Scope};
use crate::deck::schema::Deck;
use crate::mesh::Mesh;
use crate::problem::{Medium, Side, SideKind};

/// A step reads this many layers of ghosts, which beyond an open inner side must still have a radius.
const CLEAR_OF_AXIS: f64 = 8.0;
/// In cells, for the rounding of their width.
const SLACK: f64 = 1e-9;

pub fn check(
    root: &Scope,
    deck: &Deck,
    mesh: &Mesh,
    sides: &[[Side; 2]; 3],
    medium: &Medium,
) -> Checked<()> {
    if !mesh.is_axisymmetric {
        return Ok(());
    }
    root.at("mesh.geometry").require(
        mesh.dim == 2,
        "an axisymmetric mesh has two axes, x along the axis and y the radius",
    )?;
    root.at("mesh.min.1").require(mesh.min.y >= 0.0, "is a radius, so it cannot be negative")?;
    root.at("boundary").require(!mesh.periodic.y, "y is the radius, so it cannot be periodic")?;
    root.at("boundary").require(
        sides[1][0].is(SideKind::Wall) || mesh.min.y >= (CLEAR_OF_AXIS - SLACK) * mesh.width.y,
        format_args!(
            "the side y_min must be a wall if it is the axis, or within {CLEAR_OF_AXIS} cells of it; \
             add `y_min = \"wall\"`"
        ),
    )?;
    root.at("gas.gravity.1")
        .require(medium.gravity.y == 0.0, "in an axisymmetric mesh, gravity must lie along x")?;
    root.at("cloud").require(
        deck.cloud.is_empty(),
        "an axisymmetric mesh cannot have clouds, whose members would be rings",
    )
}

#[cfg(test)]
mod tests {
    use crate::deck::builtin;

    #[test]
    fn an_inner_side_may_be_open_from_eight_cells_out_however_they_round() {
        for (first, cells, width) in [(8, 7, 0.7), (8, 70, 1.1), (7, 7, 0.7)] {
            let mesh = format!(
                "mesh={{ geometry = 'axisymmetric', cells = [4, {cells}], \
                 min = [0, '{first} * {width}'], max = [1, '({first} + {cells}) * {width}'] }}"
            );
            let settings = [mesh, "boundary.y_min=open".to_owned()];
            assert_eq!(builtin::find("sod").unwrap().to_problem(&settings).is_ok(), first == 8);
        }
    }
}
