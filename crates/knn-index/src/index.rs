//! Any kind of index, as one type.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use knn_core::{AnyPoints, Float, IntoPoints, Result};
use knn_metrics::Metric;
use knn_search::engine::{Engine, HasEngine};
use knn_search::store::Embedded;
use knn_search::threads::interruptible;
use knn_search::{Search, TreeStats};

#[cfg(feature = "balltree")]
use crate::BallTree;
#[cfg(feature = "kdtree")]
use crate::KdTree;
use crate::{Algorithm, BruteForce, auto};

/// An exact nearest-neighbour index of any kind. Search it through [`Search`].
///
/// ```
/// use knn_index::{Index, KdTreeParams, Search, metrics::Euclidean};
///
/// let points = [[0.0, 0.0], [3.0, 4.0], [9.0, 9.0]];
/// let chosen = Index::new(&points, Euclidean)?;
/// let tree = Index::with_algorithm(&points, Euclidean, KdTreeParams::new().leaf_size(1))?;
/// assert_eq!(chosen.nearest_batch(&points, 2)?, tree.nearest_batch(&points, 2)?);
/// # Ok::<(), knn_index::Error>(())
/// ```
///
/// A clone shares the points, so it costs next to nothing. An `Index<f64>` stores
/// [`AnyPoints`] in their own type, and loads a file of any type.
///
/// ```
/// use knn_index::{AnyPoints, Index, Search, metrics::Euclidean};
///
/// let pixels = Index::new(AnyPoints::new(&[0_u8, 0, 30, 40], 2)?, Euclidean)?;
/// assert_eq!(pixels.nearest(&[30.0, 39.5], 1)?[0].distance, 0.5);
/// # Ok::<(), knn_index::Error>(())
/// ```
#[derive(Clone)]
pub struct Index<F: Float>(pub(crate) Arc<Inner>, PhantomData<F>);

#[derive(Debug)]
pub(crate) enum Inner {
    BruteForce(BruteForce<f64>),
    #[cfg(feature = "kdtree")]
    KdTree(KdTree<f64>),
    #[cfg(feature = "balltree")]
    BallTree(BallTree<f64>),
}

/// Evaluates an expression with a name bound to whichever kind of index this is.
macro_rules! each_kind {
    ($any:expr, $index:ident => $body:expr) => {
        match &*$any.0 {
            $crate::index::Inner::BruteForce($index) => $body,
            #[cfg(feature = "kdtree")]
            $crate::index::Inner::KdTree($index) => $body,
            #[cfg(feature = "balltree")]
            $crate::index::Inner::BallTree($index) => $body,
        }
    };
}

macro_rules! index_from {
    ($kind:ident) => {
        impl<F: Float> From<$kind<F>> for Index<F> {
            fn from(index: $kind<F>) -> Self {
                Self(Arc::new(Inner::$kind(index.retyped())), PhantomData)
            }
        }
    };
}

index_from!(BruteForce);
#[cfg(feature = "kdtree")]
index_from!(KdTree);
#[cfg(feature = "balltree")]
index_from!(BallTree);

impl<F: Float> Index<F> {
    /// Indexes a copy of `points`, with the kind of index that suits them.
    pub fn new<'a>(points: impl IntoPoints<'a, F>, metric: impl Metric<F>) -> Result<Self> {
        Self::with_algorithm(points, metric, Algorithm::default())
    }

    /// Indexes a copy of `points` as `algorithm` says. A tree's parameters, or
    /// [`Hints`](crate::Hints), serve as one.
    pub fn with_algorithm<'a>(
        points: impl IntoPoints<'a, F>,
        metric: impl Metric<F>,
        algorithm: impl Into<Algorithm>,
    ) -> Result<Self> {
        Self::of_any(&points.into_any_points()?, metric, algorithm.into())
    }

    pub(crate) fn build(points: &Embedded, algorithm: Algorithm) -> Result<Self> {
        match algorithm {
            Algorithm::Auto(hints) => Self::build(points, auto::choose(points, hints)?),
            Algorithm::BruteForce => Ok(BruteForce::<F>::build(points)?.into()),
            #[cfg(feature = "kdtree")]
            Algorithm::KdTree(params) => Ok(params.build_embedded::<F>(points)?.into()),
            #[cfg(feature = "balltree")]
            Algorithm::BallTree(params) => Ok(params.build_embedded::<F>(points)?.into()),
        }
    }

    /// The same index, to ask with `f64` queries and get `f64` distances. It shares the points.
    /// A metric of your own that was written for `f32` still gets its queries in `f32`.
    ///
    /// ```
    /// use knn_index::{Index, Search, metrics::Euclidean};
    ///
    /// let seconds = Index::new(&[[1_700_000_000.0_f32]], Euclidean)?;
    /// assert_eq!(seconds.to_f64().nearest(&[1_700_000_060.5], 1)?[0].distance, 60.5);
    /// # Ok::<(), knn_index::Error>(())
    /// ```
    pub fn to_f64(&self) -> Index<f64> {
        Index(Arc::clone(&self.0), PhantomData)
    }

    /// Like [`Index::with_algorithm`], for points that the type `F` can hold.
    #[doc(hidden)]
    pub fn of_any(
        points: &AnyPoints,
        metric: impl Metric<F>,
        algorithm: Algorithm,
    ) -> Result<Self> {
        let build = || Self::build(&Embedded::new(points, metric)?, algorithm);
        interruptible(points.len() * points.dimension(), build)
    }

    /// The metric that it searches under. [`Metric::builtin`] says which one that is.
    pub fn metric(&self) -> &dyn Metric<F> {
        self.engine().store().space()
    }

    /// The kind of index that was built. It is never [`Algorithm::Auto`].
    pub fn algorithm(&self) -> Algorithm {
        match &*self.0 {
            Inner::BruteForce(_) => Algorithm::BruteForce,
            #[cfg(feature = "kdtree")]
            Inner::KdTree(tree) => tree.params().into(),
            #[cfg(feature = "balltree")]
            Inner::BallTree(tree) => tree.params().into(),
        }
    }

    /// The depth, balance and overlap of the tree, unless this is brute force.
    pub fn tree_stats(&self) -> Result<Option<TreeStats>> {
        match &*self.0 {
            Inner::BruteForce(_) => Ok(None),
            #[cfg(feature = "kdtree")]
            Inner::KdTree(tree) => tree.stats().map(Some),
            #[cfg(feature = "balltree")]
            Inner::BallTree(tree) => tree.stats().map(Some),
        }
    }
}

impl<F: Float> Search<F> for Index<F> {}

impl<F: Float> HasEngine for Index<F> {
    #[inline]
    fn engine(&self) -> &dyn Engine {
        each_kind!(self, index => index.engine())
    }

    fn build_alike(&self, points: &Embedded) -> Result<Box<dyn HasEngine>> {
        each_kind!(self, index => index.build_alike(points))
    }
}

impl<F: Float> fmt::Debug for Index<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Index").field(&self.0).finish()
    }
}
