//! An index over the rows of a table.

use std::ops::Range;

use knn_metrics::{Float, Points, Result as Searched};
use knn_models::index::{Hints, Index, Neighbor, Request, Search, TreeStats};
use knn_models::{Algorithm, Clusters, Dbscan, Scaler, Scaling};

use super::predictor::rounded;
use super::rows::Rows;
use super::{IndexOptions, RowNames};
use crate::{EncodeOptions, Encoder, Note, Problem, Result, Table};

/// Stored points are searched this many at a time, which bounds the neighbours held at once.
const OWN_ROWS_AT_ONCE: usize = 1 << 16;

/// An index over the rows of a table, with how it encoded and scaled them.
///
/// It also loads any index that Rust or Python saved, whose columns it then takes as plain numbers.
pub struct TableIndex {
    pub(super) encoder: Encoder,
    pub(super) names: RowNames,
    pub(super) scaler: Option<Scaler>,
    pub(super) index: AnyIndex,
}

pub(super) enum AnyIndex {
    F32(Index<f32>),
    F64(Index<f64>),
}

/// Evaluates an expression with a name bound to an [`AnyIndex`]'s index.
macro_rules! either {
    ($any:expr, $index:ident => $body:expr) => {
        match &$any {
            $crate::model::index::AnyIndex::F32($index) => $body,
            $crate::model::index::AnyIndex::F64($index) => $body,
        }
    };
}
pub(super) use either;

/// The neighbours that a search wants: the nearest `k`, those within `radius`, or the nearest `k` of those.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs, reason = "the type says what they are")]
pub struct Wanted {
    pub k: Option<usize>,
    pub radius: Option<f64>,
}

impl Wanted {
    pub(super) fn request<F: Float>(self) -> Request<'static, F> {
        match (self.radius.map(F::from_f64), self.k) {
            (Some(radius), k) => Request::within(radius).at_most(k.unwrap_or(usize::MAX)),
            (None, k) => Request::nearest(k.unwrap_or(0)),
        }
    }

    /// What to tell `auto` about so many such queries.
    pub fn hints(self, queries: usize) -> Hints {
        Hints { k: self.k, radius: self.radius, queries: Some(queries) }
    }
}

/// A table's rows as an index has them.
pub(super) struct Scaled {
    pub(super) encoder: Encoder,
    pub(super) scaler: Option<Scaler>,
    pub(super) points: Points<'static, f64>,
}

impl Scaled {
    pub(super) fn new(table: &Table, options: &IndexOptions) -> Result<Self> {
        let columns = EncodeOptions { numbers_only: true, ..options.columns.clone() };
        let mut encoder = Encoder::fit(table, &Vec::from_iter(0..table.len()), &columns)?;
        options.metric.prepare(&mut encoder).map_err(|problem| table.error(problem))?;
        let rows = Rows { table, encoder: &encoder, rows: None };
        let (points, _) = rows.encode()?;
        if options.scaling == Scaling::None {
            return Ok(Self { encoder, scaler: None, points });
        }
        if options.metric.has_own_units() {
            let requirement = "none under haversine or Mahalanobis, which have units of their own";
            return Err(table.error(Problem::option(
                "--scale",
                &options.scaling.to_string(),
                requirement,
            )));
        }
        let scale = || {
            let scaler = Scaler::fit(&points, options.scaling)?.except(&encoder.indicators())?;
            Ok((scaler.transform(&points)?, scaler))
        };
        let (points, scaler) = scale().map_err(|error| rows.locate(error))?;
        Ok(Self { encoder, scaler: Some(scaler), points })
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
        build().map_err(|error| Rows { table, encoder: &self.encoder, rows: None }.locate(error))
    }
}

impl TableIndex {
    /// Indexes every row of `table`.
    pub fn new(table: &Table, options: &IndexOptions) -> Result<Self> {
        let scaled = Scaled::new(table, options)?;
        let index = AnyIndex::F64(scaled.build(table, options, options.algorithm)?);
        let Scaled { encoder, scaler, .. } = scaled;
        let names = RowNames::new(encoder.id_column(table)?, &Vec::from_iter(0..table.len()));
        Ok(Self { encoder, names, scaler, index })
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
        either!(self.index, index => index.algorithm())
    }

    /// The number of its rows, which is at least 1.
    pub fn rows(&self) -> usize {
        either!(self.index, index => index.len())
    }

    /// The shape of its tree, unless it searches by brute force.
    pub fn tree_stats(&self) -> Searched<Option<TreeStats>> {
        either!(self.index, index => index.tree_stats())
    }

    /// Calls `each` with the number of each row of `queries` in turn, and its neighbours. It returns
    /// the notes on encoding them.
    pub fn search<E: From<crate::Error>>(
        &self,
        queries: &Table,
        wanted: Wanted,
        mut each: impl FnMut(usize, &[Neighbor<f64>]) -> Result<(), E>,
    ) -> Result<Vec<Note>, E> {
        let rows = Rows { table: queries, encoder: &self.encoder, rows: None };
        let (mut points, notes) = rows.encode()?;
        if let Some(scaler) = &self.scaler {
            points = scaler.transform(points).map_err(|error| rows.locate(error))?;
        }
        either!(self.index, index => {
            let found = Points::new(&rounded(&points), points.dimension()).and_then(|points| index.find_batch(points, wanted.request()));
            widened(0..points.len(), &found.map_err(|error| rows.locate(error))?, &mut each)?;
        });
        Ok(notes)
    }

    /// Calls `each` with each of its own rows in turn, and that row's neighbours without itself.
    pub fn search_itself<E: From<knn_metrics::Error>>(
        &self,
        wanted: Wanted,
        mut each: impl FnMut(usize, &[Neighbor<f64>]) -> Result<(), E>,
    ) -> Result<(), E> {
        either!(self.index, index => {
            let (points, columns) = (index.points()?, index.dimension());
            for (first, values) in (0..).step_by(OWN_ROWS_AT_ONCE).zip(points.values().chunks(OWN_ROWS_AT_ONCE * columns)) {
                let rows = first..first + values.len() / columns;
                let own: Vec<_> = rows.clone().map(|row| row as u32).collect();
                let found = index.find_batch(Points::new(values, columns)?, wanted.request().leaving_out(&own))?;
                widened(rows, &found, &mut each)?;
            }
        });
        Ok(())
    }

    /// Clusters its rows by DBSCAN.
    pub fn cluster(&self, eps: f64, min_points: usize) -> Searched<Clusters> {
        either!(self.index, index => Dbscan::new(Float::from_f64(eps)).min_points(min_points).cluster_index(index))
    }
}

fn widened<F: Float, E>(
    queries: Range<usize>,
    found: &knn_models::index::Neighbors<F>,
    each: &mut impl FnMut(usize, &[Neighbor<f64>]) -> Result<(), E>,
) -> Result<(), E> {
    let mut wide = Vec::new();
    for (query, neighbors) in queries.zip(found) {
        wide.clear();
        wide.extend(
            neighbors
                .iter()
                .map(|near| Neighbor { row: near.row, distance: near.distance.to_f64() }),
        );
        each(query, &wide)?;
    }
    Ok(())
}
