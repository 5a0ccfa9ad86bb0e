//! The arguments that name a saved model and the rows to predict.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use knn::Load;
use knn::table::{Column, Encoder, Note, Table, TableModel};

use super::{LoadArgs, ReadArgs};
use crate::input;
use crate::progress::Progress;

#[derive(Args)]
pub(crate) struct QueryArgs {
    /// A model from `knn fit`, Rust or Python
    model: PathBuf,

    /// The rows to predict. Their columns are matched by name
    data: PathBuf,

    /// The column to show for each row, in place of its number [default: the id in training]
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,

    #[command(flatten)]
    loading: LoadArgs,

    #[command(flatten)]
    reading: ReadArgs,
}

impl QueryArgs {
    pub(crate) fn load(&self) -> Result<TableModel> {
        Ok(TableModel::from_file(self.loading.open(&self.model)?)?)
    }

    /// Calls `each` with every batch, the number of its first row, and its ids. Returns the total
    /// number of rows.
    pub(crate) fn batches(
        &self,
        model: &TableModel,
        mut each: impl FnMut(&Table, usize, Option<&Column>, &Progress) -> Result<Vec<Note>>,
    ) -> Result<usize> {
        let options = self.reading.options(model.encoder().read_options(), self.id.as_ref());
        input::batches(&self.data, &options, model.encoder(), |batch, first, progress| {
            each(batch, first, ids(batch, self.id.as_ref(), model.encoder())?, progress)
        })
    }
}

/// The column of `batch` that is `named`, or else the one that matches the id column in training.
pub(crate) fn ids<'t>(
    batch: &'t Table,
    named: Option<&String>,
    encoder: &Encoder,
) -> Result<Option<&'t Column>> {
    Ok(match named {
        Some(name) => Some(batch.column(name)?),
        None => encoder.id_column(batch)?,
    })
}
