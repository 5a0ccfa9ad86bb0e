#![doc = include_str!("../README.md")]

mod batch;
#[doc(hidden)]
pub mod internal;
mod neighbors;
mod search;
mod sink;
mod workspace;

pub use neighbors::{Neighbor, Neighbors};
pub use search::{QueryBuffer, Search};
pub use sink::{RowSink, Sink};
