//! Parquet, read by column. The crate's row reader is slow, and panics on some types.

use std::fs::File;
use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};

use npyz::half::f16;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::file::metadata::ParquetMetaData;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::source::{BATCH_CELLS, Heading, Piece, Source};
use crate::cells::Cells;
use crate::spelling::date::{self, SECONDS_A_DAY};
use crate::spelling::number::Marks;
use crate::{Decimal, Error, Note, Problem, ReadOptions, Result, limits};

pub(super) struct Parquet {
    file: Box<dyn FileReader>,
    fields: Vec<Field>,
    groups_opened: usize,
    /// One for each field, in the open group of rows.
    readers: Vec<ColumnReader>,
    rows_left_in_group: usize,
    rows_read: u64,
}

struct Field {
    /// The columns that it makes.
    width: usize,
    place: usize,
    descriptor: ColumnDescPtr,
    meaning: Meaning,
    /// How to read numbers stored as text, or `None` to keep them so.
    marks: Option<Marks>,
}

/// What stored integers or bytes stand for.
#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Themselves,
    Unsigned,
    Decimal { scale: i32 },
    Date { ticks_a_day: f64 },
    HalfFloat,
    Uuid,
}

pub(super) fn open(
    mut bytes: impl Read,
    seekable: Option<File>,
    options: &ReadOptions,
) -> Result<(Heading, Parquet)> {
    let file: Box<dyn FileReader> = match seekable {
        Some(file) => Box::new(SerializedFileReader::new(file).map_err(unreadable)?),
        None => {
            let mut whole = Vec::new();
            bytes.read_to_end(&mut whole)?;
            Box::new(SerializedFileReader::new(bytes::Bytes::from(whole)).map_err(unreadable)?)
        }
    };
    let metadata = file.metadata();
    let descriptors = metadata.file_metadata().schema_descr().columns().iter().cloned();
    let marks = Some(options.decimal.unwrap_or(Decimal::Point).into());
    let (mut fields, mut notes) = (Vec::new(), Vec::new());
    for (place, descriptor) in descriptors.enumerate() {
        match width(metadata, place, &descriptor) {
            Some(width) => {
                let meaning = Meaning::of(&descriptor);
                fields.push(Field { place, width, meaning, descriptor, marks });
            }
            None => notes.push(Note::Lists { column: descriptor.path().parts()[0].clone() }),
        }
    }
    if fields.iter().map(|field| field.width).fold(0, usize::saturating_add) > limits::COLUMNS {
        return Err(Problem::TooManyColumns.into());
    }
    // pandas stores its index last, where it would pass for the target, but shows it first.
    let index = pandas_index(metadata).unwrap_or_default();
    fields.sort_by_key(|field| !index.contains(&format!("\"{}\"", field.descriptor.name())));
    notes.dedup();
    let names = fields.iter().flat_map(Field::names).collect();
    let heading = Heading { notes, ..Heading::binary(names, true, options.decimal) };
    Ok((
        heading,
        Parquet {
            file,
            fields,
            groups_opened: 0,
            readers: Vec::new(),
            rows_left_in_group: 0,
            rows_read: 0,
        },
    ))
}

/// The columns that a field makes: one, or one for each item of its equally long lists of floats.
fn width(metadata: &ParquetMetaData, place: usize, field: &ColumnDescriptor) -> Option<usize> {
    match (field.max_rep_level(), field.physical_type()) {
        (0, _) => Some(1),
        (1, Type::FLOAT | Type::DOUBLE) => {
            let groups = metadata.row_groups().iter().filter(|group| group.num_rows() > 0);
            let mut sizes =
                groups.map(|group| (group.column(place).num_values(), group.num_rows()));
            let (values, rows) = sizes.clone().next()?;
            let width = values / rows;
            let are_even = sizes.all(|(values, rows)| rows.checked_mul(width) == Some(values));
            usize::try_from(width).ok().filter(|&width| are_even && width > 1)
        }
        _ => None,
    }
}

