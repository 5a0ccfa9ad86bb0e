//! A model of just two columns, for drawing.

use std::collections::BTreeMap;

use knn_core::Points;

use super::targets::labels_of;
use super::training::{Training, usable_target};
use super::{Fit, FitOptions, MetricName, Values};
use crate::{EncodeOptions, Kind, Problem, Result, Table, Target};

/// A model of two columns, whose points are `[x, y]` in the table's own units.
#[non_exhaustive]
pub struct Plane {
    /// The model, and how it came about.
    pub fit: Fit,
    /// The names of the two columns.
    pub axes: [String; 2],
    /// The training points.
    pub points: Vec<[f64; 2]>,
    /// Their targets.
    pub target: Target,
    /// Whether the model has y first.
    swapped: bool,
}

impl Plane {
    /// Fits to two columns of numbers, each given by name or by number from 1.
    pub fn fit(table: &Table, [x, y]: [&str; 2], options: &FitOptions) -> Result<Self> {
        let axes = [table.column(x)?, table.column(y)?].map(|column| column.name().to_owned());
        let target = Target::column(table, options.columns.target.as_deref())?.name.clone();
        if axes[0] == axes[1] || axes.contains(&target) {
            return Err(table.error(Problem::NotAPlane(target)));
        }
        for axis in axes.iter().filter(|axis| !options.columns.numbers.contains(axis)) {
            if table.column(axis)?.kind() != Kind::Numbers {
                return Err(table.error(Problem::NotAnAxis).in_column(axis));
            }
        }
        let (features, numbers, target) = (axes.to_vec(), axes.to_vec(), Some(target));
        let columns = EncodeOptions { features, numbers, target, ..EncodeOptions::default() };
        let options = FitOptions { columns, ..options.clone() };
        let target = usable_target(table, &options)?;
        let fit = Training::of_all(table, &target, &options)?.fit(&options, target.rows.len())?;
        let encoder = &fit.model.encoder;
        if let Some(empty) = axes.iter().find(|&axis| !encoder.coordinate_names().contains(axis)) {
            return Err(table.error(Problem::NoFeatures).in_column(empty));
        }
        let swapped = encoder.coordinates()[0].0 != axes[0];
        let points = oriented(
            encoder.encode_rows(table, &target.rows)?.points.values().as_chunks().0,
            swapped,
        );
        Ok(Self { fit, axes, points, target, swapped })
    }

    /// The class at each of `points`, as a place in [`Target::classes`]. A regressor gives none.
    pub fn classes_at(&self, points: &[[f64; 2]]) -> knn_core::Result<Vec<usize>> {
        let Values::Labels(labels) = self.predict(points)? else { return Ok(Vec::new()) };
        let places: BTreeMap<_, _> =
            labels_of(self.target.classes()).into_iter().zip(0..).collect();
        Ok(labels.iter().flatten().map(|label| places[label]).collect())
    }

    /// The value at each of `points`. A classifier gives none.
    pub fn values_at(&self, points: &[[f64; 2]]) -> knn_core::Result<Vec<f64>> {
        let Values::Numbers(values) = self.predict(points)? else { return Ok(Vec::new()) };
        Ok(values.into_iter().flatten().collect())
    }

    fn predict(&self, points: &[[f64; 2]]) -> knn_core::Result<Values> {
        let mut points = oriented(points, self.swapped);
        // A picture's margin may reach past a pole.
        if self.fit.choices.metric == MetricName::Haversine {
            points.iter_mut().for_each(|[latitude, _]| *latitude = latitude.clamp(-90.0, 90.0));
        }
        let points = Points::new(points.as_flattened(), 2)?;
        Ok(self.fit.model.loaded.predict(&points, false)?.0)
    }

    /// The places in [`Plane::points`] of the neighbours of `query`, nearest first.
    pub fn neighbors(&self, query: [f64; 2]) -> knn_core::Result<Vec<usize>> {
        let query = oriented(&[query], self.swapped);
        let query = Points::new(&query[0], 2)?;
        let (neighbors, _) = self.fit.model.loaded.explain(&query)?;
        let rows = neighbors.into_iter().map(|near| self.fit.model.names.table_row(near.row));
        Ok(rows.map(|row| self.target.place_of(row as usize)).collect())
    }
}

fn oriented(points: &[[f64; 2]], swapped: bool) -> Vec<[f64; 2]> {
    points.iter().map(|&[a, b]| if swapped { [b, a] } else { [a, b] }).collect()
}
