//! Replaces a file atomically.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use knn_core::{Error, Result};

/// However `write` ends, `path` holds the whole of the old file or the whole of the new.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let replace = || {
        // A link keeps pointing where it did.
        let target = path.canonicalize().unwrap_or_else(|_| match path.read_link() {
            Ok(absent) => path.with_file_name("").join(absent),
            Err(_) => path.to_owned(),
        });
        // Renaming would replace a device or a pipe, rather than write through it.
        if target.metadata().is_ok_and(|existing| !existing.is_file()) {
            return Err(io::Error::other("it exists, and is not a regular file").into());
        }
        let mut file = BufWriter::new(AtomicWriteFile::open(target)?);
        write(&mut file)?;
        Ok(file.into_inner().map_err(io::Error::from)?.commit()?)
    };
    replace().map_err(|error: Error| error.in_file(path))
}
