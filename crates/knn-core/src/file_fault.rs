//! What can be wrong with a saved file.

use std::io;

/// Why a file could not be saved or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum FileFault {
    /// The operating system, or a reader or writer, failed.
    #[error(transparent)]
    Io(io::Error),

    /// It has no bytes.
    #[error("the file is empty")]
    Empty,

    /// It is some other kind of file.
    #[error("the file is not a saved knn index or model")]
    Foreign,

    /// Its end is missing.
    #[error("the file is cut short: it has {found} bytes, but needs {needed}")]
    CutShort { found: u64, needed: u64 },

    /// It fails a checksum, or contradicts itself.
    #[error("the file is damaged: {fault}")]
    Damaged { fault: String },

    /// A newer release wrote it.
    #[error("the file has format version {found}, but this release reads only up to {supported}")]
    Newer { found: u32, supported: u32 },

    /// It holds something that could change an answer, and that loading would pass over.
    #[error("the file holds {what}, which needs a newer release or another type to load it as")]
    Unknown { what: String },

    /// It holds another kind of thing, float type or label type than was asked for.
    #[error("the file holds {found}, not {expected}")]
    WrongKind { found: String, expected: String },

    /// It was saved with a function of the user's own, which loading was not given.
    #[error(
        "the file was saved with a {what} of your own, so only a program that has it can load \
         it: in Rust, give it to `{remedy}`"
    )]
    NeedsFunction { what: &'static str, remedy: &'static str },

    /// Loading was given a function that the file was not saved with.
    #[error("the file was not saved with the {what} that was given for it")]
    WrongFunction { what: &'static str },
}
