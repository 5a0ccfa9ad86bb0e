//! `knn predict`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use knn::Load;
use knn::table::{Column, Encoder, Note, Table, TableModel};

use crate::arguments::Reading;
use crate::input;
use crate::progress::Progress;
use crate::records::{Cell, Records};

/// Predict each row of a table with a saved model
#[derive(Args)]
#[command(after_help = "Example:\n  knn predict penguins.knn new.csv --proba > predictions.csv")]
pub(crate) struct Predict {
    /// Also give the probability of each class
    #[arg(long)]
    proba: bool,

    #[command(flatten)]
    asking: Asking,
}

/// A saved model, and the rows to put to it.
#[derive(Args)]
pub(super) struct Asking {
    /// A model from `knn fit`, Rust or Python
    model: PathBuf,

    /// The rows to predict. Their columns are matched by name
    data: PathBuf,

    /// The column to show for each row, in place of its number [default: the id in training]
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,

    #[command(flatten)]
    reading: Reading,
}

impl Asking {
    pub(super) fn load(&self) -> Result<TableModel> {
        Ok(TableModel::load_mapped(&self.model)?)
    }

    /// Calls `each` with every batch, the number of its first row, and its ids. It returns the rows.
    pub(super) fn batches(
        &self,
        model: &TableModel,
        mut each: impl FnMut(&Table, usize, Option<&Column>, &Progress) -> Result<Vec<Note>>,
    ) -> Result<usize> {
        let options = self.reading.options(model.encoder().read_options(), self.id.as_ref());
        input::batches(&self.data, &options, |batch, first, progress| {
            each(batch, first, ids(batch, self.id.as_ref(), model.encoder())?, progress)
        })
    }
}

/// The column of `batch` that is `named`, or else the one that answers to the id in training.
pub(super) fn ids<'t>(
    batch: &'t Table,
    named: Option<&String>,
    encoder: &Encoder,
) -> Result<Option<&'t Column>> {
    Ok(match named {
        Some(name) => Some(batch.column(name)?),
        None => encoder.id_column(batch)?,
    })
}

impl Predict {
    pub(super) fn run(self, json: bool) -> Result<()> {
        let model = self.asking.load()?;
        let classes = if self.proba { model.classes() } else { &[] };
        ensure!(
            !self.proba || !classes.is_empty(),
            "this model predicts numbers, which have no probabilities: leave out --proba"
        );
        let names = ["row".into(), "prediction".into()].into_iter();
        let mut records =
            Records::new(names.chain(classes.iter().map(|class| format!("proba_{class}"))), json);
        self.asking.batches(&model, |batch, first, ids, progress| {
            let predicted = model.predict(batch, self.proba)?;
            ids.into_iter().for_each(|ids| records.name_first(ids.name()));
            progress.aside(|| {
                for row in 0..batch.len() {
                    let shares =
                        predicted.probabilities[row * classes.len()..][..classes.len()].iter();
                    let cells = [Cell::asked(ids, first, row), Cell::value(&predicted.values, row)];
                    records.write(cells.into_iter().chain(shares.copied().map(Cell::Number)))?;
                }
                records.flush()
            })?;
            Ok(predicted.notes)
        })?;
        Ok(records.flush()?)
    }
}
