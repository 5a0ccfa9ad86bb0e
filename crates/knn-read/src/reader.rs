//! Gathers a file's rows into tables.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use knn_core::memory::check_fits;
use rayon::prelude::*;

use crate::bad_rows::{Check, Screen};
use crate::cells::{CellValue, Cells, tidy};
use crate::column::Declared;
use crate::format;
use crate::guess::{self, totals};
use crate::source::{Heading, Opened, Piece, RowSource, TASK_CELLS};
use crate::spelling::amount::Amount;
use crate::spelling::date::DateEvidence;
use crate::spelling::notation::Spelling;
use crate::spelling::number::{Marks, parse_plain};
use crate::spelling::{Decimal, compass, name};
use crate::{BadRows, Column, Error, Note, Problem, ReadOptions, Result, Table, limits};

/// An open file whose columns are known and whose rows are still to be read.
///
/// As an iterator it gives batches of a few megabytes, and ends after an error.
///
/// ```
/// use knn_read::{ReadOptions, Reader};
///
/// let text = "x;y\n1,5;2\n3;4\n";
/// let mut rows = 0;
/// for batch in Reader::new("standard input", text.as_bytes(), &ReadOptions::default())? {
///     rows += batch?.len();
/// }
/// assert_eq!(rows, 2);
/// # Ok::<(), knn_read::Error>(())
/// ```
pub struct Reader<'a> {
    /// `None` once it has ended or failed.
    source: Option<Box<dyn RowSource + 'a>>,
    /// The table with no rows, from which each batch starts.
    empty: Table,
    has_given_batch: bool,
}

impl Table {
    /// Reads a whole file, or a folder of Parquet parts. [`Reader`] also takes other sources, and
    /// reads in batches.
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        Reader::open(path, options)?.into_table()
    }
}

impl Reader<'static> {
    /// Opens a file, or a folder of Parquet parts. Content tells the format; the extension plays no part.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let path = path.as_ref();
        Self::from_opened(&path.to_string_lossy(), format::open_path(path, options), options)
    }
}

impl<'a> Reader<'a> {
    /// Reads from any source of bytes, which messages will call `name`.
    pub fn new(name: &str, bytes: impl Read + 'a, options: &ReadOptions) -> Result<Self> {
        Self::from_opened(name, format::open(Box::new(bytes), None, options), options)
    }

    /// Reads all the remaining rows, of which there must be some, less a final row of totals.
    pub fn into_table(mut self) -> Result<Table> {
        let mut table = self.empty.clone();
        let claimed_rows = self.source.as_ref().and_then(|source| source.claimed_rows());
        while self.read_into(&mut table, claimed_rows)? {}
        if table.is_empty() {
            return Err(table.error(Problem::NoRows));
        }
        totals::remove(&mut table);
        refuse_flaws(table)
    }

    fn from_opened(file: &str, opened: Result<Opened<'a>>, options: &ReadOptions) -> Result<Self> {
        let (Heading { mut columns, style, notes }, source) =
            opened.map_err(|error| error.in_file(file))?;
        name_distinctly(&mut columns, style.has_header);
        let (file, options) = (file.to_owned(), options.clone());
        let (lines, flaws) = Default::default();
        let mut empty = Table { file, columns, lines, flaws, style, options, notes };
        match empty.columns.len() {
            0 => return Err(empty.error(Problem::NoRows)),
            1..=limits::COLUMNS => {}
            _ => return Err(empty.error(Problem::TooManyColumns)),
        }
        // A missing column is not an error here, because an id may be absent at prediction. Code
        // that needs the column reports it.
        let finder = empty.finder();
        let verbatim = empty.options.verbatim.iter().flat_map(|name| empty.find(&finder, name));
        for place in verbatim.collect::<Vec<_>>() {
            let column = &mut empty.columns[place];
            (column.is_verbatim, column.notation.spelling) = (true, Spelling::Text);
        }
        Ok(Self { source: Some(source), empty, has_given_batch: false })
    }

    /// Adds a batch of rows to `table`, or returns `false` at the end.
    fn read_into(&mut self, table: &mut Table, claimed_rows: Option<usize>) -> Result<bool> {
        let Some(mut source) = self.source.take() else { return Ok(false) };
        let mut pieces =
            source.next_pieces(&table.columns).map_err(|error| error.in_file(&table.file))?;
        Note::merge(&mut table.notes, source.take_notes());
        if pieces.is_empty() {
            return Ok(false);
        }
        self.source = Some(source);

        for (place, column) in table.columns.iter_mut().enumerate() {
            if pieces.iter().any(|piece| piece.columns[place].has_words()) {
                let (named, separator) = (table.options.decimal, table.style.separator);
                guess::decimal::settle_later(column, words(&pieces, place), named, separator);
                Note::merge(&mut table.notes, read_compass(column, &mut pieces, place));
            }
        }
        blank_missing(&mut pieces, table);
        let append = |(place, column): (usize, &mut Column)| {
            pieces
                .iter()
                .try_for_each(|piece| column.cells.append(&piece.columns[place], claimed_rows))
        };
        let rows: usize = pieces.iter().map(|piece| piece.lines.len()).sum();
        let appended = if rows * table.columns.len() > TASK_CELLS {
            table.columns.par_iter_mut().enumerate().try_for_each(append)
        } else {
            table.columns.iter_mut().enumerate().try_for_each(append)
        };
        let flaws = pieces.iter().map(|piece| piece.flaws.len()).sum();
        let is_stored = appended.is_ok()
            && table.lines.try_reserve(rows).is_ok()
            && table.flaws.try_reserve(flaws).is_ok();
        if !is_stored || !leaves_room(table) {
            // Free the cells first, because building the error needs memory too.
            table.columns.clear();
            return Err(table.error(Problem::OutOfMemory { rows: table.lines.len() }));
        }
        for piece in pieces {
            let first = table.lines.len();
            table.flaws.extend(piece.flaws.into_iter().map(|(row, flaw)| (first + row, flaw)));
            table.lines.extend(piece.lines);
        }
        Ok(true)
    }
}

