//! Delimited text, parsed on every core.

use std::borrow::Cow;
use std::ops::Range;

use knn_core::memory::check_fits;
use rayon::prelude::*;

use crate::column::Declared;
use crate::flaw::Flaw;
use crate::guess::layout::TableLayout;
use crate::guess::{self, quotes};
use crate::source::{Heading, Opened, Piece, RowSource};
use crate::spelling::notation::{Notation, Spelling};
use crate::style::Style;
use crate::text::decode::{BLOCK_BYTES, PIECE_BYTES, Text};
use crate::text::split::{
    SAMPLE_ROWS, SampleRow, Tokenizer, end_of_line, first_rows, is_comment, line_ends,
};
use crate::{Column, Error, Note, Problem, Quotes, ReadOptions, Result, Separator, limits};

struct Delimited<'a> {
    text: Text<'a>,
    lines_passed: u64,
    /// The line numbers of rows that hold only gaps. They are kept only if a row of data follows
    /// them.
    empty_rows: Vec<u64>,
    notes: Vec<Note>,
    parser: Parser,
}

struct Parser {
    separator: Separator,
    quotes: Option<Quotes>,
    /// Whether the first rows show that cells do span lines.
    has_line_breaks: bool,
    is_ragged: bool,
    has_comments: bool,
}

/// The result of parsing one stretch of text. Its line numbers count from the start of the stretch.
struct Parsed {
    piece: Piece,
    /// The rows of gaps that follow the piece.
    empty_rows: Vec<u64>,
    /// The first comment, and the first row that spans lines.
    comment: Option<u64>,
    joined: Option<u64>,
    lines_passed: u64,
    /// The bytes of a last row whose quotes close beyond the stretch.
    unfinished: usize,
}

/// What a line is.
enum Line {
    Blank,
    Comment,
    Gaps,
    Data,
    WrongWidth,
}

pub(super) fn open<'a>(mut text: Text<'a>, options: &ReadOptions) -> Result<Opened<'a>> {
    let separator = guess::separator::choose(text.whole_lines(), options);
    let sample = separator.prepare(text.whole_lines());
    let (rows, stopped) = first_rows(&sample, separator, options.quotes, SAMPLE_ROWS);
    if rows.is_empty() {
        return Err(stopped.unwrap_or(Problem::NoRows.into()));
    }
    let TableLayout { names, has_header, first_data, notes } =
        TableLayout::guess(&rows, separator, options)?;
    let (above, data) = rows.split_at(first_data);

    let is_whole = text.has_ended && rows.len() < SAMPLE_ROWS;
    let column = |(place, name)| {
        let cells =
            data.iter().filter_map(|row| row.cells.get(place).map(|cell: &Cow<'_, str>| &**cell));
        let spelling = Spelling::guess(cells, is_whole);
        Column::new(
            name,
            Notation { spelling, ..Notation::of_typed_cells(None) },
            Declared::Nothing,
        )
    };
    let mut columns: Vec<_> = names.into_iter().enumerate().map(column).collect();
    let decimal = guess::decimal::settle(&mut columns, data, Some(separator), options);

    let has_line_break = |row: &SampleRow<'_>| {
        let text = &sample[row.bytes.clone()];
        line_ends(text) > 1 && !quotes::joins_rows(text, separator, columns.len())
    };
    let parser = Parser {
        separator,
        quotes: options.quotes,
        has_line_breaks: data.iter().any(has_line_break),
        is_ragged: options.ragged,
        has_comments: !options.no_comments,
    };
    let data_start = match (above.last(), data.first()) {
        // Rows of gaps below a title belong to it.
        (Some(_), Some(first)) if !has_header => first.bytes.start,
        (last, _) => last.map_or(0, |row| row.bytes.end),
    };
    let lines_passed = line_ends(&sample[..data_start]);
    text.pending.drain(..data_start);

    let style = Style { has_header, separator: Some(separator), decimal };
    let source =
        Delimited { text, lines_passed, empty_rows: Vec::new(), notes: Vec::new(), parser };
    Ok((Heading { columns, style, notes }, Box::new(source)))
}

