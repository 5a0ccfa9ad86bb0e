//! Bad input, and the limits.

use std::io::{Read, repeat};

use knn_read::{Problem, ReadOptions, Reader, Table, limits};
use rstest::rstest;

use crate::support::*;

#[rstest]
#[case::empty("", "t.csv: there are no rows of data")]
#[case::only_a_header("a,b\n", "t.csv: there are no rows of data")]
#[case::short_row("a,b\n1,2\n3\n4,5\n", "t.csv, line 3: 1 cell where the table has 2")]
#[case::long_row("a,b\n1,2\n3,4,5\n6,7\n", "t.csv, line 3: 3 cells where the table has 2")]
#[case::no_comment("a,b\n#1,2\n#3,4,5\n#6,7\n", "t.csv, line 3: 3 cells where")]
#[case::open_quote("a,b\n1,2\n3,\"x\n4,y\n", "t.csv, line 3: a quote opens")]
#[case::header_or_data("5,x,1\n4,3,1\n2,2,2\n", "t.csv, line 1: this row could be column names")]
#[case::unmarked_utf16("a\0,\0b\0\n\x001\0,\x002\0", "t.csv: not text")]
#[case::wide(&"1,".repeat(limits::COLUMNS + 1), "t.csv, line 1: more than the limit of 100000")]
#[case::long_cell(&format!("a\n{}", "x".repeat(limits::CELL_BYTES + 1)), "t.csv, line 2: a cell is over")]
fn an_error_names_the_place_and_the_cause(#[case] text: &str, #[case] expected: &str) {
    let message = read_with(text, &ReadOptions::default()).unwrap_err().to_string();
    assert!(message.starts_with(expected), "{message}");
}

#[test]
fn a_missing_file_is_named() {
    let error = Table::read("no such file.csv", &ReadOptions::default()).unwrap_err();
    assert!(error.file == "no such file.csv" && matches!(*error.problem, Problem::Io(_)));
}

#[rstest]
#[case("", "line 1: a row is over")]
#[case("a,b\n1,\"", "line 2: a")]
fn endless_input_is_refused(#[case] start: &str, #[case] expected: &str) {
    let endless = start.as_bytes().chain(repeat(b'x'));
    let table = Reader::new("-", endless, &ReadOptions::default()).and_then(Reader::into_table);
    assert!(table.unwrap_err().to_string().contains(expected));
}

#[test]
fn the_widest_table_is_read() {
    let table = read(format!("{}\n", "1,".repeat(limits::COLUMNS)).repeat(2));
    assert_eq!((table.len(), table.columns().len()), (2, limits::COLUMNS));
}

#[test]
fn short_lines_below_a_wide_table_are_refused_before_they_fill_the_memory() {
    let text = format!("{}\n", "1,".repeat(50_000)).repeat(100) + &"1\n".repeat(500_000);
    assert!(refusal(text).contains("far fewer cells than the table's 50000 columns"));
}
