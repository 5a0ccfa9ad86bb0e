//! The options that a model was fitted with.

use knn_models::{Loaded, Scaler, Scaling, Weights};

/// The options that a model was fitted with. It has either `k` or `radius`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the option of that name")]
pub struct Settings {
    pub k: Option<usize>,
    pub radius: Option<f64>,
    pub weights: Weights,
    pub scaling: Scaling,
}

impl Settings {
    pub(super) fn of(model: &Loaded<f64>) -> Self {
        Self {
            k: model.k(),
            radius: model.radius(),
            weights: model.weights().cloned().unwrap_or_default(),
            scaling: model.training_set().scaler.map(Scaler::scaling).unwrap_or_default(),
        }
    }
}
