//! Guesses the separator of delimited text.

use std::borrow::Cow;

use crate::spelling::CellKind;
use crate::spelling::amount::Amount;
use crate::text::split::{end_of_line, first_rows, usual_width};
use crate::{Precedent, Problem, Quotes, ReadOptions, Separator};

/// Enough rows to outnumber any title, and few enough to split once for each separator.
const TRIED_ROWS: usize = 200;
/// This many cells are enough to show which separator leaves numbers in cells of their own.
const TRIED_CELLS: usize = 500;

/// The separator in `options`, or else a guess.
pub(crate) fn choose(text: &str, options: &ReadOptions) -> Separator {
    // Nothing in a single column shows a separator, though its cells may hold commas or spaces.
    let (first_line, below) = text.split_at(end_of_line(text, 0));
    let first_line = first_line.trim();
    let is_known = |trained: &&Precedent| trained.names.iter().any(|name| name == first_line);
    let trained = options.precedent.as_ref().filter(is_known);
    let one_column = trained.map(|trained| trained.style.separator.unwrap_or(Separator::Tab));
    match options.separator.or(one_column).unwrap_or_else(|| guess(text, options.quotes)) {
        Separator::Spaces
            if options.separator.is_none()
                && !first_line.contains([' ', '\t'])
                && have_units(below) =>
        {
            Separator::Tab
        }
        separator => separator,
    }
}

/// The separator that splits the rows most evenly and leaves the most numbers in cells of their
/// own.
fn guess(text: &str, quotes: Option<Quotes>) -> Separator {
    // A tie goes to the later one, which is the less likely to be part of a cell.
    let candidates = [
        Separator::Spaces,
        Separator::Bar,
        Separator::Comma,
        Separator::Semicolon,
        Separator::Tabs,
        Separator::Tab,
    ];
    let present = candidates.into_iter().filter(|separator| {
        *separator == Separator::Spaces || text.contains(char::from(separator.byte()))
    });
    let scored = present.filter_map(|separator| Some((separator, score(separator, text, quotes)?)));
    scored.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(Separator::Comma, |(separator, _)| separator)
}

/// How well `separator` splits the text, or `None` if it leaves most rows as one cell.
fn score(separator: Separator, text: &str, quotes: Option<Quotes>) -> Option<f64> {
    let text = separator.prepare(text);
    let (rows, stopped) = first_rows(&text, separator, quotes, TRIED_ROWS);
    if stopped.is_some_and(|error| matches!(*error.problem, Problem::TooManyColumns)) {
        return Some(f64::INFINITY);
    }
    let width = usual_width(&rows);
    let even: Vec<_> = rows.iter().filter(|row| row.cells.len() == width).collect();
    // The first row may be a header, whose words say nothing against the separator.
    let cells = even
        .iter()
        .skip(usize::from(even.len() > 1))
        .rev()
        .flat_map(|row| &row.cells)
        .filter(|cell| !cell.is_empty());
    let cell_score = |cell: &Cow<'_, str>| match CellKind::of(cell) {
        CellKind::Word if Amount::split(cell).is_some_and(|amount| amount.has_value()) => 1.0,
        // Splitting `36 months,1000` at spaces gives a number, but leaves two cells joined.
        CellKind::Word if separator == Separator::Spaces && cell.contains([',', ';', '|']) => -1.0,
        CellKind::Word => 0.0,
        _ => 1.0,
    };
    let cell_scores: Vec<f64> = cells.take(TRIED_CELLS).map(cell_score).collect();
    let evenness = even.len() as f64 / rows.len() as f64;
    // Prose and times of day have spaces too, so spaces must do clearly better.
    let handicap = if separator == Separator::Spaces { 0.9 } else { 1.0 };
    (width > 1).then(|| {
        handicap
            * evenness
            * (1.0 + cell_scores.iter().sum::<f64>() / cell_scores.len().max(1) as f64)
    })
}

/// Whether the first lines are each a number and its unit, as `2 kg` is.
fn have_units(text: &str) -> bool {
    let mut lines = text.split(['\r', '\n']).filter(|line| !line.is_empty()).take(TRIED_ROWS);
    lines.all(|line| Amount::split(line).is_some_and(|amount| amount.has_value()))
}
