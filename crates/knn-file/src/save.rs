//! Writing an index or a model.

use std::io::Write;
use std::path::Path;

use knn_core::Result;
use knn_core::interrupt::poll;
use knn_core::memory::reserved_vec;

use crate::replace::replace;
use crate::writer::Writer;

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
        file.finish(|pieces| write_all(pieces, &mut writer))
    }

    /// The file's bytes.
    fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut file = Writer::default();
        self.describe(&mut file)?;
        file.finish(|pieces| {
            let mut bytes = reserved_vec(pieces.iter().map(|piece| piece.len()).sum())?;
            write_all(pieces, &mut bytes).map(|()| bytes)
        })
    }
}

fn write_all(pieces: &[&[u8]], writer: &mut dyn Write) -> Result<()> {
    /// A slow disk takes so many bytes in a fraction of a second.
    const AT_ONCE: usize = 8 << 20;
    for chunk in pieces.iter().flat_map(|piece| piece.chunks(AT_ONCE)) {
        poll()?;
        writer.write_all(chunk)?;
    }
    Ok(writer.flush()?)
}
