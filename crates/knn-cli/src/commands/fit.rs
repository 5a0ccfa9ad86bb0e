//! `knn fit`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use knn::table::TableModel;

use crate::arguments::{ModelArgs, SaveArgs};
use crate::report::Report;
use crate::{messages, progress};

/// Train a model and save it
#[derive(Args)]
#[command(after_help = "Example:\n  knn fit penguins.csv --target species -o penguins.knn")]
pub(crate) struct FitCommand {
    /// The training table
    data: PathBuf,

    #[command(flatten)]
    saving: SaveArgs,

    #[command(flatten)]
    model: ModelArgs,
}

impl FitCommand {
    pub(super) fn run(self, json: bool) -> Result<()> {
        self.saving.check(&self.data)?;
        let (table, options) = (self.model.columns.read(&self.data)?, self.model.options());
        let fit = progress::during("fitting", || TableModel::fit(table, &options))?;
        messages::notes(&fit.notes);
        self.saving.save(&fit.model)?;
        let mut report = Report::of_fit(&fit);
        report.fact("saved", self.saving.output.to_string_lossy());
        Ok(report.print(json)?)
    }
}
