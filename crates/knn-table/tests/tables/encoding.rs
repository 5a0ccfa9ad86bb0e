//! What becomes a feature, and what prediction makes of new rows.

use knn_table::{EncodeOptions, Encoder, Kind, Note, Problem, Reason};
use rstest::rstest;

use crate::support::*;

const PEOPLE: &str = "\
income,age,land,plan
52000,31,FR,a
61000,45,NA,b
38000,28,US,a
75000,52,FR,b
";

#[rstest]
fn na_is_a_code_among_codes_and_a_gap_among_numbers(
    #[values("NA", "?", "", "n/a", "#DIV/0!")] gap: &str,
) {
    let encoder = fit(&read(PEOPLE.replace("45", gap)));
    let expected = [
        r#""income": numbers"#,
        r#""age": numbers; 1 gap filled with 31"#,
        r#""land": categories "FR", "NA", "US""#,
        r#""plan": the target"#,
    ];
    assert_eq!(lines(&encoder.summary()), expected);
    let encoded = predict(&encoder, format!("income,age,land\n50000,{gap},NA\n")).unwrap();
    assert_eq!(encoded.points.values(), [50000.0, 31.0, 0.0, 1.0, 0.0]);
}

#[rstest]
#[case::commonest(
    "male,NA,male,female",
    r#""x": categories "female", "male"; 1 gap filled with "male""#
)]
#[case::ticks("yes,,yes,yes", r#""x": categories "yes", ""; 1 gap filled with """#)]
#[case::nothing("NA,,,", r#""x": left out, as it has no values"#)]
fn gaps_among_categories_are_filled(#[case] cells: &str, #[case] expected: &str) {
    let cells: Vec<_> = cells.split(',').collect();
    let table = read(generate("x,z,y", cells.len(), |row| format!("{},0,a", cells[row])));
    assert_eq!(fit(&table).summary()[0].to_string(), expected);
}

#[test]
fn nothing_is_scaled_and_indicators_are_marked() {
    let table = read(PEOPLE);
    let encoder = fit(&table);
    assert_eq!(
        encoder.encode_rows(&table, &[2]).unwrap().points.values(),
        [38000.0, 28.0, 0.0, 0.0, 1.0]
    );
    assert_eq!(encoder.indicators(), [2, 3, 4]);
    assert_eq!(encoder.coordinates()[1..3], [("age", None), ("land", Some("FR"))]);
}

#[test]
fn only_the_training_rows_are_learned_from() {
    let table = read("x,hue\n1,red\n3,red\n1000,blue\n,red\n");
    let encoder = Encoder::fit(&table, &[1, 0], &EncodeOptions::default()).unwrap();
    assert_eq!(
        encoder.encode_rows(&table, &[3, 2]).unwrap().points.values(),
        [2.0, 1.0, 1000.0, 0.0]
    );
}

#[rstest]
#[case::row_numbers("n", |row| format!("{}", row + 1), Some(Reason::RowNumbers))]
#[case::later_rows("n", |row| format!("{}", row + 900), Some(Reason::RowNumbers))]
#[case::newest_first("n", |row| format!("{}", 100 - row), Some(Reason::RowNumbers))]
#[case::sampled_index("", |row| format!("{}", row * 37 % 1000), Some(Reason::Index))]
#[case::joined_indexes("", |row| format!("{}", row % 25), Some(Reason::RowNumbers))]
#[case::index_of_days("", |row| format!("19{row:02}-01-31"), Some(Reason::Index))]
#[case::unnamed_groups("", |row| format!("{}", row * 2 % 3), None)]
#[case::ages_in_no_order("age", |row| format!("{}", row * 37 % 100), None)]
#[case::sorted_ages("age", |row| format!("{}", 18 + row * 3 / 2), None)]
#[case::seasons("season", |row| format!("{}", row + 1920), None)]
#[case::filtered("n", |row| format!("{}", row * 3 / 2), Some(Reason::RowNumbers))]
#[case::ids("CustomerID", |row| format!("{}", row * row), Some(Reason::Identifiers))]
#[case::codes("n", |row| format!("K-{row}x"), Some(Reason::FreeText))]
#[case::prose("n", |row| format!("seen {} times", row % 70), Some(Reason::FreeText))]
#[case::years("Year", |row| format!("{}", row + 1900), None)]
#[case::incomes("amount paid", |row| format!("{}", row * row), None)]
#[case::few_ids("shop_id", |row| format!("{}", row % 3), None)]
#[case::towns("n", |row| format!("town {}", row % 30), None)]
fn what_only_names_rows_is_left_out(
    #[case] name: &str,
    #[case] cell: fn(usize) -> String,
    #[case] expected: Option<Reason>,
) {
    let table = read(generate(&format!("{name},x,class"), 100, |row| {
        format!("{},0.5,{}", cell(row), row / 50)
    }));
    let options = EncodeOptions { target: Some("class".into()), ..Default::default() };
    let training: Vec<_> = (0..100).rev().filter(|row| row % 5 != 0).collect();
    let reason = match Encoder::fit(&table, &training, &options).unwrap().summary()[0] {
        Note::LeftOut { reason, .. } => Some(reason),
        _ => None,
    };
    assert_eq!(reason, expected);
}

