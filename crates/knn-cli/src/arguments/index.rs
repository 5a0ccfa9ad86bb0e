//! The options of an index.

use std::path::Path;

use anyhow::Result;
use clap::Args;
use knn::table::{IndexOptions, MetricName, TableIndex, Wanted};
use knn::{Algorithm, Scaling};

use super::{ColumnArgs, metric_help, scaling};
use crate::{messages, progress};

#[derive(Args)]
#[command(next_help_heading = "Index (over every column of numbers)")]
pub(crate) struct IndexArgs {
    #[arg(long, value_name = "NAME", help = metric_help(&[]) + " [default: euclidean]")]
    metric: Option<MetricName>,

    /// none, standard, minmax or robust [default: none]
    #[arg(long, value_name = "NAME", value_parser = scaling)]
    scale: Option<Scaling>,

    /// auto, brute, kd or ball. It changes speed, never answers
    #[arg(long, value_name = "NAME", default_value = "auto")]
    index: Algorithm,

    #[command(flatten)]
    pub(crate) columns: ColumnArgs,
}

impl IndexArgs {
    pub(crate) fn options(&self) -> IndexOptions {
        let (metric, scaling) = (self.metric.unwrap_or_default(), self.scale.unwrap_or_default());
        IndexOptions { columns: self.columns.options(), metric, scaling, algorithm: self.index }
    }

    /// Whether any argument was given that would change the answers of an index.
    pub(crate) fn change_answers(&self) -> bool {
        self.metric.is_some() || self.scale.is_some() || self.columns.choose_features()
    }

    /// Reads and indexes `data`. `queries` estimates the number of queries from the number of rows.
    pub(crate) fn build(
        &self,
        data: &Path,
        wanted: Wanted,
        queries: impl FnOnce(usize) -> usize,
    ) -> Result<TableIndex> {
        let (table, mut options) = (self.columns.read(data)?, self.options());
        if let Algorithm::Auto(_) = options.algorithm {
            options.algorithm = wanted.hints(queries(table.len())).into();
        }
        let index = progress::during("indexing", || TableIndex::new(table, &options))?;
        messages::notes(index.notes());
        Ok(index)
    }
}
