//! Parquet, read by column. The crate's row reader is slow, and panics on some types.

use std::fs::File;
use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};

use npyz::half::f16;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::source::{BATCH_CELLS, Heading, Piece, Source};
use crate::cells::Cells;
use crate::spelling::date::{self, SECONDS_A_DAY};
use crate::spelling::number::Marks;
use crate::{Decimal, Error, Note, Problem, ReadOptions, Result};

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
    let descriptors = file.metadata().file_metadata().schema_descr().columns().iter().cloned();
    let (flat, lists): (Vec<_>, Vec<_>) =
        descriptors.enumerate().partition(|(_, column)| column.max_rep_level() == 0);
    let names = flat.iter().map(|(_, column)| column.path().string()).collect();
    let mut heading = Heading::binary(names, true, options.decimal);
    heading.notes.extend(
        lists.iter().map(|(_, list)| Note::Lists { column: list.path().parts()[0].clone() }),
    );
    heading.notes.dedup();
    let marks = Some(options.decimal.unwrap_or(Decimal::Point).into());
    let fields = flat
        .into_iter()
        .map(|(place, descriptor)| Field {
            place,
            meaning: Meaning::of(&descriptor),
            descriptor,
            marks,
        })
        .collect();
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

impl Source for Parquet {
    fn next_pieces(&mut self) -> Result<Vec<Piece>> {
        // The crate panics on some damaged pages. A source that has failed is never used again.
        catch_unwind(AssertUnwindSafe(|| self.read_batch()))
            .map_err(|_| unreadable("a page is damaged"))?
    }

    fn keep_verbatim(&mut self, column: usize) {
        self.fields[column].marks = None;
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
        let rows = self.rows_left_in_group.min(BATCH_CELLS / self.fields.len());
        let pairs = self.fields.iter().zip(&mut self.readers);
        let columns = pairs
            .map(|(field, reader)| {
                field
                    .read(reader, rows)
                    .map_err(|problem| Error::from(problem).in_column(field.descriptor.name()))
            })
            .collect::<Result<_>>()?;
        let lines = (self.rows_read + 1..).take(rows).collect();
        self.rows_left_in_group -= rows;
        self.rows_read += rows as u64;
        Ok(vec![Piece { columns, lines }])
    }
}

impl Field {
    fn read(&self, reader: &mut ColumnReader, rows: usize) -> Result<Cells, Problem> {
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
    ) -> Result<Cells, Problem> {
        let (mut levels, mut values) = (Vec::new(), Vec::new());
        let (found, ..) =
            reader.read_records(rows, Some(&mut levels), None, &mut values).map_err(unreadable)?;
        if found != rows {
            return Err(unreadable("a column ends early"));
        }
        // A column that cannot hold nulls has no levels.
        let present = self.descriptor.max_def_level();
        levels.resize(rows, present);
        let (mut cells, mut values) = (Cells::with_capacity(rows), values.iter());
        for level in levels {
            match (level == present).then(|| values.next()).flatten() {
                Some(value) => push(&mut cells, value)?,
                None => cells.push_empty(),
            }
        }
        Ok(cells)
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
