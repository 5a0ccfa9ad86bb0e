#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod classic;
mod dataset;
pub mod generate;
mod split;

pub use classic::{diabetes, diabetes_scaled, iris, ten_points};
pub use dataset::Dataset;
pub use knn_metrics::{Error, Points, Result};
pub use split::Split;
