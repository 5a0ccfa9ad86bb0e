//! Splits the points into leaves, the halves of large cells in parallel.

use std::marker::PhantomData;
use std::ops::Range;

use fearless_simd::Simd;
use knn_core::convert::convert_one;
use knn_core::memory::{Array, extend, push, with_temporary, zeroed_vec};
use knn_core::simd::LANES;
use knn_core::{Error, Float, Result, vectorized, with_scalar};
use rayon::prelude::*;

use super::node::{Depths, Leaf, Node, assemble};
use super::partition::{mark_left, partition_columns};
use super::{Bounds, Cell, Limits, SplitMemory, Splitter, Tree};
use crate::store::{Blocks, BlocksMut, Embedded, Store};
use crate::threads::TASK_VALUES;

impl<B: Bounds> Tree<B> {
    /// The splits work in the type `F`, which must hold every embedded coordinate exactly.
    ///
    /// `bounds` gets the nodes, children before parents, and every point in its final order.
    pub fn build<F: Float>(
        points: &Embedded,
        limits: Limits,
        splitter: &impl Splitter<F>,
        bounds: impl FnOnce(&[Node], &Cell<F>) -> Result<B>,
    ) -> Result<Self> {
        if limits.leaf_size == 0 {
            return Err(Error::parameter("leaf_size", 0, "at least 1"));
        }
        let (len, dimension) = (points.len(), points.space().dimension());
        // Narrow points travel axis by axis, which makes every step of a split a vector operation.
        let carried =
            Blocks::axis_kernel(points.space().kernel(), dimension).map_or(0, |_| dimension);
        let stride = (len + 1).next_multiple_of(LANES);
        let mut positions = zeroed_vec(len, 1)?;
        with_temporary((carried + 2) * stride, |memory| {
            let (columns, scratch) = memory.split_at_mut(carried * stride);
            let columns =
                columns.chunks_exact_mut(stride).map(|column| &mut column[..len]).collect();
            let mut all = SlotRange { columns, positions: &mut positions, base: 0 };
            all.reborrow().fill(points)?;
            let leaves = Builder { points, limits, splitter, float: PhantomData }.grow(
                all.reborrow(),
                scratch,
                0,
            )?;
            let nodes = Array::new(assemble(&leaves)?);
            let bounds = bounds(&nodes, &all.cell(points, 0..len))?;
            let store = Store::new(points, all.to_blocks(points)?, positions)?;
            Ok(Self::new(store, nodes, bounds, Depths::of(&leaves)))
        })
    }
}

/// Consecutive slots, from `base` on, while their points are being put in tree order.
struct SlotRange<'a, F> {
    columns: Vec<&'a mut [F]>,
    /// Where each slot's point lies among the embedded points.
    positions: &'a mut [u32],
    base: usize,
}

impl<F: Float> SlotRange<'_, F> {
    fn reborrow(&mut self) -> SlotRange<'_, F> {
        let columns = self.columns.iter_mut().map(|column| &mut **column).collect();
        SlotRange { columns, positions: self.positions, base: self.base }
    }

    fn split_at(self, middle: usize) -> (Self, Self) {
        let columns = self.columns.into_iter().map(|column| column.split_at_mut(middle));
        let (left_columns, right_columns) = columns.unzip();
        let (left, right) = self.positions.split_at_mut(middle);
        (
            Self { columns: left_columns, positions: left, base: self.base },
            Self { columns: right_columns, positions: right, base: self.base + middle },
        )
    }

    /// Copies the points in, in row order.
    fn fill(mut self, points: &Embedded) -> Result<()> {
        points.interrupt.check()?;
        let (len, dimension) = (self.positions.len(), self.columns.len());
        if len * dimension > TASK_VALUES {
            let (left, right) = self.split_at(len / 2);
            let (left, right) = rayon::join(|| left.fill(points), || right.fill(points));
            return left.and(right);
        }
        with_scalar!(points.view().scalar, T => {
            let all: &[T] = bytemuck::cast_slice(points.view().bytes);
            let rows = &all[self.base * dimension..][..len * dimension];
            for (axis, column) in self.columns.iter_mut().enumerate() {
                for (value, row) in column.iter_mut().zip(rows.chunks_exact(dimension)) {
                    *value = convert_one(row[axis]);
                }
            }
        });
        self.positions.iter_mut().zip(self.base..).for_each(|(out, at)| *out = at as u32);
        Ok(())
    }

    /// Copies the points out, in tree order.
    fn to_blocks(&self, points: &Embedded) -> Result<BlocksMut> {
        let source = points.view();
        let mut blocks = BlocksMut::zeroed(points.space(), source.scalar, points.stored_len())?;
        let task_blocks = blocks.task_blocks();
        let each = blocks.par_iter_mut().zip(self.positions.par_chunks(LANES)).enumerate();
        each.with_min_len(task_blocks).try_for_each(|(number, (mut block, positions))| {
            for (axis, column) in self.columns.iter().enumerate() {
                block.set_axis(axis, &column[number * LANES..]);
            }
            if self.columns.is_empty() {
                block.fill(source, positions.iter().map(|&position| position as usize));
            }
            points.interrupt.check()
        })?;
        Ok(blocks)
    }

    #[inline(always)]
    fn cell<'c>(&'c self, points: &'c Embedded, range: Range<usize>) -> Cell<'c, F> {
        Cell { points, columns: &self.columns, positions: self.positions, range, base: self.base }
    }
}

