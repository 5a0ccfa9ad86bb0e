//! Which rows of a table some points are, and what to call them.

use knn_core::memory::{TryVec, reserved_vec};
use knn_core::{Error as SearchError, Points, Result as Searched};

use crate::{Column, Encoder, Error, Note, Problem, Result, Table};

/// What to call each row of a model or an index: its id, or else its row in the table, from 0.
#[derive(Clone, Debug, Default)]
pub struct RowNames {
    /// Absent where they are 0, 1, 2 and so on.
    pub(super) rows: Option<Vec<u32>>,
    /// The ids one after another, and where each ends.
    pub(super) ids: Option<(String, Vec<u64>)>,
}

impl RowNames {
    pub(super) fn new(id: Option<&Column>, rows: &[usize]) -> Searched<Self> {
        let ids = id.map(|column| -> Searched<_> {
            let (mut text, mut ends) = (String::new(), reserved_vec(rows.len())?);
            for id in rows.iter().filter_map(|&row| column.text(row)) {
                text.try_reserve(id.len())
                    .or(Err(SearchError::OutOfMemory { bytes: text.len() as u128 }))?;
                text.push_str(&id);
                ends.push(text.len() as u64);
            }
            Ok((text, ends))
        });
        let are_needed = !rows.iter().copied().eq(0..rows.len());
        let rows = are_needed.then(|| rows.iter().map(|&row| row as u32).try_vec());
        Ok(Self { rows: rows.transpose()?, ids: ids.transpose()? })
    }

    /// The id of the point at `row`, if the table had a column of them.
    pub fn id(&self, row: u32) -> Option<&str> {
        let (text, ends) = self.ids.as_ref()?;
        let start = row.checked_sub(1).map_or(Some(&0), |before| ends.get(before as usize))?;
        text.get(*start as usize..*ends.get(row as usize)? as usize)
    }

    /// The row of the table that the point at `row` came from. It counts rows that were left out.
    pub fn table_row(&self, row: u32) -> u32 {
        self.rows.as_ref().and_then(|rows| rows.get(row as usize).copied()).unwrap_or(row)
    }
}

/// Some rows of a table as points, which an error about a point is traced back through.
pub(super) struct Rows<'a> {
    pub(super) table: &'a Table,
    pub(super) encoder: &'a Encoder,
    pub(super) rows: &'a [usize],
}

impl Rows<'_> {
    pub(super) fn encode(&self) -> Result<(Points<'static, f64>, Vec<Note>)> {
        let Self { table, encoder, rows } = *self;
        let count_bad_rows = |first| encoder.screen(table, true)?.refuse(rows).and(Err(first));
        let (values, notes) = encoder.encode_screened(table, rows).or_else(count_bad_rows)?;
        Ok((
            Points::from_vec(values, encoder.dimension()).map_err(|error| table.error(error))?,
            notes,
        ))
    }

    /// `error` in the table's own terms.
    pub(super) fn locate(&self, error: SearchError) -> Error {
        let (point, coordinate, problem) = match error {
            SearchError::Latitude { row, value, .. } => (row, 0, Problem::Latitude(value)),
            SearchError::TooLarge { row, column, value }
            | SearchError::NotFinite { row, column, value } => {
                (row, column, Problem::TooLarge(value))
            }
            other => return self.table.error(Problem::Search(other)),
        };
        let (column, _) = self.encoder.coordinates()[coordinate];
        problem
            .on_line(self.table.lines[self.rows[point]])
            .in_column(column)
            .in_file(&self.table.file)
    }
}

/// The rows of `table` that can be searched or searched for, and notes on the others.
pub(super) fn complete_rows(table: &Table, encoder: &Encoder) -> Result<(Vec<usize>, Vec<Note>)> {
    let mut rows = table.all_rows()?;
    let skipped = encoder.screen(table, false)?.skip_or_refuse(&mut rows)?;
    let notes = skipped.into_iter().chain(encoder.keep_complete(table, &mut rows)?).collect();
    Ok((rows, notes))
}

/// Puts each of `found`, which answer the `kept` ones among `rows`, in its row's place.
pub(super) fn spread<T: Clone>(
    found: Vec<T>,
    kept: &[usize],
    rows: &[usize],
    absent: T,
) -> Searched<Vec<T>> {
    if kept.len() == rows.len() {
        return Ok(found);
    }
    let mut found = kept.iter().zip(found).peekable();
    let answer = |row| {
        found.next_if(|&(kept, _)| kept == row).map_or_else(|| absent.clone(), |(_, one)| one)
    };
    rows.iter().map(answer).try_vec()
}
