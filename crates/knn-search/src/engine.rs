//! The contract between the public search trait and a kind of index.

use knn_core::Result;
use knn_metrics::space::Reach;

use crate::collect::Visit;
use crate::collect::estimates::Estimates;
use crate::collect::nearest::Nearest;
use crate::sort::SortScratch;
use crate::store::{Allowed, Embedded, Store};
use crate::{Neighbor, scan, tree};

/// What an index must provide to have all the methods of [`Search`](crate::Search).
pub trait HasEngine: Send + Sync {
    fn engine(&self) -> &dyn Engine;

    /// An index of the same kind over other points.
    fn build_alike(&self, points: &Embedded) -> Result<Box<dyn HasEngine>>;
}

/// A way to search a [`Store`]. It sees only valid, embedded queries.
pub trait Engine: Send + Sync {
    fn store(&self) -> &Store;

    fn memory_bytes(&self) -> usize;

    fn part_sizes(&self, k: usize) -> PartSizes;

    /// The most threads that gain from sharing a query, each taking a slice of the points.
    fn most_slices(&self) -> usize {
        1
    }

    /// About how many points one query offers to a filter.
    fn points_offered(&self) -> usize;

    /// What building an index of so many `points` costs. An index of just the points that a filter
    /// allows is built once `queries * stored / allowed` reaches this.
    fn build_cost(&self, points: usize) -> usize;

    /// Leaves the `k` stored points nearest to `point` in `scratch.found`.
    fn nearest_one(&self, point: &[f64], k: usize, scratch: &mut Scratch) -> Result<()> {
        self.nearest(point, Goal::nearest(k), scratch, &mut LeaveInPlace)
    }

    /// Gives `receiver` the nearest stored points of each query, in any order of queries.
    fn nearest(
        &self,
        queries: &[f64],
        goal: Goal,
        scratch: &mut Scratch,
        receiver: &mut dyn Receiver,
    ) -> Result<()>;

    /// Tells `visit` of each stored point that is within a query's reach, once.
    fn cover(
        &self,
        queries: &[f64],
        reaches: &[Reach],
        scratch: &mut Scratch,
        visit: Visit,
    ) -> Result<()>;
}

/// Which of the nearest points an engine is to find.
#[derive(Clone, Copy)]
pub struct Goal<'a> {
    /// The most for each query, from 1 to the number of slots.
    pub k: usize,
    /// One for each query, or none at all. Points a rounding beyond a reach may be found too.
    pub reaches: &'a [Reach],
    pub allowed: Option<&'a Allowed<'a>>,
    /// The threads to use, from 1 to [`Engine::most_slices`].
    pub slices: usize,
}

impl Goal<'_> {
    pub(crate) fn nearest(k: usize) -> Self {
        Self { k, reaches: &[], allowed: None, slices: 1 }
    }

    /// The limit that a query starts from.
    #[inline(always)]
    pub(crate) fn limit(&self, query: usize) -> f64 {
        self.reaches.get(query).map_or(f64::MAX, |reach| reach.limit)
    }
}

/// How many queries an engine likes to be given at once.
pub struct PartSizes {
    /// Fewer are not worth another thread.
    pub fewest: usize,
    /// More gain nothing from each other, and only take memory.
    pub most: usize,
}

/// Takes an engine's answers.
pub trait Receiver {
    /// May leave anything in `neighbors`.
    fn receive(&mut self, query: usize, neighbors: &mut Vec<Neighbor<f64>>);

    /// A hint that `query` will be received soon.
    fn prefetch(&self, query: usize) {
        let _ = query;
    }
}

/// Ignores answers, so that the last stays where the engine wrote it.
pub(crate) struct LeaveInPlace;

impl Receiver for LeaveInPlace {
    fn receive(&mut self, _: usize, _: &mut Vec<Neighbor<f64>>) {}
}

/// An engine's working memory, kept from one call to the next.
#[derive(Default)]
pub struct Scratch {
    /// For an engine that takes one query at a time, and for one that takes many.
    pub(crate) collector: Nearest,
    pub(crate) collectors: Vec<Nearest>,
    pub(crate) estimates: Estimates,
    pub(crate) sorting: SortScratch,
    /// The most neighbours that a query of a scan has had, if there has been one.
    pub(crate) longest: Option<usize>,
    pub(crate) found: Vec<Neighbor<f64>>,
    pub(crate) tree: tree::TreeScratch,
    pub(crate) prefilter: scan::PrefilterScratch,
}
