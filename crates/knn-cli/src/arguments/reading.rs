//! Overrides for each guess made in reading a table.

use clap::Args;
use knn::table::{DateOrder, Decimal, ReadOptions, Separator};

#[derive(Args)]
#[command(next_help_heading = "Reading (each is guessed unless given)")]
pub(crate) struct Reading {
    /// comma, semicolon, bar, tab, tabs or spaces
    #[arg(long, value_name = "NAME")]
    separator: Option<Separator>,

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
}

impl Reading {
    /// These on top of `usual`. The column `id` keeps its spelling.
    pub(crate) fn options(&self, mut usual: ReadOptions, id: Option<&String>) -> ReadOptions {
        usual.missing.extend(self.missing.iter().cloned());
        usual.verbatim.extend(id.cloned());
        ReadOptions {
            separator: self.separator,
            decimal: self.decimal,
            date_order: self.date_order,
            header: (self.header || self.no_header).then_some(self.header),
            skip: self.skip,
            ragged: self.ragged,
            encoding: self.encoding.clone(),
            sheet: self.sheet.clone(),
            ..usual
        }
    }
}
