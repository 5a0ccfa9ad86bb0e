//! What is learned about one column, and how its cells become coordinates.

use std::borrow::Cow;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::tally::Remark;
use crate::categories::{Categories, lookalikes, word_of};
use crate::spelling::{Shape, gap};
use crate::{Column, DateOrder, Kind, Note, Problem, Result, Table, limits};

/// New data often strays a little past the training range. This many widths past is a mistake.
const FAR_WIDTHS: f64 = 3.0;
/// Too large a unit brings values near zero, which may be no great distance. Units differ by
/// factors of 60 and more.
const FAR_FACTOR: f64 = 20.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Feature {
    /// With the unit that followed them, or an empty one.
    Numbers(Spread, String),
    Dates(Spread, Option<DateOrder>),
    /// `fill` is the place of the name that gaps take. That name is empty if gaps were commonest.
    Categories {
        names: Vec<String>,
        fill: usize,
        gaps: usize,
    },
    /// Numbers that nothing was learned about, so that a gap cannot be filled.
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Spread {
    low: f64,
    median: f64,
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
            Kind::Numbers => Spread::of(table, column, rows, |row| column.number(row))?
                .map(|spread| Self::Numbers(spread, column.unit().to_owned())),
            Kind::Dates => {
                let order = table.options.date_order.or_else(|| column.proven_date_order());
                Spread::of(table, column, rows, |row| column.date(row, order))?
                    .map(|spread| Self::Dates(spread, order))
            }
            Kind::Text => Self::fit_categories(column, rows)
                .map_err(|problem| table.error(problem).in_column(&column.name))?,
        })
    }

    fn fit_categories(column: &Column, rows: &[usize]) -> Result<Option<Self>, Problem> {
        let Categories { names, places } = Categories::of(column, rows.iter().copied());
        if names.len() > limits::CATEGORIES {
            return Err(Problem::TooManyCategories(names.len()));
        }
        let mut names: Vec<_> = names.into_iter().map(Cow::into_owned).collect();
        let mut counts = vec![0; names.len()];
        places.iter().flatten().for_each(|&place| counts[place as usize] += 1);
        let gaps = rows.len() - counts.iter().sum::<usize>();
        let Some(mut fill) = (0..names.len()).rev().max_by_key(|&place| counts[place]) else {
            return Ok(None);
        };
        // Filling a column that is ticked or left blank would tick every row.
        if gaps > counts[fill] || gaps > 0 && names.len() == 1 {
            fill = names.len();
            names.push(String::new());
        }
        Ok(Some(Self::Categories { names, fill, gaps }))
    }

    /// The number of coordinates.
    pub(super) fn width(&self) -> usize {
        self.categories().map_or(1, <[_]>::len)
    }

    pub(super) fn categories(&self) -> Option<&[String]> {
        if let Self::Categories { names, .. } = self { Some(names) } else { None }
    }

    /// The largest magnitude of a coordinate in training.
    #[cfg(feature = "model")]
    pub(super) fn largest(&self) -> f64 {
        match self {
            Self::Numbers(spread, _) | Self::Dates(spread, _) => spread.high.max(-spread.low),
            Self::Categories { .. } | Self::Plain => 1.0,
        }
    }

    pub(super) fn is_valid(&self) -> bool {
        match self {
            Self::Numbers(spread, _) | Self::Dates(spread, _) => {
                [f64::MIN, spread.low, spread.median, spread.high, f64::MAX].is_sorted()
            }
            Self::Categories { names, fill, .. } => {
                *fill < names.len() && names.len() <= limits::CATEGORIES + 1
            }
            Self::Plain => true,
        }
    }

    pub(super) fn notes(&self, name: &str) -> Vec<Note> {
        let column = name.to_owned();
        match *self {
            Self::Numbers(Spread { median: fill, gaps, .. }, _) => {
                vec![Note::Numbers { column, gaps, fill }]
            }
            Self::Plain => vec![Note::Numbers { column, gaps: 0, fill: 0.0 }],
            Self::Dates(Spread { median: fill, gaps, .. }, _) => {
                vec![Note::Dates { column, gaps, fill }]
            }
            Self::Categories { ref names, fill, gaps } => {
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

/// A feature and the column that it is to encode.
pub(super) struct Binding<'a> {
    pub(super) feature: &'a Feature,
    pub(super) column: &'a Column,
    date_order: Option<DateOrder>,
    categories: HashMap<&'a str, usize>,
    /// The place of each word, whatever its spelling, or `None` if several categories share it.
    words: HashMap<String, Option<usize>>,
    /// Among categories, `-` and `None` are more categories. Among codes they are gaps.
    is_gap: fn(&str) -> bool,
}

impl<'a> Binding<'a> {
    pub(super) fn new(feature: &'a Feature, table: &Table, column: &'a Column) -> Self {
        // Training comes before the column's own proof, which could differ from batch to batch.
        let date_order = match *feature {
            Feature::Dates(_, trained) => {
                (table.options.date_order.or(trained)).or_else(|| column.proven_date_order())
            }
            _ => None,
        };
        let names = feature.categories().unwrap_or_default().iter().map(String::as_str);
        let has_words = names.clone().any(|name| Shape::of(name) == Shape::Word);
        let is_gap = if has_words { gap::among_words } else { gap::among_values };
        let mut words = HashMap::default();
        for (place, word) in
            names.clone().enumerate().filter_map(|(i, name)| Some((i, word_of(name)?)))
        {
            words.entry(word).and_modify(|shared| *shared = None).or_insert(Some(place));
        }
        Self { feature, column, date_order, words, categories: names.zip(0..).collect(), is_gap }
    }

    /// Writes one cell's coordinates over zeros.
    #[inline(always)]
    pub(super) fn encode(
        &self,
        row: usize,
        coordinates: &mut [f64],
    ) -> Result<Option<Remark>, Problem> {
        Ok(match self.feature {
            Feature::Numbers(spread, unit) => {
                spread.encode(self.column.number_in(row, unit)?, &mut coordinates[0])
            }
            Feature::Dates(spread, _) => {
                spread.encode(self.column.date(row, self.date_order)?, &mut coordinates[0])
            }
            Feature::Plain => {
                coordinates[0] = self.column.number_in(row, "")?.ok_or(Problem::Gap)?;
                None
            }
            Feature::Categories { fill, .. } => {
                let text = self.column.cells.get(row).text();
                let (place, remark) = match self.categories.get(&*text) {
                    Some(&place) => (place, None),
                    None if (self.is_gap)(&text) => (*fill, Some(Remark::Filled)),
                    None => match word_of(&text).and_then(|word| *self.words.get(&word)?) {
                        Some(place) => (place, None),
                        // With no indicator set, it is equally far from every known category.
                        None => return Ok(Some(Remark::Unseen)),
                    },
                };
                coordinates[place] = 1.0;
                remark
            }
        })
    }
}

impl Spread {
    fn of(
        table: &Table,
        column: &Column,
        rows: &[usize],
        value: impl Fn(usize) -> Result<Option<f64>, Problem>,
    ) -> Result<Option<Self>> {
        let mut values = Vec::with_capacity(rows.len());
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
    fn encode(&self, value: Option<f64>, coordinate: &mut f64) -> Option<Remark> {
        *coordinate = value.unwrap_or(self.median);
        let Some(value) = value else { return Some(Remark::Filled) };
        let width = self.high - self.low;
        let is_far = value < self.low - FAR_WIDTHS * width
            || value > self.high + FAR_WIDTHS * width
            || self.low * FAR_FACTOR > width
                && (f64::MIN_POSITIVE..self.low / FAR_FACTOR).contains(&value);
        is_far.then_some(Remark::FarOutside)
    }
}
