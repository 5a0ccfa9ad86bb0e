//! A named column, and its cells as text.

use std::borrow::Cow;
use std::sync::OnceLock;

use knn_core::ScalarType;

use crate::Kind;
use crate::cells::{CellValue, Cells};
use crate::spelling::notation::Notation;
use crate::spelling::unit::Unit;
use crate::spelling::{CellKind, date, gap, number};

/// One column of a [`Table`](crate::Table).
#[derive(Clone, Debug)]
pub struct Column {
    #[doc(hidden)]
    pub name: String,
    #[doc(hidden)]
    pub cells: Cells,
    pub(crate) notation: Notation,
    /// A cell such as `1,234` and its line, if little or nothing in the column showed how to read it.
    pub(crate) ambiguous: Option<(String, u64)>,
    pub(crate) is_verbatim: bool,
    #[doc(hidden)]
    pub declared: Declared,
    // These are guessed on first need.
    kind: OnceLock<Kind>,
    holds_codes: OnceLock<bool>,
    holds_words: OnceLock<bool>,
    unit: OnceLock<Unit>,
    pub(crate) date_evidence: OnceLock<date::DateEvidence>,
}

/// What a file says of a column, besides its name.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(hidden)]
pub enum Declared {
    Nothing,
    /// It comes first and has no name, as pandas and R write their row names.
    Unnamed,
    Index,
    Label,
    Categories,
    /// Its numbers are stored in this type, which is smaller than `f64`.
    Compact(ScalarType),
    /// Its numbers are lengths of time in this unit.
    Durations(&'static str),
    /// It holds what cannot be read, such as "a map", and all its cells are empty.
    Unreadable(&'static str),
}

impl Column {
    pub(crate) fn new(name: String, notation: Notation, declared: Declared) -> Self {
        let (cells, ambiguous, is_verbatim) = Default::default();
        let (kind, holds_codes, holds_words, unit, date_evidence) = Default::default();
        Self {
            name,
            cells,
            notation,
            ambiguous,
            is_verbatim,
            declared,
            kind,
            holds_codes,
            holds_words,
            unit,
            date_evidence,
        }
    }

    /// Its name, which no other column has. One with no name of its own is `column 3` or the like.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it seems to hold.
    #[inline]
    pub fn kind(&self) -> Kind {
        *self.kind.get_or_init(|| match self.declared {
            Declared::Categories => Kind::Text,
            _ => Kind::guess(&self.cells, self.unit()),
        })
    }

    /// A cell as text, or `None` past the end. Plain numbers are in their shortest form, unless
    /// the column holds words too or is in [`ReadOptions::verbatim`](crate::ReadOptions::verbatim).
    pub fn text(&self, row: usize) -> Option<Cow<'_, str>> {
        (row < self.cells.len()).then(|| self.spell(row, self.keeps_spelling()))
    }

    /// A cell as it was typed, or else with any plain number in its shortest form.
    #[doc(hidden)]
    #[inline]
    pub fn spell(&self, row: usize, as_typed: bool) -> Cow<'_, str> {
        match self.cells.get(row) {
            CellValue::Empty => "".into(),
            CellValue::Number(value) if as_typed => self.notation.spell(value),
            CellValue::Number(value) => value.to_string().into(),
            CellValue::Word(word) if as_typed => word.into(),
            // Adding zero turns -0 into 0.
            CellValue::Word(word) => number::parse_plain(word, self.notation.marks)
                .map_or(word.into(), |value| (value + 0.0).to_string().into()),
        }
    }

    /// Whether `1` and `1.0` are two categories in it.
    #[doc(hidden)]
    #[inline]
    pub fn keeps_spelling(&self) -> bool {
        let is_word = |word| matches!(CellKind::of(word), CellKind::Word | CellKind::Date);
        self.is_verbatim || *self.holds_words.get_or_init(|| self.cells.words().any(is_word))
    }

    /// A cell as a category, or `None` for a gap.
    #[doc(hidden)]
    #[inline]
    pub fn category(&self, row: usize) -> Option<Cow<'_, str>> {
        let text = self.spell(row, self.keeps_spelling());
        let is_gap = match self.kind() {
            _ if self.is_verbatim => text.is_empty(),
            Kind::Text if text == "NA" => {
                !self.holds_codes.get_or_init(|| gap::are_codes(self.cells.words()))
            }
            Kind::Text => gap::among_words(&text),
            Kind::Numbers | Kind::Dates => gap::among_values(&text),
        };
        (!is_gap).then_some(text)
    }

    /// Whether a cell is a gap among numbers or dates.
    #[inline]
    #[doc(hidden)]
    pub fn lacks_value(&self, row: usize) -> bool {
        match self.cells.get(row) {
            CellValue::Word(word) => gap::among_values(word),
            cell => cell == CellValue::Empty,
        }
    }

    /// The currency and the unit of most of its numbers.
    #[doc(hidden)]
    pub fn unit(&self) -> &Unit {
        self.unit.get_or_init(|| match self.declared {
            Declared::Durations(unit) => Unit::from_saved(unit),
            _ if !self.cells.has_words() => Unit::default(),
            _ => {
                let plain = self.cells.iter().filter(|cell| matches!(cell, CellValue::Number(_)));
                Unit::guess(self.cells.words(), plain.count())
            }
        })
    }

    pub(crate) fn date_evidence(&self) -> date::DateEvidence {
        *self.date_evidence.get_or_init(|| date::DateEvidence::of(self.cells.words()))
    }
}
