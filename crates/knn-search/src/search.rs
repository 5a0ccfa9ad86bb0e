//! The trait that every index implements.

use std::fmt;
use std::sync::Arc;

use knn_metrics::{Error, Float, IntoPoints, Points, Result};

use crate::batch;
use crate::internal::{Engine, zeroed_vec};
use crate::workspace::Workspace;
use crate::{Neighbor, Neighbors, RowSink, Sink};

/// Exact nearest-neighbour search.
///
/// Neighbours come nearest first, and lowest row first among equal distances. Every index gives
/// the same bits, singly or in a batch. Batches run on the current rayon pool, which by default
/// has a thread for each core.
///
/// A search fails if `k` is 0 or above [`len`](Search::len), if a query is not as wide as the
/// points, or if it holds a value that the metric cannot measure.
#[allow(clippy::len_without_is_empty, reason = "an index is never empty")]
pub trait Search<F: Float>: Send + Sync {
    #[doc(hidden)]
    fn engine(&self) -> &dyn Engine<F>;

    /// The number of points.
    fn len(&self) -> usize {
        self.engine().store().total_rows()
    }

    /// The number of coordinates in each point.
    fn dimension(&self) -> usize {
        self.engine().store().space().columns()
    }

    /// The bytes of memory that the index holds.
    fn memory_bytes(&self) -> usize {
        self.engine().memory_bytes()
    }

    /// The points, in row order. Most indexes have to copy them out.
    fn points(&self) -> Result<Points<'_, F>> {
        self.engine().store().points()
    }

    /// The error that a search for `k` neighbours of queries this wide would give, if any.
    fn check_request(&self, columns: usize, k: usize) -> Result<()> {
        self.engine().store().check_request(columns, k)
    }

    /// The `k` points nearest to `query`.
    fn nearest(&self, query: &[F], k: usize) -> Result<Vec<Neighbor<F>>> {
        let mut buffer = QueryBuffer::new();
        self.nearest_with(query, k, &mut buffer)?;
        Ok(buffer.workspace.scratch.found)
    }

    /// Like [`nearest`](Search::nearest), but works in `buffer`, so that a loop allocates nothing
    /// once the buffer has grown to size.
    #[inline]
    fn nearest_with<'b>(
        &self,
        query: &[F],
        k: usize,
        buffer: &'b mut QueryBuffer<F>,
    ) -> Result<&'b [Neighbor<F>]> {
        let engine = self.engine();
        let store = engine.store();
        store.check_request(query.len(), k)?;
        buffer.workspace.answer_one(engine, store.space(), query, k)?;
        Ok(&buffer.workspace.scratch.found)
    }

    /// The `k` points nearest to each of `queries`.
    fn nearest_batch<'q>(&self, queries: impl IntoPoints<'q, F>, k: usize) -> Result<Neighbors<F>>
    where
        Self: Sized,
    {
        let queries = queries.into_points()?;
        check_batch(self, &queries, k)?;
        let mut found = zeroed_vec(queries.len(), k)?;
        let copy = |neighbors: &[Neighbor<F>], row: &mut [_]| row.copy_from_slice(neighbors);
        self.nearest_into(queries, k, RowSink::new(&mut found, k, copy))?;
        Ok(Neighbors { found, k })
    }

    /// Hands the `k` points nearest to each of `queries` to `sink`, and keeps none of them.
    fn nearest_into<'q>(
        &self,
        queries: impl IntoPoints<'q, F>,
        k: usize,
        sink: impl Sink<F>,
    ) -> Result<()>
    where
        Self: Sized,
    {
        let queries = queries.into_points()?;
        check_batch(self, &queries, k)?;
        Error::check_length("rows in the sink", queries.len(), sink.queries())?;
        batch::run(self.engine(), &queries, k, sink)
    }
}

fn check_batch<F: Float>(index: &impl Search<F>, queries: &Points<F>, k: usize) -> Result<()> {
    index.check_request(if queries.is_empty() { index.dimension() } else { queries.dimension() }, k)
}

/// Lets a pointer to `dyn Search` run batches, which the trait object itself cannot.
macro_rules! forward_search {
    ($($pointer:ty),*) => {$(
        impl<F: Float, S: Search<F> + ?Sized> Search<F> for $pointer {
            fn engine(&self) -> &dyn Engine<F> {
                (**self).engine()
            }
        }
    )*};
}

forward_search!(Box<S>, Arc<S>, &S);

/// Working memory for [`Search::nearest_with`]. One buffer serves any index and any `k`.
#[derive(Default)]
pub struct QueryBuffer<F: Float> {
    workspace: Workspace<F>,
}

impl<F: Float> QueryBuffer<F> {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }
}

impl<F: Float> fmt::Debug for QueryBuffer<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("QueryBuffer").finish_non_exhaustive()
    }
}
