//! Classification by the vote of the neighbours.

use knn_core::memory::TryVec;
use knn_core::{Float, IntoPoints, Result};
use knn_index::Neighbor;

use crate::base::{Base, base_accessors, check_one_output};
use crate::extent::Size;
use crate::tally::{FEW_VOTES, Tally, plurality};
use crate::training_set::Queries;
use crate::voters::{Decisions, Voters, vote_batch};
use crate::{Explanation, Extent, Nearest, Radius, TieBreak, accuracy};

/// A fitted classifier. Labels are of any type `L` that can be ordered and cloned.
///
/// ```
/// use knn_models::Classifier;
///
/// let weights_in_kg = [[3.0], [4.0], [5.0], [25.0], [30.0]];
/// let animals = ["cat", "cat", "cat", "dog", "dog"];
/// let model = Classifier::params().k(3).fit(&weights_in_kg, &animals)?;
///
/// assert_eq!(model.predict(&[4.5])?, "cat");
/// let heavy = model.predict_proba(&[28.0])?;
/// assert_eq!((heavy.label, heavy.probabilities), ("dog", vec![1.0 / 3.0, 2.0 / 3.0]));
/// # Ok::<(), knn_models::Error>(())
/// ```
#[derive(Debug)]
pub struct Classifier<F: Float, L, E = Nearest> {
    pub(crate) base: Base<F>,
    pub(crate) extent: E,
    /// One for each output, as is the next. The threads share only these, so labels need not be `Sync`.
    pub(crate) outputs: Vec<Voters>,
    pub(crate) classes: Vec<Vec<L>>,
    pub(crate) fallback: Option<L>,
}

/// A classifier by all the training rows within a radius. Its predictions are `Option`s.
///
/// ```
/// use knn_models::Classifier;
///
/// let model = Classifier::params().radius(2.0).fit(&[[3.0], [4.0], [25.0]], &["cat", "cat", "dog"])?;
/// assert_eq!(model.predict_batch(&[[5.0], [500.0]])?, [Some("cat"), None]);
/// # Ok::<(), knn_models::Error>(())
/// ```
pub type RadiusClassifier<F, L> = Classifier<F, L, Radius>;

/// One query's label, and the probability of each class.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction<L> {
    /// A class with the highest probability.
    pub label: L,
    /// Each class's share of the vote, in the order of [`Classifier::classes`]. With no neighbours
    /// they are all 0, but for a fallback that is one of the classes.
    pub probabilities: Vec<f64>,
}

/// The labels and probabilities of a batch.
#[derive(Clone, Debug, PartialEq)]
pub struct Predictions<L> {
    /// One for each query.
    pub labels: Vec<L>,
    /// A row for each query, and a column for each of [`Classifier::classes`], row after row.
    pub probabilities: Vec<f64>,
}

impl<F: Float, L: Ord + Clone, E: Extent> Classifier<F, L, E> {
    base_accessors!();

    /// The distinct training labels, in order. With several outputs they are those of the first.
    pub fn classes(&self) -> &[L] {
        &self.classes[0]
    }

    /// The distinct training labels of each output.
    pub fn output_classes(&self) -> &[Vec<L>] {
        &self.classes
    }

    /// The factor on the votes of each of [`classes`](Self::classes).
    pub fn class_weights(&self) -> &[f64] {
        &self.outputs[0].class_weights
    }

    /// Which class wins a tied vote.
    pub fn tie_break(&self) -> TieBreak {
        self.outputs[0].tie_break
    }

    /// The same classifier with each label renamed. The classes keep their order, and must stay distinct.
    pub fn map_labels<M>(self, mut rename: impl FnMut(L) -> M) -> Classifier<F, M, E> {
        let Self { base, extent, outputs, classes, fallback } = self;
        let classes = classes
            .into_iter()
            .map(|labels| labels.into_iter().map(&mut rename).collect())
            .collect();
        Classifier { base, extent, outputs, classes, fallback: fallback.map(rename) }
    }

    /// The same classifier with another label for the queries that have no neighbours.
    #[doc(hidden)]
    pub fn with_fallback(self, fallback: Option<L>) -> Self {
        Self { fallback, ..self }
    }

    /// The label of one query.
    pub fn predict(&self, query: &[F]) -> Result<E::Answer<L>> {
        Ok(self.label(0, self.vote(query)?.0.winner()))
    }

    /// The label of one query and the probability of each class, from one search.
    pub fn predict_proba(&self, query: &[F]) -> Result<Prediction<E::Answer<L>>> {
        let (tally, mut probabilities) = (self.vote(query)?.0, vec![0.0; self.classes().len()]);
        tally.write_shares(&mut probabilities);
        self.fall_back(0, tally.winner(), &mut probabilities);
        Ok(Prediction { label: self.label(0, tally.winner()), probabilities })
    }

    /// The label of one query, and the neighbours that voted.
    pub fn explain(&self, query: &[F]) -> Result<Explanation<E::Answer<L>, L>> {
        let (tally, neighbors, mut weights) = self.vote(query)?;
        let Voters { class_of_row, class_weights, .. } = &self.outputs[0];
        for (weight, neighbor) in weights.iter_mut().zip(&neighbors) {
            *weight *= class_weights[class_of_row[neighbor.row as usize] as usize];
        }
        let label = |row: usize| self.classes()[class_of_row[row] as usize].clone();
        let neighbors = self.base.influences(&neighbors, &weights, label)?;
        Ok(Explanation { prediction: self.label(0, tally.winner()), neighbors })
    }

