//! The p-norm with a weight for each column.

use std::sync::Arc;

use super::finite;
use crate::{Error, Minkowski, Result};

/// The distance `(Σ wᵢ|aᵢ − bᵢ|ᵖ)^(1/p)`. The ball tree takes it if p is 1 or more.
///
/// ```
/// use knn_metrics::{Metric, WeightedMinkowski};
///
/// let metric = WeightedMinkowski::new(1.0, &[2.0, 0.0])?;
/// assert_eq!(metric.distance(&[0.0, 0.0], &[3.0, 4.0])?, 6.0);
/// # Ok::<(), knn_metrics::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct WeightedMinkowski {
    plain: Minkowski,
    weights: Arc<[f64]>,
    /// The `p`th root of each column's weight.
    scales: Arc<[f64]>,
    origin: Arc<[f64]>,
}

impl WeightedMinkowski {
    /// The metric of order `p`, which must be above 0, with a weight of 0 or more for each column.
    pub fn new(p: f64, weights: &[f64]) -> Result<Self> {
        let plain = Minkowski::new(p)?;
        let root = |&weight: &f64| match libm::pow(weight, p.recip()) {
            _ if weight == 0.0 => Ok(0.0),
            _ if !(0.0..=f64::MAX).contains(&weight) => {
                Err(Error::parameter("a weight", weight, "finite and not negative"))
            }
            root if root.is_normal() => Ok(root),
            _ => Err(Error::parameter("a weight", weight, "nearer to 1 for so small a p")),
        };
        let scales = weights.iter().map(root).collect::<Result<_>>()?;
        Ok(Self { plain, weights: weights.into(), scales, origin: vec![0.0; weights.len()].into() })
    }

    /// The order.
    pub fn p(&self) -> f64 {
        self.plain.p()
    }

    /// The weight of each column.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The distance, or the largest float if a cheap bound puts it beyond `limit`.
    pub(crate) fn measure(&self, a: &[f64], b: &[f64], limit: f64) -> Result<f64> {
        let gaps = a.iter().zip(b).map(|(a, b)| a - b);
        let scaled: Vec<_> = gaps.zip(&*self.scales).map(|(gap, scale)| gap * scale).collect();
        let limit = if limit < f64::MAX { limit } else { f64::INFINITY };
        match self.plain.measure(&scaled, &self.origin, limit)? {
            f64::INFINITY => Ok(f64::MAX),
            distance => finite(distance),
        }
    }
}
