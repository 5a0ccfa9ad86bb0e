//! Where a model writes a batch: two rows of values for each query.

use std::sync::OnceLock;

use knn_core::simd::prefetch;
use knn_core::{AnyPoints, Result};
use knn_index::{Index, Neighbor, Request, Search, Sink};

/// Rows of one width, which may be 0.
pub(crate) struct Rows<'a, T>(pub(crate) &'a mut [T], pub(crate) usize);

impl<T> Rows<'_, T> {
    pub(crate) fn none() -> Self {
        Self(&mut [], 0)
    }

    fn split_at(self, row: usize) -> (Self, Self) {
        let (first, rest) = self.0.split_at_mut(row * self.1);
        (Self(first, self.1), Self(rest, self.1))
    }
}

/// Calls `fill` with the number of each of `queries`, its neighbours, and its output rows.
pub(crate) fn search_into<'r, A: Send, B: Send>(
    index: &Index<f64>,
    queries: AnyPoints,
    request: Request<f64>,
    rows: (Rows<'r, A>, Rows<'r, B>),
    mut fill: impl FnMut(usize, &[Neighbor<f64>], &mut [A], &mut [B]) -> Result<()> + Clone + Send,
) -> Result<()> {
    let first_error = OnceLock::new();
    let error = &first_error;
    let fill = move |query, neighbors: &[Neighbor<f64>], a: &mut [A], b: &mut [B]| {
        if error.get().is_none()
            && let Err(failure) = fill(query, neighbors, a, b)
        {
            error.get_or_init(|| failure);
        }
    };
    let outputs = Outputs { queries: 0..queries.len(), rows, fill };
    index.find_into(queries, request, outputs)?;
    first_error.into_inner().map_or(Ok(()), Err)
}

/// The sink of [`search_into`].
struct Outputs<'a, A, B, Fill> {
    queries: std::ops::Range<usize>,
    rows: (Rows<'a, A>, Rows<'a, B>),
    fill: Fill,
}

impl<A: Send, B: Send, Fill> Sink<f64> for Outputs<'_, A, B, Fill>
where
    Fill: FnMut(usize, &[Neighbor<f64>], &mut [A], &mut [B]) + Clone + Send,
{
    fn queries(&self) -> usize {
        self.queries.len()
    }

    fn split_at(self, query: usize) -> (Self, Self) {
        let (a, b) = (self.rows.0.split_at(query), self.rows.1.split_at(query));
        let middle = self.queries.start + query;
        (
            Self { queries: self.queries.start..middle, rows: (a.0, b.0), fill: self.fill.clone() },
            Self { queries: middle..self.queries.end, rows: (a.1, b.1), fill: self.fill },
        )
    }

    #[inline]
    fn put(&mut self, query: usize, neighbors: &[Neighbor<f64>]) {
        let (Rows(a, a_width), Rows(b, b_width)) = &mut self.rows;
        let (a, b) =
            (&mut a[query * *a_width..][..*a_width], &mut b[query * *b_width..][..*b_width]);
        (self.fill)(self.queries.start + query, neighbors, a, b);
    }

    #[inline]
    fn prefetch(&self, query: usize) {
        let Rows(values, width) = &self.rows.0;
        prefetch(&values[query * width..][..(*width).min(1)]);
    }
}
