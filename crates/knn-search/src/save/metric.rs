//! The metric in a file.

use knn_core::{Error, FileFault, Float, Result};
use knn_file::{Reader, Writer};
use knn_metrics::space::Space;
use knn_metrics::{BuiltinMetric, Haversine, Mahalanobis, Minkowski, WeightedMinkowski};

const OWN: &str = "own";

pub(super) fn name(space: &Space) -> &'static str {
    space.builtin_metric().map_or(OWN, BuiltinMetric::name)
}

pub(super) fn write<'a>(space: &'a Space, file: &mut Writer<'a>) {
    match space.builtin_metric() {
        Some(BuiltinMetric::Minkowski(metric)) => file.record("minkowski p", metric.p()),
        Some(BuiltinMetric::WeightedMinkowski(metric)) => {
            file.record("minkowski p", metric.p());
            file.array("minkowski weights", metric.weights());
        }
        Some(BuiltinMetric::Haversine(metric)) => file.record("haversine units", metric.units()),
        Some(BuiltinMetric::Mahalanobis(metric)) => {
            let (mean, factor) = metric.whitening();
            file.array("mahalanobis mean", mean);
            file.array("mahalanobis factor", factor);
        }
        Some(plain) => debug_assert!(BuiltinMetric::PLAIN.contains(plain)),
        None => {}
    }
}

pub(super) fn read<F: Float>(file: &mut Reader) -> Result<Space> {
    let summary = file.contents().index.clone();
    Error::check_sound(summary.columns <= u32::MAX as usize, "it has too many columns")?;
    let saved = (summary.metric != OWN)
        .then(|| Space::builtin(read_builtin(&summary.metric, file)?, summary.columns))
        .transpose()?;
    let wrong = || FileFault::WrongFunction { what: "metric" }.into();
    match (saved, file.own_metric::<F>()?) {
        (Some(saved), None) => Ok(saved),
        (None, None) => {
            let (what, remedy) = ("metric", "SavedFile::with_metric");
            Err(FileFault::NeedsFunction { what, remedy }.into())
        }
        // One opaque metric may stand in for another, since the saved distances will check it.
        (saved, Some(given)) if saved.as_ref().is_none_or(Space::is_opaque) => {
            Space::new(given, summary.columns).ok().filter(Space::is_opaque).ok_or_else(wrong)
        }
        (_, Some(_)) => Err(wrong()),
    }
}

fn read_builtin(name: &str, file: &mut Reader) -> Result<BuiltinMetric> {
    Ok(match name {
        "minkowski" => BuiltinMetric::Minkowski(Minkowski::new(file.record("minkowski p")?)?),
        "weighted minkowski" => {
            let (p, weights) = (file.record("minkowski p")?, file.array("minkowski weights")?);
            BuiltinMetric::WeightedMinkowski(WeightedMinkowski::new(p, &weights)?)
        }
        "haversine" => {
            let (degrees, radius) = file.record("haversine units")?;
            let units = if degrees { Haversine::EARTH_KM } else { Haversine::UNIT_SPHERE };
            BuiltinMetric::Haversine(units.with_radius(radius)?)
        }
        "mahalanobis" => {
            let (mean, factor) =
                (file.array("mahalanobis mean")?, file.array("mahalanobis factor")?);
            BuiltinMetric::Mahalanobis(Mahalanobis::from_whitening(&mean, &factor)?)
        }
        _ => BuiltinMetric::plain(name)
            .ok_or_else(|| FileFault::Unknown { what: format!("the metric {name:?}") })?,
    })
}
