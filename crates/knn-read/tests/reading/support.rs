//! Shorthand for reading.

use knn_read::{ReadOptions, Reader, Result, Table};

pub(crate) fn read_with(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Table> {
    Reader::new("t.csv", bytes.as_ref(), options)?.into_table()
}

pub(crate) fn read(bytes: impl AsRef<[u8]>) -> Table {
    read_with(bytes, &ReadOptions::default()).unwrap()
}

/// The error in reading `bytes`.
#[track_caller]
pub(crate) fn refusal(bytes: impl AsRef<[u8]>) -> String {
    read_with(bytes, &ReadOptions::default()).unwrap_err().to_string()
}

pub(crate) fn names(table: &Table) -> Vec<&str> {
    table.columns().iter().map(|column| column.name()).collect()
}

pub(crate) fn cells(table: &Table, column: &str) -> Vec<String> {
    let column = table.column(column).unwrap();
    (0..table.len()).map(|row| column.text(row).unwrap().into_owned()).collect()
}

pub(crate) fn lines<T: ToString>(items: &[T]) -> Vec<String> {
    items.iter().map(T::to_string).collect()
}

/// A header, and `count` rows.
pub(crate) fn generate(header: &str, count: usize, row: impl Fn(usize) -> String) -> String {
    (0..count).fold(format!("{header}\n"), |text, number| text + &row(number) + "\n")
}
