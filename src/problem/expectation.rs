//! Final values that a run is checked against.

#[derive(Clone, Copy)]
pub struct Expectation {
    /// Its key in `[expect]`.
    pub name: &'static str,
    pub value: f64,
    pub rtol: f64,
    /// Set if the value is this published problem's.
    pub test_problem: Option<i64>,
}

impl Expectation {
    /// The answer to one of CloverLeaf's test problems. 1 to 5 are UK-MAC's, the others UoB-HPC's.
    pub fn published(dim: usize, test_problem: i64) -> Option<Self> {
        let value = match (dim, test_problem) {
            (2, 1) => 1.82280367310258,
            (2, 2) => 1.19316898756307,
            (2, 3) => 2.58984003503994,
            (2, 4) => 0.307475452287895,
            (2, 5) => 4.85350315783719,
            (2, 168) => 0.02465082,
            (2, 287) => 0.6062609,
            (2, 487) => 0.6088288,
            (3, 1) => 3.64560737191257,
            _ => return None,
        };
        // Problem 3 amplifies rounding: one bit of its initial energy moves the answer by 4e-4.
        let rtol = if test_problem == 3 { 1e-3 } else { 1e-5 };
        Some(Self { name: "kinetic_energy", value, rtol, test_problem: Some(test_problem) })
    }
}
