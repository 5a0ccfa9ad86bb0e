//! The options that all models share.

use std::fmt;
use std::sync::Arc;

use knn_core::Float;
use knn_index::Algorithm;
use knn_metrics::{Euclidean, Metric};

use crate::sample_weights::SampleWeights;
use crate::{Nearest, Radius, Scaling, Weights};

/// A model that is yet to be fitted. It comes from
/// [`Classifier::params`](crate::Classifier::params) or
/// [`Regressor::params`](crate::Regressor::params), and can be fitted any number of times.
#[derive(Clone, Debug)]
#[must_use]
pub struct Params<F: Float, Task, E = Nearest> {
    pub(crate) extent: E,
    pub(crate) options: Options<F>,
    pub(crate) task: Task,
}

#[derive(Clone)]
pub(crate) struct Options<F: Float> {
    pub(crate) weights: Weights,
    pub(crate) metric: Arc<dyn Metric<F>>,
    pub(crate) algorithm: Algorithm,
    pub(crate) scaling: Scaling,
    pub(crate) unscaled_columns: Vec<usize>,
    pub(crate) sample_weights: SampleWeights,
    pub(crate) feature_names: Option<Vec<String>>,
}

impl<F: Float, Task> Params<F, Task> {
    pub(crate) fn new(task: Task) -> Self {
        let options = Options {
            weights: Weights::Uniform,
            metric: Arc::new(Euclidean),
            algorithm: Algorithm::default(),
            scaling: Scaling::None,
            unscaled_columns: Vec::new(),
            sample_weights: SampleWeights::Equal,
            feature_names: None,
        };
        Self { extent: Nearest(5), options, task }
    }

    /// The number of neighbours, from 1 to the number of training rows. The default is 5.
    pub fn k(self, k: usize) -> Self {
        Self { extent: Nearest(k), ..self }
    }

    /// Consults every training row within `radius`, in scaled units, in place of the k nearest.
    pub fn radius(self, radius: F) -> Params<F, Task, Radius> {
        Params { extent: Radius(radius.to_f64()), options: self.options, task: self.task }
    }
}

impl<F: Float, Task, E> Params<F, Task, E> {
    /// How much each neighbour counts. By default they count equally.
    pub fn weights(mut self, weights: Weights) -> Self {
        self.options.weights = weights;
        self
    }

    /// How to measure distance. The default is [`Euclidean`].
    pub fn metric(mut self, metric: impl Metric<F>) -> Self {
        self.options.metric = Arc::new(metric);
        self
    }

    /// Which index to search with. It changes speed, never predictions.
    pub fn algorithm(mut self, algorithm: impl Into<Algorithm>) -> Self {
        self.options.algorithm = algorithm.into();
        self
    }

    /// How to scale the columns. The model learns it from the training rows, and applies it to every
    /// query. By default they are used as they are. Haversine, Mahalanobis and the boolean metrics
    /// take no scaling.
    pub fn scaling(mut self, scaling: Scaling) -> Self {
        self.options.scaling = scaling;
        self
    }

    /// Columns that the scaling leaves as they are, such as those that indicate a category.
    pub fn unscaled_columns(mut self, columns: impl IntoIterator<Item = usize>) -> Self {
        self.options.unscaled_columns = columns.into_iter().collect();
        self
    }

    /// A factor on the vote of each training row. A row of weight 0 is dropped.
    pub fn sample_weights(mut self, weights: &[f64]) -> Self {
        self.options.sample_weights = SampleWeights::copy_of(weights);
        self
    }

    /// A name for each column, which the model keeps and saves.
    pub fn feature_names(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.feature_names = Some(names.into_iter().map(Into::into).collect());
        self
    }
}

impl<F: Float> fmt::Debug for Options<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("weights", &self.weights)
            .field("algorithm", &self.algorithm)
            .field("scaling", &self.scaling)
            .finish_non_exhaustive()
    }
}
