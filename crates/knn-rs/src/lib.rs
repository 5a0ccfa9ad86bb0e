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
#[cfg(feature = "save")]
pub use knn_file::{Contents, FORMAT_VERSION, IndexSummary, Kind, Load, Save, SavedFile};
#[cfg(feature = "index")]
pub use knn_index::{Algorithm, BruteForce, Hints, Index};
#[cfg(feature = "kdtree")]
pub use knn_kdtree::{KdTree, KdTreeParams, SplitAxis};
pub use knn_metrics::{
    Chebyshev, Correlation, Cosine, Error, Euclidean, FileFault, Float, Hamming, Haversine,
    IntoPoints, Mahalanobis, Manhattan, Metric, Minkowski, Points, Result, SquaredEuclidean,
    instruction_set, nalgebra,
};
#[cfg(all(feature = "models", feature = "save"))]
pub use knn_models::{AnyLoaded, Label, Loaded};
#[cfg(feature = "models")]
pub use knn_models::{
    Average, Choice, ClassScores, Classification, Classifier, Clusters, Confusion, Dbscan,
    Explanation, Extent, Folds, Influence, Nearest, OwnWeights, Params, Prediction, Predictions,
    Radius, RadiusClassifier, RadiusRegressor, Regression, Regressor, Scaler, Scaling, Split,
    TieBreak, Trial, Tuning, Validation, Weights, accuracy, balanced_accuracy, mae, r2, rmse,
};
#[cfg(feature = "plot")]
pub use knn_plot as plot;
#[cfg(feature = "search")]
pub use knn_search::{
    Graph, Neighbor, Neighbors, NeighborsIter, Overlap, QueryBuffer, QueryStats, Request, RowSink,
    Search, Sink, TreeStats,
};
#[cfg(feature = "table")]
pub use knn_table as table;

/// What most programs need: `use knn::prelude::*`.
pub mod prelude {
    #[cfg(feature = "datasets")]
    pub use crate::datasets;
    #[cfg(feature = "index")]
    pub use crate::{Algorithm, BruteForce, Hints, Index};
    #[cfg(feature = "models")]
    pub use crate::{
        Average, Classifier, Dbscan, RadiusClassifier, RadiusRegressor, Regressor, Scaling,
        TieBreak, Validation, Weights,
    };
    #[cfg(feature = "balltree")]
    pub use crate::{BallTree, BallTreeParams};
    pub use crate::{
        Chebyshev, Correlation, Cosine, Euclidean, Hamming, Haversine, Mahalanobis, Manhattan,
        Metric, Minkowski, Points, SquaredEuclidean,
    };
    #[cfg(feature = "kdtree")]
    pub use crate::{KdTree, KdTreeParams, SplitAxis};
    #[cfg(feature = "save")]
    pub use crate::{Load, Save, SavedFile};
    #[cfg(feature = "search")]
    pub use crate::{Neighbor, QueryBuffer, Request, Search};
}
