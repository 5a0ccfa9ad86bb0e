//! Choosing k, the weights, the scaling and the metric by cross-validation.

mod choice;
mod curve;
mod scorer;
mod validation;

use std::sync::Arc;

use knn_core::memory::TryVec;
use knn_core::{AnyPoints, Error, Float, IntoPoints, Result};
use knn_metrics::Metric;

use crate::base::Base;
use crate::targets::{check_targets, encode};
use crate::{Classification, Classifier, Folds, Params, Regression, Regressor, Scaling, Weights};
pub use choice::{Choice, Trial};
use curve::Curve;
use scorer::{ClassWeighting, LabelScorer, Scorer, ValueScorer};
pub use validation::Validation;
use validation::{Rounds, Sample};

/// By default every k up to this is tried. Beyond it, a curve seldom still rises by much.
pub const USUAL_LARGEST_K: usize = 30;

/// An accuracy over this many rows is within about 0.003, and the gap between two far closer.
const USUAL_MOST_ROWS: usize = 20_000;

/// A search for the best options. It comes from [`Params::tune`].
///
/// One search at the largest k scores every smaller k and every weighting, exactly as refitting
/// would. Only another scaling or metric costs another search.
///
/// ```
/// use knn_models::{Regressor, Weights};
///
/// let points: Vec<_> = (0..40).map(|x| [f64::from(x)]).collect();
/// let targets: Vec<_> = points.iter().map(|[x]| 3.0 * x).collect();
/// let tuning = Regressor::params().tune().ks(1..=10).weights([Weights::Uniform, Weights::Distance]);
/// let choice = tuning.run(&points, &targets)?;
/// assert_eq!((choice.best.k, choice.trials.len()), (2, 20));
/// let model = choice.params.fit(&points, &targets)?;
/// # Ok::<(), knn_models::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Tuning<F: Float, Task> {
    params: Params<F, Task>,
    ks: Vec<usize>,
    /// Whether a k above the number of training rows is left out. If not, it is an error.
    skips_large_ks: bool,
    weights: Vec<Weights>,
    scalings: Vec<Scaling>,
    metrics: Vec<Arc<dyn Metric<F>>>,
    validation: Validation,
    seed: u32,
    most_rows: usize,
    class_weighting: ClassWeighting,
}

impl<F: Float, Task> Params<F, Task> {
    /// Starts a search for the best options. Those that it is not given choices for stay as here.
    pub fn tune(self) -> Tuning<F, Task> {
        Tuning {
            ks: (1..=USUAL_LARGEST_K).collect(),
            skips_large_ks: true,
            weights: vec![self.options.weights.clone()],
            scalings: vec![self.options.scaling],
            metrics: vec![self.options.metric.clone()],
            validation: Validation::LeaveOneOut,
            seed: 0,
            most_rows: USUAL_MOST_ROWS,
            class_weighting: ClassWeighting::Equal,
            params: self,
        }
    }
}

impl<F: Float, Task: Clone> Tuning<F, Task> {
    /// The values of k to try. By default they are 1 to 30, or as many as the rows allow.
    pub fn ks(self, ks: impl IntoIterator<Item = usize>) -> Self {
        let ks = std::collections::BTreeSet::from_iter(ks);
        Self { ks: ks.into_iter().collect(), skips_large_ks: false, ..self }
    }

    /// Like [`ks`](Self::ks), but leaves out any that a training part has too few rows for.
    #[doc(hidden)]
    pub fn ks_that_fit(self, ks: impl IntoIterator<Item = usize>) -> Self {
        Self { skips_large_ks: true, ..self.ks(ks) }
    }

    /// The weightings to try.
    pub fn weights(self, weights: impl IntoIterator<Item = Weights>) -> Self {
        Self { weights: weights.into_iter().collect(), ..self }
    }

    /// The scalings to try. Each is learned from the training part of each split, or once for
    /// leave-one-out.
    pub fn scalings(self, scalings: impl IntoIterator<Item = Scaling>) -> Self {
        Self { scalings: scalings.into_iter().collect(), ..self }
    }

    /// The metrics to try.
    pub fn metrics(self, metrics: impl IntoIterator<Item = Arc<dyn Metric<F>>>) -> Self {
        Self { metrics: metrics.into_iter().collect(), ..self }
    }

    /// Which rows to hold out. The default is each in turn.
    pub fn validation(self, validation: Validation) -> Self {
        Self { validation, ..self }
    }

    /// Seeds the folds and the sample. The default is 0.
    pub fn seed(self, seed: u32) -> Self {
        Self { seed, ..self }
    }

    /// The most rows to score, by default 20,000. Of more, a seeded sample is scored, though every
    /// row can still be a neighbour. [`Choice::rows_scored`] says how many were.
    pub fn most_rows(self, most_rows: usize) -> Self {
        Self { most_rows, ..self }
    }

    fn sample(&self, fewest_in_split: usize) -> Sample {
        Sample { most_rows: self.most_rows, fewest_in_split, seed: self.seed }
    }

