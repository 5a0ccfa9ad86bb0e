//! `knn predict`

use anyhow::{Result, ensure};
use clap::Args;
use knn::table::Note;

use crate::arguments::QueryArgs;
use crate::records::{Field, Records};

/// The most probabilities that are held in memory before they are written: 32 MB.
const SHARES_AT_ONCE: usize = 1 << 22;

/// Predict each row of a table with a saved model
#[derive(Args)]
#[command(after_help = "Example:\n  knn predict penguins.knn new.csv --proba > predictions.csv")]
pub(crate) struct PredictCommand {
    /// Also give the probability of each class
    #[arg(long)]
    proba: bool,

    #[command(flatten)]
    queries: QueryArgs,
}

impl PredictCommand {
    pub(super) fn run(self, json: bool) -> Result<()> {
        let model = self.queries.load()?;
        let classes = if self.proba { model.classes() } else { &[] };
        ensure!(
            !self.proba || !classes.is_empty(),
            "this model predicts numbers, which have no probabilities: leave out --proba"
        );
        let names = ["row".into(), "prediction".into()].into_iter();
        let mut records =
            Records::new(names.chain(classes.iter().map(|class| format!("proba_{class}"))), json);
        self.queries.batches(&model, |batch, first, ids, progress| {
            ids.into_iter().for_each(|ids| records.name_first(ids.name()));
            let mut notes = Vec::new();
            for rows in
                Vec::from_iter(0..batch.len()).chunks(SHARES_AT_ONCE.div_ceil(classes.len() + 1))
            {
                let predicted = model.predict_rows(batch, Some(rows), self.proba)?;
                progress.aside(|| {
                    for (place, &row) in rows.iter().enumerate() {
                        let shares =
                            &predicted.probabilities[place * classes.len()..][..classes.len()];
                        let cells =
                            [Field::query(ids, first, row), Field::value(&predicted.values, place)];
                        records.write(cells.into_iter().chain(shares.iter().map(|&share| {
                            if share.is_nan() { Field::Empty } else { Field::Number(share) }
                        })))?;
                    }
                    records.flush()
                })?;
                Note::merge(&mut notes, predicted.notes);
            }
            Ok(notes)
        })?;
        Ok(records.flush()?)
    }
}
