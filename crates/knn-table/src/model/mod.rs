//! Models and indexes that take tables: each carries the encoder of its training table.

mod choose;
mod compact;
mod compare;
mod evaluate;
mod explain;
mod index;
mod metric;
mod options;
mod plane;
mod rows;
mod saving;
mod search;
mod settings;
mod shuffle;
mod targets;
mod trained;
mod training;

pub use compare::Timing;
pub use evaluate::{Evaluation, Holdout, Scores, evaluate};
pub use explain::{Difference, Influence, Reasons};
pub use index::TableIndex;
pub use knn_metrics::MetricName;
#[doc(inline)]
pub use knn_models::any::Values;
pub use options::{FitOptions, IndexOptions};
pub use plane::Plane;
pub use rows::RowNames;
pub use search::Wanted;
pub use settings::Settings;
pub use trained::{Predicted, TableModel};
pub use training::{Choices, Fit};
