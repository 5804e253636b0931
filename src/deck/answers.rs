//! The answers of the benchmarks that are not among CloverLeaf's test problems.
//!
//! No `clover.in` has a word to name one, so a deck is checked if it states the same physics.

use super::builtin;
use super::schema::Deck;
use super::value::Real;
use crate::problem::Expectation;

/// CloverLeaf's own pass mark.
pub const USUAL: f64 = 1e-5;

/// A built-in deck, a time just after its last step, its final kinetic energy, and the tolerance.
/// `docs/cloverleaf.md` says where each comes from.
const ANSWERS: &[(&str, f64, f64, f64)] = &[
    ("bm8_short", 0.126, 0.306178698850, USUAL),
    ("bm32_short", 0.063, 0.153851416747, USUAL),
    ("bm64_short", 0.063, 0.154502993260, USUAL),
    ("bm128_short", 0.032, 0.0771162252037, USUAL),
    ("bm256_short", 0.032, 0.0774428134093, USUAL),
    ("bm512_short", 0.016, 0.0386057418094, USUAL),
    ("bm1024_short", 0.016, 0.0387692358994, USUAL),
    ("bm2048_short", 0.008, 0.0193147782066, USUAL),
    ("bm4096_short", 0.008, 0.0193965752484, USUAL),
    // Its coarse mesh runs long enough to amplify rounding to 7e-5.
    ("bm2", 8.953, 1.76148386392, 1e-3),
    ("bm4", 8.421, 1.93447899345, USUAL),
    ("bm8", 4.453, 4.82100767826, USUAL),
    ("bm32", 2.185, 4.42076679849, USUAL),
    ("bm64", 2.187, 4.42404765984, USUAL),
    ("bm128", 1.092, 2.47433373682, USUAL),
    ("bm256", 1.094, 2.47905490393, USUAL),
    ("bm512", 0.546, 1.29476567482, USUAL),
    ("bm1024", 0.547, 1.29737561116, USUAL),
    ("bm3d_small", 2.402, 20.9299445761, USUAL),
    ("bm3d", 1.201, 13.2139174233, USUAL),
    ("bm3d_large", 0.601, 7.31657174703, USUAL),
];

pub fn is_known(benchmark: &str) -> bool {
    ANSWERS.iter().any(|(name, ..)| *name == benchmark)
}

/// `deck` must have its defaults filled in.
pub fn expectation(deck: &Deck) -> Option<Expectation> {
    deck.legacy.as_ref().filter(|legacy| legacy.test_problem.is_none())?;
    let benchmark = builtin::benchmark_of(deck.mesh.cells.as_ref()?, deck.time.steps?)?;
    let &(_, time, value, rtol) = ANSWERS.iter().find(|(name, ..)| *name == benchmark.origin)?;
    let mut physics = benchmark.as_written()?.physics();
    // Other ports' copies of these decks have other ends, which no run reaches either.
    if matches!(deck.time.end, Some(Real::Number(end)) if end >= time) {
        physics.time.end.clone_from(&deck.time.end);
    }
    let expectation = Expectation { name: "kinetic_energy", value, rtol, test_problem: None };
    (physics == deck.physics()).then_some(expectation)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::deck::DeckText;

    fn expected(deck: &DeckText, settings: &[&str]) -> Option<f64> {
        let settings: Vec<_> = settings.iter().map(ToString::to_string).collect();
        deck.to_problem(&settings).unwrap().expectations.first().map(|expected| expected.value)
    }

    #[test]
    fn each_answer_reaches_its_deck() {
        for &(name, _, value, _) in ANSWERS {
            assert_eq!(expected(&builtin::find(name).unwrap(), &[]), Some(value), "{name}");
        }
    }

    #[test]
    fn a_benchmark_is_known_by_its_physics() {
        let deck = builtin::find("bm64_short").unwrap();
        let answer = expected(&deck, &[]).unwrap();
        let converted = DeckText::built_in("a.toml", &deck.to_problem(&[]).unwrap().deck, false);
        assert_eq!(expected(&converted, &["time.end=0.5", "parallel.tiles=[2,1]"]), Some(answer));
        for change in
            ["time.end=0.05", "time.steps=86", "scheme.compat=false", "state.1.energy=2.6"]
        {
            assert_eq!(expected(&deck, &[change]), None, "{change}");
        }
    }

    /// In 87 steps the waves stay near the dense gas's edges and its corner. So with N cells in x,
    /// the kinetic energy is A / N + C / N² on all meshes whose cells have one shape.
    #[test]
    fn the_short_answers_follow_from_the_published_ones() {
        let scaled = |size: u32| {
            let name = format!("bm{size}_short").replace("bm1_", "bm_");
            let cells = f64::from(960 << size.ilog2().div_ceil(2));
            (1.0 / cells, cells * expected(&builtin::find(&name).unwrap(), &[]).unwrap())
        };
        for (anchors, others) in
            [([1, 16], &[4, 64, 256, 1024, 4096][..]), ([8, 512], &[2, 32, 128, 2048])]
        {
            let [a, b] = anchors.map(scaled);
            for &size in others {
                let (width, energy) = scaled(size);
                let on_the_line = a.1 + (b.1 - a.1) * (width - a.0) / (b.0 - a.0);
                // Two of the published answers have seven digits.
                let rtol = if size <= 4 { 1e-7 } else { 1e-10 };
                assert!((energy / on_the_line - 1.0).abs() < rtol, "bm{size}_short");
            }
        }
    }
}
