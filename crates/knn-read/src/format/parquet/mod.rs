//! Parquet, read by column. The `parquet` crate's row reader is slow, and panics on some types.

mod error;
mod field;
mod leaf;
mod metadata;
mod parts;

use std::io::Read;
use std::path::Path;

use crate::cells::Cells;
use crate::column::Declared;
use crate::source::{Heading, Opened, Piece, RowSource, batch_rows};
use crate::{Column, Error, Note, Problem, ReadOptions, Result, limits};
use error::catching;
use field::SchemaField;
use leaf::LeafColumn;
use parts::{PartFile, RowGroups};

struct Parquet {
    groups: RowGroups,
    fields: Vec<SchemaField>,
    /// The leaf columns of each field, in the open row group.
    leaves: Vec<Vec<LeafColumn>>,
    rows_left_in_group: usize,
    rows_read: u64,
}

/// `path` is where the same bytes can be read again.
pub(super) fn open(
    mut bytes: impl Read,
    path: Option<&Path>,
    options: &ReadOptions,
) -> Result<Opened<'static>> {
    let part = match path {
        Some(path) => PartFile::at(path),
        None => {
            let mut whole = Vec::new();
            bytes.read_to_end(&mut whole)?;
            PartFile::of_bytes(whole)
        }
    };
    catching(|| open_parts(vec![part], options))
}

pub(super) fn open_folder(folder: &Path, options: &ReadOptions) -> Result<Opened<'static>> {
    catching(|| open_parts(PartFile::all_in(folder)?, options))
}

fn open_parts(parts: Vec<PartFile>, options: &ReadOptions) -> Result<Opened<'static>> {
    let groups = RowGroups::new(parts)?;
    let (mut fields, mut notes) = (Vec::new(), Vec::new());
    for mut field in SchemaField::all_of(groups.file().metadata()) {
        match field.measure(&groups)? {
            true => fields.push(field),
            false => Note::merge(&mut notes, [Note::Lists { column: field.name }]),
        }
    }
    if fields.iter().map(|field| field.width).fold(0, usize::saturating_add) > limits::COLUMNS {
        return Err(Problem::TooManyColumns.into());
    }
    if let (true, Some(Note::Lists { column })) = (fields.is_empty(), notes.first()) {
        return Err(Problem::OnlyLists(column.clone()).into());
    }
    // pandas stores its index last, where it would pass for the target, but shows it first.
    fields.sort_by_key(|field| field.declared != Declared::Index);
    let keys = groups.partition().iter().map(|(key, _)| (key.clone(), Declared::Nothing));
    let columns = fields.iter().flat_map(SchemaField::columns).chain(keys);
    let heading = Heading { notes, ..Heading::typed(columns, true, options.decimal) };
    let source =
        Parquet { groups, fields, leaves: Vec::new(), rows_left_in_group: 0, rows_read: 0 };
    Ok((heading, Box::new(source)))
}

impl RowSource for Parquet {
    fn next_pieces(&mut self, columns: &[Column]) -> Result<Vec<Piece>> {
        catching(|| self.read_batch(columns))
    }

    fn claimed_rows(&self) -> Option<usize> {
        self.groups.claimed_rows()
    }
}

impl Parquet {
    fn read_batch(&mut self, columns: &[Column]) -> Result<Vec<Piece>> {
        while self.rows_left_in_group == 0 {
            let paths = self.fields.iter().map(|field| &field.paths[..]);
            let Some((rows, leaves)) = self.groups.next(paths)? else {
                return Ok(Vec::new());
            };
            (self.rows_left_in_group, self.leaves) = (rows, leaves);
        }
        let rows = self.rows_left_in_group.min(batch_rows(columns.len()));
        let lines = (self.rows_read + 1..).take(rows).collect();
        let mut piece = Piece { columns: Vec::new(), lines, flaws: Vec::new() };
        for (field, leaves) in self.fields.iter().zip(&mut self.leaves) {
            field
                .read(leaves, &mut piece)
                .map_err(|problem| Error::from(problem).in_column(&field.name))?;
        }
        for (_, value) in self.groups.partition() {
            let mut cells = Cells::with_capacity(rows);
            let notation = columns[piece.columns.len()].notation;
            (0..rows).try_for_each(|_| cells.push_text(value, notation))?;
            piece.columns.push(cells);
        }
        piece.flaws.sort_by_key(|&(row, _)| row);
        self.rows_left_in_group -= rows;
        self.rows_read += rows as u64;
        Ok(vec![piece])
    }
}
