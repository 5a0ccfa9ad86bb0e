//! A scan whose prefilter runs on another device. The points that are left are measured here, so the
//! answers are the scan's own.

use knn_core::interrupt::poll_after;
use knn_core::memory::{TryVec, extend, push};
use knn_core::{Result, vectorized};
use knn_metrics::space::Reach;

use super::Scan;
use crate::Neighbor;
use crate::collect::cover::Cover;
use crate::collect::nearest::Arrival;
use crate::collect::query::Failure;
use crate::collect::{Collector, Query, Visit, runs};
use crate::engine::{Engine, Goal, PartSizes, Receiver, Scratch};
use crate::store::Store;

/// Rules out points of one store.
pub trait Accelerator: Send + Sync {
    /// What it keeps in the host's memory.
    fn memory_bytes(&self) -> usize;

    /// The queries that it likes to be given at once.
    fn batch_len(&self) -> usize;

    fn survivors(&self, task: Task) -> Result<Survivors>;
}

/// Asks for the `k` nearest of the allowed points that are within each query's limit.
pub struct Task<'a> {
    pub queries: &'a [f64],
    /// A sum for each query, or `f64::MAX`.
    pub limits: &'a [f64],
    pub k: usize,
    /// A bit for each slot.
    pub allowed: &'a [u64],
}

/// For each query, allowed slots in any order, among which is every point that it could want. It has
/// nothing if there were too many, and the scan then answers it alone.
pub type Survivors = Vec<Option<Vec<u32>>>;

pub struct Accelerated {
    pub scan: Scan,
    pub accelerator: Box<dyn Accelerator>,
}

/// The queries that the accelerator gave up on.
#[derive(Default)]
struct Rest {
    numbers: Vec<usize>,
    points: Vec<f64>,
    reaches: Vec<Reach>,
}

impl Accelerated {
    /// Calls `measure` with each query's number, its point, and its survivors in row order.
    fn for_each_query(
        &self,
        queries: &[f64],
        goal: Goal,
        mut measure: impl FnMut(usize, &[f64], &[u32]) -> Result<()>,
    ) -> Result<Rest> {
        let store = self.store();
        let points = queries.chunks_exact(store.space().dimension());
        let limits = (0..points.len()).map(|query| goal.limit(query)).try_vec()?;
        let allow = |(first_block, present)| {
            goal.allowed.map_or(present, |some| some.among(store, first_block, present))
        };
        let allowed = runs(0..store.len()).map(allow).try_vec()?;
        let task = Task { queries, limits: &limits, k: goal.k, allowed: &allowed };
        let mut rest = Rest::default();
        for (query, (point, slots)) in points.zip(self.accelerator.survivors(task)?).enumerate() {
            let Some(mut slots) = slots else {
                push(&mut rest.numbers, query)?;
                extend(&mut rest.points, point.iter().copied())?;
                extend(&mut rest.reaches, goal.reaches.get(query).copied())?;
                continue;
            };
            slots.sort_unstable();
            measure(query, point, &slots)?;
            poll_after(slots.len() * point.len())?;
        }
        Ok(rest)
    }

    fn offer(&self, collector: &mut impl Collector, point: &[f64], slots: &[u32]) {
        // The kernel that has an accelerator never fails.
        let (store, failure) = (self.store(), Failure::default());
        vectorized!(simd => {
            let margin = Query::margin(simd, store, point);
            let query = Query::new(store.space(), point, margin, &failure);
            collector.scan_slots(simd, store, query, slots);
        });
    }
}

impl Engine for Accelerated {
    fn store(&self) -> &Store {
        &self.scan.store
    }

    fn memory_bytes(&self) -> usize {
        self.scan.memory_bytes() + self.accelerator.memory_bytes()
    }

    fn part_sizes(&self, _: usize) -> PartSizes {
        let len = self.accelerator.batch_len();
        PartSizes { fewest: len / 2, most: len, multiple: len }
    }

    fn points_offered(&self) -> usize {
        self.store().len()
    }

    fn build_cost(&self, _: usize) -> usize {
        // An accelerator gets through all the points sooner than the processor copies a few.
        usize::MAX
    }

