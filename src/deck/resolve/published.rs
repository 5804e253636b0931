//! CloverLeaf's published test problems, and whether a deck still states the one that it names.

use crate::deck::answers;
use crate::mesh::Mesh;
use crate::problem::{Expectation, InitialState, Medium, Region, State, Timing, pressure};
use glam::DVec3;

const GAMMA: f64 = 1.4;
/// The density and the energy of the box's gas, and of that in its corner.
const GASES: [(f64, f64); 2] = [(0.2, 1.0), (1.0, 2.5)];
/// Decks round the time of a problem's last step by up to this share.
const TIME_TOLERANCE: f64 = 0.05;

struct TestProblem {
    number: i64,
    cells: &'static [i32],
    steps: u64,
    /// When those steps end, if any deck of it stops by the time.
    time: Option<f64>,
    kinetic_energy: f64,
}

const fn problem(
    number: i64,
    cells: &'static [i32],
    steps: u64,
    time: Option<f64>,
    kinetic_energy: f64,
) -> TestProblem {
    TestProblem { number, cells, steps, time, kinetic_energy }
}

const PUBLISHED: [TestProblem; 13] = [
    // UK-MAC's
    problem(1, &[10, 2], 75, Some(3.0), 1.82280367310258),
    problem(2, &[960; 2], 87, Some(0.503), 1.19316898756307),
    problem(3, &[960; 2], 2955, Some(15.5), 2.58984003503994),
    problem(4, &[3840; 2], 87, Some(0.126), 0.307475452287895),
    problem(5, &[3840; 2], 2955, Some(4.3), 4.85350315783719),
    problem(1, &[10, 2, 2], 75, Some(3.0), 3.64560737191257),
    // UoB-HPC's
    problem(168, &[3840; 2], 8, None, 0.02465082),
    problem(287, &[1920, 960], 87, Some(0.252), 0.6062609),
    problem(487, &[1920; 2], 87, Some(0.252), 0.6088288),
    // OPS's
    problem(2, &[96; 3], 87, None, 20.0546870878964),
    problem(3, &[96; 3], 2955, None, 0.37517221925665),
    problem(4, &[256; 3], 87, None, 17.9845165368889),
    problem(5, &[256; 3], 2955, None, 2.05018938455107),
];

/// The answer to test problem `number`. It warns if there is none, or this is another problem.
pub fn expectation(
    number: i64,
    mesh: &Mesh,
    medium: &Medium,
    initial: &InitialState,
    timing: &Timing,
    warnings: &mut Vec<String>,
) -> Option<Expectation> {
    let dim = mesh.dim;
    let is_it = |problem: &&TestProblem| (problem.number, problem.cells.len()) == (number, dim);
    let Some(problem) = PUBLISHED.iter().find(is_it) else {
        warnings.push(format!("{dim}D test problem {number} has no published answer to check"));
        return None;
    };
    let difference = (problem.other_mesh(mesh))
        .or_else(|| problem.other_gas(mesh, medium, &initial.states))
        .or_else(|| problem.other_end(timing));
    warnings.extend(difference.map(|difference| {
        format!(
            "this is not {dim}D test problem {number}, {difference}, so expect its check to fail; \
             remove `test_problem` to run unchecked"
        )
    }));
    // Problem 3 amplifies rounding: one bit of its initial energy moves the answer by 4e-4.
    let rtol = if (dim, number) == (2, 3) { 1e-3 } else { answers::USUAL };
    let value = problem.kinetic_energy;
    Some(Expectation { name: "kinetic_energy", value, rtol, test_problem: Some(number) })
}

impl TestProblem {
    /// The far corners of the domain and of the dense gas. Both start at the origin.
    fn corners(&self, mesh: &Mesh) -> [DVec3; 2] {
        let corners = match self.number {
            1 => [[10.0, 2.0, 2.0], [5.0, 2.0, 2.0]],
            _ => [[10.0; 3], [5.0, 2.0, 4.0]],
        };
        corners.map(|corner| DVec3::from(corner) * mesh.axes().as_dvec3())
    }

