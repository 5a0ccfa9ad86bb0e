#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod boxes;
#[cfg(feature = "save")]
mod saving;
mod split;
mod tree;

#[cfg(feature = "save")]
pub use knn_file::{Load, Save, SavedFile};
pub use knn_metrics::{self as metrics, Error, Points, Result};
pub use knn_search::{
    Graph, Neighbor, Neighbors, QueryBuffer, QueryStats, Request, Search, TreeStats,
};
pub use split::SplitAxis;
pub use tree::{KdTree, KdTreeParams};
