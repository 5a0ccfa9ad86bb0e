//! How much each neighbour counts.

use knn_index::Neighbor;
use knn_metrics::Float;

/// How much each neighbour counts towards a prediction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Weights {
    /// All the same.
    #[default]
    Uniform,
    /// In proportion to 1 / distance. Neighbours at distance 0, if any, share all the weight.
    Distance,
}

impl Weights {
    /// Each neighbour's row and weight. The first, which is the nearest, has weight 1.
    pub(crate) fn of<F: Float>(
        self,
        neighbors: &[Neighbor<F>],
    ) -> impl Iterator<Item = (usize, f64)> + Clone {
        let nearest = neighbors[0].distance;
        neighbors.iter().map(move |&Neighbor { row, distance }| {
            let weight = match self {
                // Relative to the nearest, so that no distance is too small to invert.
                Self::Distance if distance > nearest => nearest.to_f64() / distance.to_f64(),
                Self::Distance | Self::Uniform => 1.0,
            };
            (row as usize, weight)
        })
    }
}
