//! Numbers and dates as people write them, and text made safe to show.

use knn_table::{DateOrder, Decimal, ReadOptions, csv_safe, terminal_safe};
use rstest::rstest;

use crate::support::*;

/// The values of a column that holds `cells`, beside a column of zeros.
fn values(separator: char, cells: &[&str], options: &ReadOptions) -> Result<Vec<f64>, String> {
    let text = generate(&format!("x{separator}zero"), cells.len(), |row| {
        format!("\"{}\"{separator}0", cells[row])
    });
    let values =
        coordinates(&read_with(text, options).unwrap()).map_err(|error| error.to_string())?;
    Ok(values.into_iter().step_by(2).collect())
}

#[rstest]
#[case(',', &["1e3", "-.5", "+2", "3504.", "007"], &[1e3, -0.5, 2.0, 3504.0, 7.0])]
#[case(',', &["1,234", "1,234,567.5", "12,34,567"], &[1234.0, 1234567.5, 1234567.0])]
#[case(';', &["1.234", "0,5", "1 234,5", "1,5e3"], &[1234.0, 0.5, 1234.5, 1500.0])]
#[case(';', &["1.234", "0.5"], &[1.234, 0.5])]
#[case(';', &["1,234"], &[1.234])]
#[case('\t', &["1.234"], &[1.234])]
#[case(',', &["$1,200", "-$3", "$-4", "5 USD", "6"], &[1200.0, -3.0, -4.0, 5.0, 6.0])]
#[case(',', &["$5", "$ -", "$-"], &[5.0, 0.0, 0.0])]
#[case(',', &["40 m2", "55.5 m2"], &[40.0, 55.5])]
#[case(',', &["Friday, January 02, 1970"], &[1.0])]
#[case(',', &["2h 34m", "1 day 5 min", "0:00:05"], &[9240.0, 86700.0, 5.0])]
#[case(',', &["2:34", "10:05"], &[154.0, 605.0])]
#[case(',', &["13.1.70", "1.2.70"], &[12.0, 31.0])]
#[case(',', &["12.3%", "0", "-5 %"], &[0.123, 0.0, -0.05])]
#[case(',', &["€615K", "€2.5M", "€0", "1.1bn €"], &[615e3, 2.5e6, 0.0, 1.1e9])]
#[case(',', &["950", "1.2K", "3M"], &[950.0, 1200.0, 3e6])]
#[case(',', &["2700K", "4000K"], &[2700.0, 4000.0])]
#[case(',', &["90 min", "30 mins", "2 h", "0:01:30"], &[90.0, 30.0, 120.0, 1.5])]
#[case(';', &["1,500 kg", "2,5 KG", "3 kgs"], &[1.5, 2.5, 3.0])]
#[case(',', &["１２．５", "－３"], &[12.5, -3.0])]
#[case(',', &["−1", "(2.5)", "3-"], &[-1.0, -2.5, -3.0])]
#[case(',', &["12.5 kg", "NA", "3.5 kg"], &[12.5, 8.0, 3.5])]
#[case(',', &["1970-01-02", "1970/1/3", "04.01.1970", "5 Jan 1970", "January 6, 1970"], &[1.0, 2.0, 3.0, 4.0, 5.0])]
#[case(',', &["1970-01-01T06:00:00Z", "1970-01-01 17:30+05:30", "1970-01-01 6:00 PM"], &[0.25, 0.5, 0.75])]
#[case(',', &["01/02/1970", "13/01/1970"], &[31.0, 12.0])]
#[case(',', &["1/2/70", "1/13/70"], &[1.0, 12.0])]
fn values_are_read(#[case] separator: char, #[case] cells: &[&str], #[case] expected: &[f64]) {
    assert_eq!(values(separator, cells, &ReadOptions::default()).unwrap(), expected);
}

#[test]
fn every_digit_of_a_double_survives() {
    let expected = [0.1 + 0.2, -f64::MAX, f64::MIN_POSITIVE, 5e-324, -1.0 / 3.0];
    let table = read(generate("x", expected.len(), |row| format!("{:e}", expected[row])));
    assert_eq!(coordinates(&table).unwrap(), expected);
}

#[rstest]
#[case(';', "1.234", [1.234, 1234.0])]
#[case('\t', "1,234", [1234.0, 1.234])]
fn an_ambiguous_number_names_its_option(
    #[case] separator: char,
    #[case] cell: &str,
    #[case] expected: [f64; 2],
) {
    let message = values(separator, &[cell], &ReadOptions::default()).unwrap_err();
    assert!(message.starts_with("t.csv, line 2, column \"x\"") && message.contains("--decimal"));
    let read_as = |decimal| {
        values(separator, &[cell], &ReadOptions { decimal: Some(decimal), ..Default::default() })
            .unwrap()[0]
    };
    assert_eq!([Decimal::Point, Decimal::Comma].map(read_as), expected);
}

#[test]
fn an_ambiguous_date_names_its_option() {
    let read_as = |date_order| {
        values(',', &["01/02/1970"], &ReadOptions { date_order, ..Default::default() })
    };
    assert!(read_as(None).unwrap_err().contains("--date-order"));
    assert_eq!(read_as(Some(DateOrder::DayFirst)).unwrap(), [31.0]);
    assert_eq!(read_as(Some(DateOrder::MonthFirst)).unwrap(), [1.0]);
}

#[test]
fn dates_in_both_orders_are_refused() {
    let message = values(',', &["13/01/1970", "01/13/1970"], &ReadOptions::default()).unwrap_err();
    assert!(message.contains("line 3") && message.contains("not a date like the others"));
}

#[test]
fn formulas_stay_text_in_csv() {
    for text in ["=1+1", "+cmd", "-2+3", "@SUM(A1)", " =1", "\tx", "-inf"] {
        assert_eq!(csv_safe(text), format!("'{text}"));
    }
    for text in ["-1.5", "+2", "-1e-3", "+", "-", "a=b", "<b>&", ""] {
        assert_eq!(csv_safe(text), text);
    }
}

#[test]
fn control_characters_never_reach_a_terminal() {
    assert_eq!(terminal_safe("a\x1b[0m\u{9b}\u{202e}\r<é&"), r"a\u{1b}[0m\u{9b}\u{202e}\r<é&");
    let table = read("\x1b[2Jx,y\n\x1b[31mred,1\n");
    let messages =
        [lines(&fit(&table).summary()).concat(), table.column("z").unwrap_err().to_string()];
    for message in messages {
        assert!(message.contains("[2Jx") && !message.contains(char::is_control), "{message:?}");
    }
}

#[test]
fn south_and_west_are_negative_but_watts_are_not() {
    let table = read("lat,Lon,power\n40.5 N,74.25 W,60 W\n33.5°S,70.75° W,40 W\n");
    assert_eq!(coordinates(&table).unwrap(), [40.5, -74.25, 60.0, -33.5, -70.75, 40.0]);
}
