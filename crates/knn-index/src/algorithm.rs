//! Which kind of index to build, and with what options.

use std::fmt;
use std::str::FromStr;

use knn_core::{Error, Result};

#[cfg(feature = "balltree")]
use crate::BallTreeParams;
#[cfg(feature = "kdtree")]
use crate::KdTreeParams;

/// A kind of index and its options. The choice changes speed, never answers.
///
/// It parses from, and displays as, `auto`, `brute`, `kd` or `ball`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Algorithm {
    /// Whichever should finish building and searching first, by counted work on a seeded sample.
    Auto(Hints),
    /// A [`BruteForce`](crate::BruteForce).
    BruteForce,
    /// A [`KdTree`](crate::KdTree).
    #[cfg(feature = "kdtree")]
    KdTree(KdTreeParams),
    /// A [`BallTree`](crate::BallTree).
    #[cfg(feature = "balltree")]
    BallTree(BallTreeParams),
}

/// What [`Algorithm::Auto`] should expect of the searches to come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hints {
    /// The number of neighbours wanted; by default 5.
    pub k: Option<usize>,
    /// The radius of searches that have one. A sample shows how many neighbours it holds.
    pub radius: Option<f64>,
    /// The number of queries over the index's life; by default a tenth of the points.
    pub queries: Option<usize>,
}

impl Algorithm {
    /// Each kind of index with its default options, for comparing them.
    pub fn each_index() -> impl Iterator<Item = Self> {
        [
            Self::BruteForce,
            #[cfg(feature = "kdtree")]
            Self::KdTree(KdTreeParams::new()),
            #[cfg(feature = "balltree")]
            Self::BallTree(BallTreeParams::new()),
        ]
        .into_iter()
    }

    pub(crate) fn is_ball_tree(self) -> bool {
        #[cfg(feature = "balltree")]
        return matches!(self, Self::BallTree(_));
        #[cfg(not(feature = "balltree"))]
        false
    }

    fn name(self) -> &'static str {
        match self {
            Self::Auto(_) => "auto",
            Self::BruteForce => "brute",
            #[cfg(feature = "kdtree")]
            Self::KdTree(_) => "kd",
            #[cfg(feature = "balltree")]
            Self::BallTree(_) => "ball",
        }
    }
}

impl Default for Algorithm {
    fn default() -> Self {
        Self::Auto(Hints::default())
    }
}

impl From<Hints> for Algorithm {
    fn from(hints: Hints) -> Self {
        Self::Auto(hints)
    }
}

#[cfg(feature = "kdtree")]
impl From<KdTreeParams> for Algorithm {
    fn from(params: KdTreeParams) -> Self {
        Self::KdTree(params)
    }
}

#[cfg(feature = "balltree")]
impl From<BallTreeParams> for Algorithm {
    fn from(params: BallTreeParams) -> Self {
        Self::BallTree(params)
    }
}

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Algorithm {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let mut all = Self::each_index().chain([Self::default()]);
        all.find(|algorithm| algorithm.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let requirement = "auto, brute, or with its feature kd or ball";
            Error::parameter("the algorithm", format_args!("{name:?}"), requirement)
        })
    }
}
