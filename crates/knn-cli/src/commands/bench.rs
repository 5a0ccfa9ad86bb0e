//! `knn bench`

use std::num::NonZero;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use knn::table::{TableIndex, Wanted};

use crate::arguments::IndexArgs;
use crate::records::{Field, Records};
use crate::{input, progress};

/// Time each kind of index on your data, and show which one `auto` picks
#[derive(Args)]
#[command(after_help = "Example:\n  knn bench points.npy queries.npy -k 10")]
pub(crate) struct BenchCommand {
    /// The table
    data: PathBuf,

    /// A table of queries. The time for over 5,000 is scaled up from a sample [default: each row]
    queries: Option<PathBuf>,

    /// The number of neighbours, or with --radius the most [default: 5]
    #[arg(short, value_name = "N")]
    k: Option<NonZero<usize>>,

    /// Every neighbour up to this distance
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    radius: Option<f64>,

    #[command(flatten)]
    indexing: IndexArgs,
}

impl BenchCommand {
    pub(super) fn run(self, json: bool) -> Result<()> {
        let table = self.indexing.columns.read(&self.data)?;
        let queries = self
            .queries
            .as_ref()
            .map(|queries| input::table(queries, &table.read_options()))
            .transpose()?;
        let usual = self.radius.is_none().then_some(table.len().min(5));
        let wanted = Wanted { k: self.k.map(NonZero::get).or(usual), radius: self.radius };
        let compare =
            || TableIndex::compare(&table, queries.as_ref(), &self.indexing.options(), wanted);
        let mut records =
            Records::new(["index", "build_ms", "query_ms", "memory_bytes", "auto"], json);
        for timing in progress::during("timing", compare)? {
            let [build, queries] =
                [timing.build, timing.queries].map(|time| time.as_micros() as f64 / 1e3);
            records.write([
                Field::Text(timing.algorithm.to_string().into()),
                Field::Number(build),
                Field::Number(queries),
                Field::count(timing.bytes),
                Field::Text(if timing.is_automatic { "yes" } else { "no" }.into()),
            ])?;
        }
        Ok(records.flush()?)
    }
}
