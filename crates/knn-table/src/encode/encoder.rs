//! The fitted encoder.

use knn_memory::zeroed_vec;
use knn_metrics::Points;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::feature::{Binding, Feature};
use super::matching;
use super::role::{self, Role};
use super::tally::Tally;
use crate::read::Style;
use crate::{
    Column, EncodeOptions, Note, Precedent, Problem, ReadOptions, Reason, Result, Table, limits,
};

/// Coordinates for one task: 256 KiB, which stay in cache while each column fills its part.
const TASK_COORDINATES: usize = 1 << 15;

/// With fewer, a wide table waits for each column's cells: at 64, encoding takes twice as long.
const FEWEST_TASK_ROWS: usize = 256;

/// Turns rows into points, in the way that it learned from the training rows.
///
/// Its serde form is plain data, which is checked as it is deserialised.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "State", into = "State")]
pub struct Encoder(State);

/// Saved models hold this, and every type in it, field by field and variant by number. So a change to
/// any of them needs a new record, and this form must go on being read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct State {
    inputs: Vec<Input>,
    style: Style,
    missing: Vec<String>,
    verbatim: Vec<String>,
    /// Whether the features come last first, as they must where longitude stands before latitude.
    reversed: bool,
}

/// A column of the training table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Input {
    pub(super) name: String,
    pub(super) role: Role,
}

/// Rows as points.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoded {
    /// One point for each row. Nothing is scaled, and every coordinate is finite.
    pub points: Points<'static, f64>,
    /// Gaps filled, categories not seen in training, and values far outside its range.
    pub notes: Vec<Note>,
}

impl Encoder {
    /// Learns the categories, the ranges and what fills gaps from `rows` alone. What kind each
    /// column is, and whether it numbers the rows, are judged on the whole table.
    pub fn fit(table: &Table, rows: &[usize], options: &EncodeOptions) -> Result<Self> {
        table.check_rows(rows)?;
        if rows.is_empty() {
            return Err(table.error(Problem::NoRows));
        }
        let roles = table.columns.iter().zip(role::assign(table, rows, options)?);
        let verbatim = table.options.verbatim.iter().flat_map(|name| table.column(name));
        let encoder = Self(State {
            inputs: roles.map(|(column, role)| Input { name: column.name.clone(), role }).collect(),
            style: table.style,
            missing: table.options.missing.clone(),
            verbatim: verbatim.map(|column| column.name.clone()).collect(),
            reversed: false,
        });
        match encoder.dimension() {
            0 => Err(table.error(Problem::NoFeatures)),
            1..=limits::COLUMNS => Ok(encoder),
            features => Err(table.error(Problem::TooManyFeatures { rows: rows.len(), features })),
        }
    }

    /// Encodes every row of a table, or of a batch.
    ///
    /// Columns are matched by name, or by position if either table has no header. Each is read as
    /// the kind that it was in training, whatever it looks like here.
    pub fn encode(&self, table: &Table) -> Result<Encoded> {
        self.encode_each(table, table.len(), |place| place)
    }

    /// Encodes `rows`, in that order.
    pub fn encode_rows(&self, table: &Table, rows: &[usize]) -> Result<Encoded> {
        table.check_rows(rows)?;
        self.encode_each(table, rows.len(), |place| rows[place])
    }

    /// The number of coordinates in a point.
    pub fn dimension(&self) -> usize {
        self.features().map(|(_, feature)| feature.width()).sum()
    }

    /// For each coordinate, the column that it comes from, and the category if it marks one.
    pub fn coordinates(&self) -> Vec<(&str, Option<&str>)> {
        let mut coordinates = Vec::new();
        for (column, feature) in self.features() {
            match feature.categories() {
                Some(names) => {
                    coordinates.extend(names.iter().map(|name| (column, Some(name.as_str()))))
                }
                None => coordinates.push((column, None)),
            }
        }
        coordinates
    }

    /// A name for each coordinate: its column's, or `column=category`.
    pub fn coordinate_names(&self) -> Vec<String> {
        let name = |(column, category): (&str, Option<&str>)| match category {
            Some(category) => format!("{column}={category}"),
            None => column.to_owned(),
        };
        self.coordinates().into_iter().map(name).collect()
    }

