#![cfg_attr(all(feature = "models", feature = "datasets"), doc = include_str!("../README.md"))]
#![cfg_attr(
    not(all(feature = "models", feature = "datasets")),
    doc = "Exact k-nearest-neighbour search, classification and regression."
)]
#![forbid(unsafe_code)]

#[cfg(feature = "balltree")]
pub use knn_balltree::{BallTree, BallTreeParams};
#[cfg(feature = "datasets")]
pub use knn_datasets as datasets;
#[cfg(feature = "index")]
pub use knn_index::{Algorithm, BruteForce, Hints, Index};
#[cfg(feature = "kdtree")]
pub use knn_kdtree::{KdTree, KdTreeParams, SplitAxis};
pub use knn_metrics::{
    Chebyshev, Cosine, Error, Euclidean, Float, Hamming, Haversine, IntoPoints, Mahalanobis,
    Manhattan, Metric, Minkowski, Points, Result, instruction_set, nalgebra,
};
#[cfg(feature = "models")]
pub use knn_models::{
    Classification, Classifier, Params, Prediction, Predictions, Regression, Regressor, TieBreak,
    Weights, accuracy, r2,
};
#[cfg(feature = "search")]
pub use knn_search::{Neighbor, Neighbors, QueryBuffer, RowSink, Search, Sink};

/// What most programs need: `use knn::prelude::*`.
pub mod prelude {
    #[cfg(feature = "datasets")]
    pub use crate::datasets;
    #[cfg(feature = "index")]
    pub use crate::{Algorithm, BruteForce, Hints, Index};
    #[cfg(feature = "balltree")]
    pub use crate::{BallTree, BallTreeParams};
    pub use crate::{
        Chebyshev, Cosine, Euclidean, Hamming, Haversine, Mahalanobis, Manhattan, Metric,
        Minkowski, Points,
    };
    #[cfg(feature = "models")]
    pub use crate::{Classifier, Regressor, TieBreak, Weights};
    #[cfg(feature = "kdtree")]
    pub use crate::{KdTree, KdTreeParams, SplitAxis};
    #[cfg(feature = "search")]
    pub use crate::{Neighbor, QueryBuffer, Search};
}
