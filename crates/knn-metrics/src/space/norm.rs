//! Scaling a row to length 1, which makes cosine and correlation Euclidean.

use bytemuck::{Pod, Zeroable};
use knn_core::simd::LANES;

/// What is kept beside a row, so that its unit vector can be computed again with the same bits.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Norm {
    mean: f64,
    /// A power of two, which changes no digit and brings the squares of any finite row into range.
    scale: f64,
    pub length: f64,
}

/// Takes each value of one row to that of its unit vector.
#[derive(Clone, Copy, Default)]
pub struct Normalizer {
    factor: f64,
    first: f64,
    pub norm: Norm,
}

impl Normalizer {
    /// That of a row whose `norm` is known, and whose first value is `first`.
    #[inline(always)]
    pub fn new(norm: Norm, is_centred: bool, first: f64) -> Self {
        // From the first value, a flat row is exactly 0. Quarters leave room for two subtractions.
        let (factor, first) = if is_centred { (0.25, first * 0.25) } else { (1.0, 0.0) };
        Self { factor, first, norm }
    }

    /// That of `row`, unless it is all zeros, or is flat and `is_centred`.
    #[inline(always)]
    pub fn of(row: &[f64], is_centred: bool) -> Option<Self> {
        const RESCALE: f64 = f64::from_bits((1023 + 600) << 52);
        let mut this = Self::new(Norm { mean: 0.0, scale: 1.0, length: 1.0 }, is_centred, row[0]);
        if is_centred {
            let share = (row.len() as f64).recip();
            this.norm.mean = row.iter().map(|&value| this.scaled(value) * share).sum();
        }
        let mut squares = this.sum_of_squares(row);
        if !(1e-250..f64::INFINITY).contains(&squares) {
            this.norm.scale = if squares < 1.0 { RESCALE } else { RESCALE.recip() };
            squares = this.sum_of_squares(row);
        }
        this.norm.length = squares.sqrt();
        (squares != 0.0).then_some(this)
    }

    #[inline(always)]
    pub fn apply(self, value: f64) -> f64 {
        self.scaled(value) / self.norm.length
    }

    /// [`Normalizer::apply`] to within two roundings, and several times faster.
    #[inline(always)]
    pub fn estimate(self, value: f64) -> f64 {
        self.scaled(value) * self.norm.length.recip()
    }

    #[inline(always)]
    fn scaled(self, value: f64) -> f64 {
        (value * self.factor - self.first - self.norm.mean) * self.norm.scale
    }

    #[inline(always)]
    fn sum_of_squares(self, row: &[f64]) -> f64 {
        let square = |&value: &f64| self.scaled(value) * self.scaled(value);
        let (blocks, tail) = row.as_chunks::<LANES>();
        let mut sums = [0.0; LANES];
        for block in blocks {
            for (sum, value) in sums.iter_mut().zip(block) {
                *sum += square(value);
            }
        }
        sums.iter().sum::<f64>() + tail.iter().map(square).sum::<f64>()
    }
}
