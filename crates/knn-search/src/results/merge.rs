//! Merges the neighbours that two indexes, or two slices of one, found for the same query.

/// The items of two sorted lists of neighbours, as one sorted list.
///
/// `order` gives each item's distance and its row or id, by which the lists are sorted.
pub fn merge<T: Copy, Id: PartialOrd>(
    left: impl IntoIterator<Item = T>,
    right: impl IntoIterator<Item = T>,
    order: impl Fn(T) -> (f64, Id),
) -> impl Iterator<Item = T> {
    let (mut left, mut right) = (left.into_iter().peekable(), right.into_iter().peekable());
    std::iter::from_fn(move || match (left.peek(), right.peek()) {
        (Some(&ours), Some(&theirs)) if order(theirs) < order(ours) => right.next(),
        (Some(_), _) => left.next(),
        (None, _) => right.next(),
    })
}

#[cfg(test)]
mod tests {
    use super::merge;

    #[test]
    fn equal_distances_go_by_id() {
        let (left, right) = ([(0.5, 7), (1.0, 9), (4.0, 1)], [(1.0, 2), (1.0, 10)]);
        let ids = Vec::from_iter(merge(left, right, |item| item).map(|(_, id)| id));
        assert_eq!(ids, [7, 2, 9, 10, 1]);
    }
}
