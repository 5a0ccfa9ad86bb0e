//! Regression by the mean of the nearest neighbours.

use knn_index::{Index, Neighbor, RowSink, Search};
use knn_metrics::{Float, IntoPoints, Result};

use crate::score::check_targets;
use crate::{Params, Weights, r2};

/// A fitted regressor. Targets and predictions are `f64`, whatever the points are.
///
/// ```
/// use knn_models::{Regressor, Weights};
///
/// let params = Regressor::params().k(2).weights(Weights::Distance);
/// let model = params.fit(&[[0.0], [3.0], [9.0]], &[10.0, 40.0, 100.0])?;
/// assert_eq!(model.predict(&[1.0])?, 20.0);
/// # Ok::<(), knn_models::Error>(())
/// ```
#[derive(Debug)]
pub struct Regressor<F: Float> {
    index: Index<F>,
    targets: Vec<f64>,
    k: usize,
    weights: Weights,
}

/// Marks [`Params`] as those of a [`Regressor`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Regression;

impl<F: Float> Params<F, Regression> {
    /// Fits a regressor to a copy of `points`, with one finite target for each.
    pub fn fit<'a>(&self, points: impl IntoPoints<'a, F>, targets: &[f64]) -> Result<Regressor<F>> {
        check_targets(targets)?;
        let index = self.index(points, targets.len())?;
        Ok(Regressor { index, targets: targets.to_vec(), k: self.k, weights: self.weights })
    }
}

impl<F: Float> Regressor<F> {
    /// The default options, to change and then fit.
    pub fn params() -> Params<F, Regression> {
        Params::new(Regression)
    }

    /// The index over the training rows.
    pub fn index(&self) -> &Index<F> {
        &self.index
    }

    /// The prediction for one query.
    pub fn predict(&self, query: &[F]) -> Result<f64> {
        Ok(self.mean(&self.index.nearest(query, self.k)?))
    }

    /// The prediction for each query, on every core.
    pub fn predict_batch<'q>(&self, queries: impl IntoPoints<'q, F>) -> Result<Vec<f64>> {
        let queries = queries.into_points()?;
        let mut means = vec![0.0; queries.len()];
        let sink = RowSink::new(&mut means, 1, |neighbors, mean| mean[0] = self.mean(neighbors));
        self.index.nearest_into(queries, self.k, sink)?;
        Ok(means)
    }

    /// The [`r2`] of the predictions for `queries`.
    pub fn score<'q>(&self, queries: impl IntoPoints<'q, F>, targets: &[f64]) -> Result<f64> {
        r2(targets, &self.predict_batch(queries)?)
    }

    fn mean(&self, neighbors: &[Neighbor<F>]) -> f64 {
        let terms = self.weights.of(neighbors).map(|(row, weight)| (self.targets[row], weight));
        let total: f64 = terms.clone().map(|(_, weight)| weight).sum();
        match terms.clone().map(|(target, weight)| target * weight).sum::<f64>() {
            sum if sum.is_finite() => sum / total,
            // Dividing first rounds more often, but copes with targets near the largest f64.
            _ => terms
                .map(|(target, weight)| target * (weight / total))
                .sum::<f64>()
                .clamp(f64::MIN, f64::MAX),
        }
    }
}
