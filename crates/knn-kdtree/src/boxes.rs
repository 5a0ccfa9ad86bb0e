//! Bounding each child of a node by the tightest box around its points.

use fearless_simd::Simd;
use knn_core::memory::{Aligned, Array};
use knn_core::simd::{LANES, Lanes, Mask};
use knn_core::{Float, Result, vectorized};
use knn_metrics::kernel::{Fold, Kernel};
use knn_metrics::space::Space;
use knn_metrics::with_fold;
use knn_search::collect::Query;

use knn_search::threads::TASK_VALUES;
use knn_search::tree::{Bounds, Cell, Node};
use rayon::prelude::*;

/// The 16 low ends on one axis, then the 16 high ends.
type Intervals = [[f64; LANES]; 2];

pub(crate) struct Boxes {
    /// For each node, the [`Intervals`] for each dimension.
    pub(crate) ends: Array<f64>,
}

#[inline(always)]
fn axes(ends: &[f64]) -> &[Intervals] {
    ends.as_chunks().0.as_chunks().0
}

#[inline(always)]
fn axes_mut(ends: &mut [f64]) -> &mut [Intervals] {
    ends.as_chunks_mut().0.as_chunks_mut().0
}

impl Boxes {
    #[inline(always)]
    fn of_node(&self, node: usize, dimension: usize) -> &[Intervals] {
        let width = 2 * LANES * dimension;
        axes(&self.ends[node * width..][..width])
    }

    pub(crate) fn new<F: Float>(nodes: &[Node], all: &Cell<F>) -> Result<Self> {
        let dimension = all.space().dimension();
        let width = 2 * LANES * dimension;
        let mut ends = Aligned::zeroed(nodes.len(), width)?;
        let tasks =
            ends.par_chunks_mut(width).zip(nodes).with_min_len(TASK_VALUES.div_ceil(32 * width));
        tasks.try_for_each_init(
            || (vec![F::ZERO; dimension], vec![F::ZERO; dimension]),
            |(low, high), (ends, node)| {
                let leaves = (0..node.len()).filter(|&lane| node.inner_child(lane).is_none());
                vectorized!(simd => for lane in leaves {
                    all.part(node.slots(lane)).extent(simd, low, high);
                    for (axis, ends) in axes_mut(ends).iter_mut().enumerate() {
                        (ends[0][lane], ends[1][lane]) = (low[axis].to_f64(), high[axis].to_f64());
                    }
                });
                all.check_interrupt()
            },
        )?;
        vectorized!(simd => for (number, node) in nodes.iter().enumerate() {
            let (earlier, this) = axes_mut(&mut ends).split_at_mut(number * dimension);
            let this = &mut this[..dimension];
            for lane in 0..node.len() {
                let Some(child) = node.inner_child(lane) else { continue };
                for (axis, [lows, highs]) in this.iter_mut().zip(&earlier[child * dimension..]) {
                    axis[0][lane] = Lanes::load(simd, lows).reduce_min();
                    axis[1][lane] = Lanes::load(simd, highs).reduce_max();
                }
            }
            // Absent children copy the first, so that they never stretch their parent's box.
            if node.len() < LANES {
                for ends in this.iter_mut().flatten() {
                    let first = ends[0];
                    ends[node.len()..].fill(first);
                }
            }
        });
        Ok(Self { ends: Array::new(ends) })
    }
}

impl Bounds for Boxes {
    #[inline(always)]
    fn keys<S: Simd>(&self, simd: S, node: usize, _: Mask, query: Query) -> Lanes<S, u32> {
        let axes = self.of_node(node, query.point.len());
        // The metric with no kernel of its own is Minkowski's, which is at least the largest gap.
        let kernel = query.kernel.unwrap_or(Kernel::Largest);
        with_fold!(kernel, K => fold_gaps::<K, S>(simd, query.point, axes)).keys()
    }

    #[inline(always)]
    fn containing<S: Simd>(&self, simd: S, node: usize, query: Query) -> Mask {
        // In more dimensions a query falls between the boxes too often for this to pay.
        if query.point.len() > 3 {
            return 0;
        }
        let zero = Lanes::splat(simd, 0.0);
        let mut outside = zero;
        for (&value, [lows, highs]) in query.point.iter().zip(self.of_node(node, query.point.len()))
        {
            let value = Lanes::splat(simd, value);
            outside = outside
                .max((Lanes::load(simd, lows) - value).max(value - Lanes::load(simd, highs)));
        }
        outside.le(zero)
    }

    #[inline(always)]
    fn farthest<S: Simd>(&self, simd: S, node: usize, _: Mask, query: Query) -> Lanes<S, f64> {
        let axes = self.of_node(node, query.point.len());
        // No p-norm that a tree takes is above the sum of the gaps.
        let kernel = query.kernel.unwrap_or(Kernel::Absolutes);
        with_fold!(kernel, K => fold_far_gaps::<K, S>(simd, query.point, axes))
    }

    fn gap(&self, space: &Space, node: usize, [a, b]: [usize; 2]) -> Result<f64> {
        let gap = |[lows, highs]: &Intervals| {
            [lows[a] - highs[b], lows[b] - highs[a]].into_iter().find(|&gap| gap > 0.0)
        };
        let axes = self.of_node(node, space.dimension()).iter();
        let gaps: Vec<f64> = axes.map(|axis| gap(axis).unwrap_or(0.0)).collect();
        space.length_between(&gaps, &vec![0.0; gaps.len()])
    }

    fn memory_bytes(&self) -> usize {
        size_of_val(&*self.ends)
    }
}

/// The sum from `query` to the nearest point of each box.
#[inline(always)]
fn fold_gaps<K: Fold, S: Simd>(simd: S, query: &[f64], axes: &[Intervals]) -> Lanes<S, f64> {
    let mut sums = Lanes::splat(simd, 0.0);
    for (&value, [lows, highs]) in query.iter().zip(axes) {
        let value = Lanes::splat(simd, value);
        let nearest = value.max(Lanes::load(simd, lows)).min(Lanes::load(simd, highs));
        sums = K::step(simd, sums, value - nearest);
    }
    sums
}

/// The sum from `query` to the farthest corner of each box.
#[inline(always)]
fn fold_far_gaps<K: Fold, S: Simd>(simd: S, query: &[f64], axes: &[Intervals]) -> Lanes<S, f64> {
    let mut sums = Lanes::splat(simd, 0.0);
    for (&value, [lows, highs]) in query.iter().zip(axes) {
        let value = Lanes::splat(simd, value);
        let gaps = (value - Lanes::load(simd, lows)).max(Lanes::load(simd, highs) - value);
        sums = K::step(simd, sums, gaps);
    }
    sums
}
