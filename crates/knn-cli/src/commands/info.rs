//! `knn info`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use knn::table::{Encoder, Settings, TableIndex, TableModel};
use knn::{Error, FileFault, Kind, Load, SavedFile, TreeStats};

use crate::arguments::LoadArgs;
use crate::messages;
use crate::records::Field;
use crate::report::Report;
use crate::report::short;

/// More classes than this are counted, and not all listed.
const MOST_LISTED: usize = 20;

/// Verify a saved model or index, and say what it holds
#[derive(Args)]
#[command(after_help = "Example:\n  knn info penguins.knn")]
pub(crate) struct InfoCommand {
    /// The saved file
    file: PathBuf,

    #[command(flatten)]
    loading: LoadArgs,
}

impl InfoCommand {
    pub(super) fn run(self, json: bool) -> Result<()> {
        let (file, mut report) = (self.loading.open(&self.file)?, Report::default());
        let knn::Contents { kind, index, .. } = file.contents().clone();
        report.fact("kind", kind.to_string());
        report.fact("rows", index.rows);
        report.fact("columns", index.columns);
        report.fact("float", index.float);
        report.fact("bytes", self.file.metadata()?.len());
        let order = file.peek::<f64>("minkowski p")?.map(|p| format!(":{p}"));
        report.fact("metric", index.metric + &order.unwrap_or_default());
        report.fact("index", index.algorithm);
        let add = if kind == Kind::Index { add_index } else { add_model };
        match add(&mut report, file) {
            // The file was saved with a custom function, and cannot be loaded without it.
            Err(Error::File { fault: FileFault::NeedsFunction { what, .. }, .. }) => {
                messages::note(format_args!("it has a {what} that only its own program knows"));
            }
            other => other?,
        }
        Ok(report.print(json)?)
    }
}

fn add_index(report: &mut Report, file: SavedFile) -> knn::Result<()> {
    let index = TableIndex::from_file(file)?;
    add_tree(report, index.tree_stats()?);
    report.fact("scale", index.scaling().to_string());
    add_columns(report, index.encoder());
    Ok(())
}

fn add_model(report: &mut Report, file: SavedFile) -> knn::Result<()> {
    let model = TableModel::from_file(file)?;
    add_tree(report, model.tree_stats()?);
    let Settings { k, radius, weights, scaling, .. } = model.settings();
    k.into_iter().for_each(|k| report.fact("k", k));
    radius.into_iter().for_each(|radius| report.fact("radius", radius));
    report.fact("weights", weights.to_string());
    report.fact("scale", scaling.to_string());
    if model.class_weights().iter().any(|&weight| weight != 1.0) {
        report.line("class weights", "yes");
        report.field("class_weights", model.class_weights());
    }
    if let classes @ [_, ..] = model.classes() {
        let listed: Vec<_> = classes.iter().take(MOST_LISTED).map(ToString::to_string).collect();
        let rest = if classes.len() > MOST_LISTED {
            format!(", … ({} in all)", classes.len())
        } else {
            String::new()
        };
        report.line("classes", listed.join(", ") + &rest);
        report.field(
            "classes",
            classes.iter().map(|class| Field::label(class).to_json()).collect::<Vec<_>>(),
        );
    }
    add_columns(report, model.encoder());
    Ok(())
}

fn add_tree(report: &mut Report, stats: Option<TreeStats>) {
    let Some(TreeStats { depth, leaves, balance, overlap, .. }) = stats else { return };
    report.fact("depth", depth);
    report.fact("leaves", leaves);
    report.fact("balance", balance);
    report.line(
        "overlap",
        format!("{} of {} pairs of siblings", short(overlap.share()), overlap.pairs),
    );
    report.field("overlap", overlap.share());
}

fn add_columns(report: &mut Report, encoder: &Encoder) {
    for (place, line) in messages::summary(&encoder.summary()).into_iter().enumerate() {
        report.line(if place == 0 { "table" } else { "" }, line);
    }
    report.field("features", encoder.coordinate_names());
    report.field("target", encoder.target_name());
}
