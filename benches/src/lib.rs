//! The cases that the benchmarks share.
#![forbid(unsafe_code)]

mod case;
mod grid;
mod npy;

pub use case::{AnyCase, Case, MetricName};
pub use grid::{DIMENSIONS, SHAPES, SIZES, Setting};
pub use npy::user_cases;
