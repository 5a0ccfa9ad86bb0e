//! The built-in metrics as one type.

use crate::{Haversine, Mahalanobis, Minkowski};

/// A built-in metric and its parameters.
#[derive(Clone, Debug, PartialEq)]
pub enum Geometry {
    Euclidean,
    SquaredEuclidean,
    Manhattan,
    Chebyshev,
    Hamming,
    Cosine,
    Correlation,
    Haversine(Haversine),
    Mahalanobis(Mahalanobis),
    Minkowski(Minkowski),
}

impl Geometry {
    /// The name that a file gives it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Euclidean => "euclidean",
            Self::SquaredEuclidean => "sqeuclidean",
            Self::Manhattan => "manhattan",
            Self::Chebyshev => "chebyshev",
            Self::Hamming => "hamming",
            Self::Cosine => "cosine",
            Self::Correlation => "correlation",
            Self::Haversine(_) => "haversine",
            Self::Mahalanobis(_) => "mahalanobis",
            Self::Minkowski(_) => "minkowski",
        }
    }

    /// The metric of that name, if it has no parameters.
    pub fn plain(name: &str) -> Option<Self> {
        use Geometry::*;
        let all = [Euclidean, SquaredEuclidean, Manhattan, Chebyshev, Hamming, Cosine, Correlation];
        all.into_iter().find(|plain| plain.name() == name)
    }

    pub(crate) fn obeys_triangle_inequality(&self) -> bool {
        match self {
            Self::SquaredEuclidean | Self::Cosine | Self::Correlation => false,
            Self::Minkowski(metric) => metric.p() >= 1.0,
            Self::Euclidean
            | Self::Manhattan
            | Self::Chebyshev
            | Self::Hamming
            | Self::Haversine(_)
            | Self::Mahalanobis(_) => true,
        }
    }
}
