//! From typed columns to the coordinates of points.

mod binding;
mod encoder;
mod feature;
mod identifier;
mod matching;
mod options;
mod remark;
mod role;
#[cfg(feature = "model")]
mod span;
#[cfg(feature = "model")]
mod training;

pub use encoder::{Encoded, Encoder};
pub use options::EncodeOptions;
#[cfg(feature = "model")]
pub(crate) use training::{bare_counts, screen_for_training};
