//! The metrics that divide the gaps between values by their sizes.

use knn_core::simd::{Lanes, for_each_group};
use knn_core::vectorized;

use super::{finite, share};
use crate::Result;

/// The distance `Σ |aᵢ − bᵢ| / (|aᵢ| + |bᵢ|)`, in which a column of two zeros counts as 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Canberra;

/// The dissimilarity `Σ|aᵢ − bᵢ| / Σ(|aᵢ| + |bᵢ|)`. Only brute force takes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BrayCurtis;

impl Canberra {
    pub(crate) fn measure(a: &[f64], b: &[f64]) -> Result<f64> {
        finite(vectorized!(simd => {
            let mut sum = Lanes::splat(simd, 0.0);
            for_each_group(simd, [a, b], #[inline(always)] |a, b| {
                sum = sum + (a - b).abs().zip(a.abs() + b.abs(), share);
            });
            sum.reduce_sum()
        }))
    }
}

impl BrayCurtis {
    pub(crate) fn measure(a: &[f64], b: &[f64]) -> Result<f64> {
        finite(vectorized!(simd => {
            let [mut gaps, mut sizes] = [Lanes::splat(simd, 0.0); 2];
            for_each_group(simd, [a, b], #[inline(always)] |a, b| {
                (gaps, sizes) = (gaps + (a - b).abs(), sizes + (a.abs() + b.abs()));
            });
            share(gaps.reduce_sum(), sizes.reduce_sum())
        }))
    }
}
