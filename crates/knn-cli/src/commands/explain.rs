//! `knn explain`

use anyhow::{Result, ensure};
use clap::Args;
use knn::table::{Difference, Influence};

use super::predict::Asking;
use crate::records::{Cell, Records};

/// Show the neighbours behind each prediction, and the columns in which they differ most
#[derive(Args)]
#[command(after_help = "Example:\n  knn explain penguins.knn new.csv --row 0")]
pub(crate) struct Explain {
    /// Explain only this row, counting from 0
    #[arg(long, value_name = "N")]
    row: Option<usize>,

    #[command(flatten)]
    asking: Asking,
}

impl Explain {
    pub(super) fn run(self, json: bool) -> Result<()> {
        let model = self.asking.load()?;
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
        let rows = self.asking.batches(&model, |batch, first, ids, progress| {
            let rows: Vec<_> = (0..batch.len())
                .filter(|row| self.row.is_none_or(|only| first + row == only))
                .collect();
            let (reasons, predicted) = model.explain(batch, &rows)?;
            for (place, (&row, reasons)) in rows.iter().zip(&reasons).enumerate() {
                for (rank, near) in reasons.neighbors.iter().enumerate() {
                    let cells = [
                        Cell::asked(ids, first, row),
                        Cell::value(&predicted.values, place),
                        Cell::count(rank + 1),
                        Cell::stored(model.row_names(), near.row),
                        Cell::Number(near.distance),
                        Cell::Number(near.weight),
                        Cell::value(&reasons.targets, rank),
                        Cell::Text(differences(near).into()),
                    ];
                    progress.aside(|| records.write(cells))?;
                }
            }
            Ok(predicted.notes)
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

fn differences(neighbor: &Influence) -> String {
    let spell = |Difference { column, theirs, ours, .. }: &Difference| {
        format!("{column} is {theirs} not {ours}")
    };
    neighbor.differences.iter().map(spell).collect::<Vec<_>>().join("; ")
}
