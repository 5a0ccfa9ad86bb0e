//! How to open a saved model or index.

use std::path::Path;

use anyhow::{Result, anyhow};
use clap::Args;
use knn::{Error, SavedFile};

use crate::memory;

#[derive(Args)]
pub(crate) struct LoadArgs {
    /// Map the saved file in place of reading it. It may then be larger than memory, but nothing
    /// may write to it until the command ends
    #[arg(long)]
    mmap: bool,
}

impl LoadArgs {
    pub(crate) fn open(&self, path: &Path) -> Result<SavedFile> {
        if self.mmap {
            return Ok(SavedFile::map(path)?);
        }
        const REMEDY: &str = "pass --mmap to use the saved file where it lies";
        memory::with_remedy(REMEDY, || SavedFile::open(path)).map_err(|error| match error {
            Error::OutOfMemory { .. } => anyhow!("{}: {error}: {REMEDY}", path.display()),
            other => other.into(),
        })
    }
}