#[test]
fn counting_numbers_are_kept_if_they_are_all_there_is() {
    let rows = "1,2.5\n2,4.5\n3,6.5\n4,8.5\n";
    assert_eq!(fit(&read(format!("x,y\n{rows}"))).dimension(), 1);
    let options = EncodeOptions { target: Some("y".into()), ..Default::default() };
    assert!(fit_with(&read(format!("id,y\n{rows}")), &options).is_err());
}

#[test]
fn options_override_each_guess() {
    let table = read("n,code,name,z\n1,7,a,0\n2,7,b,0\n3,8,c,0\n4,8,d,0\n");
    let options = EncodeOptions {
        numbers: vec!["N".into()],
        categories: vec!["2".into()],
        id: Some("name".into()),
        ignore: vec!["z".into()],
        ..Default::default()
    };
    let encoder = fit_with(&table, &options).unwrap();
    assert_eq!(encoder.coordinates(), [("n", None), ("code", Some("7")), ("code", Some("8"))]);
    assert_eq!(encoder.id_column(&table).unwrap().unwrap().name(), "name");
    assert!(encoder.id_column(&read("n,code\n1,7\n")).unwrap().is_none());

    let numeric = fit_with(&table, &EncodeOptions { numbers_only: true, ..Default::default() });
    assert_eq!(numeric.unwrap().coordinates(), [("n", None), ("code", None), ("z", None)]);
}