/// The quoted names of the columns that are a pandas index.
fn pandas_index(metadata: &ParquetMetaData) -> Option<&str> {
    let pairs = metadata.file_metadata().key_value_metadata()?;
    let json = pairs.iter().find(|pair| pair.key == "pandas")?.value.as_deref()?;
    // A range, which is not stored, is an object.
    json.split_once("\"index_columns\":")?.1.split([']', '{']).next()
}

impl Source for Parquet {
    fn next_pieces(&mut self) -> Result<Vec<Piece>> {
        // The crate panics on some damaged pages. A source that has failed is never used again.
        catch_unwind(AssertUnwindSafe(|| self.read_batch()))
            .map_err(|_| unreadable("a page is damaged"))?
    }

    fn keep_verbatim(&mut self, column: usize) {
        let mut ends = self.fields.iter().scan(0, |end, field| {
            *end += field.width;
            Some(*end)
        });
        if let Some(field) = ends.position(|end| column < end) {
            self.fields[field].marks = None;
        }
    }
}

impl Parquet {
    fn read_batch(&mut self) -> Result<Vec<Piece>> {
        while self.rows_left_in_group == 0 {
            if self.groups_opened == self.file.num_row_groups() {
                return Ok(Vec::new());
            }
            let group = self.file.get_row_group(self.groups_opened).map_err(unreadable)?;
            let readers = self.fields.iter().map(|field| group.get_column_reader(field.place));
            self.readers = readers.collect::<Result<_, _>>().map_err(unreadable)?;
            self.rows_left_in_group = group.metadata().num_rows().try_into().map_err(unreadable)?;
            self.groups_opened += 1;
        }
        let width: usize = self.fields.iter().map(|field| field.width).sum();
        let (rows, mut columns) = (self.rows_left_in_group.min(BATCH_CELLS / width), Vec::new());
        for (field, reader) in self.fields.iter().zip(&mut self.readers) {
            let in_column =
                |problem| Error::from(problem).in_column(&field.descriptor.path().parts()[0]);
            columns.extend(field.read(reader, rows).map_err(in_column)?);
        }
        let lines = (self.rows_read + 1..).take(rows).collect();
        self.rows_left_in_group -= rows;
        self.rows_read += rows as u64;
        Ok(vec![Piece { columns, lines }])
    }
}

impl Field {
    fn names(&self) -> Vec<String> {
        let path = self.descriptor.path();
        match self.width {
            1 => vec![path.string()],
            width => (1..=width).map(|item| format!("{} {item}", path.parts()[0])).collect(),
        }
    }

    fn read(&self, reader: &mut ColumnReader, rows: usize) -> Result<Vec<Cells>, Problem> {
        use ColumnReader::*;
        let is_unsigned = self.meaning == Meaning::Unsigned;
        match reader {
            BoolColumnReader(reader) => {
                self.read_as(reader, rows, |cells, value| cells.push_text(&value.to_string(), None))
            }
            FloatColumnReader(reader) => {
                self.read_as(reader, rows, |cells, &value| push_float(cells, value.into()))
            }
            DoubleColumnReader(reader) => {
                self.read_as(reader, rows, |cells, &value| push_float(cells, value))
            }
            Int32ColumnReader(reader) => self.read_as(reader, rows, |cells, &value| {
                self.push_integer(
                    cells,
                    if is_unsigned { value.cast_unsigned().into() } else { value.into() },
                )
            }),
            Int64ColumnReader(reader) => self.read_as(reader, rows, |cells, &value| {
                self.push_integer(
                    cells,
                    if is_unsigned { value.cast_unsigned().into() } else { value.into() },
                )
            }),
            Int96ColumnReader(reader) => self.read_as(reader, rows, |cells, value| {
                cells.push_text(&date::spell(value.to_millis() as f64 / 1e3 / SECONDS_A_DAY), None)
            }),
            ByteArrayColumnReader(reader) => {
                self.read_as(reader, rows, |cells, value| self.push_bytes(cells, value.data()))
            }
            FixedLenByteArrayColumnReader(reader) => {
                self.read_as(reader, rows, |cells, value| self.push_bytes(cells, value.data()))
            }
        }
    }

