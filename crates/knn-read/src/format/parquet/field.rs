//! The parts of a schema that make columns: plain values, lists of numbers and Spark's vectors.

use std::iter::once;
use std::ops::Range;

use knn_core::ScalarType;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::file::metadata::ParquetMetaData;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor, ColumnPath, Type};

use super::leaf::{LeafColumn, LeafValues, holds_numbers};
use super::metadata;
use super::parts::RowGroups;
use crate::Problem;
use crate::cells::{CellValue, Cells};
use crate::column::Declared;
use crate::flaw::Flaw;
use crate::format::lists::{MEASURED_LISTS, OTHER_LENGTH, item_name, usual_length};
use crate::source::Piece;

pub(super) struct SchemaField {
    pub(super) name: String,
    nesting: Nesting,
    pub(super) declared: Declared,
    /// The paths of its leaf columns.
    pub(super) paths: Vec<ColumnPath>,
    /// The number of table columns that it makes.
    pub(super) width: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Nesting {
    Plain,
    Numbers,
    OtherList,
    /// Its leaves are `type`, which is 0 if it is sparse, and `size`, `indices` and `values`.
    SparkVector,
    Unreadable,
}

impl SchemaField {
    pub(super) fn all_of(file: &ParquetMetaData) -> Vec<Self> {
        let (schema, mut fields) = (file.file_metadata().schema_descr(), Vec::new());
        let mut leaves = schema.columns();
        for node in schema.root_schema().get_fields() {
            Self::gather(node, 1, &mut leaves, &mut fields);
        }
        let (index, durations) = (metadata::pandas_index(file), metadata::durations(file));
        for field in &mut fields {
            if index.contains(&field.name) {
                field.declared = Declared::Index;
            } else if let Some(unit) = durations.get(&field.name) {
                field.declared = Declared::Durations(unit);
            }
        }
        fields
    }

    /// Adds the fields under a `node` at this `depth`, and takes their leaves from `leaves`.
    fn gather(node: &Type, depth: usize, leaves: &mut &[ColumnDescPtr], fields: &mut Vec<Self>) {
        let children = if node.is_group() { node.get_fields() } else { &[] };
        let is_vector =
            children.iter().map(|child| child.name()).eq(["type", "size", "indices", "values"]);
        let is_map = matches!(
            node.get_basic_info().converted_type(),
            ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE
        );
        if node.is_group() && !is_vector && !is_map {
            return children
                .iter()
                .for_each(|child| Self::gather(child, depth + 1, leaves, fields));
        }
        let Some(own @ [first, ..]) = leaves.split_off(..count_leaves(node)) else { return };
        let name = first.path().parts()[..depth].join(".");
        let (name, nesting, declared) = match first.max_rep_level() {
            _ if is_map => (name, Nesting::Unreadable, Declared::Unreadable("a Parquet map")),
            0 if is_vector && own.len() == 4 => (name, Nesting::SparkVector, Declared::Nothing),
            0 if first.converted_type() == ConvertedType::INTERVAL => {
                (name, Nesting::Unreadable, Declared::Unreadable("a Parquet interval"))
            }
            0 if !is_vector => (name, Nesting::Plain, declared(first)),
            level => {
                let is_read = level == 1 && !is_vector && holds_numbers(first);
                let nesting = if is_read { Nesting::Numbers } else { Nesting::OtherList };
                (
                    first.path().parts()[0].clone(),
                    nesting,
                    if is_read { compact(first) } else { Declared::Nothing },
                )
            }
        };
        let paths =
            own.iter().filter(|_| nesting != Nesting::Unreadable).map(|leaf| leaf.path().clone());
        fields.push(Self { name, nesting, declared, paths: paths.collect(), width: 1 });
    }

