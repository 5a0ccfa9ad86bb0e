//! Whole lines of text to rows of cells.
//!
//! A CSV reader alone would miss runs of spaces and a space before a quote, and would copy every
//! cell. So bare cells are borrowed up to the next separator, and `csv_core` reads quoted ones.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use csv_core::ReadFieldResult;

use crate::spelling::number;
use crate::{Error, Problem, Quotes, Separator, limits};

/// The guesses look at this many rows, if the first piece of text has them.
pub(crate) const SAMPLE_ROWS: usize = 1_000;

/// What is trimmed inside quotes. Line ends stay, to be counted.
const PADDING: [char; 2] = [' ', '\t'];

pub(crate) struct Tokenizer<'a> {
    /// The text that follows the rows given so far.
    pub(crate) rest: &'a str,
    /// The line ends in those rows.
    pub(crate) lines_passed: u64,
    /// Each of the last row's cells as a plain number, or NaN. Parsing a number finds its end,
    /// which saves looking for the separator.
    pub(crate) numbers: Vec<f64>,
    /// Whether one of the last row's cells went on after its closing quote.
    pub(crate) is_misquoted: bool,
    separator: Separator,
    quotes: Quotes,
    /// Built at the first quote, which most large files never have.
    unquoter: Option<(csv_core::Reader, Vec<u8>)>,
}

impl<'a> Tokenizer<'a> {
    /// `text` has passed through [`Separator::prepare`].
    pub(crate) fn new(text: &'a str, separator: Separator, quotes: Option<Quotes>) -> Self {
        let (lines_passed, numbers, is_misquoted, unquoter) = Default::default();
        let quotes = quotes.unwrap_or(Quotes::Double);
        Self { rest: text, lines_passed, numbers, is_misquoted, separator, quotes, unquoter }
    }

    /// Fills `cells` with the next row. Returns `false`, and consumes nothing, if the text has
    /// ended or ends inside this row's quotes.
    pub(crate) fn next_row(&mut self, cells: &mut Vec<Cow<'a, str>>) -> Result<bool, Problem> {
        cells.clear();
        self.numbers.clear();
        self.is_misquoted = false;
        let (byte, in_runs) = (self.separator.byte(), self.separator.comes_in_runs());
        let (mut rest, mut lines) = (self.rest, 1);
        loop {
            while let Some(after_space) = rest.strip_prefix(' ') {
                rest = after_space;
            }
            let is_cell_end = |end: usize| {
                rest.as_bytes().get(end).is_some_and(|next| [byte, b'\n', b'\r'].contains(next))
            };
            let end = if let Some((number, end)) = number::scan_plain(rest.as_bytes())
                && is_cell_end(end)
            {
                cells.push(rest[..end].into());
                self.numbers.push(number);
                end
            } else if rest.starts_with('"') && self.quotes != Quotes::None {
                let Some((cell, end)) = self.unquote(rest)? else { return Ok(false) };
                lines += line_ends(&cell);
                cells.push(cell);
                end
            } else {
                let Some(end) = memchr::memchr3(byte, b'\n', b'\r', rest.as_bytes()) else {
                    return Ok(false);
                };
                if end > 0 || !in_runs {
                    cells.push(rest[..end].trim_ascii().into());
                }
                end
            };
            if self.numbers.len() < cells.len() {
                self.numbers.push(f64::NAN);
            }
            // One more allows for a separator at the end of the row.
            if cells.len() > limits::COLUMNS + 1 {
                return Err(Problem::TooManyColumns);
            }
            if rest.as_bytes()[end] != byte {
                self.rest = rest[end..].strip_prefix("\r\n").unwrap_or(&rest[end + 1..]);
                self.lines_passed += lines;
                return Ok(true);
            }
            rest = &rest[end + 1..];
        }
    }

