//! An index over the rows of a table.

use std::borrow::Borrow;

use knn_core::{AnyPoints, Result as Searched};
use knn_models::index::{Index, Search, TreeStats};
use knn_models::{Algorithm, Clusters, Dbscan, Scaler, Scaling};

use super::compact::compact;
use super::metric::arrange_for;
use super::rows::Rows;
use super::{IndexOptions, MetricName, RowNames};
use crate::encode::{bare_counts, screen_for_training};
use crate::{EncodeOptions, Encoder, Note, Problem, Result, Table};

/// An index over the rows of a table, with how it encoded and scaled them. It invents no coordinates, so
/// a row with a gap is not in it.
///
/// It also loads any index that Rust or Python saved, whose columns it then takes as plain numbers.
pub struct TableIndex {
    pub(super) encoder: Encoder,
    pub(super) names: RowNames,
    pub(super) scaler: Option<Scaler>,
    pub(super) index: Index<f64>,
    /// A file does not keep these two.
    pub(super) left_out: Vec<(usize, Option<String>)>,
    pub(super) notes: Vec<Note>,
}

/// A table's rows as an index has them.
pub(super) struct Scaled {
    pub(super) encoder: Encoder,
    pub(super) scaler: Option<Scaler>,
    pub(super) points: AnyPoints<'static>,
    /// The row that each point came from.
    rows: Vec<usize>,
    notes: Vec<Note>,
}

impl Scaled {
    pub(super) fn new(table: &Table, options: &IndexOptions) -> Result<Self> {
        let columns = EncodeOptions { numbers_only: true, ..options.columns.clone() };
        let (mut rows, is_place) = (table.all_rows()?, options.metric == MetricName::Haversine);
        let skipped = screen_for_training(table, &columns, is_place)?.skip_or_refuse(&mut rows)?;
        let mut encoder = Encoder::fit(table, &rows, &columns)?;
        let incomplete = encoder.keep_complete(table, &mut rows)?;
        if rows.is_empty() {
            return Err(table.error(Problem::NoCompleteRows));
        } else if !incomplete.is_empty() {
            encoder = Encoder::fit(table, &rows, &columns)?;
        }
        arrange_for(options.metric, &mut encoder).map_err(|problem| table.error(problem))?;
        let located = Rows { table, encoder: &encoder, rows: &rows };
        let (points, _) = located.encode()?;
        let guesses =
            [bare_counts(table, &columns)?, encoder.guesses(table, &rows)?, incomplete].concat();
        let notes = [table.notes(), &encoder.summary(), &guesses, skipped.as_slice()].concat();
        if options.scaling == Scaling::None {
            let points = compact(points, table, &encoder).map_err(|error| table.error(error))?;
            return Ok(Self { encoder, scaler: None, points, rows, notes });
        }
        let scale = || {
            options.scaling.check_metric(&*options.metric.fitted_to(&points)?)?;
            let scaler = Scaler::fit(&points, options.scaling)?.except(&encoder.indicators())?;
            Ok((scaler.transform(&points)?.into(), scaler))
        };
        let (points, scaler) = scale().map_err(|error| located.locate(error))?;
        Ok(Self { encoder, scaler: Some(scaler), points, rows, notes })
    }

    pub(super) fn build(
        &self,
        table: &Table,
        options: &IndexOptions,
        algorithm: Algorithm,
    ) -> Result<Index<f64>> {
        let build = || {
            Index::with_algorithm(&self.points, options.metric.fitted_to(&self.points)?, algorithm)
        };
        build()
            .map_err(|error| Rows { table, encoder: &self.encoder, rows: &self.rows }.locate(error))
    }
}

impl TableIndex {
    /// Indexes the rows of `table`. A table that is given up, and not lent, is freed first.
    pub fn new(table: impl Borrow<Table>, options: &IndexOptions) -> Result<Self> {
        let whole = table.borrow();
        let scaled = Scaled::new(whole, options)?;
        let id = scaled.encoder.id_column(whole)?;
        let mut kept = scaled.rows.iter().peekable();
        let left_out = (0..whole.len()).filter(|row| kept.next_if_eq(&row).is_none());
        let left_out = whole
            .collect(left_out.map(|row| (row, id.and_then(|id| id.text(row)).map(Into::into))))?;
        let (names, lines) = (
            RowNames::new(id, &scaled.rows).map_err(|error| whole.error(error))?,
            whole.without_cells()?,
        );
        drop(table);
        let index = scaled.build(&lines, options, options.algorithm)?;
        let Scaled { encoder, scaler, notes, .. } = scaled;
        Ok(Self { encoder, names, scaler, index, left_out, notes })
    }

    /// What was made of each column, and what was left out. A loaded index has none.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The number and any id of each row that it left out, in order. A loaded index has none.
    pub fn left_out(&self) -> impl Iterator<Item = (usize, Option<&str>)> {
        self.left_out.iter().map(|(row, id)| (*row, id.as_deref()))
    }

    /// How it reads and encodes rows.
    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// What it calls its rows.
    pub fn row_names(&self) -> &RowNames {
        &self.names
    }

    /// How it scales its columns.
    pub fn scaling(&self) -> Scaling {
        self.scaler.as_ref().map(Scaler::scaling).unwrap_or_default()
    }

    /// The kind of index that it is.
    pub fn algorithm(&self) -> Algorithm {
        self.index.algorithm()
    }

    /// The number of its rows, which is at least 1.
    pub fn rows(&self) -> usize {
        self.index.len()
    }

    /// The shape of its tree, unless it searches by brute force.
    pub fn tree_stats(&self) -> Searched<Option<TreeStats>> {
        self.index.tree_stats()
    }

    /// Clusters its rows by DBSCAN.
    pub fn cluster(&self, eps: f64, min_points: usize) -> Searched<Clusters> {
        Dbscan::new(eps).min_points(min_points).cluster_index(&self.index)
    }
}
