//! A classifier's own options, and fitting one.

use std::collections::BTreeSet;

use knn_core::memory::{Array, TryVec};
use knn_core::{AnyPoints, Error, Float, IntoPoints, Result};

use crate::base::Base;
use crate::params::Options;
use crate::targets::{common_length, encode};
use crate::voters::Voters;
use crate::weights::check_factor;
use crate::{Classifier, Extent, Params, Radius, TieBreak};

/// The options that only a [`Classifier`] has. Set them through [`Params`].
#[derive(Clone, Debug)]
pub struct Classification<L> {
    pub(crate) tie_break: TieBreak,
    pub(crate) class_weights: ClassWeights<L>,
    fallback: Option<L>,
    keeps_every_class: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum ClassWeights<L> {
    Equal,
    Balanced,
    Given(Vec<(L, f64)>),
}

impl<F: Float, L: Ord + Clone> Classifier<F, L> {
    /// The default options, to change and then fit.
    pub fn params() -> Params<F, Classification<L>> {
        let (tie_break, class_weights) = (TieBreak::default(), ClassWeights::Equal);
        Params::new(Classification {
            tie_break,
            class_weights,
            fallback: None,
            keeps_every_class: false,
        })
    }
}

impl<F: Float, L> Params<F, Classification<L>, Radius> {
    /// The label to predict where no training row is within the radius, in place of `None`.
    pub fn fallback(mut self, label: L) -> Self {
        self.task.fallback = Some(label);
        self
    }
}

impl<F: Float, L: Ord + Clone, E: Extent> Params<F, Classification<L>, E> {
    /// Which class wins a tied vote. By default it is the one with the nearest member.
    pub fn tie_break(mut self, tie_break: TieBreak) -> Self {
        self.task.tie_break = tie_break;
        self
    }

    /// A factor above 0 on the votes of each of these classes. The others have 1.
    pub fn class_weights(mut self, weights: impl IntoIterator<Item = (L, f64)>) -> Self {
        self.task.class_weights = ClassWeights::Given(weights.into_iter().collect());
        self
    }

    /// Weighs each class so that all have the same total, which keeps a rare one from being outvoted.
    pub fn balanced(mut self) -> Self {
        self.task.class_weights = ClassWeights::Balanced;
        self
    }

    /// Keeps a class among the classes though all its rows have a sample weight of 0.
    #[doc(hidden)]
    pub fn keeping_every_class(mut self) -> Self {
        self.task.keeps_every_class = true;
        self
    }

    /// Fits a classifier to a copy of `points`, with one label for each.
    pub fn fit<'a>(
        &self,
        points: impl IntoPoints<'a, F>,
        labels: &[L],
    ) -> Result<Classifier<F, L, E>> {
        self.fit_outputs(points, &[labels])
    }

    /// Fits a classifier that predicts several labels from one search. Each of `outputs` has a label
    /// for each point.
    pub fn fit_outputs<'a>(
        &self,
        points: impl IntoPoints<'a, F>,
        outputs: &[impl AsRef<[L]>],
    ) -> Result<Classifier<F, L, E>> {
        self.fit_on(&points.into_any_points()?, outputs, None)
    }

    /// `base` is that of these options and points, if it has been built already.
    pub(crate) fn fit_on(
        &self,
        points: &AnyPoints,
        outputs: &[impl AsRef<[L]>],
        base: Option<Base<F>>,
    ) -> Result<Classifier<F, L, E>> {
        let rows = self.options.kept_rows(points.len(), common_length(outputs)?)?;
        self.task.class_weights.check(outputs)?;
        let encode = |labels: &[L]| {
            let (classes, codes) = if self.task.keeps_every_class && rows.len() < labels.len() {
                let (classes, codes) = encode(labels.iter())?;
                (classes, rows.iter().map(|&row| codes[row]).try_vec()?)
            } else {
                encode(rows.iter().map(|&row| &labels[row]))?
            };
            let voters = self.task.voters(&self.options, &classes, codes, &rows);
            Ok((classes, voters))
        };
        let (classes, outputs) =
            outputs.iter().map(|labels| encode(labels.as_ref())).collect::<Result<_>>()?;
        Ok(Classifier {
            base: base.map_or_else(|| Base::fit(&self.options, self.extent, points, &rows), Ok)?,
            extent: self.extent,
            outputs,
            classes,
            fallback: self.task.fallback.clone(),
        })
    }
}

impl<L: Ord> Classification<L> {
    /// The votes of the training `rows`, whose positions in `classes` are `codes`.
    pub(crate) fn voters<F: Float>(
        &self,
        options: &Options<F>,
        classes: &[L],
        codes: Vec<u32>,
        rows: &[usize],
    ) -> Voters {
        let mut class_weights = vec![1.0; classes.len()];
        match &self.class_weights {
            ClassWeights::Equal => {}
            ClassWeights::Given(given) => {
                for (label, weight) in given {
                    classes
                        .binary_search(label)
                        .into_iter()
                        .for_each(|class| class_weights[class] = *weight);
                }
            }
            ClassWeights::Balanced => {
                let mut totals = vec![0.0; classes.len()];
                for (&class, &row) in codes.iter().zip(rows) {
                    totals[class as usize] += options.sample_weights.of(row);
                }
                let present = totals.iter().filter(|&&total| total > 0.0).count();
                let even = totals.iter().sum::<f64>() / present as f64;
                let pairs = class_weights.iter_mut().zip(totals).filter(|(_, total)| *total > 0.0);
                pairs.for_each(|(weight, total)| *weight = (even / total).clamp(1e-100, 1e100));
            }
        }
        Voters { class_of_row: Array::new(codes), class_weights, tie_break: self.tie_break }
    }
}

impl<L: Ord> ClassWeights<L> {
    pub(crate) fn check(&self, outputs: &[impl AsRef<[L]>]) -> Result<()> {
        let Self::Given(given) = self else { return Ok(()) };
        // Collecting would copy every label first.
        let mut labels = BTreeSet::new();
        labels.extend(outputs.iter().flat_map(AsRef::as_ref));
        for (position, (label, weight)) in given.iter().enumerate() {
            check_factor("a class weight", *weight)?;
            if !labels.contains(label) {
                let value = format_args!("for no training label (it is number {position}, from 0)");
                return Err(Error::parameter("a class weight", value, "for one of the classes"));
            }
        }
        Ok(())
    }
}
