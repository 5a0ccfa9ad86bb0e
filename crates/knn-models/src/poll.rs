//! Whose votes or targets a batch of predictions rests on.

use knn_index::{Graph, Neighbor, Request, Search};
use knn_metrics::{Error, Float, Points, Result};

use crate::base::Base;
use crate::outputs::Rows;
use crate::{Extent, Weights};

/// The neighbours to consult and their weights, which need not be those that a model was fitted for.
#[allow(missing_docs, reason = "the types say what they are")]
pub struct Poll<'a, F: Float> {
    pub neighbors: Polled<'a, F>,
    pub weights: &'a Weights,
}

/// Where each query's neighbours come from.
pub enum Polled<'a, F: Float> {
    /// A search of the model's index.
    Found(Points<'a, F>, Request<'a, F>),
    /// A graph over the rows of that index, each query's nearest first.
    Given(&'a Graph<f64>),
}

impl<F: Float> Poll<'_, F> {
    pub(crate) fn queries(&self) -> usize {
        match &self.neighbors {
            Polled::Found(queries, _) => queries.len(),
            Polled::Given(graph) => graph.offsets.len().saturating_sub(1),
        }
    }
}

impl<F: Float> Base<F> {
    /// The poll that the model was fitted for.
    pub(crate) fn poll<'a>(&'a self, queries: Points<'a, F>, extent: impl Extent) -> Poll<'a, F> {
        Poll { neighbors: Polled::Found(queries, extent.size().request()), weights: &self.weights }
    }

    /// Calls `fill` with the neighbours of each query, their weights, and its rows.
    pub(crate) fn consult_batch<'r, A: Send, B: Send>(
        &self,
        poll: Poll<F>,
        rows: (Rows<'r, A>, Rows<'r, B>),
        mut fill: impl FnMut(&[Neighbor<F>], &[f64], &mut [A], &mut [B]) + Clone + Send,
    ) -> Result<()> {
        let (scheme, mut weights) = (poll.weights, Vec::new());
        let graph = match poll.neighbors {
            Polled::Given(graph) => graph,
            Polled::Found(queries, request) => {
                return self.search(queries, request, rows, move |_, neighbors, a, b| {
                    self.weigh(scheme, neighbors, &mut weights)?;
                    fill(neighbors, &weights, a, b);
                    Ok(())
                });
            }
        };
        if let Some(row) = graph.rows.iter().find(|&&row| row as usize >= self.index.len()) {
            return Err(Error::parameter("a neighbour's row", row, "one of the points"));
        }
        let (Rows(a, a_width), Rows(b, b_width)) = rows;
        let (mut exact, mut neighbors) = (Vec::new(), Vec::new());
        for (query, ends) in graph.offsets.windows(2).enumerate() {
            exact.clear();
            neighbors.clear();
            for entry in ends[0]..ends[1] {
                let (row, distance) = (graph.rows[entry], graph.distances[entry]);
                exact.push(Neighbor { row, distance });
                neighbors.push(Neighbor { row, distance: F::from_f64(distance) });
            }
            self.weigh(scheme, &exact, &mut weights)?;
            let (a, b) = (&mut a[query * a_width..], &mut b[query * b_width..]);
            fill(&neighbors, &weights, &mut a[..a_width], &mut b[..b_width]);
        }
        Ok(())
    }
}
