//! Scores every k and every weighting on one split, from one search.

use knn_core::memory::TryVec;
use knn_core::{AnyPoints, Float, Result};
use knn_index::{Algorithm, Hints, Neighbor, Request};

use super::scorer::Scorer;
use crate::base::Base;
use crate::outputs::{Rows, search_into};
use crate::params::Options;
use crate::{Nearest, Split, Weights};

/// Each row's terms are kept and then summed in order, so that no score depends on the threads.
/// This many stay in the last cache, and make batches long enough for any index.
const TERMS_AT_ONCE: usize = 1 << 19;
const FEWEST_ROWS_AT_ONCE: usize = 256;

pub(super) struct Curve<'a> {
    pub(super) points: &'a AnyPoints<'a>,
    /// Ascending.
    pub(super) ks: &'a [usize],
    pub(super) weights: &'a [Weights],
}

impl Curve<'_> {
    pub(super) fn settings(&self) -> impl Iterator<Item = (&Weights, usize)> {
        self.weights.iter().flat_map(|weights| self.ks.iter().map(move |&k| (weights, k)))
    }

    /// The score of each of the [`Curve::settings`], and what was fitted to find them.
    pub(super) fn score<F: Float>(
        &self,
        options: &Options<F>,
        Split { train, test }: &Split,
        leaves_one_out: bool,
        scorer: impl Scorer,
    ) -> Result<(Vec<f64>, Base<F>)> {
        let (largest, width) = (self.ks[self.ks.len() - 1], self.ks.len() * self.weights.len());
        let mut options = options.clone();
        if let Algorithm::Auto(hints) = options.algorithm {
            let queries = test.len().saturating_add(hints.queries.unwrap_or(0));
            options.algorithm = Hints { queries: Some(queries), ..hints }.into();
        }
        let fitted = Base::fit(&options, Nearest(largest), self.points, train)?;
        let base = &fitted;

        let at_once = (TERMS_AT_ONCE / width).max(FEWEST_ROWS_AT_ONCE).min(test.len());
        let (mut sums, mut terms) =
            (vec![0.0; width], knn_core::memory::zeroed_vec(at_once, width)?);
        for (batch, rows) in test.chunks(at_once).enumerate() {
            let own_row = |row| train.partition_point(|trained| trained < row) as u32;
            let own_rows =
                leaves_one_out.then(|| rows.iter().map(own_row).try_vec()).transpose()?;
            let request = Request::nearest(largest);
            let request =
                own_rows.as_ref().map_or(request, |own_rows| request.leaving_out(own_rows));
            let terms = &mut terms[..rows.len() * width];
            let (mut scorer, mut weights) = (scorer.clone(), Vec::new());
            let write_terms =
                move |query, neighbors: &[Neighbor<f64>], terms: &mut [f64], _: &mut [()]| {
                    for (scheme, terms) in self.weights.iter().zip(terms.chunks_mut(self.ks.len()))
                    {
                        let held_out = batch * at_once + query;
                        self.write_terms(
                            base,
                            scheme,
                            (held_out, neighbors),
                            (&mut scorer, &mut weights),
                            terms,
                        )?;
                    }
                    Ok(())
                };
            base.training_set()
                .scaled(self.points.select(rows)?)
                .and_then(|queries| {
                    search_into(
                        &base.index_in_f64,
                        queries,
                        request,
                        (Rows(terms, width), Rows::none()),
                        write_terms,
                    )
                })
                .map_err(|error| error.renumbered(|query| rows[query]))?;
            for terms in terms.chunks_exact(width) {
                sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
            }
        }
        Ok((sums.into_iter().map(|sum| scorer.score(sum)).collect(), fitted))
    }

    /// Writes one held-out row's term for each k.
    #[inline]
    fn write_terms<F: Float>(
        &self,
        base: &Base<F>,
        scheme: &Weights,
        (held_out, neighbors): (usize, &[Neighbor<f64>]),
        (scorer, weights): (&mut impl Scorer, &mut Vec<f64>),
        terms: &mut [f64],
    ) -> Result<()> {
        let mut counted = 0;
        for (&k, term) in self.ks.iter().zip(terms) {
            if counted == 0 || !scheme.ignores_farther() {
                let weighed = if scheme.ignores_farther() { neighbors } else { &neighbors[..k] };
                base.weighting(scheme).weigh(weighed, weights)?;
                scorer.start(weighed.len())?;
                counted = 0;
            }
            scorer.add(&neighbors[counted..k], &weights[counted..k]);
            (*term, counted) = (scorer.term(held_out), k);
        }
        Ok(())
    }
}
