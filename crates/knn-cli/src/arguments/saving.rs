//! Where to save a model or an index.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use knn::{Error, FileFault, Save, SavedFile};

use crate::{input, progress};

#[derive(Args)]
pub(crate) struct SaveArgs {
    /// The file to save it in
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: PathBuf,

    /// Replace that file even if it is not a model or an index
    #[arg(long)]
    force: bool,
}

impl SaveArgs {
    /// Refuses an output that would spoil `data` or another file, so that no work is done in vain.
    pub(crate) fn check(&self, data: &Path) -> Result<()> {
        input::check_output(&self.output, data)?;
        self.check_replaceable()
    }

    pub(crate) fn save(&self, saved: &impl Save) -> Result<()> {
        // A file may have appeared while the work was done.
        self.check_replaceable()?;
        Ok(progress::during("saving", || saved.save(&self.output))?)
    }

    fn check_replaceable(&self) -> Result<()> {
        // A file that cannot be read could be anything.
        let is_other = || {
            let found = SavedFile::map_unverified(&self.output);
            matches!(found, Err(Error::File { fault: FileFault::Foreign | FileFault::Io(_), .. }))
        };
        ensure!(
            self.force || !self.output.is_file() || !is_other(),
            "{}: that file is not a model or an index: give -o another name, or pass --force",
            self.output.display()
        );
        Ok(())
    }
}