impl RowSource for Delimited<'_> {
    fn next_pieces(&mut self, columns: &[Column]) -> Result<Vec<Piece>> {
        let mut size = BLOCK_BYTES.saturating_sub(self.text.pending.len());
        loop {
            self.text.read(size)?;
            let pieces = self.parse_pending(columns)?;
            let Text { pending, has_ended, .. } = &self.text;
            let problem = match pending.len() {
                _ if !pieces.is_empty() => return Ok(pieces),
                0 if *has_ended => return Ok(pieces),
                _ if *has_ended && self.parser.quotes.is_none() && quotes::has_escape(pending) => {
                    Problem::EscapedQuote
                }
                _ if *has_ended => Problem::UnclosedQuote,
                limits::ROW_BYTES.. => Problem::RowTooLong,
                pending => {
                    size = pending.max(BLOCK_BYTES);
                    continue;
                }
            };
            return Err(problem.on_line(self.lines_passed + 1));
        }
    }

    fn has_ended(&self) -> bool {
        self.text.has_ended && self.text.pending.is_empty()
    }

    fn take_notes(&mut self) -> Vec<Note> {
        self.text.notes.drain(..).chain(self.notes.drain(..)).collect()
    }
}

impl Delimited<'_> {
    /// Parses and consumes whole rows. The text is cut at line ends and the stretches are parsed in
    /// parallel. If a cut turns out to be inside quotes, the stretch after it is parsed again from
    /// the start of that row.
    fn parse_pending(&mut self, columns: &[Column]) -> Result<Vec<Piece>> {
        let text = self.text.whole_lines();
        let mut stretches = Vec::new();
        let mut start = 0;
        while start < text.len() {
            let end = end_of_line(text, start + PIECE_BYTES);
            stretches.push(start..end);
            start = end;
        }
        let notations: Vec<_> = columns.iter().map(|column| column.notation).collect();
        let parse = |stretch: &Range<usize>| self.parser.parse(&text[stretch.clone()], &notations);
        let attempts: Vec<_> = match stretches.len() {
            // A small file is not worth waking threads for.
            ..=1 => stretches.iter().map(parse).collect(),
            _ => stretches.par_iter().map(parse).collect(),
        };

        let (mut pieces, mut consumed) = (Vec::new(), 0);
        for (stretch, attempt) in stretches.iter().zip(attempts) {
            let parsed =
                if stretch.start == consumed { attempt } else { parse(&(consumed..stretch.end)) };
            let in_file = |line: u64| line + self.lines_passed;
            let mut parsed =
                parsed.map_err(|error| Error { line: error.line.map(in_file), ..error })?;
            parsed.piece.lines.iter_mut().for_each(|line| *line = in_file(*line));
            if !parsed.piece.lines.is_empty() {
                let mut gaps = Piece::with_capacity(columns.len(), 0);
                self.empty_rows.drain(..).for_each(|line| gaps.push_empty(line, None));
                pieces.extend(
                    [gaps, parsed.piece].into_iter().filter(|piece| !piece.lines.is_empty()),
                );
            }
            self.empty_rows.extend(parsed.empty_rows.into_iter().map(in_file));
            let comment = parsed.comment.map(|line| Note::Comment { line: in_file(line) });
            let joined = parsed.joined.map(|line| Note::LineBreakInQuotes { line: in_file(line) });
            Note::merge(&mut self.notes, comment.into_iter().chain(joined));
            self.lines_passed += parsed.lines_passed;
            consumed = stretch.end - parsed.unfinished;
        }
        self.text.pending.drain(..consumed);
        Ok(pieces)
    }
}

