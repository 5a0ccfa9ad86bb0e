//! From typed columns to the coordinates of points.

mod encoder;
mod feature;
mod identifier;
mod matching;
mod options;
mod role;
#[cfg(feature = "model")]
mod span;
mod tally;

pub use encoder::{Encoded, Encoder};
pub use options::EncodeOptions;
