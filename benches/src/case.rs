//! One set of points and queries, and what to ask of it.

use anyhow::Result;
use knn::Float;
use knn::prelude::*;
use knn::table::MetricName;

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
        Index::with_algorithm(&self.points, self.metric.fitted_to(&self.points)?, algorithm)
    }
}
