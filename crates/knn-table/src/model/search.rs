//! Searching a table's index, with a bounded number of neighbours held at once.

use knn_core::memory::filled;
use knn_core::{AnyPoints, Error as SearchError};
use knn_models::index::{Hints, Index, Neighbor, Request, Search};
use knn_models::{Queries, TrainingSet};

use super::TableIndex;
use super::rows::{Rows, complete_rows};
use crate::{Note, Result, Table};

/// The neighbours that are found before they are handed on: 64 MB, and a long batch for any index.
const NEIGHBORS_AT_ONCE: usize = 1 << 22;

/// The neighbours that a search wants: the nearest `k`, those within `radius`, or the nearest `k` of
/// those.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs, reason = "the type says what they are")]
pub struct Wanted {
    pub k: Option<usize>,
    pub radius: Option<f64>,
}

impl Wanted {
    pub(super) fn request(self) -> Request<'static, f64> {
        match (self.radius, self.k) {
            (Some(radius), k) => Request::within(radius).at_most(k.unwrap_or(usize::MAX)),
            (None, k) => Request::nearest(k.unwrap_or(0)),
        }
    }

    /// What to tell `auto` about so many such queries.
    pub fn hints(self, queries: usize) -> Hints {
        Hints { k: self.k, radius: self.radius, queries: Some(queries) }
    }
}

impl TableIndex {
    /// Calls `each` with the number of each row of `queries` in turn, and its neighbours. A row
    /// with a gap has none, and is passed over. It returns the notes on encoding them.
    pub fn search<E: From<crate::Error>>(
        &self,
        queries: &Table,
        wanted: Wanted,
        mut each: impl FnMut(usize, &[Neighbor<f64>]) -> Result<(), E>,
    ) -> Result<Vec<Note>, E> {
        let (kept, mut notes) = complete_rows(queries, &self.encoder)?;
        let rows = Rows { table: queries, encoder: &self.encoder, rows: &kept };
        let (points, encoded) = rows.encode()?;
        notes.extend(encoded);
        let each = |place: usize, neighbors: &[Neighbor<f64>]| each(kept[place], neighbors);
        let failed = |error| E::from(rows.locate(error));
        self.search_points(Queries::Given(points.into()), wanted, each).map_err(failed)??;
        Ok(notes)
    }

    /// Calls `each` with each of its own rows in turn, and that row's neighbours without itself.
    pub fn search_itself<E: From<SearchError>>(
        &self,
        wanted: Wanted,
        each: impl FnMut(usize, &[Neighbor<f64>]) -> Result<(), E>,
    ) -> Result<(), E> {
        self.search_points(Queries::Stored, wanted, each)?
    }

    /// The inner error is the first that `each` returned.
    fn search_points<E>(
        &self,
        queries: Queries,
        wanted: Wanted,
        each: impl FnMut(usize, &[Neighbor<f64>]) -> Result<(), E>,
    ) -> Result<Result<(), E>, SearchError> {
        let set = TrainingSet { index: &self.index, scaler: self.scaler.as_ref(), rows: None };
        set.search(queries, wanted.request(), |queries, request| {
            in_turn(&self.index, &queries, (request, wanted.k), each)
        })
    }
}

fn in_turn<E>(
    index: &Index<f64>,
    queries: &AnyPoints,
    (request, k): (Request<f64>, Option<usize>),
    mut each: impl FnMut(usize, &[Neighbor<f64>]) -> Result<(), E>,
) -> Result<Result<(), E>, SearchError> {
    let most = k.unwrap_or(usize::MAX).min(index.len());
    let counts = match k {
        None if queries.len().saturating_mul(most) > NEIGHBORS_AT_ONCE => {
            index.count_batch(queries, request)?
        }
        _ => filled(most, queries.len())?,
    };
    let mut first = 0;
    while first < queries.len() {
        let totals = counts[first..]
            .iter()
            .scan(0, |total, count| Some(*total).inspect(|_| *total += count));
        let rows = first..first + totals.take_while(|&before| before < NEIGHBORS_AT_ONCE).count();
        let part = queries.slice(rows.clone());
        let found = index.find_batch(part, request.for_queries(rows.clone()));
        let found = found.map_err(|error| error.renumbered(|row| first + row))?;
        for (query, neighbors) in rows.clone().zip(&found) {
            if let stopped @ Err(_) = each(query, neighbors) {
                return Ok(stopped);
            }
        }
        first = rows.end;
    }
    Ok(Ok(()))
}
