//! Brute force: every point is ruled out by the prefilter, or measured.

mod candidates;
mod codes;
mod coding;
mod instructions;
mod panel;
mod prefilter;
#[cfg(feature = "save")]
mod saving;
mod scaling;
mod slices;
mod threshold;
mod transpose;

use std::ops::Range;

use knn_core::interrupt::poll_after;
use knn_core::memory::TryVec;
use knn_core::simd::LANES;
use knn_core::{Result, vectorized};
use knn_metrics::kernel::{Kernel, NARROW};
use knn_metrics::space::{Reach, Space};
use rayon::prelude::*;

use crate::collect::cover::Cover;
use crate::collect::nearest::Arrival;
use crate::collect::query::Failure;
use crate::collect::{Collector, Query, Visit};
use crate::engine::{Engine, Goal, PartSizes, Receiver, Scratch};
use crate::reuse::grown_to;
use crate::store::{BlocksMut, Embedded, RUN_SLOTS, Store};
use crate::threads::TASK_VALUES;
use codes::Codes;
use prefilter::Pass;
pub(crate) use prefilter::PrefilterScratch;

/// The points that every query of a part is measured against before moving on. They stay in the
/// first-level cache.
const TILE_BYTES: usize = 24 << 10;

/// The candidates that may wait for the end of a pass, if each query were to keep all that it may.
const MOST_CANDIDATES: usize = 1 << 24;

/// The same, if each were to keep as many as any query has so far. A radius may hold every point,
/// but most hold few.
const MOST_LIKELY_CANDIDATES: usize = 1 << 19;

pub struct Scan {
    store: Store,
    codes: Option<Codes>,
}

impl Scan {
    pub fn build(points: &Embedded) -> Result<Self> {
        let (space, len) = (points.space(), points.len());
        let source = points.view();
        let mut blocks = BlocksMut::zeroed(space, source.scalar, points.stored_len())?;
        let task_blocks = blocks.task_blocks();
        let copy = blocks.par_iter_mut().take(len.div_ceil(LANES)).enumerate().map(
            |(number, mut block)| {
                let positions = number * LANES..len.min((number + 1) * LANES);
                block.fill(source, positions.clone());
                positions
            },
        );
        // Coding each block straight after its copy reads it from the cache.
        let codes = if Self::prefilters(space, len, 1) {
            Some(Codes::new(points, copy.with_min_len(task_blocks.div_ceil(4)))?)
        } else {
            copy.with_min_len(task_blocks).try_for_each(|_| points.interrupt.check())?;
            None
        };
        Ok(Self { store: Store::new(points, blocks, (0..len as u32).try_vec()?)?, codes })
    }

    /// Whether a search for `k` of `len` points goes through the prefilter.
    pub fn prefilters(space: &Space, len: usize, k: usize) -> bool {
        // With fewer axes, measuring a point costs no more than testing its code. With fewer points
        // for each neighbour, too many pass the test before the limit has fallen.
        let (fewest_axes, points_per_neighbor) =
            (5, if space.dimension() > NARROW { 8 } else { 64 });
        matches!(space.kernel(), Some(Kernel::Squares | Kernel::Absolutes))
            && (fewest_axes..=codes::MAX_DIMENSION).contains(&space.dimension())
            && len / points_per_neighbor >= k + 16
    }

    /// Gives `receiver` the nearest of the points at `slots`, which start at a whole run.
    fn nearest_among(
        &self,
        slots: Range<usize>,
        queries: &[f64],
        goal: Goal,
        scratch: &mut Scratch,
        receiver: &mut dyn Receiver,
    ) -> Result<()> {
        let Scratch { collectors, sorting, longest, found, prefilter, .. } = scratch;
        let dimension = self.store.space().dimension();
        let (mut first, count) = (0, queries.len() / dimension);
        while first < count {
            let likely = longest.unwrap_or(goal.k).clamp(1, goal.k);
            let at_once = (MOST_CANDIDATES / goal.k).min(MOST_LIKELY_CANDIDATES / likely);
            let pass = first..count.min(first + at_once.max(panel::TILE_QUERIES));
            let collectors = grown_to(collectors, pass.len());
            for (query, nearest) in pass.clone().zip(&mut *collectors) {
                nearest.reset(self.store.space(), goal.k, goal.limit(query), Arrival::RowOrder);
            }
            let points = &queries[pass.start * dimension..pass.end * dimension];
            self.offer(slots.clone(), points, goal, collectors, prefilter)?;
            first = pass.end;
            vectorized!(simd => {
                for (query, nearest) in pass.zip(collectors) {
                    nearest.finish(simd, &self.store, sorting, found)?;
                    *longest = Some(found.len()).max(*longest);
                    receiver.receive(query, found);
                }
                Ok::<_, knn_core::Error>(())
            })?;
        }
        Ok(())
    }

