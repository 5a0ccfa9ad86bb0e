//! A file's bytes in memory that starts on a page, so that its arrays are aligned where they lie.

use std::fs::File;
use std::io;

use knn_metrics::{Error, Result};
use memmap2::{Mmap, MmapMut};

const HUGE_PAGE: usize = 2 << 20;

/// Shares the pages of `file` with every other process that maps it.
#[allow(unsafe_code)]
pub(crate) fn map(file: &File) -> Result<Mmap> {
    // SAFETY: the bytes stay as they are unless a program writes to this very file. Saving never
    // does: it puts a new file in its place. `SavedFile::map` asks the same of other programs.
    Ok(unsafe { Mmap::map(file) }?)
}

/// The process's own memory, whose first `len` bytes `fill` writes.
pub(crate) fn filled(len: usize, fill: impl FnOnce(&mut [u8]) -> io::Result<()>) -> Result<Mmap> {
    // Linux puts a whole number of huge pages on their boundary.
    let rounded = if len < HUGE_PAGE { len } else { len.next_multiple_of(HUGE_PAGE) };
    let mut pages =
        MmapMut::map_anon(rounded).or(Err(Error::OutOfMemory { bytes: len as u128 }))?;
    // Faulting in small pages takes longer than reading into them. A refusal costs only that time.
    #[cfg(target_os = "linux")]
    let _ = pages.advise(memmap2::Advice::HugePage);
    fill(&mut pages[..len])?;
    Ok(pages.make_read_only()?)
}
