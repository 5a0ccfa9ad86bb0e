//! Guesses what a column holds.

use foldhash::{HashMap, HashSet};

use crate::cells::{CellValue, Cells};
use crate::limits;
use crate::spelling::CellKind;
use crate::spelling::unit::Unit;

/// Up to this many different whole numbers can be codes, such as grades or counts of doors.
#[doc(hidden)]
pub const FEW_VALUES: usize = 20;

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Numbers, and perhaps a few stray words, which are errors once the column is used.
    Numbers,
    /// Dates, with or without times, and likewise perhaps stray words.
    Dates,
    /// Categories, identifiers or free text.
    Text,
}

impl Kind {
    pub(crate) fn guess(cells: &Cells, unit: &Unit) -> Self {
        if !cells.has_words() {
            return Self::Numbers;
        }
        // Categories repeat, and looking one up is ten times faster than judging it again.
        let mut known = HashMap::default();
        let mut kind_of = |cell| match cell {
            CellValue::Empty => CellKind::Gap,
            CellValue::Number(_) => CellKind::Number,
            CellValue::Word(word) => known.get(word).copied().unwrap_or_else(|| {
                let cell_kind = match CellKind::of(word) {
                    CellKind::Word if unit.is_number(word) => CellKind::Number,
                    cell_kind => cell_kind,
                };
                known.extend((known.len() < limits::CATEGORIES).then_some((word, cell_kind)));
                cell_kind
            }),
        };
        // For each kind of cell: how many there are, and the first few different values.
        let mut tallies: [(usize, HashSet<CellValue<'_>>); 4] = Default::default();
        for cell in cells.iter() {
            let (count, different) = &mut tallies[kind_of(cell) as usize];
            *count += 1;
            different.extend((different.len() <= FEW_VALUES).then_some(cell));
        }
        let count = |cell_kind: CellKind| tallies[cell_kind as usize].0;
        let varies_beyond =
            |cell_kind: CellKind, limit| tallies[cell_kind as usize].1.len() > limit;

        let (numbers, dates) = (count(CellKind::Number), count(CellKind::Date));
        let (kind, cell_kind) = if dates > numbers {
            (Self::Dates, CellKind::Date)
        } else {
            (Self::Numbers, CellKind::Number)
        };
        let (values, strays) = (numbers.max(dates), numbers.min(dates) + count(CellKind::Word));
        let are_slips = if varies_beyond(cell_kind, FEW_VALUES) {
            // In a column of measurements, a few repeated words such as "unknown" or "<0.1" are bad
            // cells, and do not make the column text.
            strays * 20 <= values || !varies_beyond(CellKind::Word, 3)
        } else {
            // In a column of codes, a repeated word is one more code, as in 1, 2, "3+".
            strays * 100 <= values || strays == 1 && values > 1
        };
        if are_slips { kind } else { Self::Text }
    }
}
