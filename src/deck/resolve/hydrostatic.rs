//! States with `hydrostatic = true`, which rest under gravity.

use super::scope::{Checked, Scope, given};
use crate::deck::schema;
use crate::mesh::{AXIS_NAMES, Mesh};
use crate::problem::{InitialState, Layers, Medium, Region, Side, SideKind, Thermal};
use itertools::Itertools;
use std::sync::Arc;

/// Every rank weighs each layer, with each state that may lie in it.
const MOST_LAYERS: usize = 1 << 26;

/// Gives them one pressure, which bears their weight along the line through the domain's middle.
pub fn build(
    scope: &Scope,
    written: &[schema::State],
    initial: &mut InitialState,
    mesh: &Mesh,
    medium: &Medium,
) -> Checked<()> {
    let resting = written.iter().positions(|state| state.hydrostatic == Some(true)).collect_vec();
    let Some(&first) = resting.first() else { return Ok(()) };
    let key = scope.at(first).at("hydrostatic");
    key.require(first == 0, "needs the first state to be hydrostatic too")?;
    let axis = (0..3).filter(|&axis| medium.gravity[axis] != 0.0).exactly_one().map_err(|_| {
        key.fault(
            "needs a gas.gravity that lies along one axis; otherwise give `pressure` as a formula",
        )
    })?;

    key.require(
        mesh.cells[axis] as usize * resting.len() <= MOST_LAYERS,
        format_args!("the limit is {MOST_LAYERS} for such states times the cells along gravity"),
    )?;

    for &index in &resting {
        let (scope, state) = (scope.at(index), &written[index]);
        scope.only(&given!(state: shock, total_mass, total_energy), &[], "a hydrostatic state")?;
        if index > 0 {
            scope.only(
                &given!(state: pressure, energy),
                &[],
                "a hydrostatic state after the first",
            )?;
        }
    }

    let thermal = initial.states[0].thermal.as_ref().expect("the first state omits nothing");
    key.require(
        !(0..3).any(|other| other != axis && thermal.uses(other)),
        "reads the pressure at one place, so that may not vary across a layer; paint a disturbance \
         with a later state",
    )?;

    let middle = Region::Everywhere.deepest_cell(mesh);
    let line = (0..mesh.cells[axis]).map(|layer| {
        let mut cell = middle;
        cell[axis] = layer;
        cell
    });
    let mut densities = vec![0.0; mesh.cells[axis] as usize];
    for &index in &resting {
        let (scope, state) = (scope.at(index), &initial.states[index]);
        let covers = |&(cell, _): &_| state.region.covers_cell(mesh, initial.painting, cell);
        let covered = line.clone().zip(&mut densities).filter(covers).collect_vec();
        scope.require(
            !covered.is_empty(),
            "is hydrostatic, so it must be a layer across the middle of the domain",
        )?;
        for ((cell, density), formula) in covered.into_iter().zip(state.density.iter().cycle()) {
            *density = formula.at(mesh.cell_center(cell).as_ref());
        }
    }

    let (gravity, mut top) = (medium.gravity[axis], mesh.cell_center(middle));
    top[axis] = mesh.min[axis] + if gravity < 0.0 { mesh.lengths()[axis] } else { 0.0 };
    let at_top = initial.states[0].flow_at(top).map_or(f64::NAN, |flow| flow.pressure);
    key.require(
        at_top > 0.0 && at_top.is_finite(),
        format_args!(
            "needs a positive pressure at the top, {:?}, but it is {at_top:?}",
            mesh.trim(top)
        ),
    )?;
    let layers = Arc::new(Layers::new(mesh, axis, gravity, &densities, at_top));
    for index in resting {
        initial.states[index].thermal = Some(Thermal::Hydrostatic(layers.clone()));
    }
    Ok(())
}

/// Refuses sides that cannot hold gas up.
pub fn check_sides(
    root: &Scope,
    initial: &InitialState,
    sides: &[[Side; 2]; 3],
    mesh: &Mesh,
    medium: &Medium,
) -> Checked<()> {
    if let Some(Thermal::Hydrostatic(layers)) = &initial.states[0].thermal {
        root.at("state.0.hydrostatic").require(
            !mesh.periodic.test(layers.axis),
            "cannot hold up gas that falls through periodic sides",
        )?;
    }
    let heights = (0..3).filter(|&axis| medium.gravity[axis] != 0.0 && !mesh.periodic.test(axis));
    for (height, side) in heights.cartesian_product(sides.iter().flatten()) {
        let far_fields = side.parts.iter().filter(|part| part.kind == SideKind::Open);
        let mut far_fields = far_fields.filter_map(|part| part.gas.as_ref());
        root.at("boundary").require(
            height == side.axis || far_fields.all(|gas| gas.pressure_uses(height)),
            format_args!(
                "the far field of {} has one pressure at every {}, so it cannot rest under \
                 gas.gravity; make the first state hydrostatic, or give the side a `pressure` in height",
                side.name(),
                AXIS_NAMES[height]
            ),
        )?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::deck::builtin;

    #[test]
    fn a_first_state_cannot_both_rest_and_be_shocked() {
        let state = "state=[{ hydrostatic = true, shock = { mach = 2, direction = [1, 0] } }]";
        let settings = ["gas.gravity=[0,-1]", state].map(String::from);
        let error = builtin::find("sod").unwrap().to_problem(&settings).err().unwrap();
        assert!(error.message.contains("state.0.shock: a hydrostatic state does not"), "{error}");
    }
}
