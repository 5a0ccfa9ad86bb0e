//! scikit-learn's metrics that the crates have no kernel for. They are measured pair by pair.

use knn_index::Result;
use knn_index::metrics::{Float, Metric};

pub(crate) enum Formula {
    BrayCurtis,
    Canberra,
    Correlation,
    /// Of two rows of booleans, where any value but 0 is true.
    Boolean(Boolean),
    SquaredEuclidean,
    WeightedMinkowski {
        p: f64,
        weights: Vec<f64>,
    },
}

impl<F: Float> Metric<F> for Formula {
    fn distance(&self, a: &[F], b: &[F]) -> Result<F> {
        let pairs = a.iter().zip(b).map(|(a, b)| (a.to_f64(), b.to_f64()));
        let sum = |term: &dyn Fn(f64, f64) -> f64| pairs.clone().map(|(a, b)| term(a, b)).sum();
        Ok(F::from_f64(match self {
            Self::BrayCurtis => share(sum(&|a, b| (a - b).abs()), sum(&|a, b| a.abs() + b.abs())),
            Self::Canberra => sum(&|a, b| share((a - b).abs(), a.abs() + b.abs())),
            Self::Correlation => {
                let len = a.len() as f64;
                let means = (sum(&|a, _| a) / len, sum(&|_, b| b) / len);
                let lengths = (
                    f64::sqrt(sum(&|a, _| (a - means.0).powi(2))),
                    f64::sqrt(sum(&|_, b| (b - means.1).powi(2))),
                );
                // As under cosine, a row with no direction is at 1, and equal rows are at exactly 0.
                let gap = |a, b| (a - means.0) / lengths.0 - (b - means.1) / lengths.1;
                let flat = lengths.0 == 0.0 || lengths.1 == 0.0;
                if flat { 1.0 } else { sum(&|a, b| f64::powi(gap(a, b), 2)) / 2.0 }
            }
            Self::Boolean(formula) => {
                let count = |truths| sum(&|a, b| f64::from((a != 0.0, b != 0.0) == truths));
                formula.distance(
                    [(true, true), (true, false), (false, true), (false, false)].map(count),
                )
            }
            Self::SquaredEuclidean => sum(&|a, b| (a - b) * (a - b)),
            Self::WeightedMinkowski { p, weights } => {
                let gaps = pairs.clone().map(|(a, b)| (a - b).abs()).zip(weights);
                let gaps = gaps.filter(|(_, weight)| **weight > 0.0);
                // Dividing by the largest gap keeps every power in range, whatever p is.
                let largest = gaps.clone().map(|(gap, _)| gap).fold(0.0, f64::max);
                let powers = gaps.map(|(gap, weight)| weight * libm::pow(share(gap, largest), *p));
                largest * libm::pow(powers.sum(), p.recip())
            }
        }))
    }

    fn obeys_triangle_inequality(&self) -> bool {
        match self {
            Self::Canberra | Self::Boolean(Boolean::Jaccard) => true,
            Self::WeightedMinkowski { p, .. } => *p >= 1.0,
            _ => false,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Boolean {
    Dice,
    Jaccard,
    RogersTanimoto,
    RussellRao,
    SokalSneath,
    Yule,
}

impl Boolean {
    /// From the numbers of columns that are true in both rows, in one only, and in neither.
    fn distance(self, [both, first, second, neither]: [f64; 4]) -> f64 {
        let differing = first + second;
        let (against, agreeing) = match self {
            Self::Dice => (differing, 2.0 * both),
            Self::Jaccard => (differing, both),
            Self::RogersTanimoto => (2.0 * differing, both + neither),
            Self::RussellRao => (differing + neither, both),
            Self::SokalSneath => (2.0 * differing, both),
            Self::Yule => return 2.0 * share(first * second, first * second + both * neither),
        };
        share(against, against + agreeing)
    }
}

/// Nothing out of nothing is 0.
fn share(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { part / whole }
}
