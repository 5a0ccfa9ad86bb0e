//! The different values in some rows of a column.

use std::borrow::Cow;

use foldhash::HashMap;

use crate::cells::Cell;
use crate::spelling::name::{self, Finder};
use crate::{Column, Note};

/// A spelling that is this many times rarer than another of the same word is a slip.
const RARE: usize = 5;

pub(crate) struct Categories<'a> {
    /// Numbers by size, then text, so that the order of the rows changes nothing.
    pub(crate) names: Vec<Cow<'a, str>>,
    /// Each row's place in `names`, or `None` for a gap.
    pub(crate) places: Vec<Option<u32>>,
}

impl<'a> Categories<'a> {
    pub(crate) fn of(column: &'a Column, rows: impl Iterator<Item = usize>) -> Self {
        // Spelling a number costs more than hashing it, so each value is spelled once.
        let mut found = Vec::new();
        let mut seen: HashMap<Cell<'_>, Option<u32>> = HashMap::default();
        let mut places: Vec<_> = rows
            .map(|row| {
                *seen.entry(column.cells.get(row)).or_insert_with(|| {
                    let name = column.category(row)?;
                    let size = column.number(row).ok().flatten().unwrap_or(f64::INFINITY);
                    found.push((size, name, found.len()));
                    Some(found.len() as u32 - 1)
                })
            })
            .collect();

        found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));
        let mut names = Vec::new();
        let mut sorted_places = vec![0; found.len()];
        for (_, name, place) in found {
            if names.last() != Some(&name) {
                names.push(name);
            }
            sorted_places[place] = names.len() as u32 - 1;
        }
        places.iter_mut().flatten().for_each(|place| *place = sorted_places[*place as usize]);
        let mut categories = Self { names, places };
        categories.correct_slips();
        categories
    }

    /// Takes a rare spelling for the common one, as `APPLE` for `apple`.
    fn correct_slips(&mut self) {
        let mut counts = vec![0_usize; self.names.len()];
        self.places.iter().flatten().for_each(|&place| counts[place as usize] += 1);
        let mut spellings: HashMap<_, Vec<usize>> = HashMap::default();
        for (place, name) in self.names.iter().enumerate() {
            word_of(name)
                .into_iter()
                .for_each(|word| spellings.entry(word).or_default().push(place));
        }
        let mut meant = Vec::from_iter(0..self.names.len());
        // In `AaBb` the case is the meaning.
        let is_plain = |&place: &usize| {
            name::words(&self.names[place]).len()
                == name::words(&self.names[place].to_lowercase()).len()
        };
        for places in
            spellings.values().filter(|places| places.len() > 1 && places.iter().all(is_plain))
        {
            let usual =
                places.iter().copied().max_by_key(|&place| counts[place]).unwrap_or_default();
            let slips = places.iter().filter(|&&place| RARE * counts[place] <= counts[usual]);
            slips.for_each(|&slip| meant[slip] = usual);
        }
        let kept = Vec::from_iter((0..meant.len()).filter(|&place| meant[place] == place));
        if kept.len() < meant.len() {
            let renumber = |place: &mut u32| {
                *place = kept.partition_point(|&kept| kept < meant[*place as usize]) as u32
            };
            self.places.iter_mut().flatten().for_each(renumber);
            self.names = kept.iter().map(|&place| self.names[place].clone()).collect();
        }
    }
}

/// What all spellings of a word have in common. Short codes, and those with digits, have only one.
pub(crate) fn word_of(name: &str) -> Option<String> {
    Some(name::fold(name))
        .filter(|word| word.chars().count() > 3 && word.chars().all(char::is_alphabetic))
}

/// A note on the first two of `names` that may be one category, typed two ways.
pub(crate) fn lookalikes(column: &str, names: &[String]) -> Option<Note> {
    let (first, second) = Finder::new(names.iter().map(String::as_str)).lookalikes()?;
    let (first, second) = (names[first].clone(), names[second].clone());
    Some(Note::Lookalikes { column: column.to_owned(), first, second })
}
