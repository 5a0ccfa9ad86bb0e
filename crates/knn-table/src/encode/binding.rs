//! How the cells of one column become coordinates.

use foldhash::HashMap;
use knn_read::bad_rows::Check;
use knn_read::quoted;
use knn_read::spelling::unit::Unit;
use knn_read::spelling::{CellKind, gap};
use knn_read::values::{Dates, Numbers};

use super::feature::{Feature, Levels, Statistics};
use super::remark::{Remark, RemarkCounts};
use crate::{Column, Note, Problem, Table};

/// A feature and the column that it is to encode.
pub(super) struct Binding<'a> {
    pub(super) column: &'a Column,
    /// The number of coordinates.
    pub(super) width: usize,
    reader: CellReader<'a>,
}

enum CellReader<'a> {
    /// The statistics are `None` if nothing was learned about the numbers.
    Numbers(Numbers<'a>, Option<&'a Statistics>),
    Dates(Dates<'a>, &'a Statistics),
    Categories(Lookup<'a>),
}

/// Finds a cell's category.
struct Lookup<'a> {
    levels: &'a Levels,
    as_typed: bool,
    exact: HashMap<&'a str, usize>,
    /// The categories by their names in lower case, with `None` where several share that name.
    caseless: HashMap<String, Option<usize>>,
    /// Tells a gap. Among words, `-` and `None` are categories too, but among numeric codes they
    /// are gaps.
    is_gap: fn(&str) -> bool,
}

impl<'a> Binding<'a> {
    /// `is_verbatim` says whether the column was read verbatim in training.
    pub(super) fn new(
        feature: &'a Feature,
        is_verbatim: bool,
        table: &Table,
        column: &'a Column,
    ) -> Self {
        let reader = match feature {
            Feature::Numbers(statistics, unit) => CellReader::Numbers(
                Numbers::in_unit(column, &Unit::from_saved(unit)),
                Some(statistics),
            ),
            Feature::Plain => CellReader::Numbers(Numbers::in_unit(column, &Unit::default()), None),
            Feature::Dates(statistics, order) => {
                CellReader::Dates(Dates::of(table, column, *order), statistics)
            }
            Feature::Categories(levels) => {
                CellReader::Categories(Lookup::new(levels, is_verbatim, false))
            }
            Feature::Words(levels) => {
                CellReader::Categories(Lookup::new(levels, true, is_verbatim))
            }
        };
        Self { column, width: feature.width(), reader }
    }

    /// Writes one cell's `coordinates`, which start as zeros. A gap that nothing can fill stays
    /// zero.
    #[inline(always)]
    pub(super) fn encode(
        &self,
        row: usize,
        coordinates: &mut [f64],
    ) -> Result<Option<Remark>, Problem> {
        let (value, statistics) = match &self.reader {
            CellReader::Numbers(numbers, statistics) => (numbers.get(row)?, *statistics),
            CellReader::Dates(dates, statistics) => (dates.get(row)?, Some(*statistics)),
            CellReader::Categories(lookup) => {
                // With no indicator set, a new category is equally far from every known one.
                let (place, remark) = lookup.find(self.column, row);
                place.into_iter().for_each(|place| coordinates[place] = 1.0);
                return Ok(remark);
            }
        };
        let Some(value) = value else {
            coordinates[0] = statistics.map_or(0.0, |statistics| statistics.median);
            return Ok(Some(Remark::Filled));
        };
        coordinates[0] = value;
        Ok(statistics
            .is_some_and(|statistics| statistics.is_far_from(value))
            .then_some(Remark::FarOutside))
    }

    /// Whether encoding would fill a gap.
    #[cfg(feature = "model")]
    #[inline]
    pub(super) fn is_gap(&self, row: usize) -> bool {
        match &self.reader {
            CellReader::Numbers(..) | CellReader::Dates(..) => self.column.lacks_value(row),
            CellReader::Categories(lookup) => {
                lookup.find(self.column, row).1 == Some(Remark::Filled)
            }
        }
    }

    /// The check that the column's cells must pass. `fills` says whether gaps are to be filled.
    pub(super) fn into_check(self, fills: bool) -> Check<'a> {
        match self.reader {
            CellReader::Numbers(numbers, None) if fills => Check::Filled(numbers),
            CellReader::Numbers(numbers, _) => Check::Numbers(numbers),
            CellReader::Dates(dates, _) => Check::Dates(dates),
            CellReader::Categories(_) => Check::Anything,
        }
    }

    /// An example of each guess that changes a value in `rows`.
    pub(super) fn guesses(&self, table: &Table, rows: &[usize]) -> Vec<Note> {
        match &self.reader {
            CellReader::Numbers(numbers, _) => numbers.notes(table, rows),
            CellReader::Dates(dates, _) => Vec::from_iter(dates.note(table, rows)),
            CellReader::Categories(_) => Vec::new(),
        }
    }

    /// The notes from [`Self::guesses`], and one for each kind of remark in `tally`.
    pub(super) fn notes(&self, table: &Table, rows: &[usize], tally: RemarkCounts) -> Vec<Note> {
        let mut notes = self.guesses(table, rows);
        for (remark, rows, first) in tally.counts() {
            let (column, line) = (self.column.name.clone(), table.lines[first]);
            let value = self.column.spell(first, true).into_owned();
            notes.push(match (remark, &self.reader) {
                (Remark::Filled, _) => Note::Filled { column, rows },
                (Remark::FarOutside, _) => Note::FarOutside { column, rows, value, line },
                (Remark::OtherCase, CellReader::Categories(lookup))
                    if let (Some(place), _) = lookup.find(self.column, first) =>
                {
                    let meaning = quoted(&lookup.levels.names[place]);
                    Note::read_as(
                        self.column,
                        &value,
                        line,
                        meaning,
                        "--verbatim in training overrides",
                    )
                }
                _ => Note::Unseen { column, rows, value, line },
            });
        }
        notes
    }
}

impl<'a> Lookup<'a> {
    fn new(levels: &'a Levels, as_typed: bool, is_verbatim: bool) -> Self {
        let names = levels.names.iter().map(String::as_str);
        let is_gap = match names.clone().any(|name| CellKind::of(name) == CellKind::Word) {
            _ if is_verbatim => str::is_empty,
            true => gap::among_words,
            false => gap::among_values,
        };
        let mut caseless = HashMap::default();
        for (place, name) in names.clone().enumerate().filter(|_| !is_verbatim) {
            // Numbers are not matched without case: the codes `1e2` and `1E2` stay different.
            if CellKind::of(name) != CellKind::Number {
                caseless
                    .entry(name.to_lowercase())
                    .and_modify(|shared| *shared = None)
                    .or_insert(Some(place));
            }
        }
        Self { levels, as_typed, exact: names.zip(0..).collect(), caseless, is_gap }
    }

    fn find(&self, column: &Column, row: usize) -> (Option<usize>, Option<Remark>) {
        let text = column.spell(row, self.as_typed);
        if let Some(&place) = self.exact.get(&*text) {
            (Some(place), None)
        } else if (self.is_gap)(&text) {
            // Where gaps are a category, `NA` is that category too.
            let is_filled = !self.levels.names[self.levels.fill].is_empty();
            (Some(self.levels.fill), is_filled.then_some(Remark::Filled))
        } else if let Some(&Some(place)) = self.caseless.get(&text.to_lowercase()) {
            (Some(place), Some(Remark::OtherCase))
        } else {
            (None, Some(Remark::Unseen))
        }
    }
}
