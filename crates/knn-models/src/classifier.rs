//! Classification by the vote of the nearest neighbours.

use std::collections::BTreeSet;
use std::marker::PhantomData;

use knn_index::{Index, Neighbor, RowSink, Search};
use knn_metrics::{Float, IntoPoints, Result};
use knn_search::internal::zeroed_vec;

use crate::tally::Tally;
use crate::{Params, TieBreak, Weights, accuracy};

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
pub struct Classifier<F: Float, L> {
    voters: Voters<F>,
    classes: Vec<L>,
}

/// All of a classifier but its labels, which threads therefore need not share.
#[derive(Debug)]
struct Voters<F: Float> {
    index: Index<F>,
    /// Each training row's position in the classes.
    class_of_row: Vec<u32>,
    k: usize,
    weights: Weights,
    tie_break: TieBreak,
}

/// The options that only a [`Classifier`] has. Set them through [`Params`].
#[derive(Clone, Debug)]
pub struct Classification<L> {
    tie_break: TieBreak,
    label: PhantomData<fn() -> L>,
}

/// One query's label, and the probability of each class.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction<L> {
    /// A class with the highest probability.
    pub label: L,
    /// Each class's share of the vote, in the order of [`Classifier::classes`].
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

impl<F: Float, L: Ord + Clone> Params<F, Classification<L>> {
    /// Which class wins a tied vote. By default it is the one with the nearest member.
    pub fn tie_break(mut self, tie_break: TieBreak) -> Self {
        self.task.tie_break = tie_break;
        self
    }

    /// Fits a classifier to a copy of `points`, with one label for each.
    pub fn fit<'a>(
        &self,
        points: impl IntoPoints<'a, F>,
        labels: &[L],
    ) -> Result<Classifier<F, L>> {
        let index = self.index(points, labels.len())?;
        // Inserting one by one is quick for few classes, where collecting would sort every label.
        let mut distinct = BTreeSet::new();
        distinct.extend(labels);
        let classes: Vec<L> = distinct.into_iter().cloned().collect();
        let position = |label| classes.partition_point(|class| class < label) as u32;
        let class_of_row = labels.iter().map(position).collect();
        let (k, weights, tie_break) = (self.k, self.weights, self.task.tie_break);
        Ok(Classifier { voters: Voters { index, class_of_row, k, weights, tie_break }, classes })
    }
}

impl<F: Float, L: Ord + Clone> Classifier<F, L> {
    /// The default options, to change and then fit.
    pub fn params() -> Params<F, Classification<L>> {
        Params::new(Classification { tie_break: TieBreak::default(), label: PhantomData })
    }

    /// The distinct training labels, in order.
    pub fn classes(&self) -> &[L] {
        &self.classes
    }

    /// The index over the training rows.
    pub fn index(&self) -> &Index<F> {
        &self.voters.index
    }

    /// The label of one query.
    pub fn predict(&self, query: &[F]) -> Result<L> {
        let neighbors = self.index().nearest(query, self.voters.k)?;
        Ok(self.classes[self.tally().count(self.voters.ballots(&neighbors), |_, _| {})].clone())
    }

    /// The label of one query and the probability of each class, from one search.
    pub fn predict_proba(&self, query: &[F]) -> Result<Prediction<L>> {
        let neighbors = self.index().nearest(query, self.voters.k)?;
        let mut probabilities = vec![0.0; self.classes.len()];
        let share = |class: usize, share| probabilities[class] = share;
        let winner = self.tally().count(self.voters.ballots(&neighbors), share);
        Ok(Prediction { label: self.classes[winner].clone(), probabilities })
    }

    /// The label of each query, on every core.
    pub fn predict_batch<'q>(&self, queries: impl IntoPoints<'q, F>) -> Result<Vec<L>> {
        let queries = queries.into_points()?;
        let mut winners = vec![0; queries.len()];
        let sink = RowSink::new(&mut winners, 1, self.voters.elect(self.tally()));
        self.index().nearest_into(queries, self.voters.k, sink)?;
        Ok(self.labels(&winners))
    }

    /// The label of each query and the probability of each class, from one search on every core.
    pub fn predict_proba_batch<'q>(
        &self,
        queries: impl IntoPoints<'q, F>,
    ) -> Result<Predictions<L>> {
        let queries = queries.into_points()?;
        let (voters, mut tally, classes) = (&self.voters, self.tally(), self.classes.len());
        let mut winners = vec![0; queries.len()];
        let mut probabilities = zeroed_vec(queries.len(), classes)?;
        let sinks = (
            RowSink::new(&mut winners, 1, voters.elect(self.tally())),
            RowSink::new(&mut probabilities, classes, move |neighbors, row| {
                tally.count(voters.ballots(neighbors), |class, share| row[class] = share);
            }),
        );
        self.index().nearest_into(queries, voters.k, sinks)?;
        Ok(Predictions { labels: self.labels(&winners), probabilities })
    }

    /// The [`accuracy`] of the predictions for `queries`.
    pub fn score<'q>(&self, queries: impl IntoPoints<'q, F>, labels: &[L]) -> Result<f64> {
        accuracy(labels, &self.predict_batch(queries)?)
    }

    fn tally(&self) -> Tally {
        Tally::new(self.classes.len(), self.voters.tie_break)
    }

    fn labels(&self, winners: &[usize]) -> Vec<L> {
        winners.iter().map(|&class| self.classes[class].clone()).collect()
    }
}

impl<F: Float> Voters<F> {
    /// Each neighbour's class and weight.
    fn ballots(&self, neighbors: &[Neighbor<F>]) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.weights.of(neighbors).map(|(row, weight)| (self.class_of_row[row] as usize, weight))
    }

    /// Fills a row of one value with the winning class.
    fn elect(&self, mut tally: Tally) -> impl FnMut(&[Neighbor<F>], &mut [usize]) + Clone + Send {
        move |neighbors, winner| winner[0] = tally.count(self.ballots(neighbors), |_, _| {})
    }
}
