//! The trait that every index implements.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use knn_core::memory::{TryVec, zeroed_vec};
use knn_core::{AnyPoints, Error, Float, IntoPoints, Points, Result, ScalarType, with_scalar};

use crate::batch::count::count;
use crate::batch::gather::{gather, into_sink};
use crate::batch::workspace::Workspace;
use crate::engine::{Engine, HasEngine, LeaveInPlace};
use crate::request::plan::Plan;
use crate::results::neighbors::report;
use crate::store::Embedded;
use crate::{Neighbor, Neighbors, Request, Sink};

/// Exact nearest-neighbour search.
///
/// Neighbours come nearest first, and lowest row first among equal distances. Distances are computed
/// and compared in `f64`, and only then rounded to `F`. Every index gives
/// the same bits, singly or in a batch. Batches run on the current rayon pool, which by default
/// has a thread for each core. A single query stays on the calling thread, but a batch of one can
/// divide a large brute-force search between them all.
///
/// `nearest` and `within` serve the usual needs. `find` and `count` take a [`Request`], which adds
/// caps, filters, and a radius for each query.
///
/// A search fails if `k` is 0 or above [`len`](Search::len), if a radius is negative or NaN, if a
/// query is not as wide as the points, or if it holds a value that the metric cannot measure. In `f32`
/// it also fails if a distance is too large for that type.
#[allow(clippy::len_without_is_empty, reason = "an index is never empty")]
pub trait Search<F: Float>: HasEngine {
    /// The number of points.
    fn len(&self) -> usize {
        self.engine().store().total_rows()
    }

    /// The number of coordinates in each point.
    fn dimension(&self) -> usize {
        self.engine().store().space().columns()
    }

    /// The type that the points are stored in, which is the type that they came in.
    fn scalar_type(&self) -> ScalarType {
        self.engine().store().scalar_type()
    }

    /// The bytes of memory that the index holds.
    fn memory_bytes(&self) -> usize {
        self.engine().memory_bytes()
    }

