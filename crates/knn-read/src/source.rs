//! What each format gives the reader.

use std::borrow::Cow;

use crate::cells::Cells;
use crate::column::Declared;
use crate::flaw::Flaw;
use crate::spelling::notation::Notation;
use crate::style::Style;
use crate::{Column, Decimal, Note, Result};

/// The fewest cells for one task. Copying fewer takes less time than waking a thread.
pub(crate) const TASK_CELLS: usize = 1 << 15;

/// The number of rows in a batch, for the formats that are not read in blocks of text.
pub(crate) fn batch_rows(width: usize) -> usize {
    /// 4 MiB, enough work for every core.
    const CELLS: usize = 1 << 19;
    /// With fewer rows, a wide table spends longer allocating its columns than filling them.
    const FEWEST_ROWS: usize = 512;
    // The widest tables take 32 MiB.
    (FEWEST_ROWS * width).clamp(CELLS, 8 * CELLS) / width
}

pub(crate) type Opened<'a> = (Heading, Box<dyn RowSource + 'a>);

pub(crate) trait RowSource {
    /// The next rows, as one piece for each parallel task, or no pieces at the end of the file. The
    /// `columns` say how to store text.
    fn next_pieces(&mut self, columns: &[Column]) -> Result<Vec<Piece>>;

    /// What it has guessed or skipped since it was last asked.
    fn take_notes(&mut self) -> Vec<Note> {
        Vec::new()
    }

    /// Whether it is sure, without reading on, that no rows are left.
    fn has_ended(&self) -> bool {
        false
    }

    /// The total number of rows that the file's header claims, which may be wrong.
    fn claimed_rows(&self) -> Option<usize> {
        None
    }
}

/// A cell from a format that tells numbers from text.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Value<'a> {
    #[default]
    Empty,
    Number(f64),
    Text(Cow<'a, str>),
    /// It cannot be read, for this reason.
    Flawed(&'static str),
}

/// Consecutive rows.
pub(crate) struct Piece {
    pub(crate) columns: Vec<Cells>,
    pub(crate) lines: Vec<u64>,
    /// What could not be read, with its row in the piece, sorted by row.
    pub(crate) flaws: Vec<(usize, Flaw)>,
}

impl Piece {
    pub(crate) fn with_capacity(width: usize, rows: usize) -> Self {
        let columns = (0..width).map(|_| Cells::with_capacity(rows)).collect();
        Self { columns, lines: Vec::with_capacity(rows), flaws: Vec::new() }
    }

    /// Adds a row that has one of `values` for each of `columns`.
    pub(crate) fn push(
        &mut self,
        line: u64,
        values: &[Value<'_>],
        columns: &[Column],
    ) -> Result<()> {
        for (place, (cells, value)) in self.columns.iter_mut().zip(values).enumerate() {
            match value {
                Value::Empty => cells.push_empty(),
                Value::Number(number) => cells.push_number(*number),
                Value::Text(text) => cells
                    .push_text(text, columns[place].notation)
                    .map_err(|problem| problem.on_line(line))?,
                Value::Flawed(cause) => {
                    cells.push_empty();
                    self.flaws.push((self.lines.len(), Flaw::Cell(place, cause)));
                }
            }
        }
        self.lines.push(line);
        Ok(())
    }

    /// Adds a row of gaps, or one that cannot be read for its `flaw`.
    pub(crate) fn push_empty(&mut self, line: u64, flaw: Option<Flaw>) {
        self.columns.iter_mut().for_each(Cells::push_empty);
        self.flaws.extend(flaw.map(|flaw| (self.lines.len(), flaw)));
        self.lines.push(line);
    }
}

/// What is known of a table before its rows are read.
pub(crate) struct Heading {
    /// They have no cells. A name may be empty or a repeat.
    pub(crate) columns: Vec<Column>,
    pub(crate) style: Style,
    pub(crate) notes: Vec<Note>,
}

impl Heading {
    /// The heading of a format that tells numbers from text.
    pub(crate) fn typed(
        columns: impl IntoIterator<Item = (String, Declared)>,
        has_header: bool,
        decimal: Option<Decimal>,
    ) -> Self {
        let column =
            |(name, declared)| Column::new(name, Notation::of_typed_cells(decimal), declared);
        Self {
            columns: columns.into_iter().map(column).collect(),
            style: Style { has_header, separator: None, decimal },
            notes: Vec::new(),
        }
    }
}
