//! `knn cluster`

use std::num::NonZero;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use knn::table::Wanted;

use crate::arguments::IndexArgs;
use crate::records::{Field, Records};
use crate::{messages, progress};

/// Cluster rows by density (DBSCAN). Noise has an empty cluster
#[derive(Args)]
#[command(after_help = "Example:\n  knn cluster points.csv --eps 0.5 --scale standard")]
pub(crate) struct ClusterCommand {
    /// The table
    data: PathBuf,

    /// The distance within which rows are neighbours
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    eps: f64,

    /// The rows within that distance, itself included, that make a row part of a cluster's core
    #[arg(long, value_name = "N", default_value = "5")]
    min_points: NonZero<usize>,

    #[command(flatten)]
    indexing: IndexArgs,
}

impl ClusterCommand {
    pub(super) fn run(self, json: bool) -> Result<()> {
        let wanted = Wanted { k: None, radius: Some(self.eps) };
        let index = self.indexing.build(&self.data, wanted, |rows| rows)?;
        let clusters =
            progress::during("clustering", || index.cluster(self.eps, self.min_points.get()))?;
        let noise = clusters.labels.iter().filter(|label| label.is_none()).count();
        messages::note(format_args!("clusters: {}; rows of noise: {noise}", clusters.count));
        let mut records = Records::new(["row", "cluster"], json);
        index.encoder().id_name().into_iter().for_each(|name| records.name_first(name));
        // The rows that the index left out keep their places, with no cluster.
        let (mut left_out, mut labels) = (index.left_out().peekable(), (0..).zip(clusters.labels));
        for line in 0.. {
            if let Some((row, id)) = left_out.next_if(|&(row, _)| row == line) {
                records.write([
                    id.map_or(Field::count(row), |id| Field::Text(id.into())),
                    Field::Empty,
                ])?;
            } else if let Some((row, label)) = labels.next() {
                let cluster = label.map_or(Field::Empty, |label| Field::Integer(label.into()));
                records.write([Field::stored(index.row_names(), row), cluster])?;
            } else {
                break;
            }
        }
        Ok(records.flush()?)
    }
}
