//! Answering queries with a tree: a batch in the order that suits the cache, each by one walk.

use std::convert::identity;

use knn_core::memory::resize;
use knn_core::simd::{LANES, prefetch};
use knn_core::{Result, vectorized};
use knn_metrics::kernel::Kernel;
use knn_metrics::space::Reach;

use super::walk::WalkScratch;
use super::{Bounds, Tree};
use crate::collect::cover::Cover;
use crate::collect::estimates::Estimates;
use crate::collect::nearest::Arrival;
use crate::collect::query::{FEW_AXES, Failure};
use crate::collect::{Query, Visit};
use crate::engine::{Engine, Goal, PartSizes, Receiver, Scratch};
use crate::store::{Allowed, RUN_SLOTS, Store};

/// How many queries ahead a batch fetches its input and output: about one trip to memory.
const LOOKAHEAD: usize = 4;

/// When this many queries in a row start at the same node, they will read most of its leaves. Each
/// query before them prefetches one leaf. With all prefetched at once, waiting for leaves still took
/// about a fifth of a search for one neighbour.
const CROWD: usize = LANES;

#[derive(Default)]
pub(crate) struct TreeScratch {
    pub(super) walk: WalkScratch,
    homes: Vec<u32>,
    bucket_starts: Vec<u32>,
    /// Each query's number and home, in the order to answer them.
    order: Vec<(u32, u32)>,
}

/// Evaluates a vectorised expression with a name bound to a function from points to queries.
///
/// For unfiltered points in a plane or in space, the kernel and the dimension are constants, which
/// makes a search a third faster.
macro_rules! specialized {
    ($store:expr, $allowed:expr, $failure:expr, |$simd:ident, $query:ident| $body:expr) => {
        match ($store.space().kernel(), $store.space().dimension(), $allowed) {
            (Some(Kernel::Squares), 2, None) => {
                specialized!(($store, Some(Kernel::Squares), 2, None, $failure), $simd, $query, $body)
            }
            (Some(Kernel::Squares), 3, None) => {
                specialized!(($store, Some(Kernel::Squares), 3, None, $failure), $simd, $query, $body)
            }
            (kernel, dimension, allowed) => {
                specialized!(($store, kernel, dimension, allowed, $failure), $simd, $query, $body)
            }
        }
    };
    (($store:expr, $kernel:expr, $dimension:expr, $allowed:expr, $failure:expr), $simd:ident, $query:ident, $body:expr) => {
        vectorized!($simd => {
            let $query = identity(#[inline(always)] |point| {
                let point = <[f64]>::split_at(point, $dimension).0;
                let margin = Query::margin($simd, $store, point);
                let query = Query::new($store.space(), point, margin, $failure);
                let expects_hits = $dimension <= FEW_AXES;
                Query { kernel: $kernel, allowed: $allowed, expects_hits, ..query }
            });
            $body
        })
    };
}

impl<B: Bounds> Tree<B> {
    /// Leaves the `k` nearest to `point` in `scratch.found`, walking out from node `start`.
    #[inline(always)]
    fn search(
        &self,
        point: &[f64],
        (k, limit, allowed): (usize, f64, Option<&Allowed>),
        start: usize,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let Scratch { collector, estimates, sorting, found, tree, .. } = scratch;
        let mut failure = Failure::default();
        collector.reset(self.store.space(), k, limit, Arrival::AnyOrder);
        if limit == f64::MAX && allowed.is_none() && Estimates::can_search(&self.store, k) {
            // Returning a `Result` from there would copy all its bytes, and stall on the last store.
            let is_finished = specialized!(&self.store, None, &failure, |simd, query| {
                let query = query(point);
                estimates.reset(query, k);
                self.walk(simd, query, start, estimates, &mut tree.walk);
                estimates.hand_over(simd, &self.store, query, collector)
                    && collector.finish(simd, &self.store, sorting, found).is_ok()
            });
            if is_finished {
                return Ok(());
            }
            collector.reset(self.store.space(), k, limit, Arrival::AnyOrder);
        }
        let finished = specialized!(&self.store, allowed, &failure, |simd, query| {
            self.walk(simd, query(point), start, collector, &mut tree.walk);
            collector.finish(simd, &self.store, sorting, found)
        });
        failure.check()?;
        finished
    }

