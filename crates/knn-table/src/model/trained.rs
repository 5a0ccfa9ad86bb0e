//! A model that takes the rows of a table.

use std::borrow::Borrow;

use knn_models::Label;
use knn_models::index::TreeStats;

use super::choose::Training;
use super::predictor::Predictor;
use super::rows::Rows;
use super::{Fit, FitOptions, RowNames, Settings, Values};
use crate::{Encoder, Note, Result, Table, Target};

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
    pub(super) predictor: Box<dyn Predictor>,
}

/// The predictions for a table, or for a batch of one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Predicted {
    /// One for each row.
    pub values: Values,
    /// If they were asked for, those of [`TableModel::classes`] for each row in turn.
    pub probabilities: Vec<f64>,
    /// Gaps filled, categories not seen in training, and values far outside its range.
    pub notes: Vec<Note>,
}

impl TableModel {
    /// Fits a model to the rows of `table` that have a target. A table that is given up, and not
    /// lent, is freed before the index is built.
    pub fn fit(table: impl Borrow<Table>, options: &FitOptions) -> Result<Fit> {
        let target = Target::new(table.borrow(), options.columns.target.as_deref(), options.task)?;
        let rows = target.rows.len();
        let training = Training::new(table.borrow(), &target, &Vec::from_iter(0..rows), options)?;
        drop((table, target));
        // A model that is kept comes to predict at least as many rows as it has.
        training.fit(options, rows)
    }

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
        self.predictor.classes()
    }

    /// The factor on the votes of each class.
    pub fn class_weights(&self) -> &[f64] {
        self.predictor.class_weights()
    }

    /// The options that it was fitted with.
    pub fn settings(&self) -> Settings {
        self.predictor.settings()
    }

    /// The shape of its tree, unless it searches by brute force.
    pub fn tree_stats(&self) -> knn_metrics::Result<Option<TreeStats>> {
        self.predictor.tree_stats()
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
        let rows = Rows { table, encoder: &self.encoder, rows };
        let (points, notes) = rows.encode()?;
        let found = self.predictor.predict(&points, probabilities);
        let (values, probabilities) = found.map_err(|error| rows.locate(error))?;
        Ok(Predicted { values, probabilities, notes })
    }
}