    /// Scores every trial. `scorer` takes a split's training and test rows.
    fn choose<R: Scorer>(
        &self,
        points: &AnyPoints,
        rounds: Rounds,
        scorer: impl Fn(&[usize], &[usize]) -> Result<R>,
    ) -> Result<Outcome<F, Task>> {
        let room = rounds.most_neighbors;
        let mut ks = self.ks.clone();
        if self.skips_large_ks {
            // The least stays, so that an error names it if none fits.
            ks.truncate(ks.partition_point(|&k| k <= room).max(1));
        }
        ks.iter().try_for_each(|&k| Error::check_k(k, room))?;
        self.weights.iter().try_for_each(Weights::check)?;
        if ks.len() * self.weights.len() * self.scalings.len() * self.metrics.len() == 0 {
            return Err(Error::parameter("a list of choices", "empty", "at least one long"));
        }
        let curve = Curve { points, ks: &ks, weights: &self.weights };
        let (mut trials, mut best, mut best_base) = (Vec::<Trial>::new(), 0, None);
        for (metric, scaling) in (0..self.metrics.len())
            .flat_map(|metric| self.scalings.iter().map(move |&scaling| (metric, scaling)))
        {
            let options =
                self.params.clone().metric(self.metrics[metric].clone()).scaling(scaling).options;
            let (mut by_split, mut base) = (Vec::new(), None);
            for split in rounds.splits() {
                let split = split?;
                let scorer = scorer(&split.train, &split.test)?;
                let (scores, fitted) =
                    curve.score(&options, &split, rounds.leaves_one_out(), scorer)?;
                by_split.push(scores);
                base = rounds.leaves_one_out().then_some(fitted);
            }
            let first = trials.len();
            for (i, (weights, k)) in curve.settings().enumerate() {
                let scores = by_split.iter().map(|scores| scores[i]).collect();
                trials.push(Trial::new(k, weights, scaling, metric, scores));
                best = if trials[first + i].score > trials[best].score { first + i } else { best };
            }
            best_base = if best >= first { base } else { best_base };
        }
        let best = trials[best].clone();
        let params =
            self.params.clone().k(best.k).weights(best.weights.clone()).scaling(best.scaling);
        let params = params.metric(self.metrics[best.metric].clone());
        let base = best_base.map(|base| Base { weights: best.weights.clone(), ..base });
        Ok((
            Choice { params, best, trials, rows_scored: rounds.rows_scored, rows: rounds.rows },
            base,
        ))
    }
}

/// A choice, and the index of its best options over all the rows, if one was built on the way.
type Outcome<F, Task> = (Choice<F, Task>, Option<Base<F>>);

impl<F: Float, L: Ord + Clone> Tuning<F, Classification<L>> {
    /// Scores by [`balanced_accuracy`](crate::balanced_accuracy) in place of accuracy.
    pub fn by_balanced_accuracy(self) -> Self {
        Self { class_weighting: ClassWeighting::Balanced, ..self }
    }

    /// Scores by accuracy in which each row counts as much as its class's weight.
    #[doc(hidden)]
    pub fn by_weighted_accuracy(self) -> Self {
        Self { class_weighting: ClassWeighting::ClassWeight, ..self }
    }

    /// Scores each combination by its accuracy.
    pub fn run<'a>(
        &self,
        points: impl IntoPoints<'a, F>,
        labels: &[L],
    ) -> Result<Choice<F, Classification<L>>> {
        Ok(self.by_labels(&points.into_any_points()?, labels)?.0)
    }

    /// [`run`](Self::run), and then fits the best. After leave-one-out that builds no further index.
    #[allow(clippy::type_complexity, reason = "a model and a choice")]
    pub fn fit<'a>(
        &self,
        points: impl IntoPoints<'a, F>,
        labels: &[L],
    ) -> Result<(Classifier<F, L>, Choice<F, Classification<L>>)> {
        let points = points.into_any_points()?;
        let (choice, base) = self.by_labels(&points, labels)?;
        Ok((choice.params.fit_on(&points, &[labels], base)?, choice))
    }

    fn by_labels(&self, points: &AnyPoints, labels: &[L]) -> Result<Outcome<F, Classification<L>>> {
        let Params { options, task, .. } = &self.params;
        let kept = options.kept_rows(points.len(), labels.len())?;
        task.class_weights.check(&[labels])?;
        let (classes, codes) = encode(labels.iter())?;
        let codes_of = |rows: &[usize]| rows.iter().map(|&row| codes[row]).try_vec();
        let folds = |count| Folds::stratified(&codes_of(&kept)?, count, self.seed);
        let rounds = self.validation.rounds(&kept, points.len(), folds, self.sample(1))?;
        self.choose(points, rounds, |train, test| {
            let voters = task.voters(options, &classes, codes_of(train)?, train);
            Ok(LabelScorer::new(voters, codes_of(test)?, self.class_weighting))
        })
    }
}

impl<F: Float> Tuning<F, Regression> {
    /// Scores each combination by its R².
    pub fn run<'a>(
        &self,
        points: impl IntoPoints<'a, F>,
        targets: &[f64],
    ) -> Result<Choice<F, Regression>> {
        Ok(self.by_values(&points.into_any_points()?, targets)?.0)
    }

    /// [`run`](Self::run), and then fits the best. After leave-one-out that builds no further index.
    pub fn fit<'a>(
        &self,
        points: impl IntoPoints<'a, F>,
        targets: &[f64],
    ) -> Result<(Regressor<F>, Choice<F, Regression>)> {
        let points = points.into_any_points()?;
        let (choice, base) = self.by_values(&points, targets)?;
        Ok((choice.params.fit_on(&points, &[targets], base)?, choice))
    }

    fn by_values(&self, points: &AnyPoints, targets: &[f64]) -> Result<Outcome<F, Regression>> {
        check_targets(targets)?;
        let kept = self.params.options.kept_rows(points.len(), targets.len())?;
        let targets_of = |rows: &[usize]| rows.iter().map(|&row| targets[row]).try_vec();
        let folds = |count| Folds::shuffled(kept.len(), count, self.seed);
        let rounds = self.validation.rounds(&kept, points.len(), folds, self.sample(2))?;
        self.choose(points, rounds, |train, test| {
            Ok(ValueScorer::new(self.params.task.average, targets_of(train)?, targets_of(test)?))
        })
    }
}
