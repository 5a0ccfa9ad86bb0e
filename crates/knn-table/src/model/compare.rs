//! Times each kind of index on a table.

use std::time::{Duration, Instant};

use knn_core::Error as SearchError;
use knn_models::index::{Index, Search};
use knn_models::{Algorithm, Queries, TrainingSet};

use super::index::Scaled;
use super::rows::{Rows, complete_rows};
use super::{IndexOptions, TableIndex, Wanted};
use crate::{Problem, Result, Table};

/// Brute force on a million queries could take an hour. This many already make an efficient batch.
const MOST_QUERIES: usize = 5_000;

/// Each time is the least of the runs that fit in this, and of at least one.
const PATIENCE: Duration = Duration::from_millis(200);

/// How one kind of index fared.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// Which it is.
    pub algorithm: Algorithm,
    /// The time to build it.
    pub build: Duration,
    /// The time for all the queries in one batch. For over 5,000 it is scaled up from an even sample.
    pub queries: Duration,
    /// The memory that it holds.
    pub bytes: usize,
    /// Whether it is the one that `auto` picks for these queries.
    pub is_automatic: bool,
}

impl TableIndex {
    /// Times each kind of index that the metric allows. With no `queries`, each row is one.
    pub fn compare(
        table: &Table,
        queries: Option<&Table>,
        options: &IndexOptions,
        wanted: Wanted,
    ) -> Result<Vec<Timing>> {
        let (scaled, asked) = (Scaled::new(table, options)?, queries.unwrap_or(table));
        let (all, _) = complete_rows(asked, &scaled.encoder)?;
        let sample =
            Vec::from_iter(all.iter().copied().step_by(all.len().div_ceil(MOST_QUERIES).max(1)));
        let rows = Rows { table: asked, encoder: &scaled.encoder, rows: &sample };
        let (points, _) = rows.encode()?;
        let automatic = scaled.build(table, options, wanted.hints(all.len()).into())?.algorithm();
        let mut timings = Vec::new();
        for algorithm in Algorithm::each_index() {
            let (build, index): (_, Index<f64>) =
                match fastest(|| scaled.build(table, options, algorithm)) {
                    Err(error)
                        if matches!(
                            *error.problem,
                            Problem::Search(SearchError::InexactPairing { .. })
                        ) =>
                    {
                        continue;
                    }
                    built => built?,
                };
            let (batch, _) = fastest(|| {
                let set = TrainingSet { index: &index, scaler: scaled.scaler.as_ref(), rows: None };
                let queries = Queries::Given(points.view().into());
                set.search(queries, wanted.request(), |queries, request| {
                    index.find_batch(queries, request)
                })
                .map_err(|error| rows.locate(error))
            })?;
            timings.push(Timing {
                algorithm,
                build,
                queries: batch.mul_f64(all.len() as f64 / sample.len().max(1) as f64),
                bytes: index.memory_bytes(),
                is_automatic: algorithm == automatic,
            });
        }
        Ok(timings)
    }
}

fn fastest<T>(work: impl Fn() -> Result<T>) -> Result<(Duration, T)> {
    let (started, mut least) = (Instant::now(), Duration::MAX);
    loop {
        let (start, made) = (Instant::now(), work()?);
        least = least.min(start.elapsed());
        if started.elapsed() > PATIENCE {
            return Ok((least, made));
        }
    }
}
