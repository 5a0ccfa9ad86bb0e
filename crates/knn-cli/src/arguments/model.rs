//! The options of a model.

use std::num::NonZero;

use clap::{Args, ValueEnum};
use knn::table::{FitOptions, MetricName, Task};
use knn::{Algorithm, Scaling, Weights};

use super::{Auto, ColumnArgs, auto_or, metric_help, named, scaling};

#[derive(Args)]
#[command(next_help_heading = "Model (auto is the best by leave-one-out on the training rows)")]
pub(crate) struct ModelArgs {
    /// Whether the target holds classes or numbers
    #[arg(long, value_enum, default_value = "auto", ignore_case = true)]
    task: TaskName,

    /// The number of neighbours, or auto
    #[arg(short, value_name = "N", default_value = "auto")]
    k: Auto<NonZero<usize>>,

    #[arg(long, value_name = "NAME", default_value = "euclidean", help = metric_help(&["auto"]))]
    metric: Auto<MetricName>,

    /// uniform, distance, gaussian or auto
    #[arg(long, value_name = "NAME", default_value = "uniform", value_parser = |text: &str| {
        auto_or(text, |text| named(text, [Weights::Uniform, Weights::Distance, Weights::Gaussian]))
    })]
    weights: Auto<Weights>,

    /// none, standard, minmax, robust or auto
    #[arg(long, value_name = "NAME", default_value = "auto", value_parser = |text: &str| auto_or(text, scaling))]
    scale: Auto<Scaling>,

    /// Weigh every class the same, so that a rare one is not outvoted
    #[arg(long)]
    balanced: bool,

    /// auto, brute, kd or ball. It changes speed, never answers
    #[arg(long, value_name = "NAME", default_value = "auto")]
    index: Algorithm,

    /// Seeds splits, folds and samples
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u32,

    #[command(flatten)]
    pub(crate) columns: ColumnArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum TaskName {
    Auto,
    Classify,
    Regress,
}

impl ModelArgs {
    pub(crate) fn options(&self) -> FitOptions {
        FitOptions {
            columns: self.columns.options(),
            task: match self.task {
                TaskName::Auto => None,
                TaskName::Classify => Some(Task::Classify),
                TaskName::Regress => Some(Task::Regress),
            },
            k: self.k.0.map(NonZero::get),
            metric: self.metric.0,
            weights: self.weights.0.clone(),
            scaling: self.scale.0,
            balanced: self.balanced,
            algorithm: self.index,
            seed: self.seed,
        }
    }
}