    /// The coordinates that are the 0 or 1 of a category, and so not to be scaled.
    pub fn indicators(&self) -> Vec<usize> {
        let coordinates = self.coordinates().into_iter().enumerate();
        coordinates.filter_map(|(place, (_, category))| category.map(|_| place)).collect()
    }

    /// The name of the training table's target, if it had one.
    pub fn target_name(&self) -> Option<&str> {
        let target = self.0.inputs.iter().find(|input| input.role == Role::LeftOut(Reason::Target));
        target.map(|input| input.name.as_str()).filter(|name| !name.is_empty())
    }

    /// The name of the training table's id, if it had one.
    pub fn id_name(&self) -> Option<&str> {
        let id = self.0.inputs.iter().find(|input| input.role == Role::LeftOut(Reason::Id));
        id.map(|input| input.name.as_str())
    }

    /// What was made of each column, in the training table's order.
    pub fn summary(&self) -> Vec<Note> {
        let notes = |Input { name, role }: &Input| match *role {
            Role::Feature(ref feature) => feature.notes(name),
            Role::LeftOut(reason) => vec![Note::LeftOut { column: name.clone(), reason }],
        };
        self.0.inputs.iter().flat_map(notes).collect()
    }

    /// The options with which to read the rows to predict.
    pub fn read_options(&self) -> ReadOptions {
        let State { inputs, style, missing, verbatim, .. } = &self.0;
        let names = inputs.iter().map(|input| input.name.clone()).collect();
        ReadOptions {
            missing: missing.clone(),
            verbatim: verbatim.clone(),
            precedent: Some(Precedent { names, style: *style }),
            ..ReadOptions::default()
        }
    }

    /// The column of `table` that answers to the id in training, if there is one.
    pub fn id_column<'t>(&self, table: &'t Table) -> Result<Option<&'t Column>> {
        self.counterpart(table, Reason::Id)
    }

    /// The column of `table` that answers to the target in training, if there is one.
    #[cfg(feature = "model")]
    pub(crate) fn target_column<'t>(&self, table: &'t Table) -> Result<Option<&'t Column>> {
        self.counterpart(table, Reason::Target)
    }

    fn counterpart<'t>(&self, table: &'t Table, reason: Reason) -> Result<Option<&'t Column>> {
        let columns = self.match_columns(table)?;
        let place = self.0.inputs.iter().position(|input| input.role == Role::LeftOut(reason));
        Ok(place.and_then(|place| columns[place]))
    }

    fn match_columns<'t>(&self, table: &'t Table) -> Result<Vec<Option<&'t Column>>> {
        let by = if self.0.style.has_header && table.style.has_header {
            matching::by_name
        } else {
            matching::by_position
        };
        by(&self.0.inputs, table)
    }

    fn features(&self) -> impl Iterator<Item = (&str, &Feature)> {
        self.in_order().filter_map(|place| {
            let Input { name, role } = &self.0.inputs[place];
            Some((name.as_str(), role.feature()?))
        })
    }

    /// The places of the inputs, in the order of their coordinates.
    fn in_order(&self) -> impl Iterator<Item = usize> {
        let len = self.0.inputs.len();
        (0..len).map(move |place| if self.0.reversed { len - 1 - place } else { place })
    }

    fn encode_each(
        &self,
        table: &Table,
        count: usize,
        row_at: impl Fn(usize) -> usize + Sync,
    ) -> Result<Encoded> {
        let columns = self.match_columns(table)?;
        let bind = |place: usize| {
            Some(Binding::new(self.0.inputs[place].role.feature()?, table, columns[place]?))
        };
        let bindings: Vec<_> = self.in_order().filter_map(bind).collect();
        let dimension = self.dimension();
        let too_many =
            || table.error(Problem::TooManyFeatures { rows: count, features: dimension });
        let mut values = zeroed_vec(count, dimension).map_err(|_| too_many())?;

        let task_rows = TASK_COORDINATES.div_ceil(dimension).max(FEWEST_TASK_ROWS);
        let task = |(number, points): (usize, &mut [f64])| {
            let rows = (number * task_rows..).map(&row_at);
            encode_into(points, dimension, rows, &bindings, table)
        };
        // A few rows are not worth waking threads for.
        let outcomes: Vec<_> = if count <= task_rows {
            vec![task((0, &mut values))]
        } else {
            values.par_chunks_mut(task_rows * dimension).enumerate().map(task).collect()
        };
        let mut tallies = vec![Tally::default(); bindings.len()];
        for outcome in outcomes {
            tallies.iter_mut().zip(outcome?).for_each(|(tally, later)| tally.add(later));
        }
        let mut notes = Vec::new();
        notes.extend(
            (self.0.style.has_header != table.style.has_header).then_some(Note::MatchedByPosition),
        );
        notes.extend(
            tallies
                .iter()
                .zip(&bindings)
                .flat_map(|(tally, binding)| tally.notes(table, binding.column)),
        );
        Ok(Encoded {
            points: Points::from_vec(values, dimension)
                .map_err(|_| table.error(Problem::NoFeatures))?,
            notes,
        })
    }
}

