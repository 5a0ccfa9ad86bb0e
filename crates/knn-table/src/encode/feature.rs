//! What is learned about one column.

use knn_core::memory::reserved_vec;
use knn_read::values::{Dates, Numbers};
use serde::{Deserialize, Serialize};

use crate::categories::{Categories, lookalikes};
use crate::{Column, DateOrder, Kind, Note, Problem, Result, Table, limits};

/// New data often strays a little past the training range. A value this many times the range's
/// width beyond it is probably a mistake.
const FAR_WIDTHS: f64 = 3.0;
/// A value this many times smaller than the training minimum is probably in too large a unit, even
/// if it lies within a few widths of the range. Units usually differ by a factor of 60 or more.
const FAR_FACTOR: f64 = 20.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Feature {
    /// Numbers, with their currency and unit, which may be empty.
    Numbers(Statistics, String),
    Dates(Statistics, Option<DateOrder>),
    /// Categories among which `1.0` is `1`.
    Categories(Levels),
    /// Numbers that nothing was learned about, so that a gap cannot be filled.
    Plain,
    /// Categories that keep their spelling, so that `1.0` is not `1`.
    Words(Levels),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Levels {
    pub(super) names: Vec<String>,
    /// The position in `names` of the category that fills gaps. Its name is empty if gaps are a
    /// category of their own.
    pub(super) fill: usize,
    gaps: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Statistics {
    low: f64,
    pub(super) median: f64,
    high: f64,
    gaps: usize,
}

impl Feature {
    /// `None` if the rows hold only gaps.
    pub(super) fn fit(
        table: &Table,
        column: &Column,
        rows: &[usize],
        kind: Kind,
    ) -> Result<Option<Self>> {
        Ok(match kind {
            Kind::Numbers => {
                let numbers = Numbers::of(column);
                Statistics::of(table, column, rows, |row| numbers.get(row))?
                    .map(|statistics| Self::Numbers(statistics, column.unit().to_string()))
            }
            Kind::Dates => {
                let dates = Dates::of(table, column, None);
                Statistics::of(table, column, rows, |row| dates.get(row))?
                    .map(|statistics| Self::Dates(statistics, dates.order))
            }
            Kind::Text => Self::fit_categories(column, rows)
                .map_err(|problem| table.error(problem).in_column(&column.name))?,
        })
    }

    fn fit_categories(column: &Column, rows: &[usize]) -> Result<Option<Self>, Problem> {
        let found = Categories::of(column, rows, column.keeps_spelling(), limits::CATEGORIES)?;
        let Categories { mut names, places } = found.ok_or(Problem::TooManyCategories)?;
        let mut counts = vec![0; names.len()];
        places.iter().flatten().for_each(|&place| counts[place as usize] += 1);
        let gaps = rows.len() - counts.iter().sum::<usize>();
        let Some(mut fill) = (0..names.len()).rev().max_by_key(|&place| counts[place]) else {
            return Ok(None);
        };
        // Gaps become their own category. In a column that is either ticked or left blank, filling
        // them would tick every row.
        if gaps > counts[fill] || gaps > 0 && names.len() == 1 {
            fill = names.len();
            names.push(String::new());
        }
        let levels = Levels { names, fill, gaps };
        Ok(Some(if column.keeps_spelling() {
            Self::Words(levels)
        } else {
            Self::Categories(levels)
        }))
    }

    /// The number of coordinates.
    pub(super) fn width(&self) -> usize {
        self.categories().map_or(1, <[_]>::len)
    }

    pub(super) fn categories(&self) -> Option<&[String]> {
        match self {
            Self::Categories(levels) | Self::Words(levels) => Some(&levels.names),
            _ => None,
        }
    }

    /// The largest magnitude of a coordinate in training.
    #[cfg(feature = "model")]
    pub(super) fn largest(&self) -> f64 {
        match self {
            Self::Numbers(statistics, _) | Self::Dates(statistics, _) => {
                statistics.high.max(-statistics.low)
            }
            Self::Categories(_) | Self::Words(_) | Self::Plain => 1.0,
        }
    }

    pub(super) fn is_valid(&self) -> bool {
        match self {
            Self::Numbers(statistics, _) | Self::Dates(statistics, _) => {
                [f64::MIN, statistics.low, statistics.median, statistics.high, f64::MAX].is_sorted()
            }
            Self::Categories(Levels { names, fill, .. })
            | Self::Words(Levels { names, fill, .. }) => {
                *fill < names.len() && names.len() <= limits::CATEGORIES + 1
            }
            Self::Plain => true,
        }
    }

    pub(super) fn notes(&self, name: &str) -> Vec<Note> {
        let column = name.to_owned();
        match *self {
            Self::Numbers(Statistics { median: fill, gaps, .. }, _) => {
                vec![Note::Numbers { column, gaps, fill }]
            }
            Self::Plain => vec![Note::Numbers { column, gaps: 0, fill: 0.0 }],
            Self::Dates(Statistics { median: fill, gaps, .. }, _) => {
                vec![Note::Dates { column, gaps, fill }]
            }
            Self::Categories(ref levels) | Self::Words(ref levels) => {
                let Levels { ref names, fill, gaps } = *levels;
                let note = Note::Categories {
                    column,
                    categories: names.clone(),
                    gaps,
                    fill: names[fill].clone(),
                };
                [note].into_iter().chain(lookalikes(name, names)).collect()
            }
        }
    }
}

impl Statistics {
    fn of(
        table: &Table,
        column: &Column,
        rows: &[usize],
        value: impl Fn(usize) -> Result<Option<f64>, Problem>,
    ) -> Result<Option<Self>> {
        let mut values = reserved_vec(rows.len()).map_err(|error| table.error(error))?;
        for &row in rows {
            values.extend(value(row).map_err(|problem| table.error_at(row, column, problem))?);
        }
        let count = values.len();
        if count == 0 {
            return Ok(None);
        }
        let (below, &mut middle, above) = values.select_nth_unstable_by(count / 2, f64::total_cmp);
        let low = below.iter().copied().fold(middle, f64::min);
        let high = above.iter().copied().fold(middle, f64::max);
        let median = if count % 2 == 1 {
            middle
        } else {
            middle.midpoint(below.iter().copied().fold(low, f64::max))
        };
        Ok(Some(Self { low, median, high, gaps: rows.len() - count }))
    }

    #[inline]
    pub(super) fn is_far_from(&self, value: f64) -> bool {
        let width = self.high - self.low;
        value < self.low - FAR_WIDTHS * width
            || value > self.high + FAR_WIDTHS * width
            || self.low * FAR_FACTOR > width
                && (f64::MIN_POSITIVE..self.low / FAR_FACTOR).contains(&value)
    }
}
