//! A workbook's sheet, whose title and header are guessed as those of text are.

mod book;
mod ods_merges;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};

use calamine::Dimensions;
use knn_core::memory::check_fits;

use crate::column::Declared;
use crate::flaw::Flaw;
use crate::guess;
use crate::guess::layout::TableLayout;
use crate::source::{Heading, Opened, Piece, RowSource, Value, batch_rows};
use crate::text::split::{SAMPLE_ROWS, SampleRow};
use crate::{Column, Note, Problem, ReadOptions, Result, Separator, limits};
use book::{Book, SheetCells, damaged};

/// The most rows that a sheet can have.
const ROWS: u32 = 1 << 20;

/// The rows and the columns of a sheet that are used.
struct Sheet {
    /// The used rows, keyed by their numbers from 0. Each has a value for each of `columns`.
    rows: BTreeMap<u32, Vec<Value<'static>>>,
    /// The numbers of the used columns, from 0.
    columns: Vec<u32>,
    /// The next row to give, which is a row of gaps if it is not used.
    next: u32,
}

pub(super) fn open(mut bytes: impl Read, options: &ReadOptions) -> Result<Opened<'static>> {
    let mut archive = Vec::new();
    bytes.read_to_end(&mut archive)?;
    let read = || {
        let mut book = Book::open(&archive)?;
        let name = book.pick_sheet(options.sheet.as_deref())?;
        let note = (options.sheet.is_none() && book.has_several_sheets())
            .then(|| Note::Sheet { name: name.clone() });
        Ok::<_, Problem>((book.cells(&name, usize::MAX)?, book.merges(&name)?, note))
    };
    // calamine panics on some damaged files.
    let (SheetCells { values, durations }, merges, note) =
        catch_unwind(AssertUnwindSafe(read)).map_err(|_| damaged("it is damaged"))??;
    let mut sheet = Sheet::new(values, options.skip.unwrap_or(0))?;

    // A title or a group name that is merged across the table is still one cell.
    sheet.fill(
        merges.iter().map(|merge| Dimensions { end: (merge.end.0, merge.start.1), ..*merge }),
    )?;
    let sample = sheet.sample(true);
    if sample.is_empty() {
        return Err(Problem::NoRows.into());
    }
    let TableLayout { names, has_header, first_data, notes } =
        TableLayout::guess(&sample, Separator::Comma, options)?;
    let declared = |place: usize| match sheet.columns.get(place) {
        Some(column) if durations.contains(column) => Declared::Durations("d"),
        _ => Declared::Nothing,
    };
    let columns = names.into_iter().enumerate().map(|(place, name)| (name, declared(place)));
    let mut heading = Heading::typed(columns, has_header, None);
    // pandas leaves an empty row below a header of two levels.
    let has_title = notes.iter().any(|note| matches!(note, Note::Title { .. }));
    heading.notes = note.into_iter().chain(notes).collect();
    let next = match sample.get(first_data) {
        Some(first) if has_title || !has_header => first.line - 1,
        _ => sample[first_data - 1].line,
    } as u32;
    heading.style.decimal = guess::decimal::settle(
        &mut heading.columns,
        &sheet.sample(false)[first_data..],
        None,
        options,
    );

    sheet.rows = sheet.rows.split_off(&next);
    sheet.next = next;
    // What is merged across the whole table is a footnote or a heading.
    let spans_table =
        |merge: &Dimensions| sheet.places(merge).len() >= heading.columns.len().max(3);
    let within: Vec<_> = merges.iter().copied().filter(|merge| !spans_table(merge)).collect();
    sheet.fill(within.into_iter())?;
    Ok((heading, Box::new(sheet)))
}

