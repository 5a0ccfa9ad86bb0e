//! Named columns of equal length, which remember where they came from.

use knn_core::memory::TryVec;

use crate::flaw::Flaw;
use crate::spelling::name::Finder;
use crate::style::Style;
use crate::{Column, Error, Note, Precedent, Problem, ReadOptions, Result};

/// A file's rows, or one batch of them.
#[derive(Clone, Debug)]
pub struct Table {
    #[doc(hidden)]
    pub file: String,
    #[doc(hidden)]
    pub columns: Vec<Column>,
    #[doc(hidden)]
    pub lines: Vec<u64>,
    /// What could not be read, with its row, sorted by row.
    pub(crate) flaws: Vec<(usize, Flaw)>,
    #[doc(hidden)]
    pub style: Style,
    #[doc(hidden)]
    pub options: ReadOptions,
    pub(crate) notes: Vec<Note>,
}

impl Table {
    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// The columns, in the file's order. There is at least one.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The column with this name, ignoring case and spaces, or else with this number from 1.
    pub fn column(&self, name_or_number: &str) -> Result<&Column> {
        Ok(&self.columns[self.find(&self.finder(), name_or_number)?])
    }

    /// The line of text, or the row of a sheet or an array, that a row came from. It counts from 1.
    pub fn line(&self, row: usize) -> Option<u64> {
        self.lines.get(row).copied()
    }

    /// What was guessed or skipped in reading.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The options with which to read rows that a model of this table is to be scored on.
    pub fn read_options(&self) -> ReadOptions {
        let names: Vec<_> = self.columns.iter().map(|column| column.name.clone()).collect();
        let features = names[..names.len() - 1].to_vec();
        let words = self.columns.iter().flat_map(|column| column.cells.words());
        let precedent = Precedent::new(names, features, self.style, self.encoding(), words);
        ReadOptions { precedent: Some(precedent), ..self.options.clone() }
    }

    /// The name of the file's encoding, or `None` if it was read as UTF-8 by default.
    #[doc(hidden)]
    pub fn encoding(&self) -> Option<String> {
        let guessed = |note: &Note| match note {
            Note::Encoding { name } => Some(name.clone()),
            _ => None,
        };
        self.options.encoding.clone().or_else(|| self.notes.iter().find_map(guessed))
    }

    /// Whether any row could not be read, in whole or in part.
    #[doc(hidden)]
    pub fn has_flaws(&self) -> bool {
        !self.flaws.is_empty()
    }

    /// Whether `row` could not be read, in whole or in part.
    #[doc(hidden)]
    #[inline]
    pub fn is_flawed(&self, row: usize) -> bool {
        self.flaws_of(row).next().is_some()
    }

    #[inline]
    pub(crate) fn flaws_of(&self, row: usize) -> impl Iterator<Item = Flaw> {
        let from_row = &self.flaws[self.flaws.partition_point(|&(at, _)| at < row)..];
        from_row.iter().take_while(move |&&(at, _)| at == row).map(|&(_, flaw)| flaw)
    }

    #[doc(hidden)]
    pub fn all_rows(&self) -> Result<Vec<usize>> {
        self.collect(0..self.len())
    }

    /// Collects `items`, or returns an error that names the file if memory runs out.
    #[doc(hidden)]
    pub fn collect<T>(&self, items: impl Iterator<Item = T>) -> Result<Vec<T>> {
        items.try_vec().map_err(|error| self.error(error))
    }

    /// A copy without the columns, which is enough to name the file and the line in an error.
    #[doc(hidden)]
    pub fn without_cells(&self) -> Result<Self> {
        let (file, options) = (self.file.clone(), self.options.clone());
        let (lines, (columns, flaws, notes)) =
            (self.collect(self.lines.iter().copied())?, Default::default());
        Ok(Self { file, lines, options, columns, flaws, notes, ..*self })
    }

    #[doc(hidden)]
    pub fn finder(&self) -> Finder<'_> {
        Finder::new(self.columns.iter().map(Column::name))
    }

    #[doc(hidden)]
    pub fn find(&self, finder: &Finder<'_>, name_or_number: &str) -> Result<usize> {
        match name_or_number.trim().parse() {
            Ok(number @ 1..)
                if number <= self.columns.len() && finder.exact(name_or_number).is_none() =>
            {
                Ok(number - 1)
            }
            _ => self.find_by_name(finder, name_or_number),
        }
    }

    #[doc(hidden)]
    pub fn find_by_name(&self, finder: &Finder<'_>, name: &str) -> Result<usize> {
        let problem = match finder.find(name) {
            &[place] => return Ok(place),
            [] => {
                let columns = self.columns.iter().map(|column| column.name.clone()).collect();
                Problem::NoSuchColumn { name: name.to_owned(), columns }
            }
            places => {
                let columns =
                    places.iter().map(|&place| self.columns[place].name.clone()).collect();
                Problem::AmbiguousColumn { name: name.to_owned(), columns }
            }
        };
        Err(self.error(problem))
    }

    #[doc(hidden)]
    pub fn check_rows(&self, rows: &[usize]) -> Result<()> {
        match rows.iter().find(|&&row| row >= self.len()) {
            Some(&row) => Err(self.error(Problem::NoSuchRow { row, rows: self.len() })),
            None => Ok(()),
        }
    }

    #[doc(hidden)]
    pub fn error(&self, problem: impl Into<Problem>) -> Error {
        Error::from(problem.into()).in_file(&self.file)
    }

    #[doc(hidden)]
    pub fn error_at(&self, row: usize, column: &Column, problem: Problem) -> Error {
        problem.on_line(self.lines[row]).in_column(&column.name).in_file(&self.file)
    }
}
