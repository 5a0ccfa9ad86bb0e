//! Keeps text from a table from acting as a formula or a terminal command.

use std::borrow::Cow;

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
///
/// Numbers and a lone sign stay as they are. Quoting is left to the CSV writer.
///
/// ```
/// assert_eq!(knn_read::csv_safe("=A1+1"), "'=A1+1");
/// assert_eq!(knn_read::csv_safe("-1.5"), "-1.5");
/// ```
pub fn csv_safe(text: &str) -> Cow<'_, str> {
    let is_formula = text.starts_with(['\t', '\r'])
        || text.trim_start().starts_with(['=', '+', '-', '@'])
            && !matches!(text, "+" | "-")
            && !text.parse().is_ok_and(f64::is_finite);
    if is_formula { format!("'{text}").into() } else { text.into() }
}

/// Spells out control characters, and those that reverse the direction of writing.
///
/// ```
/// assert_eq!(knn_read::terminal_safe("\x1b[2Jé\n"), r"\u{1b}[2Jé\n");
/// ```
pub fn terminal_safe(text: &str) -> Cow<'_, str> {
    let acts =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(acts) {
        return text.into();
    }
    let mut safe = String::new();
    for c in text.chars() {
        if acts(c) { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    safe.into()
}

/// Text as a message shows it: in quotes, safe, and short enough to leave the message one line.
#[doc(hidden)]
pub fn quoted(text: &str) -> String {
    const SHOWN: usize = 40;
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("\"{}…\"", terminal_safe(&text[..end])),
        None => format!("\"{}\"", terminal_safe(text)),
    }
}

/// The first few of `texts`, quoted.
pub(crate) fn listed(texts: &[String]) -> String {
    const SHOWN: usize = 12;
    let shown: Vec<_> = texts.iter().take(SHOWN).map(|text| quoted(text)).collect();
    shown.join(", ") + if texts.len() > SHOWN { ", …" } else { "" }
}

/// `count` and the noun that agrees with it.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
