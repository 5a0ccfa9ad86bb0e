//! Mahalanobis distance, as Euclidean distance between whitened points.

use std::sync::Arc;

use crate::{Error, Points, Result, Scalar};
use knn_core::memory::{TryVec, zeroed_vec};
use knn_core::range::check_finite;

/// The distance `√((a − b)ᵀ C⁻¹ (a − b))`, which discounts the scale and correlation of columns.
///
/// Directions in which the covariance `C` has no variance, such as a constant or a repeated
/// column, are left out. Making one needs the feature `nalgebra`.
#[derive(Clone, Debug, PartialEq)]
pub struct Mahalanobis {
    pub(super) mean: Arc<[f64]>,
    /// One row for each direction kept, which takes a centred point to unit variance along it.
    pub(super) factor: Arc<Vec<f64>>,
}

impl Mahalanobis {
    /// The mean and the factor.
    #[doc(hidden)]
    pub fn whitening(&self) -> (&[f64], &[f64]) {
        (&self.mean, &self.factor)
    }

    #[doc(hidden)]
    pub fn from_whitening(mean: &[f64], factor: &[f64]) -> Result<Self> {
        if Points::new(factor, mean.len())?.is_empty() {
            return Err(Error::NoColumns);
        }
        check_finite(mean, mean.len(), 0)?;
        check_finite(factor, mean.len(), 0)?;
        Ok(Self { mean: mean.into(), factor: factor.iter().copied().try_vec()?.into() })
    }

    /// From the variance of each column, which makes it the standardised Euclidean distance.
    #[doc(hidden)]
    pub fn from_variances(mean: &[f64], variances: &[f64]) -> Result<Self> {
        let mut factor = zeroed_vec(variances.len(), variances.len())?;
        for (diagonal, &variance) in factor.iter_mut().step_by(variances.len() + 1).zip(variances) {
            if !(variance > 0.0 && variance.is_finite()) {
                return Err(Error::parameter("a variance", variance, "finite and above 0"));
            }
            *diagonal = variance.sqrt().recip();
        }
        Self::from_whitening(mean, &factor)
    }

    /// A point to centre `points` on. Centring only lessens rounding, so the median of about a
    /// hundred rows serves.
    #[doc(hidden)]
    pub fn rough_centre(points: &Points<impl Scalar>) -> Vec<f64> {
        let median = |column: usize| {
            let rows = points.rows().step_by(points.len() / 100 + 1);
            let values = rows.map(|row| row[column].as_f64());
            let mut values = Vec::from_iter(values.map(|x| if x.is_finite() { x } else { 0.0 }));
            values.sort_unstable_by(f64::total_cmp);
            let (last, at) =
                (values.len().saturating_sub(1), |i| values.get(i).copied().unwrap_or(0.0));
            at(last / 2).midpoint(at(last.div_ceil(2)))
        };
        (0..points.dimension()).map(median).collect()
    }

    pub(crate) fn columns(&self) -> usize {
        self.mean.len()
    }

    pub(crate) fn rank(&self) -> usize {
        self.factor.len() / self.columns()
    }

    #[inline(always)]
    pub(crate) fn whiten(&self, row: &[f64], white: &mut [f64]) {
        for (out, direction) in white.iter_mut().zip(self.factor.chunks_exact(self.columns())) {
            let centred = row.iter().zip(&*self.mean).map(|(value, mean)| value - mean);
            *out = centred.zip(direction).map(|(a, b)| a * b).sum();
        }
    }
}
