#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod balls;
mod split;
mod tree;

pub use knn_metrics::{self as metrics, Error, Points, Result};
pub use knn_search::{Neighbor, Neighbors, QueryBuffer, Search};
pub use tree::{BallTree, BallTreeParams};