    /// Finds the field's width from its first rows. Returns `false` if it has none, as when its
    /// lists differ in length.
    pub(super) fn measure(&mut self, groups: &RowGroups) -> Result<bool, Problem> {
        if !matches!(self.nesting, Nesting::Numbers | Nesting::SparkVector) {
            return Ok(self.nesting != Nesting::OtherList);
        }
        let (mut groups, mut lengths) = (groups.clone(), Vec::new());
        while lengths.len() < MEASURED_LISTS
            && let Some((mut rows, mut leaves)) = groups.next(once(&self.paths[..]))?
        {
            while lengths.len() < MEASURED_LISTS && rows > 0 {
                let records = read_each(&mut leaves[0], rows.min(MEASURED_LISTS))?;
                let length = |(row, list): (usize, Range<usize>)| match &records[..] {
                    [kinds, sizes, ..] if is_sparse(kinds, row) => whole(sizes, row),
                    _ => Some(list.len()).filter(|&length| length > 0),
                };
                lengths.extend(records[records.len() - 1].lists().enumerate().filter_map(length));
                rows = rows.saturating_sub(MEASURED_LISTS);
            }
        }
        self.width = usual_length(&mut lengths).unwrap_or(0);
        Ok(self.width > 0)
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = (String, Declared)> {
        (0..self.width).map(|item| match self.nesting {
            Nesting::Numbers | Nesting::SparkVector => (item_name(&self.name, item), self.declared),
            _ => (self.name.clone(), self.declared),
        })
    }

    /// Reads the field's columns into `piece`, whose `lines` are already filled in.
    pub(super) fn read(&self, leaves: &mut [LeafColumn], piece: &mut Piece) -> Result<(), Problem> {
        let (rows, place) = (piece.lines.len(), piece.columns.len());
        let mut records = read_each(leaves, rows)?;
        if self.nesting == Nesting::Plain {
            piece.columns.extend(records.pop().map(|records| records.cells));
            return Ok(());
        }
        let mut columns = Vec::from_iter((0..self.width).map(|_| Cells::with_capacity(rows)));
        let Some(values) = records.last() else {
            (0..rows).for_each(|_| columns[0].push_empty());
            piece.columns.extend(columns);
            return Ok(());
        };
        let mut indexes = records.get(2).into_iter().flat_map(LeafValues::lists);
        for (row, list) in values.lists().enumerate() {
            let is_read = match (&records[..], indexes.next()) {
                ([kinds, sizes, indices, _], Some(indexes)) if is_sparse(kinds, row) => {
                    let mut dense = vec![CellValue::Number(0.0); self.width];
                    let is_sound = whole(sizes, row) == Some(self.width)
                        && indexes.len() == list.len()
                        && indexes.zip(list).all(|(index, value)| {
                            let cell = whole(indices, index).and_then(|index| dense.get_mut(index));
                            cell.map(|cell| *cell = values.cells.get(value)).is_some()
                        });
                    let cells = columns.iter_mut().zip(dense);
                    cells.for_each(|(cells, cell)| {
                        cells.push(if is_sound { cell } else { CellValue::Empty })
                    });
                    is_sound
                }
                _ if list.len() == self.width => {
                    columns
                        .iter_mut()
                        .zip(list)
                        .for_each(|(cells, item)| cells.push(values.cells.get(item)));
                    true
                }
                _ => {
                    columns.iter_mut().for_each(Cells::push_empty);
                    list.is_empty()
                }
            };
            if !is_read {
                let places = place..place + self.width;
                piece.flaws.extend(places.map(|place| (row, Flaw::Cell(place, OTHER_LENGTH))));
            }
        }
        piece.columns.extend(columns);
        Ok(())
    }
}

fn read_each(leaves: &mut [LeafColumn], rows: usize) -> Result<Vec<LeafValues>, Problem> {
    leaves.iter_mut().map(|leaf| leaf.read(rows)).collect()
}

fn is_sparse(kinds: &LeafValues, row: usize) -> bool {
    whole(kinds, row) == Some(0)
}

fn whole(records: &LeafValues, place: usize) -> Option<usize> {
    match records.cells.get(place) {
        CellValue::Number(value @ 0.0..) => Some(value as usize),
        _ => None,
    }
}

fn count_leaves(node: &Type) -> usize {
    if node.is_group() {
        node.get_fields().iter().map(|child| count_leaves(child)).sum()
    } else {
        1
    }
}

/// What the type of a plain column says. A time of day is the time since midnight.
fn declared(column: &ColumnDescriptor) -> Declared {
    Declared::Durations(match (column.converted_type(), column.logical_type_ref()) {
        (ConvertedType::TIME_MILLIS, _) => "duration[ms]",
        (ConvertedType::TIME_MICROS, _) => "duration[us]",
        (_, Some(LogicalType::Time(time))) => match time.unit {
            TimeUnit::MILLIS => "duration[ms]",
            TimeUnit::MICROS => "duration[us]",
            TimeUnit::NANOS => "duration[ns]",
        },
        _ => return compact(column),
    })
}

fn compact(column: &ColumnDescriptor) -> Declared {
    Declared::Compact(match (column.converted_type(), column.logical_type_ref()) {
        (ConvertedType::INT_8, _) => ScalarType::I8,
        (ConvertedType::UINT_8, _) => ScalarType::U8,
        (_, Some(LogicalType::Float16)) => ScalarType::F16,
        _ if column.physical_type() == parquet::basic::Type::FLOAT => ScalarType::F32,
        _ => return Declared::Nothing,
    })
}
