//! Bad input, and the limits.

use knn_table::{EncodeOptions, Encoder, Problem, ReadOptions, limits};

use crate::support::*;

#[test]
fn too_many_categories_are_refused() {
    let table = read(generate("name", limits::CATEGORIES + 1, |row| format!("n{row}")));
    let options = EncodeOptions { categories: vec!["name".into()], ..Default::default() };
    assert!(matches!(*fit_with(&table, &options).unwrap_err().problem, Problem::TooManyCategories));
}

#[test]
fn rows_and_columns_that_are_not_there_are_refused() {
    let (table, options) = (read(CLEAN), EncodeOptions::default());
    let problem =
        |rows: &[usize], options| *Encoder::fit(&table, rows, options).unwrap_err().problem;
    assert!(matches!(problem(&[], &options), Problem::NoRows));
    assert!(matches!(problem(&[5], &options), Problem::NoSuchRow { row: 5, rows: 5 }));
    let ignore = |names: &[&str]| EncodeOptions { ignore: lines(names), ..Default::default() };
    let (unknown, all) = (ignore(&["width"]), ignore(&["1", "2", "3", "4", "5"]));
    assert!(matches!(problem(&[0], &unknown), Problem::NoSuchColumn { .. }));
    assert!(matches!(problem(&[0], &all), Problem::NoFeatures));
    assert!(fit(&table).encode_rows(&table, &[5]).is_err());
}

#[test]
fn any_short_text_gives_a_table_or_an_error_in_one_line() {
    let parts = ["1", "a", ",", "\"", "\n", "\r", " ", "#", "é"];
    for number in 0..parts.len().pow(5) {
        let text: String =
            (0..5).map(|place| parts[number / parts.len().pow(place) % parts.len()]).collect();
        match read_with(&text, &ReadOptions::default()).and_then(|table| coordinates(&table)) {
            Ok(values) => assert!(values.iter().all(|value| value.is_finite()), "{text:?}"),
            Err(error) => assert_eq!(error.to_string().lines().count(), 1, "{text:?}"),
        }
    }
}
