//! What to fit, and what to choose.

use knn_models::{Algorithm, Scaling, Weights};

use super::MetricName;
use crate::{EncodeOptions, Task};

/// How to fit a [`TableModel`](super::TableModel). An option that is `None` is chosen: the task from
/// the target's values, and the others by leave-one-out on the training rows.
#[derive(Clone, Debug)]
pub struct FitOptions {
    /// What to make of each column. The target is by default the last.
    pub columns: EncodeOptions,
    /// Whether to classify or to regress.
    pub task: Option<Task>,
    /// The number of neighbours. The choices are 1 to 50.
    pub k: Option<usize>,
    /// By default Euclidean. The choices are that, Manhattan and cosine.
    pub metric: Option<MetricName>,
    /// By default uniform. The choices are that, distance and Gaussian.
    pub weights: Option<Weights>,
    /// The choices are all four. Categories are never scaled, nor is anything under haversine or
    /// Mahalanobis.
    pub scaling: Option<Scaling>,
    /// Whether every class weighs the same, in votes and in the score that choices are made by.
    pub balanced: bool,
    /// The index. It changes speed, never predictions.
    pub algorithm: Algorithm,
    /// Seeds splits, folds and samples.
    pub seed: u32,
}

impl Default for FitOptions {
    fn default() -> Self {
        Self {
            columns: EncodeOptions::default(),
            task: None,
            k: None,
            metric: Some(MetricName::Euclidean),
            weights: Some(Weights::Uniform),
            scaling: None,
            balanced: false,
            algorithm: Algorithm::default(),
            seed: 0,
        }
    }
}

/// How to build a [`TableIndex`](super::TableIndex). By default it takes every column of numbers as
/// it is, under Euclidean distance.
#[derive(Clone, Debug, Default)]
pub struct IndexOptions {
    /// What to make of each column. [`EncodeOptions::numbers_only`] is always on.
    pub columns: EncodeOptions,
    /// How to measure distance.
    pub metric: MetricName,
    /// How to scale the columns.
    pub scaling: Scaling,
    /// The index. It changes speed, never answers.
    pub algorithm: Algorithm,
}
