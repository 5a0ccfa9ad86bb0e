//! Points in blocks of 16, laid out for their kernel.

use fearless_simd::Simd;
use knn_metrics::internal::{
    Fold, Kernel, LANES, Lanes, Mask, NARROW, Space, fold_columns, fold_rows, prefetch, set_lanes,
};
use knn_metrics::{Float, Result, with_fold};
use rayon::prelude::*;

use super::{Array, TASK_VALUES};

/// Embedded points. A point's number here is its *slot*; block `b` holds slots `16 b..16 (b + 1)`.
///
/// A block of narrow points is stored axis by axis, so that one instruction serves all 16. Wide
/// points, and those that a metric takes a pair at a time, are stored one after another.
pub struct Blocks<F> {
    values: Array<F>,
    dimension: usize,
    /// The kernel, if blocks are stored axis by axis.
    by_axis: Option<Kernel>,
}

/// One block that is being filled.
pub struct BlockMut<'a, F> {
    values: &'a mut [F],
    by_axis: bool,
}

impl<F: Float> BlockMut<'_, F> {
    #[inline(always)]
    pub fn set_point(&mut self, lane: usize, point: &[F]) {
        if self.by_axis {
            let columns = self.values.as_chunks_mut::<LANES>().0;
            columns.iter_mut().zip(point).for_each(|(column, &x)| column[lane % LANES] = x);
        } else {
            self.values[lane * point.len()..][..point.len()].copy_from_slice(point);
        }
    }

    /// Sets one axis of a block stored that way, from up to 16 of `values`.
    #[inline(always)]
    pub(crate) fn set_axis(&mut self, axis: usize, values: &[F]) {
        let column = &mut self.values.as_chunks_mut::<LANES>().0[axis];
        match values.first_chunk() {
            Some(values) => *column = *values,
            None => column[..values.len()].copy_from_slice(values),
        }
    }
}

impl<F: Float> Blocks<F> {
    /// The kernel, if points of this space are stored axis by axis.
    pub(crate) fn axis_kernel(space: &Space<F>) -> Option<Kernel> {
        space.kernel().filter(|_| space.dimension() <= NARROW)
    }

    /// Room for `slots` points, all zero.
    pub fn zeroed(space: &Space<F>, slots: usize) -> Result<Self> {
        let dimension = space.dimension();
        let values = Array::zeroed(slots.next_multiple_of(LANES), dimension)?;
        Ok(Self { values, dimension, by_axis: Self::axis_kernel(space) })
    }

    /// Every block, to be filled in parallel.
    pub fn par_iter_mut(&mut self) -> impl IndexedParallelIterator<Item = BlockMut<'_, F>> {
        let by_axis = self.by_axis.is_some();
        let blocks = self.values.par_chunks_exact_mut(LANES * self.dimension);
        blocks.map(move |values| BlockMut { values, by_axis })
    }

    /// How many blocks are worth a task that only copies them.
    pub(crate) fn task_blocks(&self) -> usize {
        TASK_VALUES.div_ceil(LANES * self.dimension)
    }

    pub fn memory_bytes(&self) -> usize {
        size_of_val(&*self.values)
    }

    /// Starts to fetch the point at `slot`.
    #[inline(always)]
    pub(crate) fn prefetch(&self, slot: usize) {
        if self.by_axis.is_none() {
            // Past a kilobyte, the processor sees the stream for itself.
            let len = self.dimension.min(1024 / size_of::<F>());
            prefetch(&self.values[slot * self.dimension..][..len]);
        }
    }

    /// Measures from `query` to these points.
    #[inline(always)]
    pub fn ruler<'a>(&'a self, space: &'a Space<F>, query: &'a [F]) -> Ruler<'a, F> {
        Ruler { space, values: &self.values, by_axis: self.by_axis, query }
    }
}

/// Measures from one query to blocks of points.
#[derive(Clone, Copy)]
pub struct Ruler<'a, F: Float> {
    space: &'a Space<F>,
    values: &'a [F],
    by_axis: Option<Kernel>,
    query: &'a [F],
}

impl<F: Float> Ruler<'_, F> {
    /// The sums to the points of `block` that `wanted` selects. The other lanes hold anything, and
    /// a sum beyond `limit` may come back as infinity.
    #[inline(always)]
    pub fn measure<S: Simd>(
        self,
        simd: S,
        block: usize,
        wanted: Mask,
        limit: F,
    ) -> Result<Lanes<S, F>> {
        let Self { space, query, .. } = self;
        let block = &self.values[block * LANES * query.len()..][..LANES * query.len()];
        match self.by_axis {
            Some(Kernel::Squares) => Ok(fold_columns::<knn_metrics::internal::Squares, S, F>(simd, query, block)),
            Some(kernel) => Ok(with_fold!(kernel, K => fold_columns::<K, S, F>(simd, query, block))),
            None => {
                let mut sums = [F::ZERO; LANES];
                measure_rows(simd, space, query, block, wanted, limit, &mut sums)?;
                Ok(Lanes::load(simd, &sums))
            }
        }
    }
}

#[inline(never)]
fn measure_rows<S: Simd, F: Float>(
    simd: S,
    space: &Space<F>,
    query: &[F],
    block: &[F],
    wanted: Mask,
    limit: F,
    sums: &mut [F; LANES],
) -> Result<()> {
    let Some(kernel) = space.kernel() else {
        for lane in set_lanes(wanted) {
            sums[lane] = space.opaque_sum(query, &block[lane * query.len()..][..query.len()], limit)?;
        }
        return Ok(());
    };
    simd.vectorize(
        #[inline(always)]
        || with_fold!(kernel, K => fold_wanted::<K, S, F>(simd, query, block, wanted, sums)),
    );
    Ok(())
}

#[inline(always)]
fn fold_wanted<K: Fold, S: Simd, F: Float>(
    simd: S,
    query: &[F],
    block: &[F],
    wanted: Mask,
    sums: &mut [F; LANES],
) {
    let row = |lane: usize| &block[lane * query.len()..][..query.len()];
    let mut lanes = set_lanes(wanted);
    for _ in 0..wanted.count_ones() / 4 {
        let four = [(); 4].map(|()| lanes.next().unwrap_or_default());
        let rows = [row(four[0]), row(four[1]), row(four[2]), row(four[3])];
        for (lane, sum) in four.into_iter().zip(fold_rows::<K, S, F, 4>(simd, query, rows)) {
            sums[lane] = sum;
        }
    }
    for lane in lanes {
        [sums[lane]] = fold_rows::<K, S, F, 1>(simd, query, [row(lane)]);
    }
}
