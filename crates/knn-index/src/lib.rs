#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod algorithm;
mod auto;
mod brute_force;
#[macro_use]
mod index;
#[cfg(feature = "save")]
mod saving;

pub use algorithm::{Algorithm, Hints};
pub use brute_force::BruteForce;
pub use index::Index;
#[cfg(feature = "balltree")]
pub use knn_balltree::{BallTree, BallTreeParams};
#[cfg(feature = "save")]
pub use knn_file::{Contents, Kind, Load, Save, SavedFile};
#[cfg(feature = "kdtree")]
pub use knn_kdtree::{KdTree, KdTreeParams, SplitAxis};
pub use knn_metrics::{self as metrics, AnyPoints, Error, Points, Result};
pub use knn_search::{
    Graph, Neighbor, Neighbors, QueryBuffer, QueryStats, Request, RowSink, Search, Sink, TreeStats,
};
