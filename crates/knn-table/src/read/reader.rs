//! Picks a format by a file's first bytes, and gathers its rows into tables.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use knn_memory::check_fits;
use rayon::prelude::*;

use super::source::{Heading, Source, TASK_CELLS};
use super::{delimited, npy, totals, xlsx};
use crate::cells::{Cell, tidy};
use crate::spelling::{Decimal, compass, name, number};
use crate::{Column, Error, Problem, ReadOptions, Result, Table, limits};

/// An open file whose columns are known and whose rows are still to be read.
///
/// As an iterator it gives batches of a few megabytes, and ends after an error.
///
/// ```
/// use knn_table::{ReadOptions, Reader};
///
/// let text = "x;y\n1,5;2\n3;4\n";
/// let mut rows = 0;
/// for batch in Reader::new("standard input", text.as_bytes(), &ReadOptions::default())? {
///     rows += batch?.len();
/// }
/// assert_eq!(rows, 2);
/// # Ok::<(), knn_table::Error>(())
/// ```
pub struct Reader<'a> {
    /// `None` once it has ended or failed.
    source: Option<Box<dyn Source + 'a>>,
    /// The table with no rows, from which each batch starts.
    empty: Table,
}

type Opened<'a> = (Heading, Box<dyn Source + 'a>);

impl Reader<'static> {
    /// Opens a file. Its content tells its format; its extension plays no part.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let path = path.as_ref();
        let open = || -> Result<Opened<'static>> {
            let file = File::open(path)?;
            open_source(file.try_clone()?, file.metadata()?.is_file().then_some(file), options)
        };
        Self::from_opened(&path.to_string_lossy(), open(), options)
    }
}

impl<'a> Reader<'a> {
    /// Reads from any source of bytes, which messages will call `name`.
    pub fn new(name: &str, bytes: impl Read + 'a, options: &ReadOptions) -> Result<Self> {
        Self::from_opened(name, open_source(bytes, None, options), options)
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
        Ok(table)
    }

    fn from_opened(name: &str, opened: Result<Opened<'a>>, options: &ReadOptions) -> Result<Self> {
        let (Heading { columns, style, notes }, source) =
            opened.map_err(|error| error.in_file(name))?;
        let (names, marks): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        let columns =
            distinct_names(&names).zip(marks).map(|(name, marks)| Column::new(name, marks));
        let (file, options) = (name.to_owned(), options.clone());
        let mut reader = Self {
            source: Some(source),
            empty: Table {
                file,
                columns: columns.collect(),
                lines: Vec::new(),
                style,
                options,
                notes,
            },
        };
        match reader.empty.columns.len() {
            0 => return Err(reader.empty.error(Problem::NoRows)),
            1..=limits::COLUMNS => reader.keep_verbatim_columns(),
            _ => return Err(reader.empty.error(Problem::TooManyColumns)),
        }
        Ok(reader)
    }

    fn keep_verbatim_columns(&mut self) {
        let finder = self.empty.finder();
        // A column that is not there is for its user to miss: an id may be absent at prediction.
        let places =
            self.empty.options.verbatim.iter().flat_map(|name| self.empty.find(&finder, name));
        if let Some(source) = &mut self.source {
            places.for_each(|place| source.keep_verbatim(place));
        }
    }

    /// Adds a batch of rows to `table`, or returns `false` at the end.
    fn read_into(&mut self, table: &mut Table, claimed_rows: Option<usize>) -> Result<bool> {
        let Some(mut source) = self.source.take() else { return Ok(false) };
        let mut pieces = source.next_pieces().map_err(|error| error.in_file(&table.file))?;
        if pieces.is_empty() {
            return Ok(false);
        }
        self.source = Some(source);

        let missing = missing_cells(&self.empty.options.missing);
        if !missing.is_empty() {
            pieces
                .par_iter_mut()
                .flat_map(|piece| &mut piece.columns)
                .for_each(|cells| cells.blank(&missing));
        }
        for (place, column) in table.columns.iter().enumerate() {
            let has_words = pieces.iter().any(|piece| piece.columns[place].has_words());
            if has_words && compass::is_for(&column.name) {
                let read = |word: &str| compass::parse(word, column.marks);
                pieces.iter_mut().for_each(|piece| piece.columns[place].read_words(read));
            }
        }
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
        let is_stored = appended.and_then(|()| table.lines.try_reserve(rows)).is_ok();
        if !is_stored || !leaves_room(table) {
            // Even the error takes memory.
            table.columns.clear();
            return Err(table.error(Problem::OutOfMemory { rows: table.lines.len() }));
        }
        table.lines.extend(pieces.iter().flat_map(|piece| &piece.lines));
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
        Some(Ok(batch))
    }
}

/// A system may grant each batch until it kills the process, and parsing one cannot fail gently. So a
/// large table has to leave room for a batch, and for a quarter as much again. Encoding takes more.
fn leaves_room(table: &Table) -> bool {
    /// The most that any format takes to read a usual batch.
    const BATCH_BYTES: usize = 64 << 20;
    let held: usize = table.columns.iter().map(|column| column.cells.bytes()).sum();
    held < BATCH_BYTES / 4 || check_fits((BATCH_BYTES + held / 4) as u128).is_ok()
}

/// `seekable` is the same file again, for Parquet, which is read from its end.
fn open_source<'a>(
    mut bytes: impl Read + 'a,
    #[cfg_attr(not(feature = "parquet"), expect(unused_variables))] seekable: Option<File>,
    options: &ReadOptions,
) -> Result<Opened<'a>> {
    let mut magic = Vec::new();
    bytes.by_ref().take(6).read_to_end(&mut magic)?;
    let bytes = Cursor::new(magic.clone()).chain(bytes);
    match magic[..] {
        [b'P', b'K', 3, 4, ..] => xlsx::open(bytes, options).map(boxed),
        [0x93, b'N', b'U', b'M', b'P', b'Y'] => npy::open(bytes).map(boxed),
        // A control byte follows, which tells it from a column named PAR1.
        #[cfg(feature = "parquet")]
        [b'P', b'A', b'R', b'1', 0x15..=0x19, ..] => {
            super::parquet::open(bytes, seekable, options).map(boxed)
        }
        #[cfg(not(feature = "parquet"))]
        [b'P', b'A', b'R', b'1', 0x15..=0x19, ..] => Err(Problem::ParquetDisabled.into()),
        _ => delimited::open(bytes, options).map(boxed),
    }
}

fn boxed<'a>((heading, source): (Heading, impl Source + 'a)) -> Opened<'a> {
    (heading, Box::new(source))
}

/// Names the nameless by their number, and numbers the repeats of a name.
fn distinct_names(names: &[String]) -> impl Iterator<Item = String> {
    let mut uses = HashMap::new();
    names.iter().enumerate().map(move |(place, name)| {
        let mut name = match tidy(name) {
            name if name.is_empty() => name::of_nameless(place),
            name => name.into_owned(),
        };
        while let count @ 2.. =
            *uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1)
        {
            name = format!("{name} ({count})");
        }
        name
    })
}

/// Each mark of a gap as text, and as the number that it may have been read as.
fn missing_cells(missing: &[String]) -> Vec<Cell<'_>> {
    let numbers = missing.iter().flat_map(|text| number::parse(text, Decimal::Point.into()));
    missing.iter().map(|text| Cell::Word(text.trim())).chain(numbers.map(Cell::Number)).collect()
}
