//! Headers and titles, the options that override each guess, and finding columns.

use knn_read::{Problem, ReadOptions, Separator};
use rstest::rstest;

use crate::support::*;

#[rstest]
#[case::numpy("# a b\n1 2\n", &["a", "b"], 1)]
#[case::hash_as_a_name("#,a\n1,2\n", &["#", "a"], 1)]
#[case::r_row_names("\"a\" \"b\"\n\"r\" 1 2\n", &["column 1", "a", "b"], 1)]
#[case::pandas_index(",a\n0,5.5\n", &["column 1", "a"], 1)]
#[case::pandas_numbers("0,1,2\n5.5,1,1\n", &["0", "1", "2"], 1)]
#[case::small_numbers("0,1,2\n2,1,1\n", &["column 1", "column 2", "column 3"], 2)]
#[case::years("land,2023,2024\nPeru,1,2\n", &["land", "2023", "2024"], 1)]
#[case::wavelengths("y,400.5,402,403.5\n1,2,3,4\n", &["y", "400.5", "402", "403.5"], 1)]
#[case::all_text("hue,size\nred,big\nred,small\n", &["hue", "size"], 2)]
#[case::all_text_unnamed("red,big\nblue,big\n", &["column 1", "column 2"], 2)]
#[case::gaps_first("NA,NA,a\n1,2,b\n", &["column 1", "column 2", "column 3"], 2)]
#[case::title_as_wide("Field trial\n\nx y\n1 2\n3 4\n", &["x", "y"], 2)]
#[case::title_and_no_header("Notes on the field trial\n\n1 2\n3 4\n", &["column 1", "column 2"], 2)]
#[case::title_with_comma("Trial, 2024\nx;y\n1,5;2\n3,5;4\n", &["x", "y"], 2)]
#[case::spaces_in_cells("name\tx\nNew York\t5\nLa Paz\t6\n", &["name", "x"], 2)]
#[case::only_decimal_commas("1,5;2,5\n3,5;4,5\n", &["column 1", "column 2"], 2)]
#[case::repeats("a,a,A\n1,2,3\n", &["a", "a (2)", "A"], 1)]
#[case::one_column("x\n1\n2\n", &["x"], 2)]
#[case::one_row("1.5,2.5", &["column 1", "column 2"], 1)]
#[case::not_parquet("PAR1,PAR2\n1,2\n", &["PAR1", "PAR2"], 1)]
#[case::totals_and_footnote("item,x\ntea,1\nmilk,2\nTotal,3\nSource: us,\n", &["item", "x"], 2)]
#[case::r_with_commas("a,b\n1,5,6\n2,7,8\n", &["column 1", "a", "b"], 2)]
#[case::r_subset("\"a\",\"b\"\n\"90\",5,6\n\"14\",7,8\n", &["column 1", "a", "b"], 2)]
#[case::two_pandas_numbers("0,1\n0.25,1.0\n0.5,0.0\n", &["0", "1"], 2)]
#[case::zero_and_one_as_data("0,1\n0.5,2\n1,0.5\n", &["column 1", "column 2"], 3)]
#[case::not_units("a,b,c\nlost,lost,p\n1,2,p\n3,4,q\n", &["a", "b", "c"], 3)]
#[case::not_totals("item,x\ntea,1\nmilk,2\ntotal,9\n", &["item", "x"], 3)]
fn the_layout_is_guessed(#[case] text: &str, #[case] expected: &[&str], #[case] rows: usize) {
    let table = read(text);
    assert_eq!((names(&table).as_slice(), table.len()), (expected, rows));
}

#[test]
fn whatever_is_skipped_is_noted() {
    let table = read("Stock\nitem,mass,price\n,kg,EUR\ntea,1,2\n# cold\nmilk,3,4\nTotal,4,6\n");
    let expected = [
        "skipped the title above line 2 (--skip overrides)",
        "skipped the units on line 3 (--no-units overrides)",
        "skipped comments, the first on line 5 (--no-comments overrides)",
        "skipped the totals on line 7 (--no-totals overrides)",
    ];
    assert_eq!(lines(table.notes()), expected);
}

