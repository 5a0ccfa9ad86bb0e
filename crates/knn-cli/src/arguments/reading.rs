//! Overrides for each guess made in reading a table.

use clap::Args;
use knn::table::{BadRows, DateOrder, Decimal, Quotes, ReadOptions, Separator};

#[derive(Args)]
#[command(next_help_heading = "Reading (each is guessed unless given)")]
pub(crate) struct ReadArgs {
    /// comma, semicolon, bar, tab, tabs or spaces
    #[arg(long, value_name = "NAME")]
    separator: Option<Separator>,

    /// How a quote inside quotes is written: double or backslash. With none, quotes are text
    #[arg(long, value_name = "NAME")]
    quotes: Option<Quotes>,

    /// The decimal mark: point or comma
    #[arg(long, value_name = "MARK")]
    decimal: Option<Decimal>,

    /// Whether 01/02/2024 has the day first: dmy or mdy
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,

    /// The first row names the columns
    #[arg(long, conflicts_with = "no_header")]
    header: bool,

    /// The first row is data
    #[arg(long)]
    no_header: bool,

    /// The lines above the table
    #[arg(long, value_name = "N")]
    skip: Option<u64>,

    /// The row below the header is data, though it seems to give units
    #[arg(long)]
    no_units: bool,

    /// The last row is data, though it seems to give totals
    #[arg(long)]
    no_totals: bool,

    /// Rows that start with # are data
    #[arg(long)]
    no_comments: bool,

    /// Leave out rows that cannot be read or have a bad cell. They get an empty prediction
    #[arg(long)]
    skip_bad_rows: bool,

    /// Short rows end in gaps
    #[arg(long)]
    ragged: bool,

    /// The encoding of text, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,

    /// A workbook's sheet, by name or number
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,

    /// One more value that marks a gap, such as -999. It may be repeated
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    missing: Vec<String>,

    /// Columns whose cells stay as they were typed, so that NA is no gap and 1.0 is not 1
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    verbatim: Vec<String>,
}

impl ReadArgs {
    /// Applies these arguments on top of the `usual` options. The column `id` keeps its spelling.
    pub(crate) fn options(&self, mut usual: ReadOptions, id: Option<&String>) -> ReadOptions {
        usual.missing.extend(self.missing.iter().cloned());
        usual.verbatim.extend(self.verbatim.iter().chain(id).cloned());
        ReadOptions {
            separator: self.separator,
            quotes: self.quotes,
            decimal: self.decimal,
            date_order: self.date_order,
            header: (self.header || self.no_header).then_some(self.header),
            skip: self.skip,
            no_units: self.no_units,
            no_totals: self.no_totals,
            no_comments: self.no_comments,
            bad_rows: if self.skip_bad_rows { BadRows::Skip } else { BadRows::RefuseOnUse },
            ragged: self.ragged,
            encoding: self.encoding.clone(),
            sheet: self.sheet.clone(),
            ..usual
        }
    }
}
