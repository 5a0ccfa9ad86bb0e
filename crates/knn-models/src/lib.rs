#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

#[cfg(feature = "save")]
#[doc(hidden)]
pub mod any;
mod average;
mod base;
mod classification;
mod classifier;
mod dbscan;
mod explanation;
mod extent;
mod neighborhoods;
mod outputs;
mod params;
mod precomputed;
mod regression;
mod regressor;
mod sample_weights;
#[cfg(feature = "save")]
mod saving;
mod scaling;
mod scores;
mod tally;
mod targets;
mod training_set;
mod tuning;
mod values;
mod voters;
mod weights;

#[cfg(feature = "save")]
#[doc(inline)]
pub use any::{AnyLoaded, Loaded};
pub use average::Average;
pub use classification::Classification;
pub use classifier::{Classifier, Prediction, Predictions, RadiusClassifier};
pub use dbscan::{Clusters, Dbscan};
pub use explanation::{Explanation, Influence};
pub use extent::{Extent, Nearest, Radius};
pub use knn_datasets::{Folds, Split};
pub use knn_index::{self as index, Algorithm};
#[cfg(feature = "save")]
pub use knn_index::{Load, Save, SavedFile};
pub use knn_metrics::{self as metrics, AnyPoints, Error, Points, Result};
pub use params::Params;
pub use regression::Regression;
pub use regressor::{RadiusRegressor, Regressor};
#[cfg(feature = "save")]
pub use saving::Label;
pub use scaling::{Scaler, Scaling};
pub use scores::{ClassScores, Confusion, accuracy, balanced_accuracy, mae, r2, rmse};
pub use tally::TieBreak;
pub use tuning::{Choice, Trial, Tuning, Validation};
pub use weights::{OwnWeights, Weights};

// The table layer and Python build on these. They are not part of the stable interface.
#[cfg(feature = "save")]
#[doc(hidden)]
pub use saving::TRAINING_ROWS;
#[doc(hidden)]
pub use {
    neighborhoods::{GivenNeighbors, NeighborSource},
    training_set::{Queries, TrainingSet},
    tuning::USUAL_LARGEST_K,
    voters::Decisions,
};
