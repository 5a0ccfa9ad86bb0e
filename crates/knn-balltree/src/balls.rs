//! Bounding each child of a node by a centre and a radius.

use fearless_simd::Simd;
use knn_core::memory::{Aligned, Array, Buffer};
use knn_core::simd::{LANES, Lanes, Mask};
use knn_core::{Result, ScalarType, vectorized};
use knn_metrics::kernel::Kernel;
use knn_metrics::space::Space;
use knn_search::collect::Query;
use knn_search::store::{Blocks, BlocksMut};
use knn_search::threads::TASK_VALUES;
use knn_search::tree::{Bounds, Cell, NEVER_PRUNED, Node, largest};
use rayon::prelude::*;

/// The points whose mean stands for a ball's. More no longer make it smaller.
const SAMPLE: usize = 128;

/// Points are measured this many at a time, so that a ball of any size needs little memory.
const CHUNK: usize = 1024;

pub(crate) struct Balls {
    /// One block for each node.
    pub(crate) centres: Blocks,
    /// 16 for each node, enlarged to cover their own rounding.
    pub(crate) radii: Array<f64>,
    /// Takes a computed length down to one that cannot exceed the truth.
    shrink: f64,
    pub(crate) nearest_first: bool,
}

impl Balls {
    pub(crate) fn around(space: &Space, centres: Blocks, radii: Array<f64>) -> Self {
        Self { centres, radii, shrink: 1.0 / space.slack(), nearest_first: true }
    }

    /// The sums and the lengths from `query` to the centres of the `children`, and their radii.
    #[inline(always)]
    fn measure<S: Simd>(
        &self,
        simd: S,
        node: usize,
        children: Mask,
        query: Query,
    ) -> [Lanes<S, f64>; 3] {
        let sums = query.measure(simd, &self.centres, node, children);
        let lengths = if query.kernel == Some(Kernel::Squares) { sums.sqrt() } else { sums };
        [sums, lengths, Lanes::load(simd, &self.radii[node * LANES..])]
    }

    pub(crate) fn new(nodes: &[Node], all: &Cell<f64>) -> Result<Self> {
        let space = all.space();
        let mut centres = BlocksMut::zeroed(space, ScalarType::F64, nodes.len() * LANES)?;
        let mut radii = Aligned::zeroed(nodes.len(), LANES)?;
        let tasks = centres.par_iter_mut().zip(radii.par_chunks_mut(LANES)).zip(nodes);
        tasks.with_min_len(TASK_VALUES.div_ceil(1024 * space.dimension())).try_for_each_init(
            || (vec![0.0; space.dimension()], vec![0.0; CHUNK]),
            |(centre, lengths), ((mut block, radii), node)| {
                vectorized!(simd => {
                    for (lane, out) in radii[..node.len()].iter_mut().enumerate() {
                        let cell = all.part(node.slots(lane));
                        place_centre(&cell, centre);
                        block.set_point(lane, centre);
                        let radius = radius(simd, &cell, centre, lengths)?;
                        *out = radius * space.slack() + space.underflow();
                    }
                    all.check_interrupt()
                })
            },
        )?;
        Ok(Self::around(space, centres.finish(), Array::new(radii)))
    }
}

impl Bounds for Balls {
    #[inline(always)]
    fn keys<S: Simd>(&self, simd: S, node: usize, children: Mask, query: Query) -> Lanes<S, u32> {
        let squared = query.kernel == Some(Kernel::Squares);
        let [sums, lengths, radii] = self.measure(simd, node, children, query);
        let gaps = lengths * Lanes::splat(simd, self.shrink) - radii;
        let bounds = if squared { gaps * gaps } else { gaps };
        // Among the balls that contain the query, the one with the nearest centre goes first.
        let by_centre =
            Lanes::from_vector(sums.keys().into_vector() >> NEVER_PRUNED.leading_zeros());
        let inside = gaps.le(Lanes::splat(simd, 0.0));
        by_centre.selected_or(inside, bounds.keys())
    }

    #[inline(always)]
    fn farthest<S: Simd>(
        &self,
        simd: S,
        node: usize,
        children: Mask,
        query: Query,
    ) -> Lanes<S, f64> {
        let squared = query.kernel == Some(Kernel::Squares);
        let [_, lengths, radii] = self.measure(simd, node, children, query);
        let farthest = lengths * Lanes::splat(simd, query.space.slack()) + radii;
        if squared { farthest * farthest } else { farthest }
    }

    #[inline(always)]
    fn orders_children(&self) -> bool {
        self.nearest_first
    }

    fn gap(&self, space: &Space, node: usize, lanes: [usize; 2]) -> Result<f64> {
        let [a, b] = lanes.map(|lane| {
            (self.centres.view().to_vec(node * LANES + lane), self.radii[node * LANES + lane])
        });
        Ok(space.length_between(&a.0, &b.0)? - a.1 - b.1)
    }

    fn memory_bytes(&self) -> usize {
        self.centres.memory_bytes() + size_of_val(&*self.radii)
    }
}

/// The centre and the radius of the ball around `cell`.
pub(crate) fn ball_around(cell: &Cell<f64>) -> Result<(Vec<f64>, f64)> {
    let mut centre = vec![0.0; cell.space().dimension()];
    let mut lengths = vec![0.0; cell.len().min(CHUNK)];
    let radius = vectorized!(simd => {
        place_centre(cell, &mut centre);
        radius(simd, cell, &centre, &mut lengths)
    })?;
    Ok((centre, radius))
}

/// The mean of a sample, or the member nearest to it where a mean need not be a point at all.
#[inline(always)]
fn place_centre(cell: &Cell<f64>, centre: &mut [f64]) {
    let stride = cell.len().div_ceil(SAMPLE).max(1);
    let (space, points) = (cell.space(), cell.points());
    points.mean(cell.positions(stride), centre);
    if space.is_opaque() || space.kernel() == Some(Kernel::Mismatches) {
        let mut buffer = Buffer::<f64>::new(centre.len());
        let members = cell.positions(stride).map(|position| {
            let pairs = points.point(position, &mut buffer).iter().zip(&*centre);
            (pairs.map(|(a, b)| (a - b).abs()).sum::<f64>(), position)
        });
        if let Some((_, member)) = members.min_by(|a, b| a.0.total_cmp(&b.0)) {
            points.read(member, centre);
        }
    }
}

#[inline(always)]
fn radius<S: Simd>(simd: S, cell: &Cell<f64>, centre: &[f64], lengths: &mut [f64]) -> Result<f64> {
    let mut radius = 0.0;
    for start in (0..cell.len()).step_by(CHUNK) {
        let chunk = cell.part(start..cell.len().min(start + CHUNK));
        let lengths = &mut lengths[..chunk.len()];
        chunk.lengths_from(simd, centre, lengths)?;
        radius = std::cmp::max_by(radius, largest(simd, lengths).1, f64::total_cmp);
    }
    Ok(radius)
}
