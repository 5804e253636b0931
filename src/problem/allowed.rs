//! The values that each of the gas's keys may take, wherever a deck gives it.

#[derive(Clone, Copy)]
pub struct Allowed {
    pub key: &'static str,
    range: &'static str,
    test: fn(f64) -> bool,
}

impl Allowed {
    pub const VELOCITY: Self = Self { key: "velocity", range: "finite", test: |_| true };
    pub const GAMMA: Self = Self { key: "gamma", range: "above 1", test: |gamma| gamma > 1.0 };
    pub const TRACER: Self =
        Self { key: "tracer", range: "from 0 to 1", test: |share| (0.0..=1.0).contains(&share) };

    pub const fn positive(key: &'static str) -> Self {
        Self { key, range: "positive", test: |value| value > 0.0 }
    }

    pub fn admits(self, value: f64) -> bool {
        value.is_finite() && (self.test)(value)
    }

    /// What `value` must be, and is not.
    pub fn wanted(self, value: f64) -> &'static str {
        if value.is_finite() { self.range } else { "finite" }
    }

    pub fn refusal(self, value: f64) -> String {
        format!("must be {}, but is {value:?}", self.wanted(value))
    }
}
