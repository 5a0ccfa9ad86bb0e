//! Tells the title, the header and the data apart in a file's first rows.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::HashSet;

use super::split::{Row, is_comment, usual_width};
use crate::spelling::Shape;
use crate::spelling::name::Finder;
use crate::{Note, Problem, ReadOptions, Result};

/// Rows that vote on what a column holds.
const VOTING_ROWS: usize = 25;

pub(super) struct Layout {
    /// One for each column. They are empty where there is no header.
    pub(super) names: Vec<String>,
    pub(super) has_header: bool,
    /// The place of the first row of data.
    pub(super) first_data: usize,
    pub(super) notes: Vec<Note>,
}

/// The first rows of a file, and what the later of them show of the data.
struct Sample<'a> {
    rows: &'a [Row<'a>],
    /// The cells in most rows.
    width: usize,
    /// The same, less the cells at the end that most rows leave empty.
    filled_width: usize,
    /// For each column, `Number` or `Date` if that is what it mostly holds.
    shapes: Vec<Option<Shape>>,
}

impl Layout {
    /// `rows` is not empty.
    pub(super) fn guess(rows: &[Row<'_>], options: &ReadOptions) -> Result<Self> {
        let sample = Sample::new(rows);
        let top = if options.skip.is_some() { 0 } else { sample.top() };
        let has_header = (options.header.or_else(|| sample.is_header(top, options)))
            .ok_or_else(|| Problem::AmbiguousHeader.on_line(rows[top].line))?;

        let mut notes = Vec::new();
        notes.extend((top > 0).then(|| Note::Title { line: rows[top].line }));
        notes.extend((!has_header && options.header.is_none()).then_some(Note::NoHeader));
        let mut first_data = top + usize::from(has_header);
        if has_header
            && rows.get(first_data).is_some_and(|row| matches!(sample.count(row), (0, 2..)))
        {
            notes.push(Note::Units { line: rows[first_data].line });
            first_data += 1;
        }

        // A separator that ends every row makes no column.
        let usual = rows[first_data..].iter().filter(|row| row.cells.len() == sample.width);
        let mut width = usual.map(filled_width).max().unwrap_or(0);
        let mut names = Vec::new();
        if has_header {
            names = sample.names(&rows[top]);
            // R writes no name above its row names.
            if width == rows[top].cells.len() + 1 && width == names.len() + 1 {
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

impl<'a> Sample<'a> {
    fn new(rows: &'a [Row<'a>]) -> Self {
        let width = usual_width(rows);
        let later = &rows[rows.len() / 2..];
        let shape = |place: usize| {
            let shapes =
                later.iter().filter_map(|row| row.cells.get(place)).map(|cell| Shape::of(cell));
            let votes: Vec<_> =
                shapes.filter(|&shape| shape != Shape::Gap).take(VOTING_ROWS).collect();
            let wins = |shape: &Shape| {
                2 * votes.iter().filter(|&vote| vote == shape).count() > votes.len()
            };
            [Shape::Number, Shape::Date].into_iter().find(wins)
        };
        let mut filled: Vec<_> = later.iter().map(filled_width).collect();
        let filled_width = width.min(*filled.select_nth_unstable(later.len() / 2).1);
        Self { rows, width, filled_width, shapes: (0..width).map(shape).collect() }
    }

    /// In the columns of numbers and dates, a row's cells that belong, and those that do not.
    fn count(&self, row: &Row<'_>) -> (usize, usize) {
        let pairs = row
            .cells
            .iter()
            .zip(&self.shapes)
            .filter_map(|(cell, &shape)| Some((shape?, Shape::of(cell))));
        pairs.fold((0, 0), |(values, words), (expected, found)| match found {
            Shape::Gap => (values, words),
            _ if found == expected => (values + 1, words),
            _ => (values, words + 1),
        })
    }

    /// The place of the table's first row, below any title.
    fn top(&self) -> usize {
        let candidates =
            || self.rows.iter().enumerate().filter(|&(place, _)| !self.is_title(place));
        let above_data = candidates().take_while(|(_, row)| {
            let (values, words) = self.count(row);
            words > values || row.cells.len() != self.width
        });
        // Group names above a header, and units below it, name fewer columns than it does.
        let header = above_data.min_by_key(|&(place, row)| {
            let names = self.names(row);
            let distinct: HashSet<_> = names.iter().filter(|name| !name.is_empty()).collect();
            (
                names.len() > self.width,
                Reverse(distinct.len()),
                is_comment(&row.cells),
                self.stands_apart(place),
            )
        });
        header.or_else(|| candidates().next()).map_or(0, |(place, _)| place)
    }

    /// Whether a row is a remark of another width, or a few words to the left of the table.
    fn is_title(&self, place: usize) -> bool {
        let row = &self.rows[place];
        let width = self.names(row).len();
        if is_comment(&row.cells) {
            return !(self.filled_width..=self.width).contains(&width);
        }
        let is_remark = self.stands_apart(place) && row.cells.len().abs_diff(self.width) > 1;
        is_remark || 2 * width <= self.filled_width && Shape::of(&row.cells[0]) != Shape::Number
    }

    /// Whether an empty line follows a row.
    fn stands_apart(&self, place: usize) -> bool {
        self.rows.get(place + 1).is_some_and(|next| next.line > self.rows[place].line + 1)
    }

    /// `None` if there is no telling.
    fn is_header(&self, top: usize, options: &ReadOptions) -> Option<bool> {
        let (row, below) = (&self.rows[top], &self.rows[top + 1..]);
        let precedent = options.precedent.as_ref();
        if let Some(precedent) = precedent.filter(|precedent| precedent.style.has_header) {
            let known = Finder::new(precedent.names.iter().map(String::as_str));
            let matches = row.cells.iter().filter(|cell| !known.find(cell).is_empty()).count();
            if matches > 1 && 2 * matches > precedent.names.len() {
                return Some(true);
            }
        }
        let numbers: Vec<f64> = row.cells.iter().flat_map(|cell| cell.parse()).collect();
        match self.count(row) {
            (0, 0) => {
                // Where all is text, a name is what does not come again below.
                let repeats = |(place, cell): (usize, &Cow<'_, str>)| {
                    !cell.is_empty() && below.iter().any(|row| row.cells.get(place) == Some(cell))
                };
                let is_expected = precedent.is_none_or(|precedent| precedent.style.has_header);
                let has_gap_word = row
                    .cells
                    .iter()
                    .zip(&self.shapes)
                    .any(|(cell, shape)| shape.is_some() && !cell.is_empty());
                Some(is_expected && !has_gap_word && !row.cells.iter().enumerate().any(repeats))
            }
            (values, words) if words >= values => Some(true),
            (_, 0) => Some(precedent.is_none() && are_counted_names(&numbers, below)),
            // Wavelengths or years, beside a few words.
            _ => (numbers.len() > 2 && numbers.is_sorted_by(|a, b| a < b)).then_some(true),
        }
    }

    /// A row's cells as names: without the `#` that NumPy puts first, or empty ones at the end.
    fn names(&self, row: &Row<'_>) -> Vec<String> {
        let mut cells = &row.cells[..filled_width(row)];
        if cells.len() > self.width && cells[0] == "#" {
            cells = &cells[1..];
        }
        cells.iter().map(|cell| cell.trim_start_matches("# ").to_owned()).collect()
    }
}

/// Whether numbers name columns, as pandas' 0, 1, 2 and a run of years do.
fn are_counted_names(numbers: &[f64], below: &[Row<'_>]) -> bool {
    let counts_up = numbers.is_sorted_by(|a, b| a + 1.0 == *b);
    let is_like_the_data = |first: f64| {
        below.first().is_none_or(|row| {
            let cells = row.cells.iter().flat_map(|cell| cell.parse::<f64>());
            cells
                .filter(|value| {
                    value.fract() == 0.0 && (value - first).abs() <= 2.0 * numbers.len() as f64
                })
                .count()
                == numbers.len()
        })
    };
    match *numbers {
        [first @ 0.0, _, _, ..] | [first @ 1900.0..=2100.0, _, ..] => {
            counts_up && !is_like_the_data(first)
        }
        _ => false,
    }
}

/// The number of cells up to the last that is not empty.
fn filled_width(row: &Row<'_>) -> usize {
    row.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}
