//! What to make of each column, and reading the table that has them.

use std::path::Path;

use anyhow::Result;
use clap::Args;
use knn::table::{EncodeOptions, ReadOptions, Table};

use super::ReadArgs;
use crate::input;

#[derive(Args)]
#[command(next_help_heading = "Columns (by name, or by number from 1)")]
pub(crate) struct ColumnArgs {
    /// The column to predict [default: for a model, the last]
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,

    /// The column to show for each row, in place of its number
    #[arg(long, value_name = "COLUMN")]
    pub(crate) id: Option<String>,

    /// Columns to leave out
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    ignore: Vec<String>,

    /// The only columns to use
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    features: Vec<String>,

    /// Columns to keep as numbers
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    numbers: Vec<String>,

    /// Columns to keep as categories
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    categories: Vec<String>,

    /// Columns to keep as dates
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    dates: Vec<String>,

    #[command(flatten)]
    pub(crate) reading: ReadArgs,
}

impl ColumnArgs {
    pub(super) fn options(&self) -> EncodeOptions {
        EncodeOptions {
            target: self.target.clone(),
            id: self.id.clone(),
            ignore: self.ignore.clone(),
            features: self.features.clone(),
            numbers: self.numbers.clone(),
            categories: self.categories.clone(),
            dates: self.dates.clone(),
            numbers_only: false,
        }
    }

    /// Whether any argument was given that says which columns are features.
    pub(super) fn choose_features(&self) -> bool {
        let lists = [&self.ignore, &self.features, &self.numbers, &self.categories, &self.dates];
        self.target.is_some() || lists.iter().any(|list| !list.is_empty())
    }

    pub(crate) fn read(&self, data: &Path) -> Result<Table> {
        input::table(data, &self.reading.options(ReadOptions::default(), self.id.as_ref()))
    }
}
