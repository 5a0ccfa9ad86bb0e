//! Counts what is remarkable in a column as it is encoded.

use crate::{Column, Note, Table};

/// What is remarkable about an encoded cell.
#[derive(Clone, Copy)]
pub(super) enum Remark {
    Filled,
    Unseen,
    FarOutside,
}

/// For each [`Remark`], the number of rows and the first of them.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally([(usize, Option<usize>); 3]);

impl Tally {
    pub(super) fn count(&mut self, remark: Remark, row: usize) {
        let (rows, first) = &mut self.0[remark as usize];
        *rows += 1;
        first.get_or_insert(row);
    }

    pub(super) fn add(&mut self, later: Self) {
        for (earlier, later) in self.0.iter_mut().zip(later.0) {
            *earlier = (earlier.0 + later.0, earlier.1.or(later.1));
        }
    }

    pub(super) fn notes(self, table: &Table, column: &Column) -> impl Iterator<Item = Note> {
        [Remark::Filled, Remark::Unseen, Remark::FarOutside].into_iter().filter_map(move |remark| {
            let (rows, first) = self.0[remark as usize];
            let (value, line) = (column.cells.get(first?).text().into_owned(), table.lines[first?]);
            let column = column.name.clone();
            Some(match remark {
                Remark::Filled => Note::Filled { column, rows },
                Remark::Unseen => Note::Unseen { column, rows, value, line },
                Remark::FarOutside => Note::FarOutside { column, rows, value, line },
            })
        })
    }
}
