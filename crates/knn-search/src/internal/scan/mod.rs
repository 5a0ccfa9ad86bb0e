//! Brute force: every point is ruled out by the filter, or measured.

mod codes;
mod coding;
mod filter;
mod gate;
mod instructions;
mod panel;
#[cfg(feature = "save")]
mod saving;
mod scaling;
mod sieve;

use knn_metrics::internal::{Kernel, LANES, NARROW, Space};
use knn_metrics::{Float, Result, vectorized};
use rayon::prelude::*;

use super::memory::grown_to;
use super::nearest::{Arrival, Nearest};
use super::query::Failure;
use super::{
    BlocksMut, Embedded, Engine, PartSizes, Query, RUN_SLOTS, Receiver, Scratch, Store, TASK_VALUES,
};
use codes::Codes;
pub(crate) use filter::FilterScratch;

/// The points that every query of a part is measured against before moving on. They stay in the
/// first-level cache.
const TILE_BYTES: usize = 24 << 10;

pub struct Scan<F: Float> {
    store: Store<F>,
    codes: Option<Codes<F>>,
}

impl<F: Float> Scan<F> {
    pub fn build(points: &Embedded<F>) -> Result<Self> {
        let (space, len) = (points.space(), points.len());
        let mut blocks = BlocksMut::zeroed(space, len)?;
        let task_blocks = blocks.task_blocks();
        let rows = points.values().par_chunks(LANES * space.dimension());
        let copy = blocks.par_iter_mut().zip(rows).map(|(mut block, rows)| {
            for (lane, point) in rows.chunks_exact(space.dimension()).enumerate() {
                block.set_point(lane, point);
            }
            rows
        });
        // Coding each block straight after its copy reads it from the cache.
        let codes = if Self::filters(space, len, 1) {
            Some(Codes::new(points, copy.with_min_len(task_blocks.div_ceil(4)))?)
        } else {
            copy.with_min_len(task_blocks).for_each(drop);
            None
        };
        Ok(Self { store: Store::new(points, blocks.finish(), (0..len as u32).collect())?, codes })
    }

    /// Whether a search for `k` of `len` points goes through the filter.
    pub fn filters(space: &Space<F>, len: usize, k: usize) -> bool {
        // With fewer axes, measuring a point costs no more than testing its code. With fewer points
        // for each neighbour, too many pass the test before the limit has fallen.
        let (fewest_axes, points_per_neighbor) =
            (5, if space.dimension() > NARROW { 8 } else { 64 });
        matches!(space.kernel(), Some(Kernel::Squares | Kernel::Absolutes))
            && (fewest_axes..=codes::MAX_DIMENSION).contains(&space.dimension())
            && len / points_per_neighbor >= k + 16
    }

    fn measure_all(&self, queries: &[F], collectors: &mut [Nearest<F>]) -> Result<()> {
        let (store, space) = (&self.store, self.store.space());
        let tile = TILE_BYTES.div_ceil(RUN_SLOTS * space.dimension() * size_of::<F>()) * RUN_SLOTS;
        let mut failure = Failure::default();
        vectorized!(simd => {
            for start in (0..store.len()).step_by(tile) {
                let points = queries.chunks_exact(space.dimension());
                for (point, nearest) in points.zip(&mut *collectors) {
                    let slots = start..store.len().min(start + tile);
                    nearest.scan(simd, store, Query::new(space, point, &failure), slots);
                }
                failure.check()?;
            }
            Ok(())
        })
    }
}

impl<F: Float> Engine<F> for Scan<F> {
    fn store(&self) -> &Store<F> {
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

    fn nearest(
        &self,
        queries: &[F],
        k: usize,
        scratch: &mut Scratch<F>,
        receiver: &mut dyn Receiver<F>,
    ) -> Result<()> {
        let Scratch { collectors, found, .. } = scratch;
        let (store, space) = (&self.store, self.store.space());
        let collectors = grown_to(collectors, queries.len() / space.dimension());
        collectors.iter_mut().for_each(|nearest| nearest.reset(k, Arrival::RowOrder));
        match &self.codes {
            Some(codes) if Self::filters(space, store.len(), k) => {
                filter::filter(store, codes, queries, collectors, &mut scratch.filter);
            }
            _ => self.measure_all(queries, collectors)?,
        }
        vectorized!(simd => for (query, nearest) in collectors.iter_mut().enumerate() {
            nearest.finish(simd, store, found);
            receiver.receive(query, found);
        });
        Ok(())
    }
}
