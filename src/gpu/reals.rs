//! Reals of either precision, as the host holds and moves them.

use super::{Buffer, Gpu};
use crate::error::Result;
use crate::problem::Precision;

/// One f64, or two f32s. The host never needs to know which, to pass on a halo.
pub type Word = u64;

impl Gpu {
    /// That of `real` in all its kernels.
    pub fn precision(&self) -> Precision {
        self.adapter().precision
    }

    pub fn reals(&self, count: usize) -> Result<Buffer<Word>> {
        Buffer::new(self, self.words_for(count))
    }

    pub fn words_for(&self, reals: usize) -> usize {
        reals.div_ceil(self.reals_a_word())
    }

    pub fn reals_a_word(&self) -> usize {
        size_of::<Word>() / self.precision().bytes()
    }

    /// `values` in multiples of `unit`, a power of two.
    pub fn encode_reals(&self, values: &[f64], unit: f64) -> Vec<Word> {
        let per_unit = unit.recip();
        let narrow = |value: f64| (value * per_unit) as f32;
        let pair = |pair: &[f64]| bytemuck::cast([narrow(pair[0]), narrow(pair[pair.len() - 1])]);
        match self.precision() {
            Precision::F64 => values.iter().map(|value| (value * per_unit).to_bits()).collect(),
            Precision::F32 => values.chunks(2).map(pair).collect(),
        }
    }

    /// The first `count` values of `words`, each times `unit`.
    pub fn decode_reals(&self, words: &[Word], count: usize, unit: f64) -> Vec<f64> {
        fn decode<T: bytemuck::Pod + Into<f64>>(
            words: &[Word],
            count: usize,
            unit: f64,
        ) -> Vec<f64> {
            bytemuck::cast_slice::<_, T>(words)[..count]
                .iter()
                .map(|&value| value.into() * unit)
                .collect()
        }
        match self.precision() {
            Precision::F64 => decode::<f64>(words, count, unit),
            Precision::F32 => decode::<f32>(words, count, unit),
        }
    }
}
