//! Delimited text, parsed on every core.

use std::borrow::Cow;
use std::io::Read;
use std::ops::Range;

use rayon::prelude::*;

use super::decimal_guess;
use super::decode::Text;
use super::layout::Layout;
use super::source::{Heading, Piece, Source, Style};
use super::split::{Splitter, end_of_line, first_rows, is_comment, line_ends};
use crate::cells::Cells;
use crate::spelling::number::Marks;
use crate::{Error, Problem, ReadOptions, Result, Separator, limits};

/// Text for one task: about a millisecond's work, which stays in the core's cache.
const PIECE_BYTES: usize = 256 << 10;
/// Text read at a time. It is fixed, so that batches are the same on every machine.
const BLOCK_BYTES: usize = 16 * PIECE_BYTES;
/// The guesses look at this many rows, if the first piece has them.
const SAMPLE_ROWS: usize = 1_000;
/// More pieces are read for the guesses until there are lines enough to outnumber a title.
const FEWEST_SAMPLE_LINES: u64 = 50;

pub(super) struct Delimited<R> {
    text: Text<R>,
    lines_passed: u64,
    parser: Parser,
}

struct Parser {
    separator: Separator,
    /// For each column, how to read numbers, or `None` to keep them as text.
    marks: Vec<Option<Marks>>,
    is_ragged: bool,
}

/// What a stretch of text held. Its lines count from its own start.
struct Parsed {
    piece: Piece,
    lines_passed: u64,
    /// The bytes of a last row whose quotes close beyond the stretch.
    unfinished: usize,
}

pub(super) fn open<R: Read>(bytes: R, options: &ReadOptions) -> Result<(Heading, Delimited<R>)> {
    let mut text = Text::new(bytes, options.encoding.as_deref())?;
    read_sample(&mut text, options.skip.unwrap_or(0))?;
    let separator = Separator::choose(text.whole_lines(), options);
    let sample = separator.prepare(text.whole_lines());
    let (rows, stopped) = first_rows(&sample, separator, SAMPLE_ROWS);
    if rows.is_empty() {
        return Err(stopped.unwrap_or(Problem::NoRows.into()));
    }
    let Layout { names, has_header, first_data, notes } = Layout::guess(&rows, separator, options)?;
    let (decimal, marks) =
        decimal_guess::guess(&rows[first_data..], names.len(), separator, options);

    let data_start = rows[..first_data].last().map_or(0, |row| row.end);
    let lines_passed = line_ends(&sample[..data_start]);
    text.pending.drain(..data_start);

    let parser = Parser {
        separator,
        marks: marks.iter().copied().map(Some).collect(),
        is_ragged: options.ragged,
    };
    let style = Style { has_header, separator: Some(separator), decimal };
    let heading = Heading { columns: names.into_iter().zip(marks).collect(), style, notes };
    Ok((heading, Delimited { text, lines_passed, parser }))
}

/// Reads enough to guess from, and blanks the first `skip` lines, which may hold anything.
fn read_sample(text: &mut Text<impl Read>, skip: u64) -> Result<()> {
    let mut size = PIECE_BYTES;
    while !text.has_ended
        && line_ends(&text.pending) < skip.saturating_add(FEWEST_SAMPLE_LINES)
        && text.pending.len() < limits::ROW_BYTES
    {
        text.read(size)?;
        size = text.pending.len();
        // Text has the odd NUL or escape; compressed bytes and unmarked UTF-16 have many.
        let controls =
            text.pending.bytes().take(4096).filter(|byte| matches!(byte, 0..=8 | 14..=26));
        if controls.count() * 25 > size.clamp(50, 4096) {
            return Err(Problem::UnknownFormat.into());
        }
    }
    let lines = text.whole_lines();
    if lines.is_empty() {
        return Err(Problem::RowTooLong.on_line(1));
    }
    let skip = skip.min(line_ends(lines));
    let skipped = (0..skip).fold(0, |at, _| end_of_line(lines, at));
    text.pending.replace_range(..skipped, &"\n".repeat(skip as usize));
    Ok(())
}

