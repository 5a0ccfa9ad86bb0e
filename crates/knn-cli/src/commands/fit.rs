//! `knn fit`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use knn::Save;
use knn::table::{self, Choices, TableModel};

use crate::arguments::Modelling;
use crate::records::short;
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
        let fit = progress::during("fitting", || TableModel::fit(&table, &options))?;
        messages::notes(&fit.notes);
        progress::during("saving", || fit.model.save(&self.output))?;
        let mut report = describe(&fit, options.balanced);
        report.fact("saved", self.output.to_string_lossy());
        Ok(report.print(json)?)
    }
}

pub(super) fn describe(fit: &table::Fit, balanced: bool) -> Report {
    let table::Fit { model, choices, score, baseline, rows, rows_scored, .. } = fit;
    let classifies = !model.classes().is_empty();
    let (name, trivial) =
        (score_name(classifies, balanced), if classifies { "commonest class" } else { "mean" });
    let mut report = Report::default();
    report.fact("task", if classifies { "classify" } else { "regress" });
    report.fact("rows", *rows);
    report.line("options", choices.to_string());
    add_choices(&mut report, choices);
    let sample = if rows_scored < rows {
        format!(" on a sample of {rows_scored} rows")
    } else {
        String::new()
    };
    report.line(name, format!("{} by leave-one-out{sample}", short(*score)));
    report.line("baseline", format!("{} by always giving the {trivial}", short(*baseline)));
    report.field(&name.replace(' ', "_").replace("R²", "r2"), *score);
    report.field("baseline", *baseline);
    report.field("rows_scored", *rows_scored);
    report
}

pub(super) fn score_name(classifies: bool, balanced: bool) -> &'static str {
    match (classifies, balanced) {
        (true, true) => "balanced accuracy",
        (true, false) => "accuracy",
        (false, _) => "R²",
    }
}

pub(super) fn add_choices(report: &mut Report, choices: &Choices) {
    report.field("k", choices.k);
    report.field("scale", choices.scaling.to_string());
    report.field("metric", choices.metric.to_string());
    report.field("weights", choices.weights.to_string());
}
