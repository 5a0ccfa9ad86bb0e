//! The three steps of each built-in metric: embed the points, sum over a pair, report the sum.

use super::own::OwnMetric;
use crate::kernel::Kernel;
use crate::metrics::{
    BrayCurtis, Canberra, Dice, Jaccard, RogersTanimoto, RussellRao, SokalSneath, Yule,
};
use crate::{BuiltinMetric, Haversine, Mahalanobis, Minkowski, Result, WeightedMinkowski};

/// What is done to each point before any is measured.
#[derive(Clone)]
pub(super) enum Embedding {
    Identity,
    /// To length 1, and first to mean 0 if it is centred.
    Normalized {
        is_centred: bool,
    },
    Sphere(Haversine),
    Whitened(Mahalanobis),
}

/// How two embedded points are measured.
#[derive(Clone)]
pub(super) enum Sum {
    Kernel(Kernel),
    Minkowski(Minkowski),
    WeightedMinkowski(WeightedMinkowski),
    Formula(fn(&[f64], &[f64]) -> Result<f64>),
    Own(OwnMetric),
}

/// How a sum becomes a distance.
#[derive(Clone, Copy)]
pub(super) enum Report {
    Sum,
    SquareRoot,
    /// Half the squared chord between unit vectors is 1 minus their cosine.
    Half,
    Arc(Haversine),
    ShareOfColumns,
}

#[inline]
pub(super) fn steps(metric: &BuiltinMetric) -> (Embedding, Sum, Report) {
    use BuiltinMetric as Builtin;
    let squares = Sum::Kernel(Kernel::Squares);
    let plain = |sum| (Embedding::Identity, sum, Report::Sum);
    match metric {
        Builtin::Euclidean => (Embedding::Identity, squares, Report::SquareRoot),
        Builtin::SquaredEuclidean => plain(squares),
        Builtin::Cosine => (Embedding::Normalized { is_centred: false }, squares, Report::Half),
        Builtin::Correlation => (Embedding::Normalized { is_centred: true }, squares, Report::Half),
        Builtin::Haversine(units) => (Embedding::Sphere(*units), squares, Report::Arc(*units)),
        Builtin::Mahalanobis(metric) => {
            (Embedding::Whitened(metric.clone()), squares, Report::SquareRoot)
        }
        Builtin::Manhattan => plain(Sum::Kernel(Kernel::Absolutes)),
        Builtin::Chebyshev => plain(Sum::Kernel(Kernel::Largest)),
        Builtin::Hamming => {
            (Embedding::Identity, Sum::Kernel(Kernel::Mismatches), Report::ShareOfColumns)
        }
        Builtin::Minkowski(metric) => plain(Sum::Minkowski(*metric)),
        Builtin::WeightedMinkowski(metric) => plain(Sum::WeightedMinkowski(metric.clone())),
        Builtin::Canberra => plain(Sum::Formula(Canberra::measure)),
        Builtin::BrayCurtis => plain(Sum::Formula(BrayCurtis::measure)),
        Builtin::Jaccard => plain(Sum::Formula(Jaccard::measure)),
        Builtin::Dice => plain(Sum::Formula(Dice::measure)),
        Builtin::RogersTanimoto => plain(Sum::Formula(RogersTanimoto::measure)),
        Builtin::RussellRao => plain(Sum::Formula(RussellRao::measure)),
        Builtin::SokalSneath => plain(Sum::Formula(SokalSneath::measure)),
        Builtin::Yule => plain(Sum::Formula(Yule::measure)),
    }
}
