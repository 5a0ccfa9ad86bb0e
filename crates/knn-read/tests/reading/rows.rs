//! Rows keep their places, and no quote swallows any.

use knn_read::{Note, Quotes, ReadOptions, Reader};
use rstest::rstest;

use crate::support::*;

#[rstest]
#[case::commas("x,z\n,\n1,2\n\n,\n3,4\n,\n\n,\n")]
#[case::too_few_commas("x,z,w\n,\n1,2,3\n,\n3,4,5\n")]
#[case::tabs("x\tz\n\t\n1\t2\n \n\t\n3\t4\n\t\n")]
#[case::one_column("x\n\"\"\n1\n\n\"\"\n3\n\"\"\n")]
#[case::json("{}\n{\"x\":1}\n\n{\"x\":null}\n{\"x\":3}\n")]
fn a_row_of_gaps_is_a_row_unless_it_ends_a_text(#[case] text: &str) {
    assert_eq!(cells(&read(text), "x"), ["", "1", "", "3"]);
}

#[test]
fn rows_of_gaps_keep_their_places_across_batches() {
    let (gap, rows) = (format!("{},", " ".repeat(100)), 100_002);
    let text = generate("x,z", 2 * rows, |row| {
        if row == 0 || row == rows - 1 { "1,2" } else { &gap }.into()
    });
    let batches = Reader::new("-", text.as_bytes(), &ReadOptions::default()).unwrap();
    assert_eq!(batches.map(|batch| batch.unwrap().len()).sum::<usize>(), rows);
}

fn with_quotes(text: &str, quotes: Quotes) -> knn_read::Table {
    read_with(text, &ReadOptions { quotes: Some(quotes), ..Default::default() }).unwrap()
}

#[rstest]
#[case::ditto_marks("\",1,2", "\",5,6")]
#[case::inches("\"Big,1,2", "12\",5,6")]
#[case::before_a_quoted_cell("\"Big,1,2", "\"Tiny\",5,6")]
#[case::in_other_columns("\"Big,1,2", "ok,5\",6")]
fn stray_quotes_are_refused_by_name(
    #[case] opens: &str,
    #[case] closes: &str,
    #[values(3, 2_000)] at: usize,
) {
    let text = generate("note,x,z", at + 20, |row| match row.checked_sub(at) {
        Some(0) => opens.into(),
        Some(4) => closes.into(),
        _ => "ok,3,4".into(),
    });
    let message = refusal(&text);
    assert!(
        message.contains(&format!("line {}: a quote in this row joins 5 lines", at + 2)),
        "{message}"
    );
    assert_eq!(with_quotes(&text, Quotes::None).len(), at + 20);
}

#[test]
fn a_cell_may_span_lines_and_is_noted() {
    let table = read("x,note\n1,short\n2,\"Dear Ann\nwell, thanks\"\n");
    assert_eq!((table.len(), table.notes()), (2, &[Note::LineBreakInQuotes { line: 3 }][..]));
    assert_eq!(with_quotes("x,note\n1,\"a\n2,b\"\n3,c\n", Quotes::Double).len(), 2);
}

#[rstest]
#[case(r#""say \"hi\", twice""#, r#"say "hi", twice"#)]
#[case(r#""12\"""#, r#"12""#)]
#[case(r#""a \", b""#, r#"a ", b"#)]
fn sparks_escaped_quotes_are_refused_by_name_and_read_on_request(
    #[case] written: &str,
    #[case] cell: &str,
) {
    let text = format!("note,x\nok,1\nok,1\n{written},2\nok,3\n");
    assert!(
        refusal(&text).contains("line 4: a quote is escaped by a backslash"),
        "{}",
        refusal(&text)
    );
    assert_eq!(cells(&with_quotes(&text, Quotes::Backslash), "note")[2], cell);
}

#[test]
fn a_quoted_cell_may_end_in_a_backslash() {
    assert_eq!(cells(&read("path,x\n\"C:\\\",1\n"), "path"), ["C:\\"]);
}
