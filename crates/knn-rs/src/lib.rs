#![cfg_attr(all(feature = "models", feature = "datasets"), doc = include_str!("../README.md"))]
#![cfg_attr(
    not(all(feature = "models", feature = "datasets")),
    doc = "Exact k-nearest-neighbour search, classification and regression."
)]
#![forbid(unsafe_code)]

#[cfg(feature = "datasets")]
pub use knn_datasets as datasets;
#[cfg(feature = "nalgebra")]
pub use knn_metrics::nalgebra;
#[cfg(feature = "ndarray")]
pub use knn_metrics::ndarray;
pub use knn_metrics::{
    AnyPoints, Error, FileFault, Float, IntoPoints, Points, Result, Scalar, ScalarType, f16,
    instruction_set,
};
#[cfg(feature = "plot")]
pub use knn_plot as plot;
#[cfg(feature = "table")]
pub use knn_table as table;
pub use metrics::*;
#[cfg(feature = "models")]
pub use models::*;
#[cfg(feature = "save")]
pub use save::*;
#[cfg(feature = "search")]
pub use search::*;

/// The ways to measure the distance between two points.
pub mod metrics {
    pub use knn_metrics::{
        BrayCurtis, BuiltinMetric, Canberra, Chebyshev, Correlation, Cosine, Dice, Euclidean,
        Hamming, Haversine, Jaccard, Mahalanobis, Manhattan, Metric, MetricName, Minkowski,
        RogersTanimoto, RussellRao, SokalSneath, SquaredEuclidean, WeightedMinkowski, Yule,
    };
}

/// The indexes, what to ask of them, and their answers.
#[cfg(feature = "search")]
pub mod search {
    #[cfg(feature = "balltree")]
    pub use knn_balltree::{BallTree, BallTreeParams};
    #[cfg(feature = "index")]
    pub use knn_index::{Algorithm, BruteForce, Hints, Index};
    #[cfg(feature = "kdtree")]
    pub use knn_kdtree::{KdTree, KdTreeParams, SplitAxis};
    pub use knn_search::{
        Graph, Neighbor, Neighbors, NeighborsIter, Overlap, QueryBuffer, QueryStats, Request,
        RowSink, Search, Sink, TreeStats,
    };
}

/// Classifying, regressing and clustering, with their scores and the choice of k.
#[cfg(feature = "models")]
pub mod models {
    pub use knn_models::{
        Average, Choice, ClassScores, Classification, Classifier, Clusters, Confusion, Dbscan,
        Explanation, Extent, Folds, Influence, Nearest, OwnWeights, Params, Prediction,
        Predictions, Radius, RadiusClassifier, RadiusRegressor, Regression, Regressor, Scaler,
        Scaling, Split, TieBreak, Trial, Tuning, Validation, Weights, accuracy, balanced_accuracy,
        mae, r2, rmse,
    };
}

/// Saving indexes and models, and loading them.
#[cfg(feature = "save")]
pub mod save {
    pub use knn_file::{Contents, FORMAT_VERSION, IndexSummary, Kind, Load, Save, SavedFile};
    #[cfg(feature = "models")]
    pub use knn_models::{AnyLoaded, Label, Loaded};
}

/// What most programs need: `use knn::prelude::*`.
pub mod prelude {
    #[cfg(feature = "datasets")]
    pub use crate::datasets;
    #[cfg(feature = "index")]
    pub use crate::{Algorithm, BruteForce, Hints, Index};
    pub use crate::{
        AnyPoints, BrayCurtis, Canberra, Chebyshev, Correlation, Cosine, Euclidean, Hamming,
        Haversine, Jaccard, Mahalanobis, Manhattan, Metric, Minkowski, Points, SquaredEuclidean,
    };
    #[cfg(feature = "models")]
    pub use crate::{
        Average, Classifier, Dbscan, RadiusClassifier, RadiusRegressor, Regressor, Scaling,
        TieBreak, Validation, Weights,
    };
    #[cfg(feature = "balltree")]
    pub use crate::{BallTree, BallTreeParams};
    #[cfg(feature = "kdtree")]
    pub use crate::{KdTree, KdTreeParams, SplitAxis};
    #[cfg(feature = "save")]
    pub use crate::{Load, Save, SavedFile};
    #[cfg(feature = "search")]
    pub use crate::{Neighbor, QueryBuffer, Request, Search};
}
