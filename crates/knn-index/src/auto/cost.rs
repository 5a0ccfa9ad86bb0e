//! What building and searching cost, given the work.
//!
//! Costs are nanoseconds on one AVX-512 core, though only their ratios matter. The coefficients are
//! least-squares fits to timings of generated data from 2 to 256 dimensions, 2,000 to 128,000
//! points and k from 1 to 100. Four estimates in five are within a quarter of the time.

use knn_core::instruction_set;
use knn_metrics::kernel::NARROW;
use knn_metrics::space::Space;
use knn_search::scan::Scan;
use knn_search::store::{Embedded, RUN_SLOTS};

use super::MeanWork;
use crate::Algorithm;

/// Beyond this many bytes of points, fetching them scattered means waiting for memory.
const CACHE_BYTES: f64 = 16e6;

const LEAF: f64 = RUN_SLOTS as f64;

pub(super) struct Costs<'a> {
    space: &'a Space,
    k: usize,
    /// Whether a radius gives the limit from the start, so that no point displaces another.
    has_radius: bool,
    dimension: f64,
    /// The size of a point.
    bytes: f64,
    /// Measuring one point in a scan, and in a tree's leaf.
    scan_point: f64,
    leaf_point: f64,
    /// Bounding a node's children.
    node: f64,
    /// Taking one point through one split.
    split_point: f64,
}

impl<'a> Costs<'a> {
    pub(super) fn new(points: &'a Embedded, tree: Algorithm, k: usize, has_radius: bool) -> Self {
        let (space, dimension) = (points.space(), points.space().dimension() as f64);
        // The smaller types are widened to `f32` at least before any arithmetic.
        let bytes = dimension * points.view().scalar_type().size().max(size_of::<f32>()) as f64;
        let (scan_point, leaf_point, mut split_point) = match space.kernel() {
            None => (5.0 + dimension, 5.0 + dimension, 0.9 + 0.05 * bytes),
            Some(_) if space.dimension() <= NARROW => {
                (0.07 + 0.0035 * bytes, 0.17 + 0.0066 * bytes, 0.9 + 0.055 * bytes)
            }
            Some(_) => (0.6 + 0.0065 * bytes, 1.1 + 0.0095 * bytes, 2.0 + 0.028 * bytes),
        };
        let mut node = 10.0 + 0.35 * bytes;
        if tree.is_ball_tree() {
            // A split measures each point twice, and a node measures 16 centres.
            (split_point, node) = (split_point + 2.0 * leaf_point, node.max(16.0 * leaf_point));
        }
        Self { space, k, has_radius, dimension, bytes, scan_point, leaf_point, node, split_point }
    }

    pub(super) fn filters(&self, len: usize) -> bool {
        Scan::prefilters(self.space, len, if self.has_radius { 1 } else { self.k })
    }

    /// Building and searching by brute force, whose filter leaves an `unresolved` share to measure.
    pub(super) fn scan(&self, len: usize, queries: usize, unresolved: f64) -> f64 {
        let (n, k) = (len as f64, self.k as f64);
        let mut build = n * (0.7 + 0.05 * self.bytes);
        if Scan::prefilters(self.space, len, 1) {
            // Scaling from a sample, and each thread's set-up, cost the same at any size.
            build += 150e3 + 600.0 * self.dimension + n * (22.0 + 0.15 * self.dimension);
        }
        // The number of times that a nearer point displaces one of the k.
        let displacements = if self.has_radius { k } else { k * (n / k).ln() };
        let query = if self.filters(len) {
            // Without AVX-512 the filter is three times slower, and the rest only 1.6 times.
            let handicap = if matches!(instruction_set(), Ok("avx512")) { 1.0 } else { 1.9 };
            let measure = 6.0 + 0.03 * self.bytes;
            n * (0.052 + 0.0024 * self.dimension * handicap)
                + 13.0 * displacements
                + 47.0 * (n / k).ln()
                + (k + n * unresolved) * measure
        } else {
            n * self.scan_point + 9.0 * displacements
        };
        build + queries as f64 * query
    }

    /// Building and searching a tree.
    pub(super) fn tree(&self, len: usize, queries: usize, work: MeanWork) -> f64 {
        let n = len as f64;
        let waits = if self.space.dimension() > NARROW && n * self.bytes > CACHE_BYTES {
            1.45
        } else {
            1.0
        };
        let build = n * ((n / LEAF).log2().max(0.0) * self.split_point + 0.7 + 0.09 * self.bytes);
        // From this size on a narrow build waits for other threads to wake, at each of its stages.
        let wakes = self.space.dimension() <= NARROW && n * self.dimension > 3e4;
        let build = build + if wakes { 150e3 } else { 0.0 };
        let nodes = work.nodes.min(1.0 + n / (12.0 * LEAF));
        let (k, points) = (self.k as f64, work.points.min(n));
        // Nearest leaves first, so most of the points measured displace none of the k.
        let displacements = k * (points / k).ln().max(0.0) * (points / n).max(0.3);
        let query = 8.0 * k + 6.0 * displacements + nodes * self.node + points * self.leaf_point;
        waits * (build + queries as f64 * query)
    }

    /// No query does less.
    pub(super) fn least_work(&self) -> MeanWork {
        MeanWork { nodes: 1.0, points: LEAF.max(self.k as f64) }
    }

    /// The work if the points fill their space, which is about the most: that of a cubic leaf,
    /// widened on every side by a cube of k points.
    pub(super) fn work_if_uniform(&self, len: usize) -> MeanWork {
        let side = |points: f64| points.powf(self.dimension.recip());
        let points = (side(LEAF) + 2.0 * side(self.k as f64)).powf(self.dimension).min(len as f64);
        // An opaque metric may make the points fill more dimensions than they have.
        let points = if self.space.is_opaque() { len as f64 } else { points };
        MeanWork { nodes: 4.0 + points / 200.0, points }
    }
}
