//! One set of points and queries, and what to ask of it.

use std::sync::Arc;

use anyhow::{Result, bail};
use knn::Float;
use knn::prelude::*;

/// The metrics that the benchmarks vary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the metric of that name")]
pub enum MetricName {
    Euclidean,
    Manhattan,
    Cosine,
    Chebyshev,
    /// In radians.
    Haversine,
}

impl MetricName {
    pub(crate) fn parse(name: &str) -> Result<Self> {
        let all =
            [Self::Euclidean, Self::Manhattan, Self::Cosine, Self::Chebyshev, Self::Haversine];
        match all.into_iter().find(|metric| format!("{metric:?}").eq_ignore_ascii_case(name)) {
            Some(metric) => Ok(metric),
            None => bail!("the metric is {name:?}, but must be one of {all:?}"),
        }
    }

    fn metric<F: Float>(self) -> Arc<dyn Metric<F>> {
        match self {
            Self::Euclidean => Arc::new(Euclidean),
            Self::Manhattan => Arc::new(Manhattan),
            Self::Cosine => Arc::new(Cosine),
            Self::Chebyshev => Arc::new(Chebyshev),
            Self::Haversine => Arc::new(Haversine::UNIT_SPHERE),
        }
    }
}

/// A search to time.
pub struct Case<F: Float> {
    /// What to call it.
    pub name: String,
    /// The points to index.
    pub points: Points<'static, F>,
    /// The points to search for.
    pub queries: Points<'static, F>,
    /// The number of neighbours.
    pub k: usize,
    /// The metric.
    pub metric: MetricName,
}

/// A [`Case`] of either float type.
#[allow(missing_docs, reason = "each holds the type of that name")]
pub enum AnyCase {
    F32(Case<f32>),
    F64(Case<f64>),
}

impl<F: Float> Case<F> {
    /// A case whose queries are the last `queries` rows of `all`.
    pub(crate) fn holding_out(
        name: String,
        all: &Points<F>,
        queries: usize,
        k: usize,
        metric: MetricName,
    ) -> Result<Self> {
        let columns = all.dimension();
        let (points, queries) = all.values().split_at((all.len() - queries) * columns);
        let (points, queries) = (points.to_vec(), queries.to_vec());
        Ok(Self {
            name,
            points: Points::from_vec(points, columns)?,
            queries: Points::from_vec(queries, columns)?,
            k,
            metric,
        })
    }

    /// Brute force, both trees, and `auto` with this case's hints.
    pub fn algorithms(&self) -> impl Iterator<Item = Algorithm> + use<F> {
        let hints =
            Hints { k: Some(self.k), queries: Some(self.queries.len()), ..Hints::default() };
        Algorithm::each_index().chain([hints.into()])
    }

    /// Indexes the points.
    pub fn build(&self, algorithm: Algorithm) -> knn::Result<Index<F>> {
        Index::with_algorithm(&self.points, self.metric.metric(), algorithm)
    }
}
