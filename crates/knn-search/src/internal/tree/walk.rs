//! The one tree search, whatever bounds the nodes.

use fearless_simd::Simd;
use knn_metrics::internal::{LANES, Lanes, first_lanes, prefetch};
use knn_metrics::{Float, Result, vectorized};

use super::node::IDENTICAL;
use super::{Bounds, NEVER_PRUNED, Tree};
use crate::internal::engine::first_of;
use crate::internal::nearest::Nearest;
use crate::internal::{Engine, PartSizes, Receiver, Scratch, Store};

/// The low bits of a child's key hold its lane, so that the least key says where to go.
const LANE_BITS: u32 = LANES as u32 - 1;
/// The key of a child that is absent or done with, above that of any limit.
const DONE: u32 = u32::MAX;
/// How many queries ahead a batch fetches its input and output: about one trip to memory.
const LOOKAHEAD: usize = 4;

/// What searches have cost.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    /// Nodes whose children were bounded.
    pub nodes: usize,
    pub leaves: usize,
    /// Points that were measured.
    pub points: usize,
}

#[derive(Default)]
pub(crate) struct TreeScratch {
    /// Nodes that were left for a child, and the keys of their remaining children.
    stack: Vec<(usize, [u32; LANES])>,
    homes: Vec<u32>,
    bucket_starts: Vec<u32>,
    /// Each query's number and home, in the order to answer them.
    order: Vec<(u32, u32)>,
    work: Work,
}

impl<F: Float, B: Bounds<F>> Tree<F, B> {
    fn root(&self) -> usize {
        self.nodes.len() - 1
    }

    /// The keys of the children of `node`.
    #[inline(always)]
    fn open<S: Simd>(&self, simd: S, node: usize, query: &[F]) -> Result<Lanes<S, u32>> {
        let children = self.nodes[node].len();
        let keys = self.bounds.keys(simd, self.store.space(), node, children, query)?;
        let keys = Lanes::from_vector(keys & !LANE_BITS) + Lanes::counting_from(simd, 0);
        Ok(keys.selected_or(first_lanes(children), Lanes::splat(simd, DONE)))
    }

    /// The lowest node on the most promising path from the root.
    #[inline(always)]
    fn home<S: Simd>(&self, simd: S, query: &[F]) -> Result<usize> {
        let mut node = self.root();
        while !self.nodes[node].only_leaves {
            let lane = self.open(simd, node, query)?.reduce_min() & LANE_BITS;
            let Some(child) = self.nodes[node].inner_child(lane as usize) else { break };
            node = child;
        }
        Ok(node)
    }

    /// Orders queries by their homes, so that each finds the cache as its neighbour left it.
    #[inline(always)]
    fn order<S: Simd>(&self, simd: S, queries: &[F], scratch: &mut TreeScratch) -> Result<()> {
        let TreeScratch { homes, bucket_starts, order, .. } = scratch;
        homes.clear();
        for query in queries.chunks_exact(self.store.space().dimension()) {
            homes.push(self.home(simd, query)? as u32);
        }
        let shift = (self.nodes.len() / homes.len().max(1)).checked_ilog2().unwrap_or(0);
        bucket_starts.clear();
        bucket_starts.resize((self.root() >> shift) + 1, 0);
        homes.iter().for_each(|&home| bucket_starts[(home >> shift) as usize] += 1);
        bucket_starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        order.resize(homes.len(), (0, 0));
        for (query, &home) in (0..).zip(&*homes) {
            let next = &mut bucket_starts[(home >> shift) as usize];
            order[*next as usize] = (query, home);
            *next += 1;
        }
        Ok(())
    }

    /// Searches under `home`, nearest child first, and then under each of its ancestors in turn.
    #[inline(always)]
    fn walk<S: Simd>(
        &self,
        simd: S,
        (query, k): (&[F], usize),
        home: usize,
        nearest: &mut Nearest<F>,
        stack: &mut Vec<(usize, [u32; LANES])>,
        work: &mut Work,
    ) -> Result<()> {
        let ruler = self.store.ruler(query);
        let done = Lanes::splat(simd, DONE);
        let (mut node, mut searched) = (home, 0);
        stack.clear();
        'open: loop {
            let mut keys = done.selected_or(searched, self.open(simd, node, query)?);
            work.nodes += 1;
            loop {
                let this = &self.nodes[node];
                let limit = nearest.limit().key().max(NEVER_PRUNED) | LANE_BITS;
                if keys.le(Lanes::splat(simd, limit)) == 0 {
                    if let Some((above, remaining)) = stack.pop() {
                        (node, keys) = (above, Lanes::load(simd, &remaining));
                        continue;
                    }
                    if node == self.root() {
                        return Ok(());
                    }
                    (node, searched) = (this.parent as usize, 1 << this.lane_in_parent);
                    continue 'open;
                }
                let lane = (keys.reduce_min() & LANE_BITS) as usize;
                keys = done.selected_or(1 << lane, keys);
                if let Some(child) = this.inner_child(lane) {
                    stack.push((node, keys.to_array()));
                    (node, searched) = (child, 0);
                    continue 'open;
                }
                let mut slots = this.slots(lane);
                if this.children[lane] == IDENTICAL {
                    slots.end = slots.end.min(slots.start + k);
                }
                work.leaves += 1;
                work.points += slots.len();
                nearest.scan(simd, &self.store, ruler, slots)?;
            }
        }
    }

    /// What it costs to find the `k` nearest of each of the embedded `queries`.
    pub fn count_work(&self, queries: &[F], k: usize) -> Result<Work> {
        let mut scratch = Scratch::default();
        self.nearest(queries, k.min(self.store.len()), &mut scratch, &mut Vec::new())?;
        Ok(scratch.tree.work)
    }
}

impl<F: Float, B: Bounds<F>> Engine<F> for Tree<F, B> {
    fn store(&self) -> &Store<F> {
        &self.store
    }

    fn memory_bytes(&self) -> usize {
        self.store.memory_bytes() + size_of_val(&*self.nodes) + self.bounds.memory_bytes()
    }

    fn part_sizes(&self, k: usize) -> PartSizes {
        // With a few queries for each leaf, a part gets all that ordering can give.
        let most = (self.store.len() / 8).clamp(256, 1 << 17);
        PartSizes { fewest: (4096 / (self.store.space().dimension() * (k + 4))).max(1), most }
    }

    fn nearest(
        &self,
        queries: &[F],
        k: usize,
        scratch: &mut Scratch<F>,
        receiver: &mut dyn Receiver<F>,
    ) -> Result<()> {
        let dimension = self.store.space().dimension();
        let query = |number: u32| &queries[number as usize * dimension..][..dimension];
        let Scratch { collectors, found, tree, .. } = scratch;
        let nearest = &mut first_of(collectors, 1)[0];
        vectorized!(simd => {
            let alone = [(0, self.root() as u32)];
            let order = if queries.len() == dimension {
                &alone[..]
            } else {
                self.order(simd, queries, tree)?;
                &tree.order[..]
            };
            for (i, &(number, home)) in order.iter().enumerate() {
                if let Some(&(later, _)) = order.get(i + LOOKAHEAD) {
                    prefetch(query(later));
                    receiver.prefetch(later as usize);
                }
                nearest.reset(k);
                let request = (query(number), k);
                self.walk(simd, request, home as usize, nearest, &mut tree.stack, &mut tree.work)?;
                nearest.finish(simd, &self.store, found);
                receiver.receive(number as usize, found);
            }
            Ok(())
        })
    }
}
