//! The largest tables that are accepted. Past these, a file is more likely damaged than meant.

/// Columns in a table, and features made from them: six times what a spreadsheet holds.
pub const COLUMNS: usize = 100_000;

/// Bytes in a cell: about thirty times what a spreadsheet holds.
pub const CELL_BYTES: usize = 1 << 20;

/// Bytes in a row of text: room for every column to hold a paragraph.
pub const ROW_BYTES: usize = 64 << 20;

/// Categories in a feature column. Each costs 8 bytes in every row.
pub const CATEGORIES: usize = 1_000;

/// Classes in a target.
pub const CLASSES: usize = 100_000;
