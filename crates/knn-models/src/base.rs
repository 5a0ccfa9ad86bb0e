//! What every fitted model has: its training rows, scaled and indexed, and how they are weighed.

use bytemuck::Zeroable;
use knn_core::memory::{Array, TryVec, zeroed_vec};
use knn_core::{AnyPoints, Error, Float, Result};
use knn_index::{Algorithm, Hints, Index, Neighbor, Request, RowSink, Search};

use crate::extent::Size;
use crate::neighborhoods::{NeighborSource, Neighborhoods};
use crate::params::Options;
use crate::training_set::{Queries, TrainingSet};
use crate::weights::{Weighting, check_factor};
use crate::{Extent, Influence, Scaler, Scaling, Weights};

#[derive(Debug)]
pub(crate) struct Base<F: Float> {
    pub(crate) index: Index<F>,
    /// The same index. Searches go through this one, so that no weight rests on a rounded distance.
    pub(crate) index_in_f64: Index<f64>,
    pub(crate) scaler: Option<Scaler>,
    pub(crate) weights: Weights,
    /// The weight of each row of the index.
    pub(crate) sample_weights: Option<Array<f64>>,
    /// The user's row for each row of the index, if some were dropped.
    pub(crate) training_rows: Option<Array<u32>>,
    pub(crate) feature_names: Option<Vec<String>>,
}

impl<F: Float> Options<F> {
    /// Checks that there is a target and a weight for each of `points`, and returns the rows that
    /// are not dropped.
    pub(crate) fn kept_rows(&self, points: usize, targets: usize) -> Result<Vec<usize>> {
        Error::check_length("targets, one for each row", points, targets)?;
        let mut rows = (0..points).try_vec()?;
        if let Some(weights) = self.sample_weights.checked(points)? {
            rows.retain(|&row| weights[row] != 0.0);
            rows.iter().try_for_each(|&row| check_factor("a sample weight", weights[row]))?;
            if rows.is_empty() && points > 0 {
                return Err(Error::parameter(
                    "every sample weight",
                    "zero",
                    "above 0 for some row",
                ));
            }
        }
        if rows.is_empty() { Err(Error::NoPoints) } else { Ok(rows) }
    }

    fn index(
        &self,
        points: &AnyPoints,
        algorithm: Algorithm,
    ) -> Result<(Index<F>, Option<Scaler>)> {
        self.scaling.check_metric(&*self.metric)?;
        if self.scaling == Scaling::None {
            return Ok((Index::of_any(points, self.metric.clone(), algorithm)?, None));
        }
        let points = points.view().converted::<F>()?;
        let scaler = Scaler::fit(&points, self.scaling)?.except(&self.unscaled_columns)?;
        let scaled = scaler.scale::<F, F>(&points)?;
        drop(points);
        Ok((Index::with_algorithm(scaled, self.metric.clone(), algorithm)?, Some(scaler)))
    }
}

impl<F: Float> Base<F> {
    /// Fits to the `rows` of `points`, in that order.
    pub(crate) fn fit(
        options: &Options<F>,
        extent: impl Extent,
        points: &AnyPoints,
        rows: &[usize],
    ) -> Result<Self> {
        options.weights.check()?;
        extent.size().check(rows.len())?;
        if let Some(names) = &options.feature_names {
            Error::check_length(
                "feature names, one for each column",
                points.dimension(),
                names.len(),
            )?;
        }
        let all = rows.iter().copied().eq(0..points.len());
        let kept = if all { points.view() } else { points.select(rows)? };
        let algorithm = match (options.algorithm, extent.size()) {
            (Algorithm::Auto(hints), Size::K(k)) => Hints { k: Some(k), ..hints }.into(),
            (Algorithm::Auto(hints), Size::Radius(radius)) => {
                Hints { radius: Some(radius), ..hints }.into()
            }
            (chosen, _) => chosen,
        };
        let (index, scaler) =
            options.index(&kept, algorithm).map_err(|error| error.renumbered(|row| rows[row]))?;
        let pick = |weights: &[f64]| rows.iter().map(|&row| weights[row]).try_vec();
        let sample_weights = options.sample_weights.checked(points.len())?.map(pick).transpose()?;
        let training_rows = (!all).then(|| rows.iter().map(|&row| row as u32).try_vec());
        Ok(Self {
            index_in_f64: index.to_f64(),
            index,
            scaler,
            weights: options.weights.clone(),
            sample_weights: sample_weights.map(Array::new),
            training_rows: training_rows.transpose()?.map(Array::new),
            feature_names: options.feature_names.clone(),
        })
    }

