//! `knn eval`

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use knn::Confusion;
use knn::table::{Choices, Holdout, Label, Scores, evaluate};
use serde_json::{Value, json};

use crate::arguments::ModelArgs;
use crate::progress::Progress;
use crate::records::Field;
use crate::report::{Report, plain_table};
use crate::{input, messages};

/// The most classes for which the confusion matrix is written. A larger one would not fit a screen,
/// or would make the JSON too large.
const MOST_CLASSES_SHOWN: usize = 30;
const MOST_CLASSES_IN_JSON: usize = 1000;

/// Score a model on rows that took no part in any of its choices
#[derive(Args)]
#[command(after_help = "Example:\n  knn eval penguins.csv --target species")]
pub(crate) struct EvalCommand {
    /// The table
    data: PathBuf,

    /// Score on this table, after training on all of DATA
    #[arg(long, value_name = "FILE", group = "holdout")]
    test: Option<PathBuf>,

    /// Score on this share of the rows, such as 0.25
    #[arg(long, value_name = "F", group = "holdout")]
    test_size: Option<f64>,

    /// Score on each of so many shuffled folds in turn
    #[arg(long, value_name = "N", group = "holdout", default_value = "5")]
    folds: usize,

    /// Score on each row in turn. It needs a number for -k and a named --scale
    #[arg(long, group = "holdout")]
    loo: bool,

    #[command(flatten)]
    model: ModelArgs,
}

impl EvalCommand {
    pub(super) fn run(self, json: bool) -> Result<()> {
        let table = self.model.columns.read(&self.data)?;
        let test =
            self.test.as_ref().map(|test| input::table(test, &table.read_options())).transpose()?;
        let (holdout, how) = match (&test, self.test_size) {
            (Some(test), _) => (Holdout::Table(test), "from the test table".to_owned()),
            (_, Some(share)) => (Holdout::Share(share), "held out at random".to_owned()),
            _ if self.loo => (Holdout::LeaveOneOut, "each left out in turn".to_owned()),
            _ => (Holdout::Folds(self.folds), format!("in {} folds", self.folds)),
        };
        let progress = Progress::new("scoring");
        let found =
            evaluate(&table, &self.model.options(), holdout, |done, all| progress.set(done, all))?;
        drop(progress);
        messages::notes(&found.notes);

        let mut report = Report::default();
        let classifies = matches!(found.scores, Scores::Classes { .. });
        report.fact("task", if classifies { "classify" } else { "regress" });
        report.line("rows", format!("{}, {how}", found.rows));
        report.field("rows", found.rows);
        add_options(&mut report, found.choices);
        match found.scores {
            Scores::Numbers { r2, mae, rmse } => {
                for (name, score) in [("R²", r2), ("MAE", mae), ("RMSE", rmse)] {
                    report.score(name, score, "");
                }
                Ok(report.print(json)?)
            }
            Scores::Classes { accuracy, baseline, confusion } => {
                report.fact("accuracy", accuracy);
                report.fact("balanced accuracy", confusion.balanced_accuracy());
                report.score("baseline", baseline, " by always giving the commonest class");
                if json {
                    report.field("classes", classes_in_json(&confusion));
                    return Ok(report.print(json)?);
                }
                report.print(json)?;
                Ok(writeln!(std::io::stdout(), "\n{}", classes_in_text(&confusion))?)
            }
        }
    }
}

/// Reports the chosen options. Each fold chooses its own, so those of the fold with the median k
/// are shown.
fn add_options(report: &mut Report, mut choices: Vec<Choices>) {
    report.field("k_by_fold", choices.iter().map(|choices| choices.k).collect::<Vec<_>>());
    choices.sort_by_key(|choices| choices.k);
    let (least, middle, most) =
        (&choices[0], &choices[choices.len() / 2], &choices[choices.len() - 1]);
    report.choices(middle);
    report.line(
        "options",
        match choices.iter().all(|choices| choices == middle) {
            true => middle.to_string(),
            false => format!("{middle}, in one fold (k from {} to {})", least.k, most.k),
        },
    );
}

fn classes_in_text(confusion: &Confusion<Label>) -> String {
    let classes = confusion.classes();
    let matrix = if classes.len() <= MOST_CLASSES_SHOWN { classes } else { &[] };
    let figures = ["class", "rows", "precision", "recall", "F1"].map(String::from);
    let names: Vec<_> = figures
        .into_iter()
        .chain(matrix.iter().map(|class| format!("as {}", class.label)))
        .collect();
    let rows = classes.iter().map(|class| {
        let scores = [class.precision(), class.recall(), Some(class.f1())];
        let scores = scores.map(|score| score.map_or(Field::Empty, Field::Number));
        let counts =
            matrix.iter().map(|other| Field::count(confusion.count(&class.label, &other.label)));
        let cells = [Field::label(&class.label), Field::count(class.support)]
            .into_iter()
            .chain(scores)
            .chain(counts);
        cells.map(|cell| cell.to_terminal()).collect()
    });
    plain_table(&names, rows)
}

fn classes_in_json(confusion: &Confusion<Label>) -> Vec<Value> {
    let classes = confusion.classes();
    let entry = |class: &knn::ClassScores<Label>| {
        let counts =
            || classes.iter().map(|other| confusion.count(&class.label, &other.label)).collect();
        let predicted_as: Option<Vec<_>> = (classes.len() <= MOST_CLASSES_IN_JSON).then(counts);
        json!({
            "class": Field::label(&class.label).to_json(),
            "rows": class.support,
            "precision": class.precision(),
            "recall": class.recall(),
            "f1": class.f1(),
            "predicted_as": predicted_as,
        })
    };
    classes.iter().map(entry).collect()
}
