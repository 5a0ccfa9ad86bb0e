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

/// Fills `bytes` from the start of `file`. Clearing and copying a page takes a core longer than
/// fetching it, so each huge page is a task.
#[cfg(unix)]
pub(crate) fn read_start(file: &File, bytes: &mut [u8]) -> io::Result<()> {
    use std::os::unix::fs::FileExt;

    use rayon::prelude::*;

    let read = |(page, bytes)| file.read_exact_at(bytes, (page * HUGE_PAGE) as u64);
    if bytes.len() <= HUGE_PAGE {
        return read((0, bytes));
    }
    bytes.par_chunks_mut(HUGE_PAGE).enumerate().try_for_each(read)
}

#[cfg(not(unix))]
pub(crate) fn read_start(mut file: &File, bytes: &mut [u8]) -> io::Result<()> {
    io::Seek::rewind(&mut file).and_then(|()| io::Read::read_exact(&mut file, bytes))
}