impl Sheet {
    fn new(mut cells: Vec<((u32, u32), Value<'static>)>, skip: u64) -> Result<Self, Problem> {
        cells.retain(|&((row, _), _)| u64::from(row) >= skip);
        cells.sort_by_key(|&((row, _), _)| row);
        let columns =
            Vec::from_iter(BTreeSet::from_iter(cells.iter().map(|&((_, column), _)| column)));
        if columns.len() > limits::COLUMNS {
            return Err(Problem::TooManyColumns);
        }
        if cells.last().is_some_and(|&((row, _), _)| row >= ROWS) {
            return Err(damaged("a cell lies beyond the last row"));
        }
        let used = cells.chunk_by(|a, b| a.0.0 == b.0.0).count();
        check_fits(used as u128 * (columns.len() * size_of::<Value<'_>>()) as u128)
            .map_err(|_| Problem::TooLargeAsDense { rows: used, columns: columns.len() })?;
        let mut rows = BTreeMap::new();
        for ((row, column), value) in cells {
            let values = rows.entry(row).or_insert_with(|| vec![Value::Empty; columns.len()]);
            values[columns.partition_point(|&used| used < column)] = value;
        }
        Ok(Self { rows, columns, next: 0 })
    }

    /// The first rows as text. Guessing the decimal mark leaves out the stored numbers, which say
    /// nothing about it.
    fn sample(&self, with_numbers: bool) -> Vec<SampleRow<'_>> {
        let rows = self.rows.iter().take(SAMPLE_ROWS).map(|(&row, values)| {
            let cells = values.iter().map(|value| match value {
                Value::Text(text) => text.trim().into(),
                Value::Number(number) if with_numbers => number.to_string().into(),
                Value::Flawed(_) => "?".into(),
                _ => "".into(),
            });
            SampleRow {
                cells: cells.collect(),
                line: u64::from(row) + 1,
                bytes: 0..0,
                starts_with_quote: false,
            }
        });
        rows.collect()
    }

    /// The places of the used columns that `merge` covers.
    fn places(&self, merge: &Dimensions) -> std::ops::Range<usize> {
        let start = self.columns.partition_point(|&column| column < merge.start.1);
        start..self.columns.partition_point(|&column| column <= merge.end.1).max(start)
    }

    /// Gives the value of each merged range to all its cells.
    fn fill(&mut self, merges: impl Iterator<Item = Dimensions>) -> Result<(), Problem> {
        let mut unfilled = self.rows.len() * self.columns.len();
        for merge in merges.filter(|merge| merge.start.0 <= merge.end.0) {
            let places = self.places(&merge);
            let first = self
                .rows
                .get(&merge.start.0)
                .filter(|_| self.columns.get(places.start) == Some(&merge.start.1));
            let Some(value) = first.map(|values| values[places.start].clone()) else { continue };
            for (_, values) in self.rows.range_mut(merge.start.0..=merge.end.0) {
                unfilled = unfilled
                    .checked_sub(places.len().max(1))
                    .ok_or_else(|| damaged("merged ranges overlap"))?;
                values[places.clone()].fill(value.clone());
            }
        }
        Ok(())
    }
}

impl RowSource for Sheet {
    fn has_ended(&self) -> bool {
        self.rows.is_empty()
    }

    fn next_pieces(&mut self, columns: &[Column]) -> Result<Vec<Piece>> {
        let (mut piece, expected) = (Piece::with_capacity(columns.len(), 0), columns.len());
        while !self.rows.is_empty() && piece.lines.len() < batch_rows(expected) {
            let values = self.rows.remove(&self.next);
            self.next += 1;
            let Some(mut values) = values else {
                piece.push_empty(self.next.into(), None);
                continue;
            };
            match values.iter().rposition(|value| *value != Value::Empty) {
                Some(last) if last >= expected => piece
                    .push_empty(self.next.into(), Some(Flaw::Width { expected, found: last + 1 })),
                _ => {
                    values.resize(expected, Value::Empty);
                    piece.push(self.next.into(), &values, columns)?;
                }
            }
        }
        Ok(if piece.lines.is_empty() { Vec::new() } else { vec![piece] })
    }
}