    fn nearest(
        &self,
        queries: &[f64],
        goal: Goal,
        scratch: &mut Scratch,
        receiver: &mut dyn Receiver,
    ) -> Result<()> {
        let (store, Scratch { collector, sorting, found, .. }) = (self.store(), &mut *scratch);
        let rest = self.for_each_query(queries, goal, |query, point, slots| {
            collector.reset(store.space(), goal.k, goal.limit(query), Arrival::RowOrder);
            self.offer(collector, point, slots);
            vectorized!(simd => collector.finish(simd, store, sorting, found))?;
            receiver.receive(query, found);
            Ok(())
        })?;
        let goal = Goal { reaches: &rest.reaches, ..goal };
        self.scan.nearest(&rest.points, goal, scratch, &mut Renumbered(&rest.numbers, receiver))
    }

    fn cover(
        &self,
        queries: &[f64],
        reaches: &[Reach],
        scratch: &mut Scratch,
        visit: Visit,
    ) -> Result<()> {
        let goal = Goal { reaches, ..Goal::nearest(self.store().len()) };
        let rest = self.for_each_query(queries, goal, |query, point, slots| {
            self.offer(&mut Cover { query, reach: reaches[query], visit }, point, slots);
            Ok(())
        })?;
        if rest.numbers.is_empty() {
            return Ok(());
        }
        let renumber = |query: usize, hits| visit(rest.numbers[query], hits);
        self.scan.cover(&rest.points, &rest.reaches, scratch, &renumber)
    }
}

/// Passes on the answers to some of the queries, under their numbers among them all.
struct Renumbered<'a>(&'a [usize], &'a mut dyn Receiver);

impl Receiver for Renumbered<'_> {
    fn receive(&mut self, query: usize, neighbors: &mut Vec<Neighbor<f64>>) {
        self.1.receive(self.0[query], neighbors);
    }
}

#[cfg(test)]
mod tests {
    use knn_core::{AnyPoints, Points};
    use knn_metrics::Euclidean;

    use super::*;
    use crate::engine::HasEngine;
    use crate::store::Embedded;
    use crate::{Request, Search};

    /// Rules out only what is not allowed, in reverse, and gives up on every third query.
    struct Careless;

    impl Accelerator for Careless {
        fn memory_bytes(&self) -> usize {
            0
        }

        fn batch_len(&self) -> usize {
            8
        }

        fn survivors(&self, Task { limits, allowed, .. }: Task) -> Result<Survivors> {
            let is_allowed = |slot: &u32| allowed[*slot as usize / 64] >> (slot % 64) & 1 == 1;
            let slots = || (0..64 * allowed.len() as u32).rev().filter(is_allowed).collect();
            Ok((0..limits.len()).map(|query| (query % 3 != 1).then(slots)).collect())
        }
    }

    struct Index(Box<dyn Engine>);

    impl Search<f64> for Index {}

    impl HasEngine for Index {
        fn engine(&self) -> &dyn Engine {
            &*self.0
        }

        fn build_alike(&self, points: &Embedded) -> Result<Box<dyn HasEngine>> {
            Ok(Box::new(Self(Box::new(Scan::build(points)?))))
        }
    }

    #[test]
    fn the_answers_are_the_scans_own() {
        let values = Vec::from_iter((0..6 * 333).map(|at| f64::from(at * at % 7)));
        let (points, queries) = (AnyPoints::new(&values, 6).unwrap(), Points::new(&values, 6));
        let scan = || Scan::build(&Embedded::new::<f64>(&points, Euclidean).unwrap()).unwrap();
        let accelerated = Accelerated { scan: scan(), accelerator: Box::new(Careless) };
        let (plain, accelerated) = (Index(Box::new(scan())), Index(Box::new(accelerated)));
        let (queries, radii) =
            (queries.unwrap(), Vec::from_iter((0..333).map(|i| f64::from(i % 8))));
        let odd = |row| row % 2 == 1;
        for request in
            [Request::nearest(60), Request::nearest(5).filter(&odd), Request::within_each(&radii)]
        {
            let answers = |index: &Index| {
                let found = index.find_batch(&queries, request).unwrap();
                (found, index.count_batch(&queries, request).unwrap())
            };
            assert_eq!(answers(&accelerated), answers(&plain));
        }
    }
}
