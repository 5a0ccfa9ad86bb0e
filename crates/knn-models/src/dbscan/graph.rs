//! Clustering points whose neighbourhoods are already known.

use knn_index::Graph;
use knn_metrics::{Error, Float, Result};

use super::{Clusters, Dbscan};

impl<F: Float> Dbscan<F> {
    /// Clusters points whose other neighbours within `eps` are the entries of the square `graph`.
    ///
    /// A graph need not be symmetric, so a cluster is what its first core reaches, rather than a
    /// union of links.
    #[doc(hidden)]
    pub fn cluster_graph(&self, graph: &Graph<F>) -> Result<Clusters> {
        let len = graph.offsets.len().saturating_sub(1);
        if let Some(weights) = &self.sample_weights {
            Error::check_length("sample weights, one for each row", len, weights.len())?;
        }
        if let Some(row) = graph.rows.iter().find(|&&row| row as usize >= len) {
            return Err(Error::parameter("a neighbour's row", row, "one of the points"));
        }
        let others = |row: usize| {
            graph.rows[graph.offsets[row]..graph.offsets[row + 1]].iter().map(|&row| row as usize)
        };
        let weight = |row: usize| self.sample_weights.as_ref().map_or(1.0, |weights| weights[row]);
        let mass = |row| others(row).chain([row]).map(weight).sum::<f64>();
        let is_core: Vec<_> = (0..len).map(|row| mass(row) >= self.min_points as f64).collect();

        let (mut labels, mut count, mut reached) = (vec![None; len], 0, Vec::new());
        for first in (0..len).filter(|&row| is_core[row]) {
            if labels[first].is_some() {
                continue;
            }
            reached.push(first);
            while let Some(row) = reached.pop() {
                if labels[row].is_none() {
                    labels[row] = Some(count as u32);
                    reached
                        .extend(others(row).filter(|&near| is_core[row] && labels[near].is_none()));
                }
            }
            count += 1;
        }
        Ok(Clusters { labels, is_core, count })
    }
}