impl Parser {
    fn parse(&self, text: &str, notations: &[Notation]) -> Result<Parsed> {
        let (text, width) = (self.separator.prepare(text), notations.len());
        let expected_rows = text.len() / end_of_line(&text, 0).max(2 * width);
        check_room_for_short_rows(&text, width)?;
        let mut piece = Piece::with_capacity(width, expected_rows);
        let mut tokenizer = Tokenizer::new(&text, self.separator, self.quotes);
        let (mut cells, mut empty_rows, mut comment, mut joined) =
            (Vec::new(), Vec::new(), None, None);
        loop {
            let (line, from_row) = (tokenizer.lines_passed + 1, tokenizer.rest);
            let on_line = |problem: Problem| problem.on_line(line);
            if !tokenizer.next_row(&mut cells).map_err(on_line)? {
                let (lines_passed, unfinished) = (tokenizer.lines_passed, tokenizer.rest.len());
                return Ok(Parsed { piece, empty_rows, comment, joined, lines_passed, unfinished });
            }
            let row = &from_row[..from_row.len() - tokenizer.rest.len()];
            let (kind, lines) =
                (self.classify(&cells, row, width), tokenizer.lines_passed + 1 - line);
            if self.quotes.is_none() {
                let is_broken = tokenizer.is_misquoted || matches!(kind, Line::WrongWidth);
                self.check_quotes(row, lines, is_broken, width).map_err(on_line)?;
                joined = joined.or((lines > 1).then_some(line));
            }
            match kind {
                Line::Blank => continue,
                Line::Comment => _ = comment.get_or_insert(line),
                Line::Gaps => empty_rows.push(line),
                Line::WrongWidth => {
                    empty_rows.drain(..).for_each(|line| piece.push_empty(line, None));
                    piece.push_empty(
                        line,
                        Some(Flaw::Width { expected: width, found: cells.len() }),
                    );
                }
                Line::Data => {
                    empty_rows.drain(..).for_each(|line| piece.push_empty(line, None));
                    cells.resize(width, "".into());
                    let columns = piece.columns.iter_mut().zip(notations).zip(&cells);
                    for (place, ((column, &notation), cell)) in columns.enumerate() {
                        match tokenizer.numbers.get(place) {
                            Some(&number) if !number.is_nan() && notation.admits(cell) => {
                                column.push_number(number)
                            }
                            _ => column.push_text(cell, notation).map_err(on_line)?,
                        }
                    }
                    piece.lines.push(line);
                }
            }
        }
    }

    /// `cells` were split from the text `row`, in a table of this `width`.
    #[inline]
    fn classify(&self, cells: &[Cow<'_, str>], row: &str, width: usize) -> Line {
        let are_empty = |cells: &[Cow<'_, str>]| cells.iter().all(|cell| cell.is_empty());
        if are_empty(cells) {
            // pandas writes a gap in a single column as `""`.
            if cells.len() > 1 || row.contains('"') { Line::Gaps } else { Line::Blank }
        } else if cells.get(width..).is_some_and(are_empty) {
            Line::Data
        } else if self.has_comments && is_comment(cells) {
            Line::Comment
        } else if cells.len() < width && self.is_ragged {
            Line::Data
        } else {
            Line::WrongWidth
        }
    }

    /// Refuses a `row` whose quotes were probably not meant as they were read. `lines` is the
    /// number of lines that it spans.
    #[inline]
    fn check_quotes(
        &self,
        row: &str,
        lines: u64,
        is_broken: bool,
        width: usize,
    ) -> Result<(), Problem> {
        let joins_rows = || !self.has_line_breaks && quotes::joins_rows(row, self.separator, width);
        if is_broken && quotes::has_escape(row) {
            Err(Problem::EscapedQuote)
        } else if lines > 1 && (is_broken || joins_rows()) {
            Err(Problem::StrayQuote(lines))
        } else {
            Ok(())
        }
    }
}

/// Even a short line gets a cell in every column, so a small file with a wide header could fill the
/// memory.
fn check_room_for_short_rows(text: &str, width: usize) -> Result<(), Problem> {
    /// With up to this many columns, a whole block of short lines takes at most 1 GiB.
    const NARROW: usize = 64;
    let rows =
        if width > NARROW { line_ends(text) as usize * (BLOCK_BYTES / PIECE_BYTES) } else { 0 };
    check_fits(rows as u128 * (width * size_of::<f64>()) as u128)
        .map_err(|_| Problem::ManyShortRows(width))
}