    fn other_mesh(&self, mesh: &Mesh) -> Option<String> {
        let [domain, _] = self.corners(mesh);
        let is_same = mesh.trim(mesh.cells) == self.cells
            && mesh.min == DVec3::ZERO
            && mesh.lengths().abs_diff_eq(domain, 1e-12);
        (!is_same).then(|| {
            format!("whose mesh has {:?} cells from 0 to {:?}", self.cells, mesh.trim(domain))
        })
    }

    fn other_gas(&self, mesh: &Mesh, medium: &Medium, states: &[State]) -> Option<String> {
        let [domain, corner] = self.corners(mesh);
        let has_gas = |(state, (density, energy)): (&State, (f64, f64))| {
            state.over(&states[0]).uniform_flow().is_some_and(|flow| {
                (flow.density, flow.velocity, flow.gamma) == (density, DVec3::ZERO, GAMMA)
                    && (flow.pressure / pressure(GAMMA, density, energy) - 1.0).abs() < 1e-12
            })
        };
        let is_same = matches!(states, [_, State { region: Region::Box { min, max }, .. }]
            if min.cmple(DVec3::ZERO).all() && max.min(domain) == corner);
        let is_plain = !medium.has_gravity() && !mesh.is_axisymmetric;
        (!(is_same && is_plain && states.iter().zip(GASES).all(has_gas))).then(|| {
            let [box_gas, corner_gas] = GASES;
            format!(
                "whose gas is at rest, with a density and energy of {corner_gas:?} from 0 to \
                 {:?} and {box_gas:?} elsewhere",
                mesh.trim(corner)
            )
        })
    }

    fn other_end(&self, timing: &Timing) -> Option<String> {
        let steps = timing.steps.unwrap_or(u64::MAX);
        let excess_time = self.time.zip(timing.end).map_or(1.0, |(time, end)| end / time - 1.0);
        let ends_early = steps < self.steps || excess_time < -TIME_TOLERANCE;
        let ends_late = steps > self.steps && excess_time > TIME_TOLERANCE;
        let time = self.time.map(|time| format!(", to a time of about {time}")).unwrap_or_default();
        (ends_early || ends_late).then(|| format!("which takes {} steps{time}", self.steps))
    }
}

#[cfg(test)]
mod tests {
    use crate::deck::{DeckText, builtin};

    #[test]
    fn each_published_problem_is_built_in_and_known() {
        for deck in builtin::all().filter(|deck| deck.text.contains("test_problem")) {
            let problem = deck.to_problem(&[]).unwrap();
            assert!(problem.warnings.is_empty(), "{:?}", problem.warnings);
            assert_eq!(problem.expectations.len(), 1, "{}", deck.origin);
        }
    }

    #[test]
    fn a_deck_that_was_edited_is_not_its_test_problem() {
        for (name, old, new, phrase) in [
            ("problem1_3d", "z_cells=2", "z_cells=8", "mesh has [10, 2, 2] cells"),
            ("problem2_3d", "zmax=10.0", "zmax=5.0", "to [10.0, 10.0, 10.0]"),
            ("problem2", "energy=2.5", "energy=3", "whose gas"),
            ("problem2", "xmax=5.0", "xmax=4.0", "from 0 to [5.0, 2.0]"),
            ("problem2", "energy=1.0", "energy=1.0 xvel=1", "at rest"),
            ("problem1", "end_time=3.0", "end_time=10", "takes 75 steps"),
            ("problem3", "end_time=16.0", "end_time=2", "about 15.5"),
            ("problem4_3d", "end_step=87", "end_step=10", "takes 87 steps"),
        ] {
            let text = builtin::find(name).unwrap().text.replace(old, new);
            let warnings = DeckText::built_in(name, &text, true).to_problem(&[]).unwrap().warnings;
            assert!(warnings.concat().contains(phrase), "{name}, {new}: {warnings:?}");
        }
    }
}
