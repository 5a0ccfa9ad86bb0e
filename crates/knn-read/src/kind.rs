//! Guesses what a column holds.

use foldhash::{HashMap, HashSet};

use crate::cells::{Cell, Cells};
use crate::limits;
use crate::spelling::Shape;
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
        let mut shape_of = |cell| match cell {
            Cell::Empty => Shape::Gap,
            Cell::Number(_) => Shape::Number,
            Cell::Word(word) => known.get(word).copied().unwrap_or_else(|| {
                let shape = match Shape::of(word) {
                    Shape::Word if unit.is_number(word) => Shape::Number,
                    shape => shape,
                };
                known.extend((known.len() < limits::CATEGORIES).then_some((word, shape)));
                shape
            }),
        };
        // For each shape, its cells and the first few different ones.
        let mut tallies: [(usize, HashSet<Cell<'_>>); 4] = Default::default();
        for cell in cells.iter() {
            let (count, different) = &mut tallies[shape_of(cell) as usize];
            *count += 1;
            different.extend((different.len() <= FEW_VALUES).then_some(cell));
        }
        let count = |shape: Shape| tallies[shape as usize].0;
        let varies_beyond = |shape: Shape, limit| tallies[shape as usize].1.len() > limit;

        let (numbers, dates) = (count(Shape::Number), count(Shape::Date));
        let (kind, shape) = if dates > numbers {
            (Self::Dates, Shape::Date)
        } else {
            (Self::Numbers, Shape::Number)
        };
        let (values, strays) = (numbers.max(dates), numbers.min(dates) + count(Shape::Word));
        let are_slips = if varies_beyond(shape, FEW_VALUES) {
            // Among measurements, a word or two that keep coming are "unknown" or "<0.1".
            strays * 20 <= values || !varies_beyond(Shape::Word, 3)
        } else {
            // Among codes, a word that keeps coming is one more code: 1, 2, "3+".
            strays * 100 <= values || strays == 1 && values > 1
        };
        if are_slips { kind } else { Self::Text }
    }
}