#[rstest]
#[case::word("oops")]
#[case::slip("4..5")]
#[case::infinity("inf")]
fn one_stray_word_is_an_error_with_its_place(#[case] stray: &str) {
    let table = read(PEOPLE.replace("28", stray));
    let message = fit_with(&table, &EncodeOptions::default()).unwrap_err().to_string();
    assert!(
        message.starts_with(&format!(r#"t.csv, line 4, column "age": "{stray}" is not a number"#))
    );
    assert!(
        fit_with(&table, &EncodeOptions { ignore: vec!["age".into()], ..Default::default() })
            .is_ok()
    );
}

#[rstest]
#[case::among_codes(4, "3+", Kind::Text)]
#[case::among_measurements(100, "unknown", Kind::Numbers)]
fn a_word_that_keeps_coming_is_a_code_only_among_codes(
    #[case] values: usize,
    #[case] word: &str,
    #[case] expected: Kind,
) {
    let table = read(generate("x", 100, |row| {
        if row % 4 == 3 { word.into() } else { (row % values).to_string() }
    }));
    assert_eq!(table.columns()[0].kind(), expected);
}

#[rstest]
#[case::reordered("land,age,income\nUS,30,50000\n")]
#[case::extra("note,INCOME,Age ,plan,land\nhello,50000,30,,US\n")]
#[case::unnamed("50000,30,US\n")]
#[case::unnamed_with_target("50000;30;US;a\n")]
fn columns_are_matched_at_prediction(#[case] text: &str) {
    let encoded = predict(&fit(&read(PEOPLE)), text).unwrap();
    assert_eq!(encoded.points.values(), [50000.0, 30.0, 0.0, 0.0, 1.0]);
}

#[test]
fn a_missing_column_is_named() {
    let encoder = fit(&read(PEOPLE));
    let message = predict(&encoder, "income,land\n1,US\n").unwrap_err().to_string();
    assert_eq!(message, r#"t.csv: there is no column "age": the columns are "income", "land""#);
    assert!(matches!(
        *predict(&encoder, "1,2\n").unwrap_err().problem,
        Problem::WrongColumns { .. }
    ));
}

#[rstest]
#[case::code_like_a_number("x,y\n1,a\nb,a\nc,a\n", "x\n1\n", &[1.0, 0.0, 0.0])]
#[case::decimal_mark("x;y\n1.000,5;a\n", "x;y\n1.234;a\n", &[1234.0])]
#[case::date_order("x,y\n13/01/1970,a\n", "x\n01/02/1970\n", &[31.0])]
#[case::unit("x,y\n2 kg,a\n", "x\n3 kg\n4\n", &[3.0, 4.0])]
#[case::one_column("x;y\n0,5;a\n", "x\n1,5\n2,5\n", &[1.5, 2.5])]
#[case::no_header("red,a\nred,b\nblue,a\n", "red\n", &[0.0, 1.0])]
#[case::own_decimal_mark("x;y\n1.000,5;a\n", "x;y\n1.234;a\n0.5;a\n", &[1.234, 0.5])]
#[case::decimal_mark_under_another_separator("x;y\n0,5;a\n", "x\ty\n1,234\ta\n", &[1.234])]
#[case::own_date_order("x,y\n13/01/1970,a\n", "x\n01/02/1970\n01/13/1970\n", &[1.0, 12.0])]
#[case::date_order_of_another_column("x,y\n13/01/1970,a\n", "x,z\n01/02/1970,01/13/1970\n", &[1.0])]
#[case::numbered_header("x,z,w,y\n1,2,3,a\n", "0,1,2\n0.5,1.5,2.5\n", &[0.5, 1.5, 2.5])]
#[case::zero_is_a_query("x,y\n1,a\n", "0\n2.5\n1.5\n", &[0.0, 2.5, 1.5])]
#[case::zero_and_one_are_a_query("x,z,y\n1,2,a\n", "0,1\n0.5,1.5\n", &[0.0, 1.0, 0.5, 1.5])]
#[case::first_query_ends_in_gaps("c,x,z,w,y\nred,1,2,3,a\n", "red,,,\nred,4,5,6\n", &[1.0, 1.0, 2.0, 3.0, 1.0, 4.0, 5.0, 6.0])]
#[case::last_gap("x,z,y\n1,2,a\n", "5,\n", &[5.0, 2.0])]
fn training_settles_what_a_few_rows_cannot(
    #[case] training: &str,
    #[case] text: &str,
    #[case] expected: &[f64],
) {
    assert_eq!(predict(&fit(&read(training)), text).unwrap().points.values(), expected);
}

#[test]
fn a_word_is_an_error_at_prediction() {
    let error = predict(&fit(&read("x,y\n2 kg,a\n")), "x\nheavy\n").unwrap_err();
    assert!(error.line == Some(2) && matches!(*error.problem, Problem::NotANumber(_)));
}

#[test]
fn an_unseen_category_is_equally_far_from_all_and_is_counted() {
    let encoded = predict(&fit(&read(PEOPLE)), "income,age,land\n5e4,30,JP\n5e4,30,PE\n").unwrap();
    assert_eq!(encoded.points.get(0).unwrap()[2..], [0.0; 3]);
    let expected = r#""land": 2 rows with a category not seen in training, such as "JP" on line 2"#;
    assert_eq!(lines(&encoded.notes), [expected]);
}

#[rstest]
#[case::grams_for_kilograms(52e6, true)]
#[case::kilograms_for_grams(52.0, true)]
#[case::a_little_more(99e3, false)]
#[case::a_little_less(9e3, false)]
fn a_value_far_outside_is_encoded_and_noted(#[case] income: f64, #[case] is_far: bool) {
    let encoded =
        predict(&fit(&read(PEOPLE)), format!("income,age,land\n{income},30,US\n")).unwrap();
    assert_eq!(encoded.points.values()[0], income);
    let note =
        Note::FarOutside { column: "income".into(), rows: 1, value: income.to_string(), line: 2 };
    assert_eq!(encoded.notes, Vec::from_iter(is_far.then_some(note)));
}

#[test]
fn an_encoder_survives_saving() {
    let encoder = fit(&read(CLEAN));
    let saved = serde_json::to_string(&encoder).unwrap();
    assert_eq!(serde_json::from_str::<Encoder>(&saved).unwrap(), encoder);
}

#[rstest]
#[case(r#""fill":0"#, r#""fill":3"#)]
#[case(r#""low":-3.0"#, r#""low":99.0"#)]
fn a_damaged_encoder_is_refused(#[case] from: &str, #[case] to: &str) {
    let saved = serde_json::to_string(&fit(&read(CLEAN))).unwrap().replace(from, to);
    assert!(
        serde_json::from_str::<Encoder>(&saved).unwrap_err().to_string().contains("fill outside")
    );
}

#[test]
fn the_variants_that_saved_encoders_hold_keep_their_numbers() {
    use knn_table::Reason::*;
    use knn_table::Separator::{Bar, Comma, Semicolon, Spaces, Tab, Tabs};
    let reasons =
        [Target, Id, Ignored, Empty, RowNumbers, Identifiers, FreeText, NotNumbers, Index];
    assert_eq!(reasons.map(|reason| reason as u8), [0, 1, 2, 3, 4, 5, 6, 7, 8]);
    assert_eq!(
        [Comma, Semicolon, Bar, Tab, Tabs, Spaces].map(|mark| mark as u8),
        [0, 1, 2, 3, 4, 5]
    );
    assert_eq!((knn_table::Decimal::Comma as u8, knn_table::DateOrder::MonthFirst as u8), (1, 1));
}

#[test]
fn a_pandas_index_is_passed_over_in_matching_by_position() {
    let encoder = fit(&read("1.5,2.5,a\n3.5,4.5,b\n"));
    assert_eq!(predict(&encoder, ",x,y\n0,7,8\n").unwrap().points.values(), [7.0, 8.0]);
}