#[test]
fn options_override_each_guess() {
    let with = |text: &[u8], options| read_with(text, &options).unwrap();
    let default = ReadOptions::default;

    let table = with(b"1,2\n3,4\n", ReadOptions { header: Some(true), ..default() });
    assert_eq!(names(&table), ["1", "2"]);
    let table = with(b"a,b\nc,d\n", ReadOptions { header: Some(false), ..default() });
    assert_eq!(cells(&table, "1"), ["a", "c"]);
    let table =
        with(b"x\n1,5\n", ReadOptions { separator: Some(Separator::Semicolon), ..default() });
    assert_eq!(cells(&table, "x"), ["1.5"]);
    let table = with(b"\"open\n7,8\na,b\n1,2\n", ReadOptions { skip: Some(2), ..default() });
    assert_eq!((names(&table), table.line(0)), (vec!["a", "b"], Some(4)));
    let table = with(b"a,b\n1,2\n3\n4,5\n", ReadOptions { ragged: true, ..default() });
    assert_eq!(cells(&table, "b"), ["2", "", "5"]);
    let table = with(b"a\n\xe9\n", ReadOptions { encoding: Some("greek".into()), ..default() });
    assert_eq!(cells(&table, "a"), ["ι"]);
    let table = with(b"a,b\nm,kg\n1,2\n3,4\n", ReadOptions { no_units: true, ..default() });
    assert_eq!(cells(&table, "b"), ["kg", "2", "4"]);
    let table = with(b"a,b\nx,1\ny,2\nSum,3\n", ReadOptions { no_totals: true, ..default() });
    assert_eq!(cells(&table, "b"), ["1", "2", "3"]);
    let table =
        with(b"a,b\nx,1\n# 2\ny,3\n", ReadOptions { no_comments: true, ragged: true, ..default() });
    assert_eq!(cells(&table, "a"), ["x", "# 2", "y"]);
    let missing = vec!["-999".into(), "lost".into()];
    let table = with(b"a\n-999.0\nlost\n2\n3\n", ReadOptions { missing, ..default() });
    assert_eq!(cells(&table, "a"), ["", "", "2", "3"]);
    let table = with(b"a,b\n1.10,1.10\n", ReadOptions { verbatim: vec!["A".into()], ..default() });
    assert_eq!([cells(&table, "a"), cells(&table, "b")], [["1.10"], ["1.1"]]);
}

#[test]
fn columns_are_found_by_name_or_number() {
    let table = read(" Petal Length ,x,X,2\n5,6,7,b\n");
    let find = |name| table.column(name).map(|column| column.name());
    for name in ["petal length", "PETAL_LENGTH", "PetalLength", "1"] {
        assert_eq!(find(name).unwrap(), "Petal Length");
    }
    assert_eq!([find("X").unwrap(), find("2").unwrap(), find("3").unwrap()], ["X", "2", "X"]);
    assert!(matches!(*find("x ").unwrap_err().problem, Problem::AmbiguousColumn { .. }));
    for name in ["0", "5", "y"] {
        assert!(matches!(*find(name).unwrap_err().problem, Problem::NoSuchColumn { .. }));
    }
}

#[test]
fn identifiers_keep_their_digits() {
    let table = read("id\n007\n12345678901234567891\n+4412\n");
    assert_eq!(cells(&table, "id"), ["007", "12345678901234567891", "+4412"]);
}

#[rstest]
fn spaces_inside_cells_do_not_outvote_the_separator(
    #[values(",", ";", "|")] separator: &str,
    #[values("36 months", "12 High Street", "1 of 3")] cell: &str,
    #[values("7", "late")] other: &str,
) {
    let header = ["term", "amount", "status"];
    let text = generate(&header.join(separator), 300, |_| [cell, other, "paid"].join(separator));
    assert_eq!(names(&read(text)), header);
}

#[test]
fn a_comma_between_thousands_is_not_taken_for_row_names() {
    let error =
        read_with("age,income\n30,50,000\n70,60,000\n", &ReadOptions::default()).unwrap_err();
    assert!(matches!(*error.problem, Problem::LongRow { .. }) && error.line == Some(2));
}

#[test]
fn a_mark_of_a_gap_is_not_thousands_that_start_with_its_digits() {
    let options = ReadOptions { missing: vec!["99".into()], ..Default::default() };
    let table = read_with("x,z\n\"99,000\",0\n99.0,0\n99,0\n1.5,0\n", &options).unwrap();
    assert_eq!(cells(&table, "x"), ["99,000", "", "", "1.5"]);
}
