#![doc = include_str!("../README.md")]

mod bytes;
mod checksum;
mod contents;
mod format;
mod load;
mod reader;
mod replace;
mod save;
mod saved_file;
#[cfg(feature = "serde")]
mod serde_form;
mod writer;

pub use contents::{Contents, IndexSummary, Kind};
pub use format::FORMAT_VERSION;
pub use load::Load;
pub use save::Save;
pub use saved_file::SavedFile;

// The other knn crates save themselves through these. They are not part of the stable interface.
#[cfg(feature = "serde")]
#[doc(hidden)]
pub use serde_form::{deserialize, serialize};
#[doc(hidden)]
pub use {
    reader::{Reader, Section},
    replace::replace,
    serde,
    writer::Writer,
};
