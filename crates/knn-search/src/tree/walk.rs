//! The one tree search, whatever bounds the nodes.

use fearless_simd::Simd;
use knn_core::interrupt::poll_after;
use knn_core::simd::{LANES, Lanes, Mask};
use knn_core::{Float, Result};

use super::node::IDENTICAL;
use super::{Bounds, NEVER_PRUNED, Node, Tree};
use crate::collect::{Collector, Query};
use crate::reuse::grown_to;

/// The low bits of a child's key hold its lane, so that the least key says where to go.
const LANE_BITS: u32 = LANES as u32 - 1;
/// The key of a child that is absent or done with, above that of any limit.
const DONE: u32 = u32::MAX;

/// What searches have cost.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Work {
    /// Nodes whose children were bounded.
    pub(super) nodes: usize,
    /// Points that were measured.
    pub(super) points: usize,
}

/// A walk's working memory.
#[derive(Default)]
pub(super) struct WalkScratch {
    stack: Vec<Ancestor>,
    pub(super) work: Work,
    /// The points and nodes of `work` that have been counted towards a poll.
    counted: usize,
}

impl WalkScratch {
    /// Polls for an interrupt, if the walks so far have been long enough.
    #[inline(always)]
    pub(super) fn poll(&mut self, dimension: usize) -> Result<()> {
        /// A few of the quickest queries measure so many, and share the cost of counting.
        const FEWEST: usize = 4096;
        let total = self.work.points + LANES * self.work.nodes;
        match total.wrapping_sub(self.counted) {
            ..FEWEST => Ok(()),
            new => {
                self.counted = total;
                poll_after(new.saturating_mul(dimension))
            }
        }
    }
}

/// A node that was left for one of its children.
#[derive(Default)]
#[repr(align(64))]
struct Ancestor {
    /// The keys of the children that remain.
    keys: [u32; LANES],
    node: u32,
}

impl Ancestor {
    #[cfg_attr(not(unoptimized), inline(always))]
    fn new<S: Simd>(keys: Lanes<S, u32>, node: usize) -> Self {
        Self { keys: keys.to_array(), node: node as u32 }
    }
}

impl<B: Bounds> Tree<B> {
    pub(super) fn root(&self) -> usize {
        self.nodes.len() - 1
    }

    /// The keys of the children of `node`, but for those that are `searched`.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn open<S: Simd>(&self, simd: S, node: usize, searched: Mask, query: Query) -> Lanes<S, u32> {
        let wanted = self.nodes[node].lanes() & !searched;
        let keys = self.bounds.keys(simd, node, wanted, query).into_vector();
        let keys =
            Lanes::from_vector(keys & !LANE_BITS | Lanes::counting_from(simd, 0).into_vector());
        keys.selected_or(wanted, Lanes::splat(simd, DONE))
    }

    /// The children of `node` all of whose points have sums up to `certain`.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn enclosed<S: Simd>(&self, simd: S, node: usize, query: Query, certain: f64) -> Mask {
        let farthest = self.bounds.farthest(simd, node, self.nodes[node].lanes(), query);
        let (slack, floor) = (Lanes::splat(simd, query.space.slack()), f64::MIN_POSITIVE);
        (farthest * slack).le(Lanes::splat(simd, certain - floor))
    }

    /// The child to try first. Most often one contains the query, and is found sooner as such.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn first_choice<S: Simd>(&self, simd: S, node: usize, query: Query) -> usize {
        if !self.bounds.orders_children() {
            return 0;
        }
        match self.bounds.containing(simd, node, query) & self.nodes[node].lanes() {
            0 => (self.open(simd, node, 0, query).reduce_min() & LANE_BITS) as usize,
            containing => containing.trailing_zeros() as usize % LANES,
        }
    }

    /// The lowest node on the most promising path from the root.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn home<S: Simd>(&self, simd: S, query: Query) -> usize {
        let mut node = self.root();
        while self.nodes[node].inner_children > 0 {
            let lane = self.first_choice(simd, node, query);
            let Some(child) = self.nodes[node].inner_child(lane) else { break };
            node = child;
        }
        node
    }

    /// Searches under `start`, nearest child first, and then under each of its ancestors in turn.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn walk<S: Simd>(
        &self,
        simd: S,
        query: Query,
        start: usize,
        collector: &mut impl Collector,
        WalkScratch { stack, work, .. }: &mut WalkScratch,
    ) {
        let done = Lanes::splat(simd, DONE);
        let mut node = start;
        let mut lane = loop {
            let lane = self.first_choice(simd, node, query);
            let Some(child) = self.nodes[node].inner_child(lane) else { break lane };
            node = child;
        };
        // The ancestors are bounded while that first leaf is on its way from memory.
        self.store.blocks.prefetch_run(self.nodes[node].slots(lane).start, query.point.len());
        let mut keys = self.open(simd, node, 0, query);
        // Room for an ancestor at every level, filled from the home upwards.
        let stack = grown_to(stack, self.levels);
        let mut top = usize::from(self.nodes[node].level);
        let mut child = node;
        for ancestor in stack[..top].iter_mut().rev() {
            let Node { parent, lane_in_parent, .. } = self.nodes[child];
            child = parent as usize;
            *ancestor = Ancestor::new(self.open(simd, child, 1 << lane_in_parent, query), child);
        }
        work.nodes += top + 1;
        // A node, and those of its children that the collector takes whole.
        let mut enclosed = (usize::MAX, 0);
        loop {
            // Visit `lane`. The next is found meanwhile, since that does not wait for the limit.
            keys = done.selected_or(1 << lane, keys);
            let mut next = keys.reduce_min();
            let this = &self.nodes[node];
            if let Some(certain) = collector.certain().filter(|_| enclosed.0 != node) {
                enclosed = (node, self.enclosed(simd, node, query, certain));
            }
            if enclosed.1 >> lane & 1 != 0 {
                collector.take_all(this.slots(lane));
            } else if let Some(child) = this.inner_child(lane) {
                stack[top] = Ancestor::new(keys, node);
                top += 1;
                (node, keys) = (child, self.open(simd, child, 0, query));
                next = keys.reduce_min();
                work.nodes += 1;
            } else {
                let mut slots = this.slots(lane);
                if this.children[lane] == IDENTICAL {
                    slots = collector.take_identical(simd, &self.store, query, slots);
                }
                work.points += slots.len();
                collector.scan(simd, &self.store, query, slots);
            }
            let limit = match self.bounds.keys_are_estimates() {
                true => collector.limit_of_estimates(query).key(),
                false => collector.limit().key(),
            };
            let limit = limit.max(NEVER_PRUNED) | LANE_BITS;
            while next > limit {
                let Some(ancestor) = stack[..top].last() else { return };
                top -= 1;
                (node, keys) = (ancestor.node as usize, Lanes::load(simd, &ancestor.keys));
                // Most ancestors have no child within the limit, which is quicker to see than the least.
                if keys.le(Lanes::splat(simd, limit)) != 0 {
                    next = keys.reduce_min();
                }
            }
            lane = if self.bounds.orders_children() {
                (next & LANE_BITS) as usize
            } else {
                keys.le(Lanes::splat(simd, limit)).trailing_zeros() as usize
            };
        }
    }
}
