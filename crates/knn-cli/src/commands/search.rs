//! `knn search`

use std::num::NonZero;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use knn::table::{TableIndex, Wanted};
use knn::{Error, FileFault, Load, Neighbor};

use crate::arguments::{IndexArgs, LoadArgs, ids};
use crate::input;
use crate::progress::Progress;
use crate::records::{Field, Records};

/// Find the neighbours of each query, or of each row
#[derive(Args)]
#[command(
    after_help = "Examples:\n  knn search cities.knn places.csv -k 3\n  knn search points.csv --radius 0.5"
)]
#[command(group = clap::ArgGroup::new("wanted").required(true).multiple(true))]
pub(crate) struct SearchCommand {
    /// An index from `knn index`, Rust or Python, or a table to index now
    #[arg(value_name = "INDEX_OR_DATA")]
    source: PathBuf,

    /// A table of queries [default: each row, with itself left out]
    queries: Option<PathBuf>,

    /// The number of neighbours, or with --radius the most
    #[arg(short, value_name = "N", group = "wanted")]
    k: Option<NonZero<usize>>,

    /// Every neighbour up to this distance
    #[arg(long, value_name = "R", group = "wanted", allow_negative_numbers = true)]
    radius: Option<f64>,

    #[command(flatten)]
    loading: LoadArgs,

    #[command(flatten)]
    indexing: IndexArgs,
}

impl SearchCommand {
    pub(super) fn run(self, json: bool) -> Result<()> {
        let wanted = Wanted { k: self.k.map(NonZero::get), radius: self.radius };
        let (index, is_saved) = self.open(wanted)?;
        let mut records = Records::new(["query", "rank", "neighbor", "distance"], json);
        let mut write = |query: Field, neighbors: &[Neighbor<f64>]| -> Result<()> {
            for (rank, near) in (1..).zip(neighbors) {
                let neighbor = Field::stored(index.row_names(), near.row);
                records.write([
                    query.clone(),
                    Field::count(rank),
                    neighbor,
                    Field::Number(near.distance),
                ])?;
            }
            Ok(())
        };
        if let Some(queries) = &self.queries {
            // If the source is a table, --id names one of its columns, which the queries need not
            // have.
            let columns = &self.indexing.columns;
            let id = columns.id.as_ref().filter(|_| is_saved);
            let options = columns.reading.options(index.encoder().read_options(), id);
            input::batches(queries, &options, index.encoder(), |batch, first, progress| {
                let ids = ids(batch, id, index.encoder())?;
                index.search(batch, wanted, |row, found| {
                    progress.aside(|| write(Field::query(ids, first, row), found))
                })
            })?;
        } else {
            let progress = Progress::new("searching");
            index.search_itself(wanted, |row, found| {
                if row % 4096 == 0 {
                    progress.set(row, index.rows());
                }
                progress.aside(|| write(Field::stored(index.row_names(), row as u32), found))
            })?;
        }
        Ok(records.flush()?)
    }

    /// The index, and whether it was a saved one.
    fn open(&self, wanted: Wanted) -> Result<(TableIndex, bool)> {
        let is_table = |error: &anyhow::Error| {
            matches!(error.downcast_ref(), Some(Error::File { fault: FileFault::Foreign, .. }))
        };
        let saved = self.source.is_file().then(|| self.loading.open(&self.source));
        match saved.filter(|saved| !saved.as_ref().is_err_and(is_table)) {
            None => {
                // The number of queries is unknown until they are read, so estimate it from the
                // sizes of the two files.
                let size = |path: &PathBuf| {
                    Some(path.metadata().ok().filter(|found| found.is_file())?.len() as f64)
                };
                let share = self
                    .queries
                    .as_ref()
                    .and_then(|queries| Some(size(queries)? / size(&self.source)?));
                let queries = |rows| (rows as f64 * share.unwrap_or(1.0)).ceil() as usize;
                Ok((self.indexing.build(&self.source, wanted, queries)?, false))
            }
            Some(saved) => {
                let (index, name) = (TableIndex::from_file(saved?)?, self.source.display());
                ensure!(
                    !self.indexing.change_answers()
                        && (self.queries.is_some() || self.indexing.columns.id.is_none()),
                    "{name}: a saved index keeps its own metric, scale, columns and ids: give them to `knn index`"
                );
                Ok((index, true))
            }
        }
    }
}
