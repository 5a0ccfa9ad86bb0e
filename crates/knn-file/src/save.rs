//! Writing an index or a model.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use knn_metrics::{Error, Result};

use crate::internal::Writer;

/// An index or a model that can be saved. [`Load`](crate::Load) brings it back.
///
/// The file gives the same answers on every processor. A metric or weight function of your own is
/// not in it: the file records that loading needs one.
pub trait Save {
    #[doc(hidden)]
    fn describe<'a>(&'a self, file: &mut Writer<'a>) -> Result<()>;

    /// Writes the file at `path`, atomically: however this ends, the path holds the whole of the
    /// old file or the whole of the new. A process that has the old one mapped goes on with it.
    fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let replace = || {
            // A link keeps pointing where it did.
            let target = path.canonicalize().unwrap_or_else(|_| match path.read_link() {
                Ok(absent) => path.with_file_name("").join(absent),
                Err(_) => path.to_owned(),
            });
            if target.metadata().is_ok_and(|existing| !existing.is_file()) {
                return Err(io::Error::other("it exists, and is not a regular file").into());
            }
            let mut file = AtomicWriteFile::open(target)?;
            self.write_to(BufWriter::new(&mut file))?;
            Ok(file.commit()?)
        };
        replace().map_err(|error: Error| error.in_file(path))
    }

    /// Writes the file's bytes to `writer`, and flushes it.
    fn write_to(&self, mut writer: impl Write) -> Result<()> {
        let mut file = Writer::default();
        self.describe(&mut file)?;
        file.finish(|pieces| {
            pieces.iter().try_for_each(|piece| writer.write_all(piece))?;
            Ok(writer.flush()?)
        })
    }

    /// The file's bytes.
    fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut file = Writer::default();
        self.describe(&mut file)?;
        file.finish(|pieces| Ok(pieces.concat()))
    }
}
