//! Writing an index or a model.

use std::io::Write;
use std::path::Path;

use knn_metrics::Result;

use crate::internal::{Writer, replace};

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
        replace(path.as_ref(), |file| self.write_to(file))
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