impl<R: Read> Source for Delimited<R> {
    fn next_pieces(&mut self) -> Result<Vec<Piece>> {
        let mut size = BLOCK_BYTES.saturating_sub(self.text.pending.len());
        loop {
            self.text.read(size)?;
            let pieces = self.parse_pending()?;
            let problem = match self.text.pending.len() {
                _ if !pieces.is_empty() => return Ok(pieces),
                0 if self.text.has_ended => return Ok(pieces),
                _ if self.text.has_ended => Problem::UnclosedQuote,
                limits::ROW_BYTES.. => Problem::RowTooLong,
                pending => {
                    size = pending.max(BLOCK_BYTES);
                    continue;
                }
            };
            return Err(problem.on_line(self.lines_passed + 1));
        }
    }

    fn keep_verbatim(&mut self, column: usize) {
        self.parser.marks[column] = None;
    }
}

impl<R: Read> Delimited<R> {
    /// Parses and consumes whole rows. It cuts the text at line ends, in the hope that none is
    /// inside quotes, and parses again from any piece that proves that wrong.
    fn parse_pending(&mut self) -> Result<Vec<Piece>> {
        let text = self.text.whole_lines();
        let mut stretches = Vec::new();
        let mut start = 0;
        while start < text.len() {
            let end = end_of_line(text, start + PIECE_BYTES);
            stretches.push(start..end);
            start = end;
        }
        let parse = |stretch: &Range<usize>| self.parser.parse(&text[stretch.clone()]);
        let hopes: Vec<_> = match stretches.len() {
            // A small file is not worth waking threads for.
            ..=1 => stretches.iter().map(parse).collect(),
            _ => stretches.par_iter().map(parse).collect(),
        };

        let (mut pieces, mut consumed) = (Vec::new(), 0);
        for (stretch, hope) in stretches.iter().zip(hopes) {
            let parsed =
                if stretch.start == consumed { hope } else { parse(&(consumed..stretch.end)) };
            let Parsed { mut piece, lines_passed, unfinished } = parsed.map_err(|error| Error {
                line: error.line.map(|line| line + self.lines_passed),
                ..error
            })?;
            piece.lines.iter_mut().for_each(|line| *line += self.lines_passed);
            pieces.extend((!piece.lines.is_empty()).then_some(piece));
            self.lines_passed += lines_passed;
            consumed = stretch.end - unfinished;
        }
        self.text.pending.drain(..consumed);
        Ok(pieces)
    }
}

impl Parser {
    fn parse(&self, text: &str) -> Result<Parsed> {
        let text = self.separator.prepare(text);
        let expected_rows = text.len() / end_of_line(&text, 0).max(2 * self.marks.len());
        let columns = self.marks.iter().map(|_| Cells::with_capacity(expected_rows)).collect();
        let mut piece = Piece { columns, lines: Vec::with_capacity(expected_rows) };
        let mut splitter = Splitter::new(&text, self.separator);
        let mut cells = Vec::new();
        loop {
            let line = splitter.lines_passed + 1;
            if !splitter.next_row(&mut cells).map_err(|problem| problem.on_line(line))? {
                let (lines_passed, unfinished) = (splitter.lines_passed, splitter.rest.len());
                return Ok(Parsed { piece, lines_passed, unfinished });
            }
            if self.fit_to_columns(&mut cells).map_err(|problem| problem.on_line(line))? {
                for (place, (column, &marks)) in
                    piece.columns.iter_mut().zip(&self.marks).enumerate()
                {
                    match splitter.numbers.get(place) {
                        Some(&number)
                            if !number.is_nan() && marks.is_some_and(Marks::has_decimal_point) =>
                        {
                            column.push_number(number)
                        }
                        _ => column
                            .push_text(&cells[place], marks)
                            .map_err(|problem| problem.on_line(line))?,
                    }
                }
                piece.lines.push(line);
            }
        }
    }

    /// Gives a row a cell for each column, or returns `false` if it is no row of data.
    fn fit_to_columns(&self, cells: &mut Vec<Cow<'_, str>>) -> Result<bool, Problem> {
        let (expected, found) = (self.marks.len(), cells.len());
        let are_empty = |cells: &[Cow<'_, str>]| cells.iter().all(|cell| cell.is_empty());
        if are_empty(cells) {
            Ok(false)
        } else if found >= expected && are_empty(&cells[expected..]) {
            Ok(true)
        } else if is_comment(cells) {
            Ok(false)
        } else if found > expected {
            Err(Problem::LongRow { expected, found })
        } else if self.is_ragged {
            cells.resize(expected, "".into());
            Ok(true)
        } else {
            Err(Problem::ShortRow { expected, found })
        }
    }
}
