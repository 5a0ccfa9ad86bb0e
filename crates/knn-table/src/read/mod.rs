//! From bytes in any of the known formats to tables.

mod decimal_guess;
mod decode;
mod delimited;
mod header;
mod layout;
mod npy;
mod options;
#[cfg(feature = "parquet")]
mod parquet;
mod reader;
mod sample;
mod separator;
mod source;
mod split;
mod title;
mod totals;
mod xlsx;

pub use options::{Precedent, ReadOptions};
pub use reader::Reader;
pub use separator::Separator;
pub(crate) use source::Style;
