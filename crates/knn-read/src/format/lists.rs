//! Lists of numbers, which make a column for each item if they are of one length.

/// The usual length is taken from this many lists, the first that are not empty.
pub(super) const MEASURED_LISTS: usize = 256;

pub(super) const OTHER_LENGTH: &str = "its list has another length than the others: correct it";

/// The length that at least nine in ten of the lists share, if there is one. A list of another
/// length makes its row bad.
pub(super) fn usual_length(lengths: &mut [usize]) -> Option<usize> {
    lengths.sort_unstable();
    let usual = lengths.chunk_by(|a, b| a == b).find(|run| 10 * run.len() >= 9 * lengths.len());
    usual.map(|run| run[0])
}

pub(super) fn item_name(list: &str, item: usize) -> String {
    format!("{list} {}", item + 1)
}
