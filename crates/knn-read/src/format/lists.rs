//! Lists of numbers, which make a column for each item if they are of one length.

/// The first so many lists that are not empty decide.
pub(super) const MEASURED_LISTS: usize = 256;

pub(super) const OTHER_LENGTH: &str = "its list has another length than the others: correct it";

/// The length of nine in ten of some lists, if they share one. The others are then bad rows.
pub(super) fn usual_length(lengths: &mut [usize]) -> Option<usize> {
    lengths.sort_unstable();
    let usual = lengths.chunk_by(|a, b| a == b).find(|run| 10 * run.len() >= 9 * lengths.len());
    usual.map(|run| run[0])
}

pub(super) fn item_name(list: &str, item: usize) -> String {
    format!("{list} {}", item + 1)
}
