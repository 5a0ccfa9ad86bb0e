//! The values of one stored column, as cells.

use std::ops::Range;

use npyz::half::f16;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::schema::types::ColumnDescriptor;

use super::error::unreadable;
use crate::Problem;
use crate::cells::{CellValue, Cells};
use crate::spelling::date::{self, SECONDS_A_DAY};
use crate::spelling::notation::Notation;

/// A stored column in one group of rows.
pub(super) struct LeafColumn {
    reader: ColumnReader,
    meaning: Meaning,
    /// The definition level of a value that is not null.
    present: i16,
    is_list: bool,
}

/// Some rows of a leaf.
pub(super) struct LeafValues {
    /// Each row's value, or the items of its list. A null or empty list has one gap.
    pub(super) cells: Cells,
    /// Where each row's list starts.
    starts: Vec<usize>,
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

impl LeafValues {
    /// The places in `cells` of the items of each row's list.
    pub(super) fn lists(&self) -> impl Iterator<Item = Range<usize>> {
        let ends = self.starts.iter().copied().skip(1).chain([self.cells.len()]);
        self.starts.iter().zip(ends).map(|(&start, end)| {
            let is_null = end == start + 1 && self.cells.get(start) == CellValue::Empty;
            start..if is_null { start } else { end }
        })
    }
}

pub(super) fn holds_numbers(column: &ColumnDescriptor) -> bool {
    match Meaning::of(column) {
        Meaning::Themselves => !matches!(
            column.physical_type(),
            Type::INT96 | Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY
        ),
        Meaning::Unsigned | Meaning::Decimal { .. } | Meaning::HalfFloat => true,
        Meaning::Date { .. } | Meaning::Uuid => false,
    }
}

impl LeafColumn {
    pub(super) fn new(reader: ColumnReader, column: &ColumnDescriptor) -> Self {
        let (present, is_list) = (column.max_def_level(), column.max_rep_level() > 0);
        Self { reader, meaning: Meaning::of(column), present, is_list }
    }

    pub(super) fn read(&mut self, rows: usize) -> Result<LeafValues, Problem> {
        use ColumnReader::*;
        let (meaning, is_list, extent) = (self.meaning, self.is_list, (rows, self.present));
        let is_unsigned = meaning == Meaning::Unsigned;
        match &mut self.reader {
            BoolColumnReader(reader) => read_as(reader, extent, |cells, &value| {
                if is_list {
                    cells.push_integer(value.into())
                } else {
                    cells.push_word(&value.to_string())
                }
                Ok(())
            }),
            FloatColumnReader(reader) => {
                read_as(reader, extent, |cells, &value| push_float(cells, value.into()))
            }
            DoubleColumnReader(reader) => {
                read_as(reader, extent, |cells, &value| push_float(cells, value))
            }
            Int32ColumnReader(reader) => read_as(reader, extent, |cells, &value| {
                meaning.push_integer(
                    cells,
                    if is_unsigned { value.cast_unsigned().into() } else { value.into() },
                )
            }),
            Int64ColumnReader(reader) => read_as(reader, extent, |cells, &value| {
                meaning.push_integer(
                    cells,
                    if is_unsigned { value.cast_unsigned().into() } else { value.into() },
                )
            }),
            Int96ColumnReader(reader) => read_as(reader, extent, |cells, value| {
                Meaning::Date { ticks_a_day: 1e3 * SECONDS_A_DAY }
                    .push_integer(cells, value.to_millis().into())
            }),
            ByteArrayColumnReader(reader) => {
                read_as(reader, extent, |cells, value| meaning.push_bytes(cells, value.data()))
            }
            FixedLenByteArrayColumnReader(reader) => {
                read_as(reader, extent, |cells, value| meaning.push_bytes(cells, value.data()))
            }
        }
    }
}

fn read_as<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    (rows, present): (usize, i16),
    push: impl Fn(&mut Cells, &T::T) -> Result<(), Problem>,
) -> Result<LeafValues, Problem> {
    let (mut levels, mut repeats, mut values) = (Vec::new(), Vec::new(), Vec::new());
    let read = reader.read_records(rows, Some(&mut levels), Some(&mut repeats), &mut values);
    let starts: Vec<_> = (0..repeats.len()).filter(|&place| repeats[place] == 0).collect();
    // A column that cannot hold nulls has no levels.
    levels.resize(repeats.len().max(rows), present);
    if read.map_err(unreadable)?.0 != rows || !repeats.is_empty() && starts.len() != rows {
        return Err(unreadable("a column ends early"));
    }
    let (mut cells, mut values) = (Cells::with_capacity(levels.len()), values.iter());
    for level in levels {
        match (level == present).then(|| values.next()).flatten() {
            Some(value) => push(&mut cells, value)?,
            None => cells.push_empty(),
        }
    }
    Ok(LeafValues { cells, starts })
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

    fn push_integer(self, cells: &mut Cells, value: i128) -> Result<(), Problem> {
        match self {
            // Parsing rounds only once. Converting and then dividing would round twice.
            Self::Decimal { scale: scale @ 1.. } => {
                cells.push_number(format!("{value}e-{scale}").parse().map_err(unreadable)?)
            }
            Self::Date { ticks_a_day } => cells.push_word(&date::spell(value as f64 / ticks_a_day)),
            _ => cells.push_integer(value),
        }
        Ok(())
    }

    fn push_bytes(self, cells: &mut Cells, bytes: &[u8]) -> Result<(), Problem> {
        let big_endian =
            |first: i128| bytes.iter().fold(first, |value, &byte| value << 8 | i128::from(byte));
        let as_text = Notation::of_typed_cells(None);
        match (self, bytes) {
            (Self::Decimal { .. }, [first, ..]) => {
                self.push_integer(cells, big_endian(-i128::from(first >> 7)))
            }
            (Self::HalfFloat, &[low, high]) => {
                push_float(cells, f16::from_le_bytes([low, high]).into())
            }
            (Self::Uuid, _) => cells.push_text(&format!("{:032x}", big_endian(0)), as_text),
            _ => cells.push_text(&String::from_utf8_lossy(bytes), as_text),
        }
    }
}

fn push_float(cells: &mut Cells, value: f64) -> Result<(), Problem> {
    cells.push_number(value);
    Ok(())
}
