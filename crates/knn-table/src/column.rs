//! A named column, and the ways to read its cells.

use std::borrow::Cow;
use std::sync::OnceLock;

use crate::cells::{Cell, Cells};
use crate::spelling::number::{self, Marks};
use crate::spelling::{date, gap};
use crate::{DateOrder, Kind, Problem};

/// Enough to tell a unit from the endings of `1st` and `2nd`, or of the seats `1A` and `1B`.
const CELLS_WITH_UNIT: usize = 50;

/// One column of a [`Table`](crate::Table).
#[derive(Clone, Debug)]
pub struct Column {
    pub(crate) name: String,
    pub(crate) cells: Cells,
    pub(crate) marks: Marks,
    // Guessed on first need: an encoder knows them from training, and never asks a batch.
    kind: OnceLock<Kind>,
    holds_codes: OnceLock<bool>,
    unit: OnceLock<String>,
    date_order: OnceLock<Option<DateOrder>>,
}

impl Column {
    pub(crate) fn new(name: String, marks: Marks) -> Self {
        let (kind, holds_codes, unit, date_order) = Default::default();
        Self { name, cells: Cells::default(), marks, kind, holds_codes, unit, date_order }
    }

    /// Its name, which no other column has. One with no name of its own is `column 3` or the like.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it seems to hold.
    pub fn kind(&self) -> Kind {
        *self.kind.get_or_init(|| Kind::guess(&self.cells, self.unit()))
    }

    /// A cell as text, or `None` past the end. Plain numbers are in their shortest form, unless
    /// the column is in [`ReadOptions::verbatim`](crate::ReadOptions::verbatim).
    pub fn text(&self, row: usize) -> Option<Cow<'_, str>> {
        (row < self.cells.len()).then(|| self.cells.get(row).text())
    }

    /// A cell as a number, or `None` for a gap.
    #[inline]
    pub(crate) fn number(&self, row: usize) -> Result<Option<f64>, Problem> {
        self.number_in(row, self.unit())
    }

    /// The same, where `unit` may follow the number.
    #[inline]
    pub(crate) fn number_in(&self, row: usize, unit: &str) -> Result<Option<f64>, Problem> {
        match self.cells.get(row) {
            Cell::Number(value) => Ok(Some(value)),
            Cell::Word(word) if !gap::among_values(word) => {
                let number = word.strip_suffix(unit).filter(|number| !number.is_empty());
                number::parse(number.unwrap_or(word), self.marks).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// The unit that follows each of the first numbers, as in `12 kg`. It is empty if none does.
    #[inline]
    pub(crate) fn unit(&self) -> &str {
        self.unit.get_or_init(|| {
            if !self.cells.has_words() {
                return String::new();
            }
            let filled = self.cells.iter().map(Cell::text).filter(|text| !gap::among_values(text));
            let first: Vec<_> = filled.take(CELLS_WITH_UNIT).collect();
            let unit = first.first().and_then(|text| number::unit(text));
            unit.filter(|_| first.iter().all(|text| number::unit(text) == unit))
                .unwrap_or_default()
                .to_owned()
        })
    }

    /// A cell as days since 1970, or `None` for a gap.
    pub(crate) fn date(
        &self,
        row: usize,
        order: Option<DateOrder>,
    ) -> Result<Option<f64>, Problem> {
        let text = self.cells.get(row).text();
        (!gap::among_values(&text)).then(|| date::parse(&text, order)).transpose()
    }

    /// A cell as a category, or `None` for a gap.
    pub(crate) fn category(&self, row: usize) -> Option<Cow<'_, str>> {
        let text = self.cells.get(row).text();
        let is_gap = match self.kind() {
            Kind::Text if text == "NA" => {
                !self.holds_codes.get_or_init(|| gap::are_codes(self.words()))
            }
            Kind::Text => gap::among_words(&text),
            Kind::Numbers | Kind::Dates => gap::among_values(&text),
        };
        (!is_gap).then_some(text)
    }

    /// The order of day and month, if some cell leaves no doubt of it.
    pub(crate) fn proven_date_order(&self) -> Option<DateOrder> {
        *self.date_order.get_or_init(|| self.words().find_map(date::proven_order))
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().filter_map(Cell::word)
    }
}
