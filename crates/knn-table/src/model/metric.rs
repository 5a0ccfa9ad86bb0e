//! What a metric asks of a table's columns.

use knn_metrics::MetricName;
use knn_read::spelling::compass;

use crate::{Encoder, Problem};

/// Checks that the columns suit the metric, and puts them in its order.
pub(super) fn arrange_for(metric: MetricName, encoder: &mut Encoder) -> Result<(), Problem> {
    if metric == MetricName::Haversine {
        let columns: Vec<_> =
            encoder.coordinates().iter().map(|(name, _)| name.to_string()).collect();
        match &columns[..] {
            [first, second] if first != second => {
                encoder.is_place = true;
                if compass::are_reversed(first, second) {
                    encoder.reverse();
                }
            }
            _ => return Err(Problem::NotAPlace(columns)),
        }
    }
    Ok(())
}