    /// Offers each of `collectors` every point at `slots` that it could want, in row order.
    fn offer(
        &self,
        slots: Range<usize>,
        queries: &[f64],
        goal: Goal,
        collectors: &mut [impl Collector],
        scratch: &mut PrefilterScratch,
    ) -> Result<()> {
        let (store, space, allowed) = (&self.store, self.store.space(), goal.allowed);
        let margins = grown_to(&mut scratch.margins, collectors.len());
        let pairs = margins.iter_mut().zip(queries.chunks_exact(space.dimension()));
        vectorized!(simd => for (margin, point) in pairs {
            *margin = Query::margin(simd, store, point);
        });
        let k = Some(goal.k).filter(|&k| Self::prefilters(space, store.len(), k));
        if let Some(codes) = self.codes.as_ref().filter(|_| k.is_some() || !goal.reaches.is_empty())
        {
            return prefilter::prefilter(
                Pass { store, codes, queries, allowed, k },
                slots,
                collectors,
                scratch,
            );
        }
        let tile = TILE_BYTES.div_ceil(RUN_SLOTS * store.blocks.point_bytes()) * RUN_SLOTS;
        let mut failure = Failure::default();
        vectorized!(simd => {
            for start in slots.clone().step_by(tile) {
                let points = queries.chunks_exact(space.dimension()).zip(&*margins);
                for ((point, &margin), collector) in points.zip(&mut *collectors) {
                    let slots = start..slots.end.min(start + tile);
                    let query = Query { allowed, ..Query::new(space, point, margin, &failure) };
                    collector.scan(simd, store, query, slots);
                }
                failure.check()?;
                poll_after(tile * queries.len())?;
            }
            Ok(())
        })
    }
}

impl Engine for Scan {
    fn store(&self) -> &Store {
        &self.store
    }

    fn memory_bytes(&self) -> usize {
        self.store.memory_bytes() + self.codes.as_ref().map_or(0, Codes::memory_bytes)
    }

    fn part_sizes(&self, k: usize) -> PartSizes {
        let values = self.store.len() * self.store.space().dimension();
        // Each part streams all the points once. Small parts keep their own state in the cache,
        // which matters more when the points fit there too.
        let most = if values < 1 << 20 { 48 } else { 240 };
        PartSizes {
            fewest: (16 * TASK_VALUES / (values + 4096)).max(1),
            most: most.min((1 << 16) / k).max(panel::TILE_QUERIES),
        }
    }

    fn most_slices(&self) -> usize {
        (self.store.len() * self.store.space().dimension() / slices::FEWEST_VALUES).max(1)
    }

    fn points_offered(&self) -> usize {
        // The prefilter passes some hundreds, or thousands where few are allowed.
        if self.codes.is_some() { self.store.len().min(4096) } else { self.store.len() }
    }

    fn build_cost(&self, _: usize) -> usize {
        // Copying and coding a point takes about as long as testing it against this many queries.
        if self.codes.is_some() { 500 } else { 50 }
    }

    fn nearest(
        &self,
        queries: &[f64],
        goal: Goal,
        scratch: &mut Scratch,
        receiver: &mut dyn Receiver,
    ) -> Result<()> {
        if goal.slices > 1 {
            return self.nearest_in_slices(queries, goal, receiver);
        }
        self.nearest_among(0..self.store.len(), queries, goal, scratch, receiver)
    }

    fn cover(
        &self,
        queries: &[f64],
        reaches: &[Reach],
        scratch: &mut Scratch,
        visit: Visit,
    ) -> Result<()> {
        let covers =
            reaches.iter().enumerate().map(|(query, &reach)| Cover { query, reach, visit });
        let goal = Goal { reaches, ..Goal::nearest(self.store.len()) };
        self.offer(
            0..self.store.len(),
            queries,
            goal,
            &mut covers.collect::<Vec<_>>(),
            &mut scratch.prefilter,
        )
    }
}
