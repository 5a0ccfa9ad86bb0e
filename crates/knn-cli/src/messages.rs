//! Notes and errors, which go to standard error.

use std::fmt::Display;
use std::io::Write;

use knn::table::{Note, Reason, terminal_safe};

/// If more columns than this have the same routine note, one line counts them instead.
const MOST_LISTED: usize = 20;

pub(crate) fn notes(notes: &[Note]) {
    summary(notes).into_iter().for_each(note);
}

pub(crate) fn note(text: impl Display) {
    print("note", &text.to_string());
}

pub(crate) fn error(error: &anyhow::Error) {
    print("error", &error.to_string());
}

/// A line for each of `notes`. Many columns that are just numbers, or just ignored, get one line
/// that counts them.
pub(crate) fn summary(notes: &[Note]) -> Vec<String> {
    let plain_kind = |note: &Note| match note {
        Note::Numbers { gaps: 0, .. } => Some("numbers"),
        Note::LeftOut { reason: Reason::Ignored, .. } => Some("ignored"),
        _ => None,
    };
    let (mut listed, mut counted) = (notes.iter().collect::<Vec<_>>(), Vec::new());
    for kind in ["numbers", "ignored"] {
        let count = notes.iter().filter(|note| plain_kind(note) == Some(kind)).count();
        if count > MOST_LISTED {
            listed.retain(|note| plain_kind(note) != Some(kind));
            counted.push(format!("{count} columns: {kind}"));
        }
    }
    listed.into_iter().map(Note::to_string).chain(counted).collect()
}

fn print(kind: &str, text: &str) {
    // If standard error is closed, there is nowhere left to say so.
    let _ = writeln!(std::io::stderr(), "{kind}: {}", terminal_safe(text));
}