#[cfg(feature = "model")]
impl Encoder {
    /// For a model that was not fitted to a table: so many `columns` of numbers, by name if it has
    /// `names`, which a target may follow.
    pub(crate) fn of_numbers(names: Option<&[String]>, columns: usize) -> Self {
        let name = |place| {
            names.map_or_else(
                || crate::spelling::name::of_nameless(place),
                |names| names[place].clone(),
            )
        };
        let features = (0..columns)
            .map(|place| Input { name: name(place), role: Role::Feature(Feature::Plain) });
        let target = Input { name: String::new(), role: Role::LeftOut(Reason::Target) };
        Self(State {
            inputs: features.chain([target]).collect(),
            style: Style { has_header: names.is_some(), separator: None, decimal: None },
            missing: Vec::new(),
            verbatim: Vec::new(),
            reversed: false,
        })
    }

    pub(crate) fn has_names(&self) -> bool {
        self.0.style.has_header
    }

    /// Whether distances between the training rows stay far from overflow and underflow.
    pub(crate) fn is_measurable_unscaled(&self) -> bool {
        let largest = self.features().map(|(_, feature)| feature.largest()).fold(0.0, f64::max);
        largest == 0.0 || (1e-100..1e100).contains(&largest)
    }

    pub(crate) fn reverse(&mut self) {
        self.0.reversed ^= true;
    }

    pub(crate) fn spans(&self) -> impl Iterator<Item = super::span::Span<'_>> {
        self.features().scan(0, |end, (column, feature)| {
            *end += feature.width();
            Some(super::span::Span { column, coordinates: *end - feature.width()..*end, feature })
        })
    }
}

/// Fills `points` from as many of `rows` as it has room for, and returns a tally for each binding.
fn encode_into(
    points: &mut [f64],
    dimension: usize,
    rows: impl Iterator<Item = usize> + Clone,
    bindings: &[Binding<'_>],
    table: &Table,
) -> Result<Vec<Tally>> {
    let mut start = 0;
    let encode_column = |binding: &Binding<'_>| {
        let mut tally = Tally::default();
        for (point, row) in points.chunks_exact_mut(dimension).zip(rows.clone()) {
            let remark = binding.encode(row, &mut point[start..]);
            if let Some(remark) =
                remark.map_err(|problem| table.error_at(row, binding.column, problem))?
            {
                tally.count(remark, row);
            }
        }
        start += binding.feature.width();
        Ok(tally)
    };
    bindings.iter().map(encode_column).collect()
}

impl TryFrom<State> for Encoder {
    type Error = &'static str;

    fn try_from(state: State) -> Result<Self, Self::Error> {
        let encoder = Self(state);
        if !encoder.features().all(|(_, feature)| feature.is_valid()) {
            Err("an encoder's column has a fill outside its range or its categories")
        } else if !(1..=limits::COLUMNS).contains(&encoder.dimension()) {
            Err("an encoder has no features, or too many")
        } else {
            Ok(encoder)
        }
    }
}

impl From<Encoder> for State {
    fn from(encoder: Encoder) -> Self {
        encoder.0
    }
}
