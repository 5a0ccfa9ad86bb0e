//! Making words and numbers fit to show.

use crate::font;

/// More letters than any line has room for. The limit also shortens text whose letters have no
/// width.
const MOST_LETTERS: usize = 200;

/// `text` on one line of at most `room` pixels. Long names often differ only at their ends, so it
/// is the middle that goes.
pub(crate) fn fitted(text: &str, size: f64, room: f64) -> String {
    let letters: Vec<char> = visible(text).chars().collect();
    let shortened = |kept: usize| -> String {
        let (head, tail) = (&letters[..kept - kept / 3], &letters[letters.len() - kept / 3..]);
        head.iter().chain((kept < letters.len()).then_some(&'…')).chain(tail).collect()
    };
    (0..=letters.len().min(MOST_LETTERS))
        .rev()
        .map(shortened)
        .find(|line| font::width(line, size) <= room)
        .unwrap_or_default()
}

/// Spells out the characters that XML forbids, that break the line or that reorder it.
fn visible(text: &str) -> String {
    let mut shown = String::new();
    for letter in text.chars() {
        match letter {
            '\0'..='\x1f'
            | '\x7f'..='\u{9f}'
            | '\u{2028}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}'
            | '\u{fffe}'..='\u{ffff}' => shown.extend(letter.escape_default()),
            _ => shown.push(letter),
        }
    }
    shown
}

/// `text` as the content of an XML element.
pub(crate) fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// With commas between the thousands.
pub(crate) fn count(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

/// To four significant digits.
pub(crate) fn rounded(value: f64) -> String {
    let scientific = format!("{value:.3e}");
    match scientific.parse::<f64>() {
        Ok(plain) if plain == 0.0 || (1e-4..1e7).contains(&plain.abs()) => plain.to_string(),
        _ => scientific,
    }
}
