#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod classifier;
mod params;
mod regressor;
mod score;
mod tally;
mod weights;

pub use classifier::{Classification, Classifier, Prediction, Predictions};
pub use knn_index::{self as index, Algorithm};
pub use knn_metrics::{self as metrics, Error, Points, Result};
pub use params::Params;
pub use regressor::{Regression, Regressor};
pub use score::{accuracy, r2};
pub use tally::TieBreak;
pub use weights::Weights;
