//! Bounding each child of a node by the tightest box around its points.

use fearless_simd::Simd;
use knn_core::memory::{Aligned, Array};
use knn_core::simd::{LANES, Lanes, Mask};
use knn_core::{Float, Result, ScalarType, vectorized};
use knn_metrics::kernel::{Fold, Kernel};
use knn_metrics::space::Space;
use knn_metrics::with_fold;
use knn_search::collect::Query;
use knn_search::threads::TASK_VALUES;
use knn_search::tree::{Bounds, Cell, Node};
use rayon::prelude::*;

/// The 16 low ends on one axis, then the 16 high ends.
type Intervals<F> = [[F; LANES]; 2];

/// For each node, the [`Intervals`] of each dimension.
pub(crate) enum Boxes {
    F64(Array<f64>),
    /// These bound a child by an estimate, which takes half the work.
    F32(Array<f32>),
}

/// Whether an `f32` holds every embedded coordinate of points of that type.
pub(crate) fn fits_f32(space: &Space, scalar: ScalarType) -> bool {
    scalar != ScalarType::F64 && !space.transforms()
}

/// Evaluates an expression with a name bound to the intervals of one node, in either type.
macro_rules! with_node {
    ($boxes:expr, $node:expr, $dimension:expr, $axes:ident => $body:expr) => {
        match $boxes {
            Boxes::F64(ends) => {
                let $axes = of_node(ends, $node, $dimension);
                $body
            }
            Boxes::F32(ends) => {
                let $axes = of_node(ends, $node, $dimension);
                $body
            }
        }
    };
}

#[inline(always)]
fn of_node<F>(ends: &[F], node: usize, dimension: usize) -> &[Intervals<F>] {
    let width = 2 * LANES * dimension;
    ends[node * width..][..width].as_chunks().0.as_chunks().0
}

#[inline(always)]
fn axes_mut<F>(ends: &mut [F]) -> &mut [Intervals<F>] {
    ends.as_chunks_mut().0.as_chunks_mut().0
}

/// The contents of [`Boxes`].
pub(crate) fn ends_of<F: Float>(nodes: &[Node], all: &Cell<F>) -> Result<Array<F>> {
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
                    (ends[0][lane], ends[1][lane]) = (low[axis], high[axis]);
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
    Ok(Array::new(ends))
}

impl Boxes {
    pub(crate) fn bytes(&self) -> &[u8] {
        match self {
            Self::F64(ends) => bytemuck::cast_slice(ends),
            Self::F32(ends) => bytemuck::cast_slice(ends),
        }
    }
}

impl Bounds for Boxes {
    #[inline(always)]
    fn keys<S: Simd>(&self, simd: S, node: usize, _: Mask, query: Query) -> Lanes<S, u32> {
        // The metric with no kernel of its own is Minkowski's, which is at least the largest gap.
        let kernel = query.kernel.unwrap_or(Kernel::Largest);
        with_node!(self, node, query.point.len(), axes => {
            with_fold!(kernel, K => fold_gaps::<K, S, _>(simd, query.point, axes)).keys()
        })
    }

    #[inline(always)]
    fn keys_are_estimates(&self) -> bool {
        matches!(self, Self::F32(_))
    }

    #[inline(always)]
    fn containing<S: Simd>(&self, simd: S, node: usize, query: Query) -> Mask {
        // In more dimensions a query falls between the boxes too often for this to pay.
        if query.point.len() > 3 {
            return 0;
        }
        with_node!(self, node, query.point.len(), axes => containing(simd, query.point, axes))
    }

    #[inline(always)]
    fn farthest<S: Simd>(&self, simd: S, node: usize, _: Mask, query: Query) -> Lanes<S, f64> {
        // No p-norm that a tree takes is above the sum of the gaps.
        let kernel = query.kernel.unwrap_or(Kernel::Absolutes);
        with_node!(self, node, query.point.len(), axes => {
            with_fold!(kernel, K => fold_far_gaps::<K, S, _>(simd, query.point, axes))
        })
    }

    fn gap(&self, space: &Space, node: usize, [a, b]: [usize; 2]) -> Result<f64> {
        let gaps = with_node!(self, node, space.dimension(), axes => {
            Vec::from_iter(axes.iter().map(|[lows, highs]| {
                let gap = |low: usize, high: usize| lows[low].to_f64() - highs[high].to_f64();
                gap(a, b).max(gap(b, a)).max(0.0)
            }))
        });
        space.length_between(&gaps, &vec![0.0; gaps.len()])
    }

    fn memory_bytes(&self) -> usize {
        self.bytes().len()
    }
}

/// The boxes that contain `query`, or that do once it is rounded to their type.
#[inline(always)]
fn containing<S: Simd, F: Float>(simd: S, query: &[f64], axes: &[Intervals<F>]) -> Mask {
    let zero = Lanes::splat(simd, F::ZERO);
    let mut outside = zero;
    for (&value, [lows, highs]) in query.iter().zip(axes) {
        let value = Lanes::splat(simd, F::from_f64(value));
        let (below, above) = (Lanes::load(simd, lows) - value, value - Lanes::load(simd, highs));
        outside = outside.max(below.max(above));
    }
    outside.le(zero)
}

/// The sum from `query` to the nearest point of each box.
#[inline(always)]
fn fold_gaps<K: Fold, S: Simd, F: Float>(
    simd: S,
    query: &[f64],
    axes: &[Intervals<F>],
) -> Lanes<S, F> {
    let mut sums = Lanes::splat(simd, F::ZERO);
    for (&value, [lows, highs]) in query.iter().zip(axes) {
        let value = Lanes::splat(simd, F::from_f64(value));
        let nearest = value.max(Lanes::load(simd, lows)).min(Lanes::load(simd, highs));
        sums = K::step(simd, sums, value - nearest);
    }
    sums
}

/// The sum from `query` to the farthest corner of each box.
#[inline(always)]
fn fold_far_gaps<K: Fold, S: Simd, F: Float>(
    simd: S,
    query: &[f64],
    axes: &[Intervals<F>],
) -> Lanes<S, f64> {
    let mut sums = Lanes::splat(simd, 0.0);
    for (&value, [lows, highs]) in query.iter().zip(axes) {
        let value = Lanes::splat(simd, value);
        let gaps = (value - Lanes::convert(simd, lows)).max(Lanes::convert(simd, highs) - value);
        sums = K::step(simd, sums, gaps);
    }
    sums
}
