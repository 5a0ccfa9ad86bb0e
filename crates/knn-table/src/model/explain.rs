//! The neighbours behind a prediction, in the table's own terms.

use knn_core::Points;
use knn_models::index::Search;

use super::rows::{Rows, spread};
use super::{Predicted, TableModel, Values};
use crate::{Result, Table};

/// More than this no longer reads at a glance.
const DIFFERENCES: usize = 3;

/// Why one row got its prediction.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reasons {
    /// Its neighbours, nearest first.
    pub neighbors: Vec<Influence>,
    /// The target of each.
    pub targets: Values,
}

/// One neighbour's part in a prediction.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Influence {
    /// Its row in the model, which [`TableModel::row_names`] gives a name to.
    pub row: u32,
    /// Its distance, after scaling.
    pub distance: f64,
    /// Its share of the weight.
    pub weight: f64,
    /// The few columns in which it differs most from the query, after scaling, the most first.
    pub differences: Vec<Difference>,
}

/// A column in which a neighbour differs from the query.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The column's name.
    pub column: String,
    /// The neighbour's value.
    pub theirs: String,
    /// The query's value.
    pub ours: String,
}

impl TableModel {
    /// The reasons for the prediction of each of the `rows` of `table`, and those predictions.
    pub fn explain(&self, table: &Table, rows: &[usize]) -> Result<(Vec<Reasons>, Predicted)> {
        let predicted = self.predict_rows(table, Some(rows), false)?;
        let (kept, _) = self.usable(table, rows)?;
        let located = Rows { table, encoder: &self.encoder, rows: &kept };
        let (points, _) = located.encode()?;
        let reasons = self.reasons(&points).map_err(|error| located.locate(error))?;
        let none = Reasons { neighbors: Vec::new(), targets: Values::Labels(Vec::new()) };
        Ok((spread(reasons, &kept, rows, none).map_err(|error| table.error(error))?, predicted))
    }

    fn reasons(&self, points: &Points<f64>) -> knn_core::Result<Vec<Reasons>> {
        let scaler = self.loaded.training_set().scaler;
        let scaled = scaler.map_or(Ok(points.clone()), |scaler| scaler.transform(points))?;
        let unscaled = |point: &[f64]| match scaler {
            Some(scaler) => point
                .iter()
                .zip(scaler.scales())
                .zip(scaler.centres())
                .map(|((x, scale), centre)| {
                    // Scaling and unscaling can turn 0 into a rounding error, which is shown as 0.
                    Some(x * scale + centre)
                        .filter(|value| value.abs() > 1e-12 * centre.abs())
                        .unwrap_or(0.0)
                })
                .collect(),
            None => point.to_vec(),
        };
        let explain = |(query, (point, scaled)): (usize, (&[f64], &[f64]))| {
            let found = self.loaded.explain(&Points::new(point, point.len())?);
            let (neighbors, targets) = found.map_err(|error| error.renumbered(|_| query))?;
            let influence = |knn_models::Influence { row, distance, weight, .. }| {
                let stored = self.loaded.index().point(row as usize);
                let theirs = &stored.unwrap_or_else(|| scaled.to_vec());
                let differences = self.differences([theirs, scaled], [&unscaled(theirs), point]);
                Influence { row, distance, weight, differences }
            };
            Ok(Reasons { neighbors: neighbors.into_iter().map(influence).collect(), targets })
        };
        points.rows().zip(scaled.rows()).enumerate().map(explain).collect()
    }

    /// Each pair is a neighbour and a query.
    fn differences(&self, scaled: [&[f64]; 2], [theirs, ours]: [&[f64]; 2]) -> Vec<Difference> {
        let gap = |at: usize| (scaled[0][at] - scaled[1][at]).powi(2);
        let mut gaps: Vec<_> = self
            .encoder
            .spans()
            .map(|span| (span.coordinates.clone().map(gap).sum::<f64>(), span))
            .collect();
        gaps.sort_by(|a, b| b.0.total_cmp(&a.0));
        let differences =
            gaps.into_iter().take(DIFFERENCES).filter(|(gap, _)| *gap > 0.0).map(|(_, span)| {
                Difference {
                    column: span.column.to_owned(),
                    theirs: span.spell(theirs),
                    ours: span.spell(ours),
                }
            });
        differences.filter(|difference| difference.theirs != difference.ours).collect()
    }
}
