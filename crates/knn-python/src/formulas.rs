//! scikit-learn's metrics that the crates have no kernel for. They are measured pair by pair.

use knn_index::metrics::internal::{Lanes, for_each_group};
use knn_index::metrics::{Float, Metric, Minkowski, vectorized};
use knn_index::{Error, Result};

pub(crate) enum Formula {
    BrayCurtis,
    Canberra,
    /// Of two rows of booleans, where any value but 0 is true.
    Boolean(Boolean),
}

impl<F: Float> Metric<F> for Formula {
    fn distance(&self, a: &[F], b: &[F]) -> Result<F> {
        in_range(vectorized!(simd => {
            let zero = Lanes::splat(simd, 0.0);
            let mut sums = [zero; 3];
            for_each_group(simd, [a, b], #[inline(always)] |a, b| {
                let (a, b) = (a.map(F::to_f64), b.map(F::to_f64));
                let (gaps, sizes) = ((a - b).abs(), a.abs() + b.abs());
                match self {
                    Self::BrayCurtis => (sums[0], sums[1]) = (sums[0] + gaps, sums[1] + sizes),
                    Self::Canberra => sums[0] = sums[0] + gaps.zip(sizes, share),
                    Self::Boolean(_) => {
                        sums[0] = sums[0].count_where_less(zero, a.abs().min(b.abs()));
                        sums[1] = sums[1].count_where_less(zero, a.abs());
                        sums[2] = sums[2].count_where_less(zero, b.abs());
                    }
                }
            });
            match self {
                Self::BrayCurtis => share(sums[0].reduce_sum(), sums[1].reduce_sum()),
                Self::Canberra => sums[0].reduce_sum(),
                Self::Boolean(formula) => {
                    let both = sums[0].reduce_sum();
                    let first = sums[1].reduce_sum() - both;
                    let second = sums[2].reduce_sum() - both;
                    formula.distance([both, first, second, a.len() as f64 - both - first - second])
                }
            }
        }))
    }

    fn obeys_triangle_inequality(&self) -> bool {
        matches!(self, Self::Canberra | Self::Boolean(Boolean::Jaccard))
    }
}

pub(crate) struct WeightedMinkowski {
    plain: Minkowski,
    /// The `p`th root of each column's weight, and as many zeros.
    scales: Vec<f64>,
    origin: Vec<f64>,
}

impl WeightedMinkowski {
    pub(crate) fn new(p: f64, weights: &[f64]) -> Result<Self> {
        let root = |&weight: &f64| match libm::pow(weight, p.recip()) {
            _ if weight == 0.0 => Ok(0.0),
            root if root.is_normal() => Ok(root),
            _ => Err(Error::parameter("a weight", weight, "nearer to 1 for so small a p")),
        };
        let scales = weights.iter().map(root).collect::<Result<_>>()?;
        let origin = vec![0.0; weights.len()];
        Ok(Self { plain: Minkowski::new(p)?, scales, origin })
    }
}

impl<F: Float> Metric<F> for WeightedMinkowski {
    fn distance(&self, a: &[F], b: &[F]) -> Result<F> {
        self.distance_within(a, b, F::INFINITY)
    }

    fn distance_within(&self, a: &[F], b: &[F], limit: F) -> Result<F> {
        let gaps = a.iter().zip(b).map(|(a, b)| a.to_f64() - b.to_f64());
        let scaled: Vec<_> = gaps.zip(&self.scales).map(|(gap, scale)| gap * scale).collect();
        let limit = if limit < F::MAX { limit.to_f64() } else { f64::INFINITY };
        match self.plain.measure(&scaled, &self.origin, limit)? {
            f64::INFINITY => Ok(F::MAX),
            distance => in_range(distance),
        }
    }

    fn obeys_triangle_inequality(&self) -> bool {
        self.plain.p() >= 1.0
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

/// Nothing out of nothing is 0. A whole that has overflowed gives NaN, which [`in_range`] refuses.
#[inline(always)]
fn share(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { part / whole + 0.0 * whole }
}

fn in_range<F: Float>(distance: f64) -> Result<F> {
    let rounded = F::from_f64(distance);
    if rounded <= F::MAX && (rounded > F::ZERO || distance == 0.0) {
        return Ok(rounded);
    }
    let remedy = "within the range of the points' type: rescale the data";
    Err(Error::parameter("a distance", format_args!("{distance:e}"), remedy))
}
