//! The options that both models share.

use std::fmt;
use std::sync::Arc;

use knn_index::{Algorithm, Hints, Index};
use knn_metrics::{Error, Euclidean, Float, IntoPoints, Metric, Result};

use crate::Weights;

/// A model that is yet to be fitted. It comes from
/// [`Classifier::params`](crate::Classifier::params) or
/// [`Regressor::params`](crate::Regressor::params), and can be fitted any number of times.
#[derive(Clone)]
#[must_use]
pub struct Params<F: Float, Task> {
    pub(crate) k: usize,
    pub(crate) weights: Weights,
    metric: Arc<dyn Metric<F>>,
    algorithm: Algorithm,
    pub(crate) task: Task,
}

impl<F: Float, Task> Params<F, Task> {
    pub(crate) fn new(task: Task) -> Self {
        let (weights, algorithm) = Default::default();
        Self { k: 5, weights, metric: Arc::new(Euclidean), algorithm, task }
    }

    /// The number of neighbours, from 1 to the number of training rows. The default is 5.
    pub fn k(self, k: usize) -> Self {
        Self { k, ..self }
    }

    /// How much each neighbour counts. By default they count equally.
    pub fn weights(self, weights: Weights) -> Self {
        Self { weights, ..self }
    }

    /// How to measure distance. The default is [`Euclidean`], on the columns as they are.
    pub fn metric(self, metric: impl Metric<F>) -> Self {
        Self { metric: Arc::new(metric), ..self }
    }

    /// Which index to search with. It changes speed, never predictions.
    pub fn algorithm(self, algorithm: impl Into<Algorithm>) -> Self {
        Self { algorithm: algorithm.into(), ..self }
    }

    /// Indexes `points`, which must be as many as the `targets` and at least k.
    pub(crate) fn index<'a>(
        &self,
        points: impl IntoPoints<'a, F>,
        targets: usize,
    ) -> Result<Index<F>> {
        let points = points.into_points()?;
        Error::check_length("targets, one for each row", points.len(), targets)?;
        if !points.is_empty() {
            Error::check_k(self.k, points.len())?;
        }
        let algorithm = match self.algorithm {
            Algorithm::Auto(hints) => Hints { k: Some(self.k), ..hints }.into(),
            chosen => chosen,
        };
        Index::with_algorithm(points, Arc::clone(&self.metric), algorithm)
    }
}

impl<F: Float, Task: fmt::Debug> fmt::Debug for Params<F, Task> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Params")
            .field("k", &self.k)
            .field("weights", &self.weights)
            .field("algorithm", &self.algorithm)
            .field("task", &self.task)
            .finish_non_exhaustive()
    }
}