struct Builder<'a, F, P> {
    points: &'a Embedded<'a>,
    limits: Limits,
    splitter: &'a P,
    float: PhantomData<F>,
}

/// The memory that one task splits cells in.
struct TaskMemory<'a, F> {
    /// Two values for each point of the task.
    scratch: &'a mut [F],
    two_points: Vec<F>,
    masks: Vec<u16>,
}

enum Outcome {
    Leaf { identical: bool },
    Split { left: usize },
}

impl<F: Float, P: Splitter<F>> Builder<'_, F, P> {
    /// The leaves of the subtree that `slots` holds.
    fn grow(&self, mut slots: SlotRange<F>, scratch: &mut [F], depth: usize) -> Result<Vec<Leaf>> {
        let (len, dimension) = (slots.positions.len(), self.points.space().dimension());
        self.points.interrupt.check()?;
        let mut memory = TaskMemory {
            scratch,
            two_points: vec![F::ZERO; 2 * dimension],
            masks: zeroed_vec(len.div_ceil(LANES), 1)?,
        };
        // A subtree handles each of its values some ten times.
        let worth_threads = len * dimension > TASK_VALUES / 4;
        let mut leaves = Vec::new();
        let mut pending = vec![(0..len, depth)];
        // The splits that may be undone once both their sides are grown.
        let mut splits = Vec::new();
        while let Some((range, depth)) = pending.pop() {
            let outcome = vectorized!(simd => {
                self.split(simd, &mut slots, &mut memory, range.clone(), depth)
            });
            match outcome? {
                Outcome::Leaf { identical } => {
                    let end = (slots.base + range.end) as u32;
                    push(&mut leaves, Leaf { end, depth: depth as u32, identical })?;
                    while let Some(split) =
                        splits.pop_if(|split: &mut Range<_>| split.end == range.end)
                    {
                        self.merge(&slots, split, &mut leaves)?;
                    }
                }
                Outcome::Split { left } if worth_threads => {
                    let (halves, scratch) =
                        (slots.reborrow().split_at(left), memory.scratch.split_at_mut(2 * left));
                    let (left, right) = rayon::join(
                        || self.grow(halves.0, scratch.0, depth + 1),
                        || self.grow(halves.1, scratch.1, depth + 1),
                    );
                    leaves = left?;
                    extend(&mut leaves, right?)?;
                    self.merge(&slots, range, &mut leaves)?;
                    break;
                }
                Outcome::Split { left } => {
                    if range.len() <= self.splitter.largest_merge() {
                        splits.push(range.clone());
                    }
                    let middle = range.start + left;
                    pending.push((middle..range.end, depth + 1));
                    pending.push((range.start..middle, depth + 1));
                }
            }
        }
        Ok(leaves)
    }

    /// Undoes the split of `range`, if it gave the last two `leaves` and they are better as one.
    fn merge(
        &self,
        slots: &SlotRange<F>,
        range: Range<usize>,
        leaves: &mut Vec<Leaf>,
    ) -> Result<()> {
        let [ref earlier @ .., ref left, ref right] = leaves[..] else { return Ok(()) };
        let start = earlier.last().map_or(0, |leaf| leaf.end as usize - slots.base);
        let is_pair = start == range.start && !left.identical && !right.identical;
        let middle = left.end as usize - slots.base;
        let sides =
            [range.start..middle, middle..range.end].map(|side| slots.cell(self.points, side));
        if is_pair && range.len() <= self.splitter.largest_merge() && self.splitter.merges(sides)? {
            let merged = Leaf { depth: right.depth - 1, ..*right };
            leaves.splice(leaves.len() - 2.., [merged]);
        }
        Ok(())
    }

    #[inline(always)]
    fn split<S: Simd>(
        &self,
        simd: S,
        slots: &mut SlotRange<F>,
        memory: &mut TaskMemory<F>,
        range: Range<usize>,
        depth: usize,
    ) -> Result<Outcome> {
        let len = range.len();
        if len <= self.limits.leaf_size || depth >= self.limits.max_depth {
            return Ok(Outcome::Leaf { identical: false });
        }
        let (keys, spare) = memory.scratch[..2 * len].split_at_mut(len);
        let points = memory.two_points.split_at_mut(self.points.space().dimension()).into();
        let cell = slots.cell(self.points, range.clone());
        let Some(cut) =
            self.splitter.cut(simd, &cell, depth, SplitMemory { keys, spare, points })?
        else {
            return Ok(Outcome::Leaf { identical: true });
        };
        let masks = &mut memory.masks[..len.div_ceil(LANES)];
        let left = mark_left(simd, keys, cut, masks);
        let masks = &*masks;
        let positions = &mut slots.positions[range.clone()];
        let half = slots.columns.len().div_ceil(2);
        let (some, others) = slots.columns.split_at_mut(half);
        let mut first = || partition_columns(simd, some, &range, masks, keys);
        let mut second = || {
            partition_columns(simd, others, &range, masks, spare);
            partition_columns(
                simd,
                &mut [positions],
                &(0..len),
                masks,
                bytemuck::cast_slice_mut(spare),
            );
        };
        // Near the root there are idle threads, and the keys' memory is free to be a second spare.
        if len > TASK_VALUES {
            rayon::join(first, second);
        } else {
            first();
            second();
        }
        Ok(Outcome::Split { left })
    }
}
