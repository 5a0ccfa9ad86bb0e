//! Counts the cells that need a note, as a column is encoded.

/// Why an encoded cell needs a note.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Remark {
    Filled,
    Unseen,
    FarOutside,
    OtherCase,
}

/// For each [`Remark`], the number of rows and the first of them.
#[derive(Clone, Copy, Default)]
pub(super) struct RemarkCounts([(usize, Option<usize>); 4]);

impl RemarkCounts {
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

    /// Each remark that was made, the number of its rows, and the first.
    pub(super) fn counts(self) -> impl Iterator<Item = (Remark, usize, usize)> {
        let remarks = [Remark::Filled, Remark::Unseen, Remark::FarOutside, Remark::OtherCase];
        remarks
            .into_iter()
            .zip(self.0)
            .filter_map(|(remark, (rows, first))| Some((remark, rows, first?)))
    }
}
