//! `knn fit`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use knn::Save;
use knn::table::TableModel;

use crate::arguments::Modelling;
use crate::report::Report;
use crate::{input, messages, progress};

/// Train a model and save it
#[derive(Args)]
#[command(after_help = "Example:\n  knn fit penguins.csv --target species -o penguins.knn")]
pub(crate) struct Fit {
    /// The training table
    data: PathBuf,

    /// The file to save the model in
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,

    #[command(flatten)]
    model: Modelling,
}

impl Fit {
    pub(super) fn run(self, json: bool) -> Result<()> {
        input::check_output(&self.output, &self.data)?;
        let (table, options) = (self.model.columns.read(&self.data)?, self.model.options());
        let fit = progress::during("fitting", || TableModel::fit(table, &options))?;
        messages::notes(&fit.notes);
        progress::during("saving", || fit.model.save(&self.output))?;
        let mut report = Report::of_fit(&fit);
        report.fact("saved", self.output.to_string_lossy());
        Ok(report.print(json)?)
    }
}
