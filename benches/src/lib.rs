//! The cases that the benchmarks share.
#![forbid(unsafe_code)]

mod case;
mod files;
mod grid;
mod timing;

pub use case::{AnyCase, Case};
pub use files::{read_points, user_cases};
pub use grid::{DIMENSIONS, SHAPES, SIZES, Setting};
pub use timing::fastest;

/// Runs the examples in the README and the manual. They are tested from here because this crate,
/// unlike the facade, is never packaged apart from them.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/guide.md")]
#[doc = include_str!("../../docs/models.md")]
#[doc = include_str!("../../docs/file-format.md")]
struct Manual;
