//! The values that a formula may take between two values of each variable.
//!
//! Samples can step over a pulse, and this cannot. It may be too wide, but narrows with the interval.

use super::functions::Function;
use super::{Formula, Instruction};
use itertools::Itertools;
use std::f64::consts::FRAC_PI_2;

/// It is empty where the formula is not a number.
#[derive(Clone, Copy)]
struct Range {
    low: f64,
    high: f64,
}

impl Range {
    fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let empty = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };
        values.into_iter().fold(empty, |range, value| Self {
            low: range.low.min(value),
            high: range.high.max(value),
        })
    }

    /// Its ends, and those of `others` that lie between them.
    fn ends_and(self, others: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let points = [self.low, self.high].into_iter().chain(others);
        points.filter(|point| (self.low..=self.high).contains(point)).dedup().collect()
    }
}

impl Formula {
    /// At least its greatest value less its least, while its one variable goes `from` `to`.
    pub fn spread(&self, from: f64, to: f64) -> f64 {
        let [low, high] = self.range(&[[from, to]]);
        (high - low).max(0.0)
    }

    /// Bounds on its values, while each variable lies `within` its two.
    pub fn range(&self, within: &[[f64; 2]]) -> [f64; 2] {
        let mut stack = Vec::new();
        for instruction in &self.program {
            let range = match *instruction {
                Instruction::Number(value) => Range::of([value]),
                Instruction::Variable(index) => Range::of(within[index]),
                Instruction::Call(function) => {
                    range_of(function, stack.drain(stack.len() - function.arity..).as_slice())
                }
            };
            stack.push(range);
        }
        [stack[0].low, stack[0].high]
    }

    /// A magnitude that it does take in that interval, and near the greatest, even of a brief pulse.
    pub fn peak(&self, mut from: f64, mut to: f64) -> f64 {
        const MOST_HALVINGS: usize = 40;
        let size = |at: f64| self.at(&[at]).abs().max(0.0);
        let mut peak = size(from).max(size(to));
        for _ in 0..MOST_HALVINGS {
            if self.spread(from, to) <= 4.0 * peak {
                break;
            }
            let middle = 0.5 * (from + to);
            peak = peak.max(size(middle));
            let is_early = self.spread(from, middle) > self.spread(middle, to);
            (from, to) = if is_early { (from, middle) } else { (middle, to) };
        }
        peak
    }
}

/// Each function is monotonic between the points at which it is tried here.
fn range_of(function: Function, arguments: &[Range]) -> Range {
    let turning_points = |argument: &Range| match (function.name, arguments) {
        // These may give a number though an argument is none.
        ("if" | "and" | "or" | "^", _) if argument.low > argument.high => vec![f64::NAN],
        ("sin" | "cos" | "tan", _) => {
            let first = (argument.low / FRAC_PI_2).ceil();
            argument.ends_and([0.0, 1.0, 2.0, 3.0].map(|quarter| (first + quarter) * FRAC_PI_2))
        }
        ("asin" | "acos", _) => argument.ends_and([-1.0, 1.0]),
        ("==" | "!=", [a, b]) => argument.ends_and([a.low.max(b.low)]),
        _ => argument.ends_and([0.0]),
    };
    let tried = arguments.iter().map(turning_points).multi_cartesian_product();
    if let ("mod", [_, divisor]) = (function.name, arguments)
        && !tried.clone().map(|point| (point[0] / point[1]).floor()).all_equal()
    {
        return Range::of([0.0, divisor.low, divisor.high]);
    }
    Range::of(tried.map(|point| (function.apply)(&point)))
}

#[cfg(test)]
mod tests {
    use crate::formula::{Constants, Formula};

    #[test]
    fn the_spread_holds_what_the_ends_miss() {
        for (text, spread) in [
            ("3 - 2 * t", 20.0),
            ("if(t > 4 and t < 4.001, 7, 0)", 7.0),
            ("if(t > 11, 7, 0)", 0.0),
            ("if(t < 20, t, sqrt(t - 20))", 10.0),
            ("if(t < 20, sqrt(t - 20), t)", 0.0),
            ("t + (t > 20 and log(t - 20) > 1)", 10.0),
            ("t * (t < 20 or log(t - 20) > 1)", 10.0),
            ("t * sqrt(t - 20)^0", 10.0),
            ("exp(-((t - 3) / 1e-6)^2)", 1.0),
            ("sin(2 * pi * t)", 2.0),
            ("cos(t / 10 - 0.5)", 1.0 - 0.5_f64.cos()),
            ("mod(t, 5)", 5.0),
            ("mod(t + 20, 15)", 15.0),
            ("mod(t + 20, 18)", 10.0),
            ("floor(t) == 4", 1.0),
            ("sqrt(4 - t)", 2.0),
            ("sqrt(-1 - t)", 0.0),
            ("abs(t - 5)", 5.0),
        ] {
            let formula = Formula::parse(text, &["t"], &Constants::new()).unwrap();
            assert!((formula.spread(0.0, 10.0) - spread).abs() < 1e-15, "{text}");
        }
    }
}
