//! A column's cells as numbers or as dates.

use crate::cells::CellValue;
use crate::column::Declared;
use crate::spelling::date::{self, DateEvidence};
use crate::spelling::unit::Unit;
use crate::spelling::{gap, number};
use crate::{Column, DateOrder, Kind, Note, Problem, Table};

/// Reads a column's cells as numbers in one unit.
#[derive(Clone)]
pub struct Numbers<'a> {
    column: &'a Column,
    unit: Unit,
    /// Whether a stored number needs no converting or checking.
    takes_stored: bool,
}

impl<'a> Numbers<'a> {
    /// Reads `column` in its own unit.
    pub fn of(column: &'a Column) -> Self {
        Self::in_unit(column, column.unit())
    }

    /// Reads `column` in the unit that it had in training.
    pub fn in_unit(column: &'a Column, trained: &Unit) -> Self {
        let unit = trained.applied_to(column.unit());
        let takes_stored = match column.declared {
            Declared::Durations(_) => *trained == Unit::default() || trained == column.unit(),
            _ => unit.may_be_left_out(),
        };
        Self { column, unit, takes_stored }
    }

    /// `None` for a gap.
    #[inline]
    pub fn get(&self, row: usize) -> Result<Option<f64>, Problem> {
        match self.column.cells.get(row) {
            CellValue::Number(value) if self.takes_stored => Ok(Some(value)),
            CellValue::Empty => Ok(None),
            _ => self.parse(row),
        }
    }

    /// Whether every cell is sure to be a number or a gap.
    pub(crate) fn are_plain(&self) -> bool {
        self.takes_stored && !self.column.cells.has_words()
    }

    fn parse(&self, row: usize) -> Result<Option<f64>, Problem> {
        let (text, marks) = (self.column.spell(row, true), self.column.notation.marks);
        if gap::among_values(&text) {
            return Ok(None);
        }
        match (self.column.declared, self.takes_stored) {
            (Declared::Durations(stored), false) if let Ok(value) = text.parse() => {
                self.unit.convert(value, stored).ok_or_else(|| self.unit.conflict(&text))
            }
            (_, true) if let Some(value) = number::parse_plain(&text, marks) => Ok(value),
            _ => self.unit.parse(&text, marks),
        }
        .map(Some)
    }

    /// A note, with an example, for each guess that gives cells a different value from the one they
    /// appear to have.
    pub fn notes(&self, table: &Table, rows: &[usize]) -> Vec<Note> {
        let column = self.column;
        let ambiguous = column.ambiguous.as_ref().and_then(|(text, line)| {
            let value = self.unit.parse(text, column.notation.marks).ok()?;
            Some(Note::read_as(column, text, *line, value, "--decimal overrides"))
        });
        let converted = rows.iter().take_while(|_| column.cells.has_words()).find_map(|&row| {
            let text = column.cells.get(row).word().filter(|text| self.unit.converts(text))?;
            let value = self.unit.spell(self.get(row).ok()??);
            Some(Note::read_as(
                column,
                text,
                table.lines[row],
                value,
                "--categories keeps the text",
            ))
        });
        // pandas writes a duration to a workbook as a plain number of days.
        let is_bare = self.unit.is_duration() && *column.unit() == Unit::default();
        let bare = rows.iter().take_while(|_| is_bare).find_map(|&row| {
            let (text, value) = (column.spell(row, true), self.unit.spell(self.get(row).ok()??));
            Some(Note::read_as(
                column,
                &text,
                table.lines[row],
                value,
                "write any other unit after it",
            ))
        });
        ambiguous.into_iter().chain(converted).chain(bare).collect()
    }
}

/// Reads a column's cells as days since 1970.
pub struct Dates<'a> {
    column: &'a Column,
    pub order: Option<DateOrder>,
    /// Whether `order` was inferred from outside the column, or differs from the order in training.
    is_doubtful: bool,
}

impl<'a> Dates<'a> {
    /// Takes the order of day and month from the first of these that gives one: the options, the
    /// column's own dates, another column's dates, and the `trained` order.
    pub fn of(table: &Table, column: &'a Column, trained: Option<DateOrder>) -> Self {
        let shown = || match column.date_evidence() {
            DateEvidence::Ambiguous => table.columns.iter().find_map(|other| {
                other.date_evidence().order().filter(|_| other.kind() == Kind::Dates)
            }),
            own => own.order(),
        };
        let order = table.options.date_order.or_else(shown).or(trained);
        let is_doubtful = table.options.date_order.is_none()
            && (column.date_evidence() == DateEvidence::Ambiguous
                || trained.is_some() && order != trained);
        Self { column, order, is_doubtful }
    }

    /// `None` for a gap.
    #[inline]
    pub fn get(&self, row: usize) -> Result<Option<f64>, Problem> {
        let text = self.column.spell(row, true);
        (!gap::among_values(&text)).then(|| date::parse(&text, self.order)).transpose()
    }

    /// A note that shows how one date was read, if the order of day and month is in doubt.
    pub fn note(&self, table: &Table, rows: &[usize]) -> Option<Note> {
        rows.iter().take_while(|_| self.is_doubtful).find_map(|&row| {
            let text = self.column.cells.get(row).word()?;
            let day = date::spell(date::parse(text, None).err().and(self.get(row).ok()?)?);
            Some(Note::read_as(self.column, text, table.lines[row], day, "--date-order overrides"))
        })
    }
}
