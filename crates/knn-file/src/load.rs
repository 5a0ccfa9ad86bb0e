//! Reading an index or a model back.

use std::io::Read;
use std::path::Path;

use knn_core::Result;

use crate::SavedFile;
use crate::reader::Reader;

/// An index or a model that can be loaded. It answers with the same bits as the one that was saved.
///
/// Loading fails with an [`Error::File`](knn_core::Error::File) if the file is damaged, was
/// written by a newer release, or holds something else.
pub trait Load: Sized {
    #[doc(hidden)]
    fn restore(file: &mut Reader) -> Result<Self>;

    /// Reads and verifies the file at `path`.
    fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_file(SavedFile::open(path)?)
    }

    /// Maps and verifies the file at `path`. See [`SavedFile::map`].
    fn load_mapped(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_file(SavedFile::map(path)?)
    }

    /// Reads one file's bytes from `reader` and no more, and verifies them.
    fn read_from(reader: impl Read) -> Result<Self> {
        Self::from_file(SavedFile::read_from(reader)?)
    }

    /// Copies and verifies `bytes`. They need no alignment, so `include_bytes!` serves.
    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_file(SavedFile::from_bytes(bytes)?)
    }

    /// Loads a file that is already open.
    fn from_file(file: SavedFile) -> Result<Self> {
        Reader::load(file, Self::restore)
    }
}
