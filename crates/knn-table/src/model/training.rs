//! Fitting a model to some rows of a table.

use std::borrow::Borrow;
use std::fmt;

use knn_core::{AnyPoints, Points};
use knn_models::{Scaling, Trial, Weights};

use super::choose::{Chosen, choose};
use super::compact::compact;
use super::metric::arrange_for;
use super::rows::{RowNames, Rows};
use super::shuffle::shuffle;
use super::targets::pick;
use super::{FitOptions, MetricName, TableModel};
use crate::encode::screen_for_training;
use crate::{EncodeOptions, Encoder, Note, Problem, Result, Table, Target, TargetValues};

/// A fitted model, and how it came about.
#[non_exhaustive]
pub struct Fit {
    /// The model.
    pub model: TableModel,
    /// Its options, whether given or chosen.
    pub choices: Choices,
    /// Its leave-one-out accuracy, balanced accuracy or R². The best of many is a little flattered.
    pub score: f64,
    /// Which of those it is, in words.
    pub score_name: &'static str,
    /// The same score for always giving the commonest class, or the mean.
    pub baseline: f64,
    /// The score of every k and weighting, under the scaling and metric that won.
    pub curve: Vec<Trial>,
    /// The training rows.
    pub rows: usize,
    /// How many of them `score` rests on. If fewer, they are a seeded sample.
    pub rows_scored: usize,
    /// What was made of each column, and what was left out or sampled.
    pub notes: Vec<Note>,
}

/// A model's options. They display as the command's flags.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the option of that name")]
pub struct Choices {
    pub k: usize,
    pub metric: MetricName,
    pub weights: Weights,
    pub scaling: Scaling,
}

impl fmt::Display for Choices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { k, metric, weights, scaling } = self;
        write!(f, "-k {k} --scale {scaling} --metric {metric} --weights {weights}")
    }
}

impl TableModel {
    /// Fits a model to the rows of `table` that have a target. A table that is given up, and not
    /// lent, is freed before the index is built.
    pub fn fit(table: impl Borrow<Table>, options: &FitOptions) -> Result<Fit> {
        let target = usable_target(table.borrow(), options)?;
        let rows = target.rows.len();
        let training = Training::of_all(table.borrow(), &target, options)?;
        drop((table, target));
        // A model that is kept comes to predict at least as many rows as it has.
        training.fit(options, rows)
    }
}

/// The target of the rows that have one and are not bad.
pub(super) fn usable_target(table: &Table, options: &FitOptions) -> Result<Target> {
    let column = Target::column(table, options.columns.target.as_deref())?;
    let columns = EncodeOptions { target: Some(column.name.clone()), ..options.columns.clone() };
    let is_place = options.metric == Some(MetricName::Haversine);
    Target::screened(screen_for_training(table, &columns, is_place)?, column, options.task, None)
}

/// The training rows of a table, ready to fit.
pub(super) struct Training {
    /// Without its cells: it is only to say where an error is.
    table: Table,
    names: RowNames,
    encoder: Encoder,
    points: AnyPoints<'static>,
    values: TargetValues,
    rows: Vec<usize>,
    notes: Vec<Note>,
}

impl Training {
    /// Takes those of the rows with a `target` that are at `places` among them.
    pub(super) fn new(
        table: &Table,
        target: &Target,
        places: &[usize],
        options: &FitOptions,
    ) -> Result<Self> {
        let failed = |error| table.error(error);
        let in_order = pick(&target.rows, places).map_err(failed)?;
        let columns =
            EncodeOptions { target: Some(target.name.clone()), ..options.columns.clone() };
        let mut encoder = Encoder::fit(table, &in_order, &columns)?;
        arrange_for(options.metric.unwrap_or_default(), &mut encoder)
            .map_err(|problem| table.error(problem))?;
        let k = options.k.unwrap_or(1);
        if places.len() <= k {
            return Err(table.error(Problem::TooFewRows { rows: places.len(), k }));
        }
        let (mut coordinates, _) = encoder.encode_screened(table, &in_order)?;
        let guesses = encoder.guesses(table, &in_order)?;
        let notes = [table.notes(), &encoder.summary(), &guesses, &target.notes].concat();

        let mut places = table.collect(places.iter().copied())?;
        shuffle(&mut places, &mut coordinates, options.seed).map_err(failed)?;
        let rows = pick(&target.rows, &places).map_err(failed)?;
        Ok(Self {
            table: table.without_cells()?,
            names: RowNames::new(encoder.id_column(table)?, &rows).map_err(failed)?,
            points: Points::from_vec(coordinates, encoder.dimension())
                .and_then(|points| compact(points, table, &encoder))
                .map_err(failed)?,
            encoder,
            values: target.values.select(&places).map_err(failed)?,
            rows,
            notes,
        })
    }

    /// Of every row that has a `target`.
    pub(super) fn of_all(table: &Table, target: &Target, options: &FitOptions) -> Result<Self> {
        Self::new(table, target, &table.collect(0..target.rows.len())?, options)
    }

    /// `queries` is the number of rows that the model is expected to predict.
    pub(super) fn fit(self, options: &FitOptions, queries: usize) -> Result<Fit> {
        let fitted = choose((&self.points, &self.values), &self.encoder, options, queries);
        let Self { table, names, encoder, values, rows, mut notes, .. } = self;
        let located = Rows { table: &table, encoder: &encoder, rows: &rows };
        let Chosen { model, metric, outcome: found, note } =
            fitted.map_err(|error| located.locate(error))?;
        notes.extend(note);
        let Trial { k, weights, scaling, score, .. } = found.best;
        Ok(Fit {
            model: TableModel { encoder, names, loaded: model },
            choices: Choices { k, metric, weights, scaling },
            score,
            score_name: match values {
                TargetValues::Numbers(_) => "R²",
                _ if options.balanced => "balanced accuracy",
                _ => "accuracy",
            },
            baseline: values.baseline(options.balanced),
            curve: found.trials,
            rows: rows.len(),
            rows_scored: found.rows_scored,
            notes,
        })
    }
}
