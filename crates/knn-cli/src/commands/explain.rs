//! `knn explain`

use anyhow::{Result, ensure};
use clap::Args;
use knn::table::{Difference, Influence, Note, Reasons, RowNames};

use crate::arguments::QueryArgs;
use crate::records::{Field, Records};

/// An explanation takes hundreds of bytes for each neighbour, so only this many rows are explained
/// at once.
const ROWS_AT_ONCE: usize = 256;

/// Show the neighbours behind each prediction, and the columns in which they differ most
#[derive(Args)]
#[command(after_help = "Example:\n  knn explain penguins.knn new.csv --row 0")]
pub(crate) struct ExplainCommand {
    /// Explain only this row, counting from 0
    #[arg(long, value_name = "N")]
    row: Option<usize>,

    #[command(flatten)]
    queries: QueryArgs,
}

impl ExplainCommand {
    pub(super) fn run(self, json: bool) -> Result<()> {
        let model = self.queries.load()?;
        let names = [
            "query",
            "prediction",
            "rank",
            "neighbor",
            "distance",
            "weight",
            "target",
            "differs_most",
        ];
        let mut records = Records::new(names, json);
        let rows = self.queries.batches(&model, |batch, first, ids, progress| {
            let rows: Vec<_> = (0..batch.len())
                .filter(|row| self.row.is_none_or(|only| first + row == only))
                .collect();
            let mut notes = Vec::new();
            for rows in rows.chunks(ROWS_AT_ONCE) {
                let (reasons, predicted) = model.explain(batch, rows)?;
                for (place, (&row, reasons)) in rows.iter().zip(&reasons).enumerate() {
                    let query =
                        [Field::query(ids, first, row), Field::value(&predicted.values, place)];
                    for line in lines(reasons, model.row_names()) {
                        progress.aside(|| records.write(query.clone().into_iter().chain(line)))?;
                    }
                }
                Note::merge(&mut notes, predicted.notes);
            }
            Ok(notes)
        })?;
        if let Some(row) = self.row {
            ensure!(
                row < rows,
                "there is no row {row}: rows count from 0, and the table has {rows}"
            );
        }
        Ok(records.flush()?)
    }
}

/// A line for each neighbour, or an empty one for a query that has none.
fn lines<'a>(reasons: &'a Reasons, names: &'a RowNames) -> impl Iterator<Item = [Field<'a>; 6]> {
    let line = |(rank, near): (usize, &Influence)| {
        [
            Field::count(rank + 1),
            Field::stored(names, near.row),
            Field::Number(near.distance),
            Field::Number(near.weight),
            Field::value(&reasons.targets, rank),
            Field::Text(differences(near).into()),
        ]
    };
    let empty = reasons.neighbors.is_empty().then_some([const { Field::Empty }; 6]);
    reasons.neighbors.iter().enumerate().map(line).chain(empty)
}

fn differences(neighbor: &Influence) -> String {
    let spell = |Difference { column, theirs, ours, .. }: &Difference| {
        format!("{column} is {theirs} not {ours}")
    };
    neighbor.differences.iter().map(spell).collect::<Vec<_>>().join("; ")
}
