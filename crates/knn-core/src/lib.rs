#![doc = include_str!("../README.md")]

mod error;
mod file_fault;
mod float;
mod points;
mod scalar;

// The other knn crates build on these. They are not part of the stable interface.
#[doc(hidden)]
pub mod convert;
#[doc(hidden)]
pub mod interrupt;
#[doc(hidden)]
pub mod memory;
#[doc(hidden)]
pub mod range;
#[doc(hidden)]
pub mod simd;

pub use error::{Error, Result};
pub use file_fault::FileFault;
pub use float::Float;
/// The 16-bit float of the `half` crate.
pub use half::f16;
/// The release of nalgebra whose matrices [`Points`] accepts.
#[cfg(feature = "nalgebra")]
pub use nalgebra;
/// The release of ndarray whose arrays are [`IntoPoints`].
#[cfg(feature = "ndarray")]
pub use ndarray;
pub use points::{AnyPoints, IntoPoints, Points};
pub use scalar::{Scalar, ScalarType};
pub use simd::instruction_set;
