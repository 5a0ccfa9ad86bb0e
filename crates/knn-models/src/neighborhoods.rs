//! Where a batch of predictions gets its neighbours: from a search, or from the caller.

use knn_core::interrupt::poll_after;
use knn_core::memory::extend;
use knn_core::{Error, Result};
use knn_index::{Graph, Neighbor, Request};

use crate::outputs::{Rows, search_into};
use crate::training_set::{Queries, TrainingSet};
use crate::weights::{Weighting, normalize};

/// Where each query's neighbours come from.
pub enum NeighborSource<'a> {
    /// A search of the model's training set.
    Search(TrainingSet<'a>, Queries<'a>, Request<'a, f64>),
    /// The caller.
    Given(GivenNeighbors<'a>),
}

/// Neighbours that the caller has found.
#[derive(Clone, Copy)]
pub struct GivenNeighbors<'a> {
    /// Each query's neighbours, nearest first.
    pub graph: &'a Graph<f64>,
    /// One for each entry of the graph, to use in place of weights by distance.
    pub weights: Option<&'a [f64]>,
}

/// The neighbours of each query of a batch, and how to weigh them.
pub(crate) struct Neighborhoods<'a> {
    pub(crate) source: NeighborSource<'a>,
    pub(crate) weighting: Weighting<'a>,
    /// The number of rows that can be neighbours.
    pub(crate) training_rows: usize,
}

impl Neighborhoods<'_> {
    pub(crate) fn queries(&self) -> usize {
        match &self.source {
            NeighborSource::Search(set, queries, _) => set.count(queries),
            NeighborSource::Given(given) => given.graph.offsets.len().saturating_sub(1),
        }
    }

    /// Calls `fill` with the neighbours of each query, their weights, and the query's output rows.
    pub(crate) fn for_each<'r, A: Send, B: Send>(
        self,
        rows: (Rows<'r, A>, Rows<'r, B>),
        mut fill: impl FnMut(&[Neighbor<f64>], &[f64], &mut [A], &mut [B]) -> Result<()> + Clone + Send,
    ) -> Result<()> {
        let (weighting, mut weights) = (self.weighting, Vec::new());
        match self.source {
            NeighborSource::Given(given) => {
                given.check(self.training_rows)?;
                given.for_each(weighting, rows, fill)
            }
            NeighborSource::Search(set, queries, request) => {
                set.search(queries, request, |queries, request| {
                    search_into(set.index, queries, request, rows, move |_, neighbors, a, b| {
                        weighting.weigh(neighbors, &mut weights)?;
                        fill(neighbors, &weights, a, b)
                    })
                })
            }
        }
    }
}

impl GivenNeighbors<'_> {
    fn check(self, training_rows: usize) -> Result<()> {
        let rows = &self.graph.rows;
        if let Some(row) = rows.iter().find(|&&row| row as usize >= training_rows) {
            return Err(Error::parameter("a neighbour's row", row, "one of the points"));
        }
        let weights = self.weights.map_or(rows.len(), <[f64]>::len);
        Error::check_length("weights, one for each neighbour", rows.len(), weights)
    }

    fn for_each<A, B>(
        self,
        weighting: Weighting,
        (Rows(a, a_width), Rows(b, b_width)): (Rows<A>, Rows<B>),
        mut fill: impl FnMut(&[Neighbor<f64>], &[f64], &mut [A], &mut [B]) -> Result<()>,
    ) -> Result<()> {
        let graph = self.graph;
        let (mut neighbors, mut weights) = (Vec::new(), Vec::new());
        for (query, ends) in graph.offsets.windows(2).enumerate() {
            let entries = graph.rows[ends[0]..ends[1]].iter().zip(&graph.distances[ends[0]..]);
            neighbors.clear();
            extend(&mut neighbors, entries.map(|(&row, &distance)| Neighbor { row, distance }))?;
            poll_after(neighbors.len())?;
            if let Some(given) = self.weights {
                weights.clear();
                extend(&mut weights, given[ends[0]..ends[1]].iter().copied())?;
                normalize(&mut weights)?;
                weighting.apply_sample_weights(&neighbors, &mut weights);
            } else {
                weighting.weigh(&neighbors, &mut weights)?;
            }
            let (a, b) = (&mut a[query * a_width..], &mut b[query * b_width..]);
            fill(&neighbors, &weights, &mut a[..a_width], &mut b[..b_width])?;
        }
        Ok(())
    }
}