impl Iterator for Reader<'_> {
    type Item = Result<Table, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut batch = self.empty.clone();
        while batch.is_empty() {
            match self.read_into(&mut batch, None) {
                Ok(true) => {}
                Ok(false) => return None,
                Err(error) => return Some(Err(error)),
            }
        }
        // Totals can be checked only against all the rows.
        if !self.has_given_batch && self.source.as_ref().is_some_and(|source| source.has_ended()) {
            totals::remove(&mut batch);
        }
        self.has_given_batch = true;
        // Later batches must use the decimal marks and the order of dates that this batch shows.
        for (later, column) in self.empty.columns.iter_mut().zip(&batch.columns) {
            later.notation = column.notation;
            if column.date_evidence() != DateEvidence::NotNeeded {
                later.date_evidence = column.date_evidence.clone();
            }
        }
        Some(refuse_flaws(batch).inspect_err(|_| self.source = None))
    }
}

/// Whether enough memory is left to read on. A system that overcommits grants every allocation and
/// then kills the process, and parsing a batch cannot report a failed allocation. So a large table
/// must leave room for one batch and a quarter of its own size. Encoding will need more than that
/// anyway.
fn leaves_room(table: &Table) -> bool {
    /// The most that any format takes to read a usual batch.
    const BATCH_BYTES: usize = 64 << 20;
    let held: usize = table.columns.iter().map(|column| column.cells.bytes()).sum();
    held < BATCH_BYTES / 4 || check_fits((BATCH_BYTES + held / 4) as u128).is_ok()
}

fn refuse_flaws(table: Table) -> Result<Table> {
    if table.options.bad_rows == BadRows::Refuse && table.has_flaws() {
        let checks = table.columns.iter().map(|column| (column, Check::Anything)).collect();
        Screen { table: &table, checks }.refuse(&table.all_rows()?)?;
    }
    Ok(table)
}

/// Names each unnamed column by its number, and adds a number to each repeated name.
fn name_distinctly(columns: &mut [Column], has_header: bool) {
    let first_named = columns.iter().position(|column| !tidy(&column.name).is_empty());
    let mut uses = HashMap::new();
    for (place, column) in columns.iter_mut().enumerate() {
        if has_header && Some(place) < first_named {
            column.declared = Declared::Unnamed;
        }
        let mut name = match tidy(&column.name) {
            name if name.is_empty() => name::of_nameless(place),
            name => name.into_owned(),
        };
        while let count @ 2.. =
            *uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1)
        {
            name = format!("{name} ({count})");
        }
        column.name = name;
    }
}

/// Empties each cell that the options of `table` call missing, as text or as a number.
fn blank_missing(pieces: &mut [Piece], table: &Table) {
    let missing: Vec<_> = table.options.missing.iter().map(|text| text.trim()).collect();
    if missing.is_empty() {
        return;
    }
    let number = |text: &&str| {
        let amount = Amount::split(text).filter(|amount| amount.suffix.is_empty())?;
        let by = |decimal| amount.value(0, Marks::Known(decimal)).ok();
        by(Decimal::Point).or_else(|| by(Decimal::Comma))
    };
    let numbers: Vec<_> = missing.iter().filter_map(number).collect();
    let blank = |(cells, column): (&mut Cells, &Column)| {
        cells.blank(|cell| match cell {
            CellValue::Empty => false,
            CellValue::Number(value) => numbers.contains(&value),
            CellValue::Word(word) => {
                missing.contains(&word)
                    || parse_plain(word, column.notation.marks)
                        .is_some_and(|value| numbers.contains(&value))
            }
        })
    };
    pieces
        .par_iter_mut()
        .for_each(|piece| piece.columns.iter_mut().zip(&table.columns).for_each(blank));
}

/// Converts cells such as `74.01 W` to signed degrees, in a column named as a latitude or a
/// longitude.
fn read_compass(column: &Column, pieces: &mut [Piece], place: usize) -> Option<Note> {
    if column.is_verbatim || !compass::is_for(&column.name) {
        return None;
    }
    let read = |word: &str| compass::parse(word, column.notation.marks);
    let note = words(pieces, place).find_map(|(word, line)| {
        let degrees = read(word).filter(|&degrees| degrees < 0.0)?;
        Some(Note::read_as(column, word, line, degrees, "--verbatim overrides"))
    });
    pieces.iter_mut().for_each(|piece| piece.columns[place].read_words(read));
    note
}

/// The words in the column at `place`, and their lines.
fn words(pieces: &[Piece], place: usize) -> impl Iterator<Item = (&str, u64)> {
    let cells = pieces.iter().flat_map(move |piece| piece.columns[place].iter().zip(&piece.lines));
    cells.filter_map(|(cell, &line)| Some((cell.word()?, line)))
}