    pub(crate) fn training_set(&self) -> TrainingSet<'_> {
        let (scaler, rows) = (self.scaler.as_ref(), self.training_rows.as_deref());
        TrainingSet { index: &self.index_in_f64, scaler, rows }
    }

    pub(crate) fn weighting<'a>(&'a self, scheme: &'a Weights) -> Weighting<'a> {
        Weighting { scheme, sample_weights: self.sample_weights.as_deref() }
    }

    /// The neighbourhoods that the model was fitted for.
    pub(crate) fn neighborhoods<'a>(
        &'a self,
        queries: Queries<'a>,
        extent: impl Extent,
    ) -> Neighborhoods<'a> {
        let source =
            NeighborSource::Search(self.training_set(), queries, extent.size().request::<F>());
        self.neighborhoods_from(source, &self.weights)
    }

    pub(crate) fn neighborhoods_from<'a>(
        &'a self,
        source: NeighborSource<'a>,
        scheme: &'a Weights,
    ) -> Neighborhoods<'a> {
        Neighborhoods { source, weighting: self.weighting(scheme), training_rows: self.index.len() }
    }

    /// The neighbours of the user's `query`, and their weights.
    pub(crate) fn consult(
        &self,
        query: &[F],
        request: Request<f64>,
    ) -> Result<(Vec<Neighbor<f64>>, Vec<f64>)> {
        Error::check_width(self.index.dimension(), query.len())?;
        let query = self.training_set().scaled(AnyPoints::new(query, query.len())?)?;
        let neighbors = self.index_in_f64.find(query.converted()?.values(), request)?;
        let mut weights = Vec::new();
        self.weighting(&self.weights).weigh(&neighbors, &mut weights)?;
        Ok((neighbors, weights))
    }

    /// Whether every query has k neighbours that all count the same.
    pub(crate) fn is_plain<E: Extent>(&self, _: E) -> bool {
        !E::IS_RADIUS && self.weights == Weights::Uniform && self.sample_weights.is_none()
    }

    /// One value from the neighbours of each of the user's `queries`, by the shortest way.
    pub(crate) fn each<T: Zeroable + Send>(
        &self,
        queries: AnyPoints,
        extent: impl Extent,
        mut value: impl FnMut(&[Neighbor<f64>]) -> T + Clone + Send,
    ) -> Result<Vec<T>> {
        let mut values = zeroed_vec(queries.len(), 1)?;
        let sink = RowSink::new(&mut values, 1, move |neighbors, row| row[0] = value(neighbors));
        self.index_in_f64.find_into(
            self.training_set().scaled(queries)?,
            extent.size().request::<F>(),
            sink,
        )?;
        Ok(values)
    }

    /// Each of `neighbors`, with its share of `weights` and the `target` of its row in the index.
    pub(crate) fn influences<T>(
        &self,
        neighbors: &[Neighbor<f64>],
        weights: &[f64],
        target: impl Fn(usize) -> T,
    ) -> Result<Vec<Influence<T>>> {
        let total: f64 = weights.iter().sum();
        let influence = |(&Neighbor { row, distance }, weight): (&Neighbor<f64>, &f64)| Influence {
            row: self.training_set().user_row(row),
            distance,
            weight: weight / total,
            target: target(row as usize),
        };
        neighbors.iter().zip(weights).map(influence).try_vec()
    }
}

/// An error unless a model of so many `outputs` suits a method that gives one.
pub(crate) fn check_one_output(outputs: usize) -> Result<()> {
    match outputs {
        1 => Ok(()),
        _ => Err(Error::parameter(
            "the number of outputs",
            outputs,
            "1 here: Python, and `predict_outputs` in Rust, give several",
        )),
    }
}

/// The methods that tell about any fitted model, from its field `base`.
macro_rules! base_accessors {
    () => {
        /// The index over the training rows, after scaling.
        pub fn index(&self) -> &knn_index::Index<F> {
            &self.base.index
        }

        /// The training row that each row of the index is, if some of weight 0 were dropped, or
        /// if the model was fitted to a table, whose rows are shuffled.
        pub fn training_rows(&self) -> Option<&[u32]> {
            self.base.training_rows.as_deref()
        }

        /// The scaling that it learned, if it has any.
        pub fn scaler(&self) -> Option<&$crate::Scaler> {
            self.base.scaler.as_ref()
        }

        /// Which neighbours it consults.
        pub fn extent(&self) -> E {
            self.extent
        }

        /// How it weighs neighbours.
        pub fn weights(&self) -> &$crate::Weights {
            &self.base.weights
        }

        /// The names of the columns, if it was given any.
        pub fn feature_names(&self) -> Option<&[String]> {
            self.base.feature_names.as_deref()
        }
    };
}
pub(crate) use base_accessors;
