//! Finds all the rows that cannot be used, so that they are reported or skipped together.

use rayon::prelude::*;

use crate::flaw::Flaw;
use crate::values::{Dates, Numbers};
use crate::{BadRows, Column, Error, Note, Problem, Result, Table};

/// The fewest rows for one task. Checking fewer takes less time than waking a thread.
const TASK_ROWS: usize = 2_048;

/// What the cells of a column must be.
pub enum Check<'a> {
    Anything,
    Numbers(Numbers<'a>),
    /// Numbers, with no gaps.
    Filled(Numbers<'a>),
    Latitudes(Numbers<'a>),
    Dates(Dates<'a>),
}

impl Check<'_> {
    pub fn limit_to_latitudes(&mut self) {
        *self = match std::mem::replace(self, Self::Anything) {
            Self::Numbers(numbers) => Self::Latitudes(numbers),
            other => other,
        }
    }

    fn passes_all(&self) -> bool {
        match self {
            Self::Anything => true,
            Self::Numbers(numbers) => numbers.are_plain(),
            _ => false,
        }
    }

    fn problem(&self, row: usize) -> Option<Problem> {
        let check = || match self {
            Self::Anything => Ok(()),
            Self::Numbers(numbers) => numbers.get(row).map(drop),
            Self::Filled(numbers) => numbers.get(row)?.map(drop).ok_or(Problem::Gap),
            Self::Latitudes(numbers) => match numbers.get(row)? {
                Some(degrees) if degrees.abs() > 90.0 => Err(Problem::Latitude(degrees)),
                _ => Ok(()),
            },
            Self::Dates(dates) => dates.get(row).map(drop),
        };
        check().err()
    }
}

/// The columns of a table that are used, each with its check.
pub struct Screen<'a> {
    pub table: &'a Table,
    pub checks: Vec<(&'a Column, Check<'a>)>,
}

impl Screen<'_> {
    /// Those of `rows` that are bad, in the table's order.
    fn bad_rows(&self, rows: &[usize]) -> Result<Vec<usize>> {
        let needed: Vec<_> = self.checks.iter().filter(|(_, check)| !check.passes_all()).collect();
        if needed.is_empty() && !self.table.has_flaws() {
            return Ok(Vec::new());
        }
        let judge = |(is_bad, &row): (&mut bool, &usize)| {
            *is_bad = self.flaw(row).is_some()
                || needed.iter().any(|(_, check)| check.problem(row).is_some())
        };
        let mut are_bad = self.table.collect(rows.iter().map(|_| false))?;
        are_bad.par_iter_mut().zip(rows).with_min_len(TASK_ROWS).for_each(judge);
        let bad = rows.iter().zip(are_bad).filter_map(|(&row, is_bad)| is_bad.then_some(row));
        let mut bad = self.table.collect(bad)?;
        bad.sort_unstable();
        Ok(bad)
    }

    /// Fails if any of `rows` is bad, with an error that counts them.
    pub fn refuse(&self, rows: &[usize]) -> Result<()> {
        let bad = self.bad_rows(rows)?;
        Error::of_bad_rows(bad.iter().filter_map(|&row| self.error(row)), bad.len())
    }

    /// Removes the bad rows from `rows` and returns a note, if the table's options say to skip
    /// them. Otherwise a bad row is an error.
    pub fn skip_or_refuse(&self, rows: &mut Vec<usize>) -> Result<Option<Note>> {
        if self.table.options.bad_rows != BadRows::Skip {
            return self.refuse(rows).map(|()| None);
        }
        let bad = self.bad_rows(rows)?;
        rows.retain(|row| bad.binary_search(row).is_err());
        Ok(bad.first().map(|&row| Note::BadRows { rows: bad.len(), line: self.table.lines[row] }))
    }

    /// Like [`Self::skip_or_refuse`], but checks nothing when encoding would itself fail on any bad
    /// row. That saves parsing every cell twice.
    pub fn before_encoding(&self, rows: &mut Vec<usize>) -> Result<Option<Note>> {
        let would_be_missed =
            |(_, check): &(_, Check<'_>)| matches!(check, Check::Filled(_) | Check::Latitudes(_));
        let is_needed = self.table.options.bad_rows == BadRows::Skip
            || self.table.has_flaws()
            || self.checks.iter().any(would_be_missed);
        if is_needed { self.skip_or_refuse(rows) } else { Ok(None) }
    }

    fn error(&self, row: usize) -> Option<Error> {
        let Self { table, checks } = self;
        let error = match self.flaw(row) {
            None => {
                let problem = |(column, check): &(&Column, Check<'_>)| {
                    Some(table.error_at(row, column, check.problem(row)?))
                };
                return checks.iter().find_map(problem);
            }
            Some(Flaw::Cell(place, cause)) => {
                Error::from(Problem::Malformed(cause)).in_column(&table.columns[place].name)
            }
            Some(Flaw::Row(cause)) => Problem::Malformed(cause).into(),
            Some(Flaw::Width { expected, found }) if found < expected => {
                Problem::ShortRow { expected, found }.into()
            }
            Some(Flaw::Width { expected, found }) => Problem::LongRow { expected, found }.into(),
        };
        Some(Error { line: Some(table.lines[row]), ..error }.in_file(&table.file))
    }

    fn flaw(&self, row: usize) -> Option<Flaw> {
        let is_used = |place: usize| {
            self.checks.iter().any(|(column, _)| std::ptr::eq(*column, &self.table.columns[place]))
        };
        self.table
            .flaws_of(row)
            .find(|flaw| !matches!(*flaw, Flaw::Cell(place, _) if !is_used(place)))
    }
}
