#![doc = include_str!("../README.md")]

mod answer;
mod batch;
mod count;
mod gather;
mod graph;
#[doc(hidden)]
pub mod internal;
mod narrowed;
mod neighbors;
mod plan;
mod request;
mod room;
mod search;
mod sink;
mod workspace;

pub use graph::Graph;
pub use internal::tree::stats::{Overlap, QueryStats, TreeStats};
pub use neighbors::{Neighbor, Neighbors, NeighborsIter};
pub use request::Request;
pub use search::{QueryBuffer, Search};
pub use sink::{RowSink, Sink};
