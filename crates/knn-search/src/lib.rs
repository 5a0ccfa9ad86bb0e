#![doc = include_str!("../README.md")]

mod request;
mod results;
mod reuse;
mod search;
mod sort;

// The other knn crates build on these. They are not part of the stable interface.
#[doc(hidden)]
pub mod batch;
#[doc(hidden)]
pub mod collect;
#[doc(hidden)]
pub mod engine;
#[doc(hidden)]
pub mod precomputed;
#[cfg(feature = "save")]
#[doc(hidden)]
pub mod save;
#[doc(hidden)]
pub mod scan;
#[doc(hidden)]
pub mod store;
#[doc(hidden)]
pub mod threads;
#[doc(hidden)]
pub mod tree;

pub use request::Request;
pub use results::graph::Graph;
#[doc(hidden)]
pub use results::merge::merge;
pub use results::neighbors::{Neighbor, Neighbors, NeighborsIter};
pub use results::sink::{RowSink, Sink};
pub use search::{QueryBuffer, Search};
pub use tree::stats::{Overlap, QueryStats, TreeStats};
