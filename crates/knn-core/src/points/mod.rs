//! Rows of coordinates, borrowed where their layout allows it.

mod any;
#[cfg(feature = "ndarray")]
mod arrays;
mod into_points;
#[cfg(feature = "nalgebra")]
mod matrices;
mod rows;
mod typed;

pub use any::AnyPoints;
pub use into_points::IntoPoints;
pub use typed::Points;