    /// Orders queries by their homes, so that each finds the cache as its neighbour left it.
    fn order(&self, queries: &[f64], scratch: &mut TreeScratch) -> Result<()> {
        let TreeScratch { homes, bucket_starts, order, .. } = scratch;
        let (space, mut failure) = (self.store.space(), Failure::default());
        resize(homes, queries.len() / space.dimension(), 0)?;
        specialized!(&self.store, None, &failure, |simd, query| {
            for (home, point) in homes.iter_mut().zip(queries.chunks_exact(space.dimension())) {
                *home = self.home(simd, query(point)) as u32;
            }
        });

        // A counting sort, with no more buckets than about twice the queries.
        let shift = (self.nodes.len() / homes.len().max(1)).checked_ilog2().unwrap_or(0);
        bucket_starts.clear();
        resize(bucket_starts, (self.root() >> shift) + 1, 0)?;
        homes.iter().for_each(|&home| bucket_starts[(home >> shift) as usize] += 1);
        bucket_starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        resize(order, homes.len(), (0, 0))?;
        for (query, &home) in (0..).zip(&*homes) {
            let next = &mut bucket_starts[(home >> shift) as usize];
            order[*next as usize] = (query, home);
            *next += 1;
        }
        failure.check()
    }

    /// Starts to fetch the points under one child of `node`, if they are few.
    #[inline(always)]
    fn prefetch_child(&self, node: usize, lane: usize) {
        let (slots, blocks) = (self.nodes[node].slots(lane), &self.store.blocks);
        let bytes = slots.len() * blocks.point_bytes();
        if bytes <= 2 << 10 {
            prefetch(&blocks.bytes_from(slots.start / LANES)[..bytes]);
            prefetch(&self.store.rows[slots]);
        }
    }
}

impl<B: Bounds> Engine for Tree<B> {
    fn store(&self) -> &Store {
        &self.store
    }

    fn memory_bytes(&self) -> usize {
        self.store.memory_bytes() + size_of_val(&*self.nodes) + self.bounds.memory_bytes()
    }

    fn part_sizes(&self, k: usize) -> PartSizes {
        // With a few queries for each leaf, a part gets all that ordering can give.
        let most = (self.store.len() / 4).clamp(256, 1 << 18);
        PartSizes { fewest: (4096 / (self.store.space().dimension() * (k + 4))).max(1), most }
    }

    fn points_offered(&self) -> usize {
        // A few leaves, or dozens where few points are allowed.
        8 * RUN_SLOTS
    }

    fn build_cost(&self, points: usize) -> usize {
        // Building takes some 15 ns a point, and a query loses some 20.
        points
    }

    fn nearest_one(&self, point: &[f64], k: usize, scratch: &mut Scratch) -> Result<()> {
        self.search(point, (k, f64::MAX, None), self.root(), scratch)
    }

    fn nearest(
        &self,
        queries: &[f64],
        goal: Goal,
        scratch: &mut Scratch,
        receiver: &mut dyn Receiver,
    ) -> Result<()> {
        self.order(queries, &mut scratch.tree)?;
        let dimension = self.store.space().dimension();
        let point = |number: u32| &queries[number as usize * dimension..][..dimension];
        let (mut fetching, mut lanes) = (u32::MAX, 0..0);
        for i in 0..scratch.tree.order.len() {
            if let Some(&(later, _)) = scratch.tree.order.get(i + LOOKAHEAD) {
                prefetch(point(later));
                receiver.prefetch(later as usize);
            }
            let (number, home) = scratch.tree.order[i];
            if let Some(&[(_, first), .., (_, last)]) =
                scratch.tree.order.get(i + CROWD..i + 2 * CROWD)
                && first == last
                && last != fetching
            {
                (fetching, lanes) = (last, 0..LANES);
            }
            if let Some(lane) = lanes.next() {
                self.prefetch_child(fetching as usize, lane);
            }
            let wanted = (goal.k, goal.limit(number as usize), goal.allowed);
            self.search(point(number), wanted, home as usize, scratch)?;
            receiver.receive(number as usize, &mut scratch.found);
            scratch.tree.walk.poll(dimension)?;
        }
        Ok(())
    }

    fn cover(
        &self,
        queries: &[f64],
        reaches: &[Reach],
        scratch: &mut Scratch,
        visit: Visit,
    ) -> Result<()> {
        self.order(queries, &mut scratch.tree)?;
        let TreeScratch { order, walk, .. } = &mut scratch.tree;
        let (space, mut failure) = (self.store.space(), Failure::default());
        specialized!(&self.store, None, &failure, |simd, query| {
            for &(number, home) in &*order {
                let number = number as usize;
                let mut cover = Cover { query: number, reach: reaches[number], visit };
                let point = &queries[number * space.dimension()..];
                self.walk(simd, query(point), home as usize, &mut cover, walk);
                walk.poll(space.dimension())?;
            }
            Ok::<_, knn_core::Error>(())
        })?;
        failure.check()
    }
}
