//! The different values in some rows of a column.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};
use knn_core::memory::reserved_vec;
use knn_read::cells::CellValue;
use knn_read::spelling::name::Finder;
use knn_read::values::Numbers;

use crate::{Column, Kind, Note, Table};

pub(crate) struct Categories {
    /// The names, sorted so that the order of the rows changes nothing: numbers by size, then text.
    pub(crate) names: Vec<String>,
    /// Each row's place in `names`, or `None` for a gap.
    pub(crate) places: Vec<Option<u32>>,
}

impl Categories {
    /// The categories in `rows`, or `None` if there are more than `limit`. Unless `as_typed` is
    /// set, `1` and `1.0` are one category.
    pub(crate) fn of(
        column: &Column,
        rows: &[usize],
        as_typed: bool,
        limit: usize,
    ) -> knn_core::Result<Option<Self>> {
        // Spelling a number costs more than hashing it, so each value is spelled once.
        let (mut found, numbers) = (Vec::new(), Numbers::of(column));
        let mut seen: HashMap<CellValue<'_>, Option<u32>> = HashMap::default();
        let mut places = reserved_vec(rows.len())?;
        for &row in rows {
            places.push(*seen.entry(column.cells.get(row)).or_insert_with(|| {
                let name = column.category(row).map(|_| column.spell(row, as_typed))?;
                let size = numbers.get(row).ok().flatten().unwrap_or(f64::INFINITY);
                found.push((size, name, found.len()));
                Some(found.len() as u32 - 1)
            }));
            if found.len() > limit {
                return Ok(None);
            }
        }

        found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));
        let mut names: Vec<String> = Vec::new();
        let mut sorted_places = vec![0; found.len()];
        for (_, name, place) in found {
            if names.last().is_none_or(|last| *last != name) {
                names.push(name.into_owned());
            }
            sorted_places[place] = names.len() as u32 - 1;
        }
        places.iter_mut().flatten().for_each(|place| *place = sorted_places[*place as usize]);
        Ok(Some(Self { names, places }))
    }
}

/// A note on the first two of `names` that may be one category, typed two ways.
pub(crate) fn lookalikes(column: &str, names: &[String]) -> Option<Note> {
    let (first, second) = Finder::new(names.iter().map(String::as_str)).lookalikes()?;
    let (first, second) = (names[first].clone(), names[second].clone());
    Some(Note::Lookalikes { column: column.to_owned(), first, second })
}

/// A note on the first word in a column of text that was taken for a gap, as `NA` or `null` is.
pub(crate) fn gap_word(table: &Table, column: &Column) -> Option<Note> {
    (0..table.len()).take_while(|_| column.kind() == Kind::Text).find_map(|row| {
        let word = column.cells.get(row).word().filter(|_| column.category(row).is_none())?;
        Some(Note::read_as(column, word, table.lines[row], "a gap", "--verbatim keeps it"))
    })
}

/// Whether `items` has more than `limit` different values. It stops as soon as it knows.
pub(crate) fn has_more_than<T: Eq + Hash>(
    limit: usize,
    mut items: impl Iterator<Item = T>,
) -> bool {
    let mut seen = HashSet::default();
    items.any(|item| seen.insert(item) && seen.len() > limit)
}