    /// The label of each query, on every core.
    pub fn predict_batch<'q>(&self, queries: impl IntoPoints<'q, F>) -> Result<Vec<E::Answer<L>>> {
        check_one_output(self.outputs.len())?;
        Ok(self.predict_outputs(queries)?.remove(0))
    }

    /// The label of each query and the probability of each class, from one search on every core.
    pub fn predict_proba_batch<'q>(
        &self,
        queries: impl IntoPoints<'q, F>,
    ) -> Result<Predictions<E::Answer<L>>> {
        check_one_output(self.outputs.len())?;
        Ok(self.predict_proba_outputs(queries)?.remove(0))
    }

    /// [`predict_batch`](Self::predict_batch) for each output, from one search.
    pub fn predict_outputs<'q>(
        &self,
        queries: impl IntoPoints<'q, F>,
    ) -> Result<Vec<Vec<E::Answer<L>>>> {
        let queries = queries.into_any_points()?;
        if let [voters] = &self.outputs[..]
            && matches!(self.extent.size(), Size::K(..=FEW_VOTES))
            && self.base.is_plain(self.extent)
            && voters.class_weights.iter().all(|&weight| weight == 1.0)
        {
            let (class_of_row, tie_break) = (&*voters.class_of_row, voters.tie_break);
            let winners = self.base.each(queries, self.extent, move |neighbors| {
                plurality(neighbors.iter().map(|near| class_of_row[near.row as usize]), tie_break)
                    as usize
            })?;
            let classes = self.classes();
            return Ok(vec![
                winners
                    .into_iter()
                    .map(|class| E::answer(Some(classes[class].clone())))
                    .try_vec()?,
            ]);
        }
        let winners = self.vote_on(Queries::Given(queries), false)?.winners;
        (0..self.outputs.len()).map(|output| self.labels(output, &winners)).collect()
    }

    /// [`predict_proba_batch`](Self::predict_proba_batch) for each output, from one search.
    pub fn predict_proba_outputs<'q>(
        &self,
        queries: impl IntoPoints<'q, F>,
    ) -> Result<Vec<Predictions<E::Answer<L>>>> {
        let (count, width) = (self.outputs.len(), self.classes.iter().map(Vec::len).sum());
        let Decisions { winners, values: mut shares } =
            self.vote_on(Queries::Given(queries.into_any_points()?), true)?;
        let mut start = 0;
        let predictions = self.classes.iter().enumerate().map(|(output, classes)| {
            let mut probabilities = match count {
                1 => std::mem::take(&mut shares),
                _ => shares
                    .chunks(width)
                    .flat_map(|row| &row[start..][..classes.len()])
                    .copied()
                    .try_vec()?,
            };
            start += classes.len();
            let rows = probabilities.chunks_mut(classes.len()).zip(winners.chunks(count));
            rows.for_each(|(row, winners)| self.fall_back(output, winners[output], row));
            Ok(Predictions { labels: self.labels(output, &winners)?, probabilities })
        });
        predictions.collect()
    }

    /// The label of each training row that it kept, by the vote of the other rows.
    pub fn predict_others(&self) -> Result<Vec<E::Answer<L>>> {
        check_one_output(self.outputs.len())?;
        self.labels(0, &self.vote_on(Queries::Stored, false)?.winners)
    }

    fn vote(&self, query: &[F]) -> Result<(Tally, Vec<Neighbor<f64>>, Vec<f64>)> {
        check_one_output(self.outputs.len())?;
        let (neighbors, weights) = self.base.consult(query, self.extent.size().request::<F>())?;
        let mut tally = self.outputs[0].tally();
        tally.start(neighbors.len())?;
        self.outputs[0].vote(&neighbors, &weights, &mut tally);
        Ok((tally, neighbors, weights))
    }

    fn vote_on(&self, queries: Queries, with_shares: bool) -> Result<Decisions> {
        vote_batch(&self.outputs, self.base.neighborhoods(queries, self.extent), with_shares)
    }

    fn fall_back(&self, output: usize, winner: Option<u32>, probabilities: &mut [f64]) {
        if let (None, Some(fallback)) = (winner, &self.fallback) {
            let pairs = probabilities.iter_mut().zip(&self.classes[output]);
            pairs.for_each(|(probability, class)| *probability = f64::from(class == fallback));
        }
    }

    fn label(&self, output: usize, winner: Option<u32>) -> E::Answer<L> {
        let class = winner.map(|class| &self.classes[output][class as usize]);
        E::answer(class.or(self.fallback.as_ref()).cloned())
    }

    fn labels(&self, output: usize, winners: &[Option<u32>]) -> Result<Vec<E::Answer<L>>> {
        let rows = winners.chunks_exact(self.outputs.len());
        rows.map(|winners| self.label(output, winners[output])).try_vec()
    }
}

impl<F: Float, L: Ord + Clone> Classifier<F, L> {
    /// The number of neighbours that vote.
    pub fn k(&self) -> usize {
        self.extent.0
    }

    /// The [`accuracy`] of the predictions for `queries`.
    pub fn score<'q>(&self, queries: impl IntoPoints<'q, F>, labels: &[L]) -> Result<f64> {
        accuracy(labels, &self.predict_batch(queries)?)
    }
}

impl<F: Float, L: Ord + Clone> RadiusClassifier<F, L> {
    /// The distance within which neighbours vote.
    pub fn radius(&self) -> F {
        F::from_f64(self.extent.0)
    }

    /// The label that it predicts where there are none.
    pub fn fallback(&self) -> Option<&L> {
        self.fallback.as_ref()
    }

    /// The [`accuracy`] of the predictions for `queries`, where `None` is wrong.
    pub fn score<'q>(&self, queries: impl IntoPoints<'q, F>, labels: &[L]) -> Result<f64> {
        let truth = labels.iter().cloned().map(Some).try_vec()?;
        accuracy(&truth, &self.predict_batch(queries)?)
    }
}
