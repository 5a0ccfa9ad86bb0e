#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod balls;
#[cfg(feature = "save")]
mod saving;
mod split;
mod tree;

#[cfg(feature = "save")]
pub use knn_file::{Load, Save, SavedFile};
pub use knn_metrics::{self as metrics, Error, Points, Result};
pub use knn_search::{Neighbor, Neighbors, QueryBuffer, Search};
pub use tree::{BallTree, BallTreeParams};
