//! Tells the title, the header and the data apart in a file's first rows.

use std::borrow::Cow;

use super::sample::{Census, Sample};
use super::split::Row;
use super::{header, title};
use crate::spelling::Shape;
use crate::{Note, Problem, ReadOptions, Result, Separator};

pub(super) struct Layout {
    /// One for each column. They are empty where there is no header.
    pub(super) names: Vec<String>,
    pub(super) has_header: bool,
    /// The place of the first row of data.
    pub(super) first_data: usize,
    pub(super) notes: Vec<Note>,
}

impl Layout {
    /// `rows` is not empty.
    pub(super) fn guess(
        rows: &[Row<'_>],
        separator: Separator,
        options: &ReadOptions,
    ) -> Result<Self> {
        let sample = Sample::new(rows);
        let top = if options.skip.is_some() { 0 } else { title::height(&sample) };
        let has_header =
            (options.header.or_else(|| header::guess(&sample, top, options.precedent.as_ref())))
                .ok_or_else(|| Problem::AmbiguousHeader.on_line(rows[top].line))?;

        let mut notes = Vec::new();
        notes.extend((top > 0).then(|| Note::Title { line: rows[top].line }));
        notes.extend((!has_header && options.header.is_none()).then_some(Note::NoHeader));
        let mut first_data = top + usize::from(has_header);
        let is_units = |row| matches!(sample.census(row), Census { values: 0, words: 2.., .. });
        if has_header && rows.get(first_data).is_some_and(is_units) {
            notes.push(Note::Units { line: rows[first_data].line });
            first_data += 1;
        }

        // A separator that ends every row makes no column.
        let usual = rows[first_data..].iter().filter(|row| row.cells.len() == sample.width);
        let mut width = usual.map(Row::filled_width).max().unwrap_or(0);
        let mut names = Vec::new();
        if has_header {
            names = sample.names(&rows[top]);
            // R writes no name above its row names.
            if width == rows[top].cells.len() + 1 && width == names.len() + 1 {
                let data = &rows[first_data..];
                if separator == Separator::Comma && !have_row_names(data) {
                    let long = data.iter().find(|row| row.filled_width() == width);
                    let problem = Problem::LongRow { expected: names.len(), found: width };
                    return Err(problem.on_line(long.unwrap_or(&rows[top]).line));
                }
                names.insert(0, String::new());
            }
        } else if let Some(precedent) = &options.precedent {
            // The last feature may be a gap in every one of a few rows.
            width = width.max(sample.width.min(precedent.names.len().saturating_sub(1)));
        }
        names.resize(width.max(names.len()), String::new());
        Ok(Self { names, has_header, first_data, notes })
    }
}

/// Whether the first cells are words or 1, 2, 3. If not, a comma may stand between thousands.
fn have_row_names(rows: &[Row<'_>]) -> bool {
    let firsts = rows.iter().filter_map(|row| row.cells.first());
    let is_name = |(cell, number): (&Cow<'_, str>, usize)| {
        Shape::of(cell) == Shape::Word || cell.parse() == Ok(number)
    };
    firsts.zip(1..).all(is_name)
}
