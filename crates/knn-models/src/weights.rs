//! How much each neighbour counts.

use std::fmt;
use std::sync::Arc;

use knn_core::memory::reserve;
use knn_core::{Error, Result};
use knn_index::Neighbor;

/// Sample and class weights lie within this factor of 1, so that no product or sum of them leaves
/// the range of an `f64`.
const FACTOR_RANGE: f64 = 1e100;

/// How much each neighbour counts towards a prediction, by its distance.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Weights {
    /// All the same.
    #[default]
    Uniform,
    /// In proportion to 1 / distance. Neighbours at distance 0, if any, share all the weight.
    Distance,
    /// A bell curve whose standard deviation is half the distance to the farthest neighbour, so that
    /// it suits data of any scale or density.
    Gaussian,
    /// A bell curve of this standard deviation, `exp(−d² / 2σ²)`.
    GaussianOf(f64),
    /// A function of your own, from [`Weights::from_fn`] or [`Weights::from_slice_fn`].
    Own(OwnWeights),
}

/// A weight function of your own. Two are equal if one is a clone of the other.
#[derive(Clone)]
pub struct OwnWeights(Arc<WeighInPlace>);

type WeighInPlace = dyn Fn(&mut [f64]) + Send + Sync;

impl Weights {
    /// Weighs each neighbour by a function of its distance.
    ///
    /// A weight is not negative, and a query's are not all 0. Infinite ones, if any, share all the
    /// weight, so `|d| 1.0 / (d * d)` needs no care for exact matches.
    pub fn from_fn(weight: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Self {
        Self::from_slice_fn(move |all| all.iter_mut().for_each(|value| *value = weight(*value)))
    }

    /// Like [`from_fn`](Self::from_fn), for weights that depend on each other or on rank. `weigh` is
    /// given one query's distances, ascending, and replaces each with its weight.
    pub fn from_slice_fn(weigh: impl Fn(&mut [f64]) + Send + Sync + 'static) -> Self {
        Self::Own(OwnWeights(Arc::new(weigh)))
    }

    pub(crate) fn check(&self) -> Result<()> {
        match *self {
            Self::GaussianOf(width) if !(width > 0.0 && width.is_finite()) => {
                Err(Error::parameter("the Gaussian's width", width, "finite and above 0"))
            }
            _ => Ok(()),
        }
    }

    /// Whether a neighbour's weight stays the same when farther ones are added.
    pub(crate) fn ignores_farther(&self) -> bool {
        matches!(self, Self::Uniform | Self::Distance | Self::GaussianOf(_))
    }

    /// Replaces `weights` with those of `neighbors`, of which the largest is 1.
    #[inline]
    pub(crate) fn weigh(&self, neighbors: &[Neighbor<f64>], weights: &mut Vec<f64>) -> Result<()> {
        weights.clear();
        reserve(weights, neighbors.len())?;
        let distances = neighbors.iter().map(|neighbor| neighbor.distance);
        let (Some(nearest), Some(farthest)) =
            (distances.clone().next(), distances.clone().next_back())
        else {
            return Ok(());
        };
        // Each is relative to the nearest, so that none overflows and not all vanish.
        let bell = |d: f64, width: f64| {
            let exponent = (d - nearest) / width * ((d + nearest) / width);
            if d > nearest { libm::exp(-0.5 * exponent) } else { 1.0 }
        };
        match self {
            Self::Uniform => weights.extend(distances.map(|_| 1.0)),
            Self::Distance => {
                weights.extend(distances.map(|d| if d > nearest { nearest / d } else { 1.0 }))
            }
            Self::Gaussian => weights.extend(distances.map(|d| bell(d, farthest / 2.0))),
            Self::GaussianOf(width) => weights.extend(distances.map(|d| bell(d, *width))),
            Self::Own(own) => {
                weights.extend(distances);
                own.0(weights);
                return normalize(weights);
            }
        }
        Ok(())
    }
}

/// `uniform`, `distance`, `gaussian` or `own`.
impl fmt::Display for Weights {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Uniform => "uniform",
            Self::Distance => "distance",
            Self::Gaussian | Self::GaussianOf(_) => "gaussian",
            Self::Own(_) => "own",
        })
    }
}

/// Checks the weights that a user gave one query's neighbours, and makes the largest 1.
pub(crate) fn normalize(weights: &mut [f64]) -> Result<()> {
    if let Some(weight) = weights.iter().find(|weight| weight.is_nan() || **weight < 0.0) {
        return Err(Error::parameter("a neighbour's weight", weight, "0 or more"));
    }
    let largest = weights.iter().copied().fold(0.0, f64::max);
    if largest == 0.0 && !weights.is_empty() {
        return Err(Error::parameter("each weight of a query", 0, "above 0 for some neighbour"));
    }
    weights
        .iter_mut()
        .for_each(|weight| *weight = if *weight == largest { 1.0 } else { *weight / largest });
    Ok(())
}

impl PartialEq for OwnWeights {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for OwnWeights {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

/// An error unless `factor` can be a sample's or a class's weight.
pub(crate) fn check_factor(name: &'static str, factor: f64) -> Result<()> {
    if (FACTOR_RANGE.recip()..=FACTOR_RANGE).contains(&factor) {
        return Ok(());
    }
    Err(Error::parameter(name, factor, "positive, from 1e-100 to 1e100"))
}

/// A scheme of weights by distance, together with the weight of each training row.
#[derive(Clone, Copy)]
pub(crate) struct Weighting<'a> {
    pub(crate) scheme: &'a Weights,
    pub(crate) sample_weights: Option<&'a [f64]>,
}

impl Weighting<'_> {
    /// Replaces `weights` with those of `neighbors`.
    #[inline]
    pub(crate) fn weigh(self, neighbors: &[Neighbor<f64>], weights: &mut Vec<f64>) -> Result<()> {
        self.scheme
            .weigh(neighbors, weights)
            .map(|()| self.apply_sample_weights(neighbors, weights))
    }

    #[inline]
    pub(crate) fn apply_sample_weights(self, neighbors: &[Neighbor<f64>], weights: &mut [f64]) {
        if let Some(factors) = self.sample_weights {
            let pairs = weights.iter_mut().zip(neighbors);
            pairs.for_each(|(weight, neighbor)| *weight *= factors[neighbor.row as usize]);
        }
    }
}
