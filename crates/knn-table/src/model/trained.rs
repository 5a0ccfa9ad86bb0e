//! A model that takes the rows of a table.

use knn_core::memory::TryVec;
use knn_models::index::TreeStats;
use knn_models::{Label, Loaded};

use super::rows::{Rows, spread};
use super::{RowNames, Settings, Values};
use crate::{Encoder, Note, Result, Table};

/// A classifier or a regressor, with all that it learned about its training table's columns.
///
/// It also loads any model that Rust or Python saved, whose columns it then takes as plain numbers.
///
/// ```
/// use knn_table::{FitOptions, Load, ReadOptions, Reader, Save, TableModel, Values};
///
/// let read = |text: &str, options| Reader::new("fruit", text.as_bytes(), &options)?.into_table();
/// let table = read("mass,fruit\n120,apple\n131,apple\n8,cherry\n9.5,cherry", ReadOptions::default())?;
/// let bytes = TableModel::fit(&table, &FitOptions::default())?.model.to_bytes()?;
///
/// let model = TableModel::from_bytes(&bytes)?;
/// let predicted = model.predict(&read("Mass\n7", model.encoder().read_options())?, false)?;
/// assert_eq!(predicted.values, Values::Labels(vec![Some("cherry".into())]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct TableModel {
    pub(super) encoder: Encoder,
    pub(super) names: RowNames,
    pub(super) loaded: Loaded<f64>,
}

/// The predictions for a table, or for a batch of one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Predicted {
    /// One for each row. A bad row that was skipped has none.
    pub values: Values,
    /// If they were asked for, those of [`TableModel::classes`] for each row in turn. A row that was
    /// skipped has NaN.
    pub probabilities: Vec<f64>,
    /// Rows skipped, gaps filled, categories not seen in training, and values far outside its range.
    pub notes: Vec<Note>,
}

impl TableModel {
    /// How it reads and encodes rows.
    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// What it calls its training rows.
    pub fn row_names(&self) -> &RowNames {
        &self.names
    }

    /// The classes in order, or none if it regresses.
    pub fn classes(&self) -> &[Label] {
        self.loaded.classes()
    }

    /// The factor on the votes of each class.
    pub fn class_weights(&self) -> &[f64] {
        self.loaded.class_weights()
    }

    /// The options that it was fitted with.
    pub fn settings(&self) -> Settings {
        Settings::of(&self.loaded)
    }

    /// The shape of its tree, unless it searches by brute force.
    pub fn tree_stats(&self) -> knn_core::Result<Option<TreeStats>> {
        self.loaded.index().tree_stats()
    }

    /// Predicts every row of `table`, on every core.
    pub fn predict(&self, table: &Table, probabilities: bool) -> Result<Predicted> {
        self.predict_rows(table, None, probabilities)
    }

    /// Predicts just the `rows` of `table`, or all.
    pub fn predict_rows(
        &self,
        table: &Table,
        rows: Option<&[usize]>,
        probabilities: bool,
    ) -> Result<Predicted> {
        let rows =
            rows.map_or_else(|| table.all_rows(), |rows| table.collect(rows.iter().copied()))?;
        let (kept, skipped) = self.usable(table, &rows)?;
        let located = Rows { table, encoder: &self.encoder, rows: &kept };
        let (points, notes) = located.encode()?;
        let predict = || {
            let (values, mut shares) = self.loaded.predict(&points, probabilities)?;
            if probabilities
                && skipped.is_some()
                && let classes @ 1.. = self.classes().len()
            {
                let absent = vec![f64::NAN; classes];
                let by_row = spread(shares.chunks(classes).try_vec()?, &kept, &rows, &absent)?;
                shares = by_row.into_iter().flatten().copied().try_vec()?;
            }
            Ok(match values {
                Values::Labels(labels) => {
                    (Values::Labels(spread(labels, &kept, &rows, None)?), shares)
                }
                Values::Numbers(numbers) => {
                    (Values::Numbers(spread(numbers, &kept, &rows, None)?), shares)
                }
            })
        };
        let (values, probabilities) = predict().map_err(|error| located.locate(error))?;
        Ok(Predicted { values, probabilities, notes: skipped.into_iter().chain(notes).collect() })
    }

    /// Those of `rows` that are not bad, and a note if any are.
    pub(super) fn usable(
        &self,
        table: &Table,
        rows: &[usize],
    ) -> Result<(Vec<usize>, Option<Note>)> {
        table.check_rows(rows)?;
        let mut kept = table.collect(rows.iter().copied())?;
        let skipped = self.encoder.screen(table, true)?.before_encoding(&mut kept)?;
        Ok((kept, skipped))
    }
}
