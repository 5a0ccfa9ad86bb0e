//! Text in which each line is a row, parsed on every core.

use std::borrow::Cow;

use rayon::prelude::*;

use crate::flaw::Flaw;
use crate::source::{Piece, RowSource, TASK_CELLS, Value, batch_rows};
use crate::text::decode::{BLOCK_BYTES, Text};
use crate::text::split::end_of_line;
use crate::{Column, Note, Problem, Result, limits};

pub(super) trait LineFormat: Sync {
    /// Whether a line that is not blank holds no row.
    fn is_comment(&self, _line: &str) -> bool {
        false
    }

    /// A line as [`LineFormat::parse`] needs it.
    fn prepare<'a>(&self, line: &'a str) -> Cow<'a, str> {
        line.into()
    }

    /// Gives each cell of `row` its value.
    fn parse<'a>(&'a self, line: &'a str, row: &mut [Value<'a>]) -> Result<(), Flaw>;

    /// A note about the row on `line`, whose line number is `number`, if it needs one.
    fn note(&self, _line: &str, _number: u64) -> Option<Note> {
        None
    }
}

pub(super) struct Lines<'a, F> {
    text: Text<'a>,
    format: F,
    /// The bytes of pending text that have been parsed. Removing them after each batch would move
    /// the rest of the text, which may be the whole file.
    consumed: usize,
    lines_passed: u64,
}

impl<'a, F> Lines<'a, F> {
    /// The rows start after a header of `lines_passed` lines and `consumed` bytes.
    pub(super) fn new(text: Text<'a>, format: F, (lines_passed, consumed): (u64, usize)) -> Self {
        Self { text, format, consumed, lines_passed }
    }
}

impl<F: LineFormat> RowSource for Lines<'_, F> {
    fn next_pieces(&mut self, columns: &[Column]) -> Result<Vec<Piece>> {
        loop {
            let (text, format) = (self.text.whole_lines(), &self.format);
            let mut rows = Vec::new();
            for line in lines(&text[self.consumed..]) {
                self.consumed += line.len();
                self.lines_passed += 1;
                let line = line.trim();
                rows.extend(
                    (!line.is_empty() && !format.is_comment(line))
                        .then_some((line, self.lines_passed)),
                );
                if rows.len() == batch_rows(columns.len()) {
                    break;
                }
            }
            if !rows.is_empty() || self.text.has_ended {
                let note = rows.iter().find_map(|&(line, number)| format.note(line, number));
                // Each piece allocates for every column, so a wide table needs several rows in a
                // piece to repay that.
                let task_rows = (TASK_CELLS / columns.len()).max(32);
                let pieces: Vec<_> =
                    rows.par_chunks(task_rows).map(|rows| parse(format, rows, columns)).collect();
                self.text.notes.extend(note);
                return pieces.into_iter().collect();
            }
            self.text.pending.drain(..std::mem::take(&mut self.consumed));
            if self.text.pending.len() >= limits::ROW_BYTES {
                return Err(Problem::RowTooLong.on_line(self.lines_passed + 1));
            }
            self.text.read(BLOCK_BYTES)?;
        }
    }

    fn take_notes(&mut self) -> Vec<Note> {
        std::mem::take(&mut self.text.notes)
    }
}

fn parse(format: &impl LineFormat, rows: &[(&str, u64)], columns: &[Column]) -> Result<Piece> {
    let mut piece = Piece::with_capacity(columns.len(), rows.len());
    let prepared: Vec<_> = rows.iter().map(|(line, _)| format.prepare(line)).collect();
    let mut values = vec![Value::Empty; columns.len()];
    for (line, &(_, number)) in prepared.iter().zip(rows) {
        match format.parse(line, &mut values) {
            Ok(()) => piece.push(number, &values, columns)?,
            Err(flaw) => piece.push_empty(number, Some(flaw)),
        }
    }
    Ok(piece)
}

/// Each line of `text`, with its line end.
pub(super) fn lines(mut text: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        let line;
        (line, text) = text.split_at(end_of_line(text, 0));
        (!line.is_empty()).then_some(line)
    })
}
