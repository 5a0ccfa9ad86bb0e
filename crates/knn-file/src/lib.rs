#![doc = include_str!("../README.md")]

mod bytes;
mod checksum;
mod contents;
mod format;
#[doc(hidden)]
pub mod internal;
mod load;
mod save;
mod saved_file;

pub use contents::{Contents, IndexSummary, Kind};
pub use format::FORMAT_VERSION;
pub use load::Load;
pub use save::Save;
pub use saved_file::SavedFile;
