//! The words that stand for a missing value.

/// What statistics programs, databases and spreadsheets write where they have no value.
const ALWAYS: [&str; 15] = [
    "", "?", "NA", "N/A", "<NA>", "NaN", "NaT", "NULL", "\\N", "#N/A", "#DIV/0!", "#VALUE!",
    "#REF!", "#NUM!", "#NAME?",
];

/// These are gaps among numbers or dates. Among words they could be categories.
const AMONG_VALUES: [&str; 9] = ["-", "--", "–", "—", ".", "..", "None", "n.a.", "-nan"];

/// Whether `text` is a gap in a column of text.
pub fn among_words(text: &str) -> bool {
    // "Na" is sodium, and "Nan" and "Nat" are names.
    !matches!(text, "Na" | "Nan" | "Nat") && is_one_of(text, &ALWAYS)
}

/// Whether `text` is a gap in a column of numbers or dates.
pub fn among_values(text: &str) -> bool {
    is_one_of(text, &ALWAYS) || is_one_of(text, &AMONG_VALUES)
}

/// Whether these words are all short codes in capitals, among which `NA` may mean Namibia or North
/// America.
pub(crate) fn are_codes<'a>(words: impl Iterator<Item = &'a str>) -> bool {
    let mut words = words.filter(|word| !among_words(word)).peekable();
    let is_code =
        |word: &str| (2..=5).contains(&word.len()) && word.bytes().all(|b| b.is_ascii_uppercase());
    words.peek().is_some() && words.all(is_code)
}

fn is_one_of(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}
