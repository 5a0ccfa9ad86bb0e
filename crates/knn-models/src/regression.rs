//! A regressor's own options, and fitting one.

use knn_core::memory::{Array, reserved_vec};
use knn_core::{AnyPoints, Error, Float, IntoPoints, Result};

use crate::base::Base;
use crate::targets::{check_targets, common_length};
use crate::values::Targets;
use crate::{Average, Extent, Params, Radius, Regressor};

/// The options that only a [`Regressor`] has. Set them through [`Params`].
#[derive(Clone, Debug)]
pub struct Regression {
    pub(crate) average: Average,
    fallback: Option<f64>,
}

impl<F: Float> Regressor<F> {
    /// The default options, to change and then fit.
    pub fn params() -> Params<F, Regression> {
        Params::new(Regression { average: Average::Mean, fallback: None })
    }
}

impl<F: Float> Params<F, Regression, Radius> {
    /// The finite value to predict where no training row is within the radius, in place of `None`.
    pub fn fallback(mut self, value: f64) -> Self {
        self.task.fallback = Some(value);
        self
    }
}

impl<F: Float, E: Extent> Params<F, Regression, E> {
    /// How to combine the neighbours' targets. The default is their mean.
    pub fn average(mut self, average: Average) -> Self {
        self.task.average = average;
        self
    }

    /// Fits a regressor to a copy of `points`, with one finite target for each.
    pub fn fit<'a>(
        &self,
        points: impl IntoPoints<'a, F>,
        targets: &[f64],
    ) -> Result<Regressor<F, E>> {
        self.fit_outputs(points, &[targets])
    }

    /// Fits a regressor that predicts several values from one search. Each of `outputs` has a target
    /// for each point.
    pub fn fit_outputs<'a>(
        &self,
        points: impl IntoPoints<'a, F>,
        outputs: &[impl AsRef<[f64]>],
    ) -> Result<Regressor<F, E>> {
        self.fit_on(&points.into_any_points()?, outputs, None)
    }

    /// `base` is that of these options and points, if it has been built already.
    pub(crate) fn fit_on(
        &self,
        points: &AnyPoints,
        outputs: &[impl AsRef<[f64]>],
        base: Option<Base<F>>,
    ) -> Result<Regressor<F, E>> {
        let rows = self.options.kept_rows(points.len(), common_length(outputs)?)?;
        Ok(Regressor {
            targets: self.task.targets(outputs, &rows)?,
            base: base.map_or_else(|| Base::fit(&self.options, self.extent, points, &rows), Ok)?,
            extent: self.extent,
        })
    }
}

impl Regression {
    /// The targets of the training `rows`.
    pub(crate) fn targets(&self, outputs: &[impl AsRef<[f64]>], rows: &[usize]) -> Result<Targets> {
        let Self { average, fallback } = *self;
        check_fallback(fallback)?;
        outputs.iter().try_for_each(|targets| check_targets(targets.as_ref()))?;
        let mut values = reserved_vec(rows.len() * outputs.len())?;
        rows.iter().for_each(|&row| values.extend(outputs.iter().map(|all| all.as_ref()[row])));
        Ok(Targets { values: Array::new(values), outputs: outputs.len(), average, fallback })
    }
}

pub(crate) fn check_fallback(fallback: Option<f64>) -> Result<()> {
    match fallback {
        Some(value) if !value.is_finite() => Err(Error::parameter("the fallback", value, "finite")),
        _ => Ok(()),
    }
}