    /// The points, in row order. Most indexes have to copy them out.
    fn points(&self) -> Result<Points<'_, F>> {
        self.engine().store().points()
    }

    /// The points in their stored type, and in the order of `rows`, which has each row once.
    #[doc(hidden)]
    fn points_at(&self, rows: &[u32]) -> Result<AnyPoints<'_>> {
        let store = self.engine().store();
        let points = with_scalar!(store.scalar_type(), T => AnyPoints::from(store.points::<T>()?));
        if rows.is_sorted() {
            return Ok(points);
        }
        points.select(&rows.iter().map(|&row| row as usize).try_vec()?)
    }

    /// The point at `row`, or `None` past the last. The first call may take 4 bytes for each point.
    fn point(&self, row: usize) -> Option<Vec<F>> {
        self.engine().store().point(row)
    }

    /// The `k` points nearest to `query`.
    fn nearest(&self, query: &[F], k: usize) -> Result<Vec<Neighbor<F>>> {
        self.find(query, Request::nearest(k))
    }

    /// The `k` points nearest to each of `queries`.
    fn nearest_batch<'q>(&self, queries: impl IntoPoints<'q, F>, k: usize) -> Result<Neighbors<F>>
    where
        Self: Sized,
    {
        self.find_batch(queries, Request::nearest(k))
    }

    /// The points whose distance from `query` is at most `radius`.
    fn within(&self, query: &[F], radius: F) -> Result<Vec<Neighbor<F>>> {
        self.find(query, Request::within(radius))
    }

    /// The points whose distance from each of `queries` is at most `radius`.
    fn within_batch<'q>(&self, queries: impl IntoPoints<'q, F>, radius: F) -> Result<Neighbors<F>>
    where
        Self: Sized,
    {
        self.find_batch(queries, Request::within(radius))
    }

    /// The points that `request` asks for, around `query`.
    fn find(&self, query: &[F], request: Request<F>) -> Result<Vec<Neighbor<F>>> {
        let mut buffer = QueryBuffer::new();
        self.find_with(query, request, &mut buffer)?;
        let found: &mut dyn Any = &mut buffer.workspace.scratch.found;
        Ok(std::mem::take(found.downcast_mut().unwrap_or(&mut buffer.rounded)))
    }

    /// Like [`find`](Search::find), but works in `buffer`, so that a loop allocates nothing once the
    /// buffer has grown to size.
    #[inline]
    fn find_with<'b>(
        &self,
        query: &[F],
        request: Request<F>,
        buffer: &'b mut QueryBuffer<F>,
    ) -> Result<&'b [Neighbor<F>]> {
        let (engine, workspace) = (self.engine(), &mut buffer.workspace);
        let space = engine.store().space();
        Error::check_width(space.columns(), query.len())?;
        match request.even_length() {
            // The commonest search goes straight to the engine, which makes it a fifth faster.
            Some(k) if request.left_out.is_none() && !space.transforms() => {
                workspace.nearest_one(engine, query, k)?
            }
            _ => {
                let (plan, query) =
                    (Plan::new(engine, request.in_f64(), 1)?, AnyPoints::new(query, query.len())?);
                workspace.answer(engine, &plan, (&query, 0), &mut LeaveInPlace)?;
            }
        }
        report(&workspace.scratch.found, &mut buffer.rounded)
    }

    /// [`find_with`](Search::find_with), for the `k` nearest.
    #[inline]
    fn nearest_with<'b>(
        &self,
        query: &[F],
        k: usize,
        buffer: &'b mut QueryBuffer<F>,
    ) -> Result<&'b [Neighbor<F>]> {
        self.find_with(query, Request::nearest(k), buffer)
    }

    /// The points that `request` asks for, around each of `queries`.
    fn find_batch<'q>(
        &self,
        queries: impl IntoPoints<'q, F>,
        request: Request<F>,
    ) -> Result<Neighbors<F>>
    where
        Self: Sized,
    {
        let queries = checked(self, queries)?;
        gather(self.engine(), &queries, &Plan::for_batch(self, request.in_f64(), queries.len())?)
    }

    /// Like [`find_batch`](Search::find_batch), but hands each answer to `sink` and keeps none.
    fn find_into<'q>(
        &self,
        queries: impl IntoPoints<'q, F>,
        request: Request<F>,
        sink: impl Sink<F>,
    ) -> Result<()>
    where
        Self: Sized,
    {
        let queries = checked(self, queries)?;
        into_sink(
            self.engine(),
            &queries,
            &Plan::for_batch(self, request.in_f64(), queries.len())?,
            sink,
        )
    }

    /// The neighbours of each stored point, in row order, with the point itself left out. Its
    /// duplicates stay in. [`Neighbors::to_graph`] makes this a k-neighbour or radius graph.
    fn find_others(&self, request: Request<F>) -> Result<Neighbors<F>> {
        let rows = (0..self.len() as u32).try_vec()?;
        let request = request.leaving_out(&rows);
        gather(
            self.engine(),
            &self.points_at(&rows)?,
            &Plan::for_batch(&self, request.in_f64(), self.len())?,
        )
    }

    /// How many points [`find`](Search::find) would give. It keeps none, and a tree counts a whole
    /// node within the radius at once.
    fn count(&self, query: &[F], request: Request<F>) -> Result<usize> {
        Error::check_width(self.dimension(), query.len())?;
        let mut counts = [0];
        count(self.engine(), &AnyPoints::new(query, query.len())?, request.in_f64(), &mut counts)
            .map(|()| counts[0])
    }

    /// [`count`](Search::count) for each of `queries`.
    fn count_batch<'q>(
        &self,
        queries: impl IntoPoints<'q, F>,
        request: Request<F>,
    ) -> Result<Vec<usize>>
    where
        Self: Sized,
    {
        let queries = checked(self, queries)?;
        let mut counts = zeroed_vec(queries.len(), 1)?;
        count(self.engine(), &queries, request.in_f64(), &mut counts).map(|()| counts)
    }
}

fn checked<'q, F: Float>(
    index: &impl Search<F>,
    queries: impl IntoPoints<'q, F>,
) -> Result<AnyPoints<'q>> {
    let queries = queries.into_any_points()?;
    if !queries.is_empty() {
        Error::check_width(index.dimension(), queries.dimension())?;
    }
    Ok(queries)
}

/// Lets a pointer to `dyn Search` run batches, which the trait object itself cannot.
macro_rules! forward_search {
    ($($pointer:ty),*) => {$(
        impl<F: Float, S: Search<F> + ?Sized> Search<F> for $pointer {}

        impl<S: HasEngine + ?Sized> HasEngine for $pointer {
            fn engine(&self) -> &dyn Engine {
                (**self).engine()
            }
            fn build_alike(&self, points: &Embedded) -> Result<Box<dyn HasEngine>> {
                (**self).build_alike(points)
            }
        }
    )*};
}

forward_search!(Box<S>, Arc<S>, &S);

/// Working memory for [`Search::find_with`]. One buffer serves any index and any request.
#[derive(Default)]
pub struct QueryBuffer<F: Float> {
    workspace: Workspace,
    rounded: Vec<Neighbor<F>>,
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
