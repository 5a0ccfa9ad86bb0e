//! scikit-learn's names for the metrics.

use knn_index::metrics::{
    Chebyshev, Cosine, Euclidean, Float, Hamming, Haversine, Manhattan, Metric, Minkowski,
};
use knn_index::{Error, Result};

pub(crate) fn by_name<F: Float>(name: &str, p: f64) -> Result<Box<dyn Metric<F>>> {
    Ok(match name {
        "minkowski" => Box::new(Minkowski::new(p)?),
        "euclidean" | "l2" => Box::new(Euclidean),
        "manhattan" | "l1" | "cityblock" => Box::new(Manhattan),
        "chebyshev" => Box::new(Chebyshev),
        "cosine" => Box::new(Cosine),
        "hamming" => Box::new(Hamming),
        "haversine" => Box::new(Haversine::UNIT_SPHERE),
        _ => {
            let known = "minkowski, euclidean, manhattan, chebyshev, cosine, hamming or haversine";
            return Err(Error::parameter("metric", format_args!("{name:?}"), known));
        }
    })
}