    fn read_as<T: DataType>(
        &self,
        reader: &mut ColumnReaderImpl<T>,
        rows: usize,
        push: impl Fn(&mut Cells, &T::T) -> Result<(), Problem>,
    ) -> Result<Vec<Cells>, Problem> {
        let (mut levels, mut repeats, mut values) = (Vec::new(), Vec::new(), Vec::new());
        let read = reader.read_records(rows, Some(&mut levels), Some(&mut repeats), &mut values);
        if read.map_err(unreadable)?.0 != rows {
            return Err(unreadable("a column ends early"));
        }
        let are_even = repeats.len() == rows * self.width
            && repeats.iter().step_by(self.width).all(|&level| level == 0);
        if self.width > 1 && !are_even {
            return Err(unreadable("its lists differ in length"));
        }
        // A column that cannot hold nulls has no levels.
        let present = self.descriptor.max_def_level();
        levels.resize(rows * self.width, present);
        let mut columns = Vec::from_iter((0..self.width).map(|_| Cells::with_capacity(rows)));
        let mut values = values.iter();
        for row in levels.chunks(self.width) {
            for (cells, &level) in columns.iter_mut().zip(row) {
                match (level == present).then(|| values.next()).flatten() {
                    Some(value) => push(cells, value)?,
                    None => cells.push_empty(),
                }
            }
        }
        Ok(columns)
    }

    fn push_integer(&self, cells: &mut Cells, value: i128) -> Result<(), Problem> {
        match self.meaning {
            Meaning::Decimal { scale: scale @ 1.. } => {
                cells.push_text(&format!("{value}e-{scale}"), Some(Decimal::Point.into()))?
            }
            Meaning::Date { ticks_a_day } => {
                cells.push_word(&date::spell(value as f64 / ticks_a_day))
            }
            _ => cells.push_integer(value),
        }
        Ok(())
    }

    fn push_bytes(&self, cells: &mut Cells, bytes: &[u8]) -> Result<(), Problem> {
        let big_endian =
            |first: i128| bytes.iter().fold(first, |value, &byte| value << 8 | i128::from(byte));
        match (self.meaning, bytes) {
            (Meaning::Decimal { .. }, [first, ..]) => {
                self.push_integer(cells, big_endian(-i128::from(first >> 7)))
            }
            (Meaning::HalfFloat, &[low, high]) => {
                push_float(cells, f16::from_le_bytes([low, high]).into())
            }
            (Meaning::Uuid, _) => cells.push_text(&format!("{:032x}", big_endian(0)), None),
            _ => cells.push_text(String::from_utf8_lossy(bytes).trim(), self.marks),
        }
    }
}

impl Meaning {
    fn of(column: &ColumnDescriptor) -> Self {
        use ConvertedType::*;
        let date = |ticks_a_second: f64| Self::Date { ticks_a_day: ticks_a_second * SECONDS_A_DAY };
        match (column.converted_type(), column.logical_type_ref()) {
            (UINT_8 | UINT_16 | UINT_32 | UINT_64, _) => Self::Unsigned,
            (DECIMAL, _) => Self::Decimal { scale: column.type_scale() },
            (DATE, _) => Self::Date { ticks_a_day: 1.0 },
            (TIMESTAMP_MILLIS, _) => date(1e3),
            (TIMESTAMP_MICROS, _) => date(1e6),
            (_, Some(LogicalType::Timestamp(timestamp))) => match timestamp.unit {
                TimeUnit::MILLIS => date(1e3),
                TimeUnit::MICROS => date(1e6),
                TimeUnit::NANOS => date(1e9),
            },
            (_, Some(LogicalType::Float16)) => Self::HalfFloat,
            (_, Some(LogicalType::Uuid)) => Self::Uuid,
            _ => Self::Themselves,
        }
    }
}

fn push_float(cells: &mut Cells, value: f64) -> Result<(), Problem> {
    cells.push_number(value);
    Ok(())
}

fn unreadable(cause: impl std::fmt::Display) -> Problem {
    Problem::unreadable("Parquet", cause)
}
