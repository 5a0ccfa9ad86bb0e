//! Tells the title, the header and the data apart in a file's first rows.

use super::first_rows::{CellCounts, FirstRows};
use super::{header, title};
use crate::spelling::{CellKind, gap, unit};
use crate::text::split::{SampleRow, is_comment};
use crate::{Note, Problem, ReadOptions, Result, Separator};

/// Fewer numbers than this are too often in rising order by chance.
const FEWEST_RISING: usize = 5;

pub(crate) struct TableLayout {
    /// One for each column. They are empty where there is no header.
    pub(crate) names: Vec<String>,
    pub(crate) has_header: bool,
    /// The place of the first row of data.
    pub(crate) first_data: usize,
    pub(crate) notes: Vec<Note>,
}

impl TableLayout {
    /// `rows` is not empty.
    pub(crate) fn guess(
        rows: &[SampleRow<'_>],
        separator: Separator,
        options: &ReadOptions,
    ) -> Result<Self> {
        let sample = FirstRows::new(rows);
        let precedent = options.precedent.as_ref();
        let mut top = if options.skip.is_some() { 0 } else { title::height(&sample) };
        let has_header = (options.header.or_else(|| header::guess(&sample, top, precedent)))
            .ok_or_else(|| Problem::AmbiguousHeader.on_line(rows[top].line))?;
        if !has_header && precedent.is_some() {
            // A query row that ends in gaps can look like a title, so take such rows back as data.
            let is_query =
                |row: &SampleRow<'_>| row.cells.len() == sample.width && !is_comment(&row.cells);
            top -= rows[..top].iter().rev().take_while(|row| is_query(row)).count();
        }

        let (mut notes, line) = (Vec::new(), rows[top].line);
        notes.extend((top > 0).then_some(Note::Title { line }));
        match (options.header, has_header, sample.count_cells(&rows[top])) {
            (None, false, _) => notes.push(Note::NoHeader),
            (None, true, CellCounts { values: 1.., words: 0, .. }) => {
                notes.push(Note::NumbersAsHeader { line })
            }
            _ => {}
        }
        let mut first_data = top + usize::from(has_header);
        if has_header && !options.no_units && gives_units(&sample, first_data, &options.missing) {
            notes.push(Note::Units { line: rows[first_data].line });
            first_data += 1;
        }

        // A separator that ends every row makes no column.
        let usual = rows[first_data..].iter().filter(|row| row.cells.len() == sample.width);
        let mut width = usual.map(SampleRow::filled_width).max().unwrap_or(0);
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
            // In a few rows of queries, the last feature may be a gap every time. It is still a
            // column.
            width = width.max(sample.width.min(precedent.names.len().saturating_sub(1)));
        }
        names.resize(width.max(names.len()), String::new());
        Ok(Self { names, has_header, first_data, notes })
    }
}

/// Whether the row at `place` has units above the columns of numbers, and is no row of data.
fn gives_units(sample: &FirstRows<'_>, place: usize, missing: &[String]) -> bool {
    let Some((row, below)) = sample.rows[place..].split_first() else { return false };
    let CellCounts { values: 0, words, .. } = sample.count_cells(row) else { return false };
    // A single word is more likely a bad cell than a unit, unless the row holds nothing but units.
    let are_units = || row.cells.iter().all(|cell| gap::among_values(cell) || unit::is_unit(cell));
    (words > 1 || words == 1 && are_units())
        && !row.cells.iter().any(|cell| missing.iter().any(|gap| gap == cell))
        && !header::comes_again(row, below)
}

/// Whether the first column holds row names. If it does not, the extra cell in each row probably
/// comes from a comma inside a number.
fn have_row_names(rows: &[SampleRow<'_>]) -> bool {
    let cells = |place: usize| rows.iter().filter_map(move |row| row.cells.get(place));
    let numbers: Option<Vec<u64>> = cells(0).map(|cell| cell.parse().ok()).collect();
    let holds_thousands = |place| {
        cells(place).all(|cell| cell.len() == 3 && cell.bytes().all(|byte| byte.is_ascii_digit()))
    };
    rows.iter().all(|row| row.starts_with_quote)
        || cells(0).all(|cell| CellKind::of(cell) == CellKind::Word)
        || numbers.is_some_and(|numbers| {
            numbers.iter().copied().eq(1..=numbers.len() as u64)
                || numbers.len() >= FEWEST_RISING
                    && numbers.is_sorted_by(|a, b| a < b)
                    && !(1..rows[0].cells.len()).any(holds_thousands)
        })
}
