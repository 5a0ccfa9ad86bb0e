//! The generated cases.

use anyhow::Result;
use knn::Float;
use knn::datasets::generate::Shape;
use knn::table::MetricName;

use crate::Case;

/// The numbers of points in the grid.
pub const SIZES: [usize; 3] = [3_000, 20_000, 100_000];

/// The dimensions in the grid.
pub const DIMENSIONS: [usize; 7] = [2, 5, 8, 12, 24, 48, 128];

/// The shapes in the grid, and their names.
pub const SHAPES: [(&str, Shape); 3] = [
    ("gaussian", Shape::Gaussian),
    ("clusters", Shape::Clusters { count: 30 }),
    ("surface", Shape::Surface { dimension: 5 }),
];

/// One generated case. It has a tenth as many queries as points, from the same distribution.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the fields are those of a case")]
pub struct Setting {
    pub shape: (&'static str, Shape),
    pub size: usize,
    pub dimension: usize,
    pub k: usize,
    pub metric: MetricName,
}

impl Default for Setting {
    fn default() -> Self {
        Self {
            shape: SHAPES[0],
            size: SIZES[1],
            dimension: 8,
            k: 10,
            metric: MetricName::Euclidean,
        }
    }
}

impl Setting {
    /// Every shape, size and dimension, at the default k and metric.
    pub fn grid() -> impl Iterator<Item = Self> {
        let rows = SHAPES.into_iter().flat_map(|shape| SIZES.map(|size| (shape, size)));
        rows.flat_map(|(shape, size)| {
            DIMENSIONS.map(|dimension| Self { shape, size, dimension, ..Self::default() })
        })
    }

    /// Other values of k, and other metrics, in few dimensions and in many.
    pub fn variations() -> impl Iterator<Item = Self> {
        [3, 8, 48].into_iter().flat_map(|dimension| {
            let base = Self { dimension, ..Self::default() };
            let metrics = [MetricName::Manhattan, MetricName::Cosine, MetricName::Chebyshev];
            let ks = [1, 100, 1000].map(|k| Self { k, ..base });
            ks.into_iter().chain(metrics.map(|metric| Self { metric, ..base }))
        })
    }

    /// Generates the points and queries.
    pub fn case<F: Float>(self) -> Result<Case<F>> {
        let Self { shape: (shape_name, shape), size, dimension, k, metric } = self;
        let name = format!("{shape_name} {size}x{dimension} k={k} {metric:?}");
        Case::holding_out(
            name,
            &shape.generate(size + size / 10, dimension, 2)?,
            size / 10,
            k,
            metric,
        )
    }
}
