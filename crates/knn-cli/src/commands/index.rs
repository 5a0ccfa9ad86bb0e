//! `knn index`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use knn::table::Wanted;

use crate::arguments::{IndexArgs, SaveArgs};
use crate::report::Report;

/// Build an index and save it
#[derive(Args)]
#[command(
    after_help = "Example:\n  knn index cities.csv --id name --features lat,lon --metric haversine -o cities.knn"
)]
pub(crate) struct IndexCommand {
    /// The table
    data: PathBuf,

    #[command(flatten)]
    saving: SaveArgs,

    #[command(flatten)]
    indexing: IndexArgs,
}

impl IndexCommand {
    pub(super) fn run(self, json: bool) -> Result<()> {
        self.saving.check(&self.data)?;
        // An index that is kept is searched often enough to repay any build.
        let index =
            self.indexing.build(&self.data, Wanted::default(), |rows| rows.saturating_mul(10))?;
        self.saving.save(&index)?;
        let mut report = Report::default();
        report.fact("rows", index.rows());
        report.fact("columns", index.encoder().dimension());
        report.fact("index", index.algorithm().to_string());
        report.fact("saved", self.saving.output.to_string_lossy());
        Ok(report.print(json)?)
    }
}
