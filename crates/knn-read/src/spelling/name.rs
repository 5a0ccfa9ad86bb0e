//! Names that mean the same despite their case and spacing.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

/// What a column with no name is called.
pub fn of_nameless(place: usize) -> String {
    format!("column {}", place + 1)
}

/// What is left of a name without its case, spaces and the marks that stand for spaces.
pub(crate) fn fold(name: &str) -> String {
    // A final "-" is a sign, as in the grade "A-".
    let sign = name.ends_with('-').then_some('-');
    let kept = name.nfkc().filter(|c| !c.is_whitespace() && !matches!(c, '_' | '-' | '.'));
    kept.flat_map(char::to_lowercase).chain(sign).collect()
}

/// The words of a name in lower case: `customer` and `id` for `CustomerID` or `customer_id`.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// Finds a name's place in a list.
pub struct Finder<'a> {
    exact: HashMap<&'a str, usize>,
    folded: HashMap<String, Vec<usize>>,
}

impl<'a> Finder<'a> {
    pub fn new(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut finder = Self { exact: HashMap::new(), folded: HashMap::new() };
        for (place, name) in names.into_iter().enumerate() {
            finder.exact.insert(name, place);
            finder.folded.entry(fold(name)).or_default().push(place);
        }
        finder
    }

    /// The place of `name` exactly as it is spelled.
    pub fn exact(&self, name: &str) -> Option<usize> {
        self.exact.get(name).copied()
    }

    /// The place of `name`, or else the places of all names that fold to the same.
    pub fn find(&self, name: &str) -> &[usize] {
        match self.exact.get(name) {
            Some(place) => std::slice::from_ref(place),
            None => self.folded.get(&fold(name)).map_or(&[], Vec::as_slice),
        }
    }

    /// The first two names that fold to the same.
    pub fn lookalikes(&self) -> Option<(usize, usize)> {
        // Folding drops signs and points, which are all that tells -1 from 1, or 1.5 from 15.
        let named = self.folded.iter().filter(|(folded, _)| folded.contains(char::is_alphabetic));
        named.filter_map(|(_, places)| Some((places[0], *places.get(1)?))).min()
    }
}

/// Whether a column is named as identifiers or row numbers are.
pub fn is_id(name: &str) -> bool {
    let words = words(name);
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    matches!(
        words[..],
        [.., "id" | "key" | "no" | "nr" | "number" | "code"]
            | ["id" | "unnamed", ..]
            | ["index" | "idx" | "row" | "rownames" | "rowid" | "userid" | "uid"]
            | ["index", "level", _]
    ) || name == "#"
}