    /// The quoted cell that starts `text`, and where its separator or line end is.
    fn unquote(&mut self, text: &'a str) -> Result<Option<(Cow<'a, str>, usize)>, Problem> {
        let (reader, unquoted) = self.unquoter.get_or_insert_with(|| {
            let escape = (self.quotes == Quotes::Backslash).then_some(b'\\');
            let mut builder = csv_core::ReaderBuilder::new();
            (
                builder.delimiter(self.separator.byte()).escape(escape).build(),
                vec![0; limits::CELL_BYTES + 1],
            )
        });
        reader.reset();
        let (result, read, written) = reader.read_field(text.as_bytes(), unquoted);
        let (unquoted, end) = (&unquoted[..written], read - 1);
        if matches!(result, ReadFieldResult::Field { .. }) && self.quotes == Quotes::Double {
            let inside = text[1..end].trim_end_matches(PADDING).strip_suffix('"');
            self.is_misquoted |= inside.is_none_or(|inside| {
                inside.contains('"') && inside.split("\"\"").any(|part| part.contains('"'))
            });
        }
        match result {
            ReadFieldResult::OutputFull => Err(Problem::CellTooLong),
            ReadFieldResult::InputEmpty | ReadFieldResult::End => Ok(None),
            ReadFieldResult::Field { .. } if text.as_bytes()[1..].starts_with(unquoted) => {
                Ok(Some((text[1..=written].trim_matches(PADDING).into(), end)))
            }
            ReadFieldResult::Field { .. } => {
                let cell = String::from_utf8_lossy(unquoted).trim_matches(PADDING).to_owned();
                Ok(Some((cell.into(), end)))
            }
        }
    }
}

/// Where the line that holds the byte `at` ends, or else where the text does.
pub(crate) fn end_of_line(text: &str, at: usize) -> usize {
    let rest = text.as_bytes().get(at..).unwrap_or_default();
    match memchr::memchr2(b'\n', b'\r', rest) {
        Some(end) => at + end + if rest[end..].starts_with(b"\r\n") { 2 } else { 1 },
        None => text.len(),
    }
}

pub(crate) fn line_ends(text: &str) -> u64 {
    let bytes = text.as_bytes();
    let ends = memchr::memchr2_iter(b'\n', b'\r', bytes);
    ends.filter(|&at| !bytes[at..].starts_with(b"\r\n")).count() as u64
}

/// A row that is not empty, from the top of a file.
pub(crate) struct SampleRow<'a> {
    pub(crate) cells: Vec<Cow<'a, str>>,
    pub(crate) line: u64,
    /// Where it is in the text, with its line end.
    pub(crate) bytes: Range<usize>,
    pub(crate) starts_with_quote: bool,
}

impl SampleRow<'_> {
    /// The number of cells up to the last that is not empty.
    pub(crate) fn filled_width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }
}

/// Up to `count` rows, and the error that stopped the splitting early, if any.
pub(crate) fn first_rows(
    text: &str,
    separator: Separator,
    quotes: Option<Quotes>,
    count: usize,
) -> (Vec<SampleRow<'_>>, Option<Error>) {
    let mut tokenizer = Tokenizer::new(text, separator, quotes);
    let mut rows = Vec::new();
    while rows.len() < count && !tokenizer.rest.is_empty() {
        let (line, start) = (tokenizer.lines_passed + 1, text.len() - tokenizer.rest.len());
        let mut cells = Vec::new();
        match tokenizer.next_row(&mut cells) {
            Ok(true) if cells.iter().all(|cell| cell.is_empty()) => {}
            Ok(true) => rows.push(SampleRow {
                cells,
                line,
                bytes: start..text.len() - tokenizer.rest.len(),
                starts_with_quote: text[start..].starts_with('"'),
            }),
            Ok(false) => return (rows, Some(Problem::UnclosedQuote.on_line(line))),
            Err(problem) => return (rows, Some(problem.on_line(line))),
        }
    }
    (rows, None)
}

/// The commonest number of cells in a row. A tie goes to the later row, as titles come first.
pub(crate) fn usual_width(rows: &[SampleRow<'_>]) -> usize {
    let mut counts = HashMap::new();
    let widths = || rows.iter().filter(|row| !is_comment(&row.cells)).map(|row| row.cells.len());
    widths().for_each(|width| *counts.entry(width).or_insert(0) += 1);
    widths()
        .max_by_key(|width| counts[width])
        .or(rows.last().map(|row| row.cells.len()))
        .unwrap_or(0)
}

/// Whether a row starts like a comment or a Markdown fence. Values such as `#1024` and `#fff` do
/// not count.
pub(crate) fn is_comment(cells: &[Cow<'_, str>]) -> bool {
    let first = cells.first().map_or("", |first| first);
    let after_hash = first.strip_prefix('#');
    after_hash.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
        || first.starts_with("```")
}
