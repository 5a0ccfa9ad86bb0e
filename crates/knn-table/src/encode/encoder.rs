//! The fitted encoder.

use knn_core::Points;
use knn_core::memory::zeroed_vec;
use knn_read::bad_rows::Screen;
use knn_read::style::Style;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::binding::Binding;
use super::feature::Feature;
use super::matching::Matched;
use super::remark::RemarkCounts;
use super::role::{self, Input, Role};
#[cfg(feature = "model")]
use crate::categories::gap_word;
use crate::{
    Column, EncodeOptions, Note, Precedent, Problem, ReadOptions, Reason, Result, Table, limits,
};

/// Coordinates for one task: 256 KiB, which stay in cache while each column fills its part.
const TASK_COORDINATES: usize = 1 << 15;

/// The fewest rows for one task. With fewer, a wide table spends its time fetching each column's
/// cells: at 64 rows, encoding takes twice as long.
const FEWEST_TASK_ROWS: usize = 256;

/// Turns rows into points, in the way that it learned from the training rows.
///
/// Its serde form is plain data, which is checked as it is deserialised.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "State", into = "State")]
pub struct Encoder {
    state: State,
    /// The training file's encoding, unless it was UTF-8. A model saves it in a record of its own.
    pub(crate) encoding: Option<String>,
    /// Whether the first coordinate is a latitude.
    pub(crate) is_place: bool,
}

/// The saved form of an encoder. Files store it, and every type in it, with fields in order and
/// variants by number. So an enum may gain a variant at its end, but any other change needs a new
/// record, and this form must stay readable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct State {
    inputs: Vec<Input>,
    style: Style,
    missing: Vec<String>,
    verbatim: Vec<String>,
    /// Whether the features are in reverse order, which is needed when longitude comes before
    /// latitude.
    reversed: bool,
}

/// Rows as points.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoded {
    /// One point for each row. Nothing is scaled, and every coordinate is finite.
    pub points: Points<'static, f64>,
    /// Cells converted, gaps filled, categories not seen in training, and values far outside its range.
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
        let state = State {
            inputs: roles.map(|(column, role)| Input { name: column.name.clone(), role }).collect(),
            style: table.style,
            missing: table.options.missing.clone(),
            verbatim: verbatim.map(|column| column.name.clone()).collect(),
            reversed: false,
        };
        let encoder = Self { state, encoding: table.encoding(), is_place: false };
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
        self.encode_rows(table, &table.all_rows()?)
    }

    /// Encodes `rows`, in that order.
    pub fn encode_rows(&self, table: &Table, rows: &[usize]) -> Result<Encoded> {
        table.check_rows(rows)?;
        self.screen(table, true)?.refuse(rows)?;
        let (values, notes) = self.encode_screened(table, rows)?;
        let points =
            Points::from_vec(values, self.dimension()).map_err(|error| table.error(error))?;
        Ok(Encoded { points, notes })
    }

    /// An error that counts the rows of `table` that cannot be read or have a bad cell, if any do.
    pub fn check(&self, table: &Table) -> Result<()> {
        self.screen(table, false)?.refuse(&table.all_rows()?)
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
        let target =
            self.state.inputs.iter().find(|input| input.role == Role::LeftOut(Reason::Target));
        target.map(|input| input.name.as_str()).filter(|name| !name.is_empty())
    }

    /// The name of the training table's id, if it had one.
    pub fn id_name(&self) -> Option<&str> {
        let id = self.state.inputs.iter().find(|input| input.role == Role::LeftOut(Reason::Id));
        id.map(|input| input.name.as_str())
    }

    /// What was made of each column, in the training table's order.
    pub fn summary(&self) -> Vec<Note> {
        let notes = |Input { name, role }: &Input| match *role {
            Role::Feature(ref feature) => feature.notes(name),
            Role::LeftOut(reason) => vec![Note::LeftOut { column: name.clone(), reason }],
        };
        self.state.inputs.iter().flat_map(notes).collect()
    }

    /// The options with which to read the rows to predict.
    pub fn read_options(&self) -> ReadOptions {
        let State { inputs, style, missing, verbatim, .. } = &self.state;
        let names = inputs.iter().map(|input| input.name.clone()).collect();
        let words =
            self.features().flat_map(|(_, feature)| feature.categories().unwrap_or_default());
        let (features, encoding) =
            (self.features().map(|(name, _)| name.to_owned()).collect(), self.encoding.clone());
        let precedent =
            Precedent::new(names, features, *style, encoding, words.map(String::as_str));
        // Read these columns verbatim, because a batch may by chance hold only the categories that
        // look like numbers.
        let typed = self.features().filter(|(_, feature)| matches!(feature, Feature::Words(_)));
        ReadOptions {
            missing: missing.clone(),
            verbatim: verbatim
                .iter()
                .cloned()
                .chain(typed.map(|(name, _)| name.to_owned()))
                .collect(),
            precedent: Some(precedent),
            ..ReadOptions::default()
        }
    }

    /// The column of `table` that matches the id column in training, if there is one.
    pub fn id_column<'t>(&self, table: &'t Table) -> Result<Option<&'t Column>> {
        self.counterpart(table, Reason::Id)
    }

    /// The column of `table` that matches the target column in training, if there is one.
    #[cfg(feature = "model")]
    pub(crate) fn target_column<'t>(&self, table: &'t Table) -> Result<Option<&'t Column>> {
        self.counterpart(table, Reason::Target)
    }

    fn counterpart<'t>(&self, table: &'t Table, reason: Reason) -> Result<Option<&'t Column>> {
        let columns = self.match_columns(table)?.columns;
        let place = self.state.inputs.iter().position(|input| input.role == Role::LeftOut(reason));
        Ok(place.and_then(|place| columns[place]))
    }

    fn match_columns<'t>(&self, table: &'t Table) -> Result<Matched<'t>> {
        Matched::new(&self.state.inputs, self.state.style.has_header, table)
    }

    /// Each feature with its column, in the order of their coordinates.
    fn bind<'a>(&'a self, table: &Table, matched: &Matched<'a>) -> Vec<Binding<'a>> {
        let bind = |place: usize| {
            let Input { name, role } = &self.state.inputs[place];
            let is_verbatim = self.state.verbatim.contains(name);
            Some(Binding::new(role.feature()?, is_verbatim, table, matched.columns[place]?))
        };
        self.in_order().filter_map(bind).collect()
    }

    /// The checks of the features in `table`, whose gaps are to be filled if `fills`.
    pub(crate) fn screen<'a>(&'a self, table: &'a Table, fills: bool) -> Result<Screen<'a>> {
        let bindings = self.bind(table, &self.match_columns(table)?).into_iter();
        let mut checks =
            Vec::from_iter(bindings.map(|binding| (binding.column, binding.into_check(fills))));
        if self.is_place {
            checks[0].1.limit_to_latitudes();
        }
        Ok(Screen { table, checks })
    }

    fn features(&self) -> impl Iterator<Item = (&str, &Feature)> {
        self.in_order().filter_map(|place| {
            let Input { name, role } = &self.state.inputs[place];
            Some((name.as_str(), role.feature()?))
        })
    }

    /// The places of the inputs, in the order of their coordinates.
    fn in_order(&self) -> impl Iterator<Item = usize> {
        let len = self.state.inputs.len();
        (0..len).map(move |place| if self.state.reversed { len - 1 - place } else { place })
    }

    /// The coordinates of `rows`, and the notes on them. It fails at the first bad cell. It does
    /// not detect rows that could not be read, so the caller must screen those out first.
    pub(crate) fn encode_screened(
        &self,
        table: &Table,
        rows: &[usize],
    ) -> Result<(Vec<f64>, Vec<Note>)> {
        let matched = self.match_columns(table)?;
        let (bindings, count, dimension) =
            (self.bind(table, &matched), rows.len(), self.dimension());
        let too_many =
            || table.error(Problem::TooManyFeatures { rows: count, features: dimension });
        let mut values = zeroed_vec(count, dimension).map_err(|_| too_many())?;

        let task_rows = TASK_COORDINATES.div_ceil(dimension).max(FEWEST_TASK_ROWS);
        let task = |(points, rows)| encode_into(points, dimension, rows, &bindings, table);
        // A few rows are not worth waking threads for.
        let outcomes: Vec<_> = if count <= task_rows {
            vec![task((&mut values[..], rows))]
        } else {
            values
                .par_chunks_mut(task_rows * dimension)
                .zip(rows.par_chunks(task_rows))
                .map(task)
                .collect()
        };
        let mut tallies = vec![RemarkCounts::default(); bindings.len()];
        for outcome in outcomes {
            tallies.iter_mut().zip(outcome?).for_each(|(tally, later)| tally.add(later));
        }
        let mut notes = Vec::from_iter(matched.ignores_names.then_some(Note::MatchedByPosition));
        notes.extend(
            bindings
                .iter()
                .zip(tallies)
                .flat_map(|(binding, tally)| binding.notes(table, rows, tally)),
        );
        Ok((values, notes))
    }
}

#[cfg(feature = "model")]
impl Encoder {
    /// An encoder for a model that was not fitted to a table. It expects `columns` columns of
    /// numbers, and perhaps a target after them. They are matched by name if there are `names`.
    pub(crate) fn of_numbers(names: Option<&[String]>, columns: usize) -> Self {
        let name = |place| {
            names.map_or_else(
                || knn_read::spelling::name::of_nameless(place),
                |names| names[place].clone(),
            )
        };
        let features = (0..columns)
            .map(|place| Input { name: name(place), role: Role::Feature(Feature::Plain) });
        let target = Input { name: String::new(), role: Role::LeftOut(Reason::Target) };
        let state = State {
            inputs: features.chain([target]).collect(),
            style: Style { has_header: names.is_some(), separator: None, decimal: None },
            missing: Vec::new(),
            verbatim: Vec::new(),
            reversed: false,
        };
        Self { state, encoding: None, is_place: false }
    }

    /// Removes from `rows` each row that has a gap, and returns a note for each column that had
    /// any.
    pub(crate) fn keep_complete(&self, table: &Table, rows: &mut Vec<usize>) -> Result<Vec<Note>> {
        let bindings = self.bind(table, &self.match_columns(table)?);
        let mut notes = Vec::new();
        let mut is_complete = table.collect((0..table.len()).map(|_| true))?;
        for binding in bindings.iter().filter(|binding| !binding.column.cells.are_all_numbers()) {
            let gaps = rows.iter().filter(|&&row| binding.is_gap(row));
            let count = gaps.inspect(|&&row| is_complete[row] = false).count();
            notes.extend(
                (count > 0)
                    .then(|| Note::Incomplete { column: binding.column.name.clone(), rows: count }),
            );
        }
        rows.retain(|&row| is_complete[row]);
        Ok(notes)
    }

    /// A note for each guess about the cells of the training `table`, with the first of `rows` that
    /// it affects as an example.
    pub(crate) fn guesses(&self, table: &Table, rows: &[usize]) -> Result<Vec<Note>> {
        let bindings = self.bind(table, &self.match_columns(table)?);
        Ok(bindings
            .iter()
            .flat_map(|binding| {
                binding.guesses(table, rows).into_iter().chain(gap_word(table, binding.column))
            })
            .collect())
    }

    pub(crate) fn has_names(&self) -> bool {
        self.state.style.has_header
    }

    /// Whether distances between the training rows stay far from overflow and underflow.
    pub(crate) fn is_measurable_unscaled(&self) -> bool {
        let largest = self.features().map(|(_, feature)| feature.largest()).fold(0.0, f64::max);
        largest == 0.0 || (1e-100..1e100).contains(&largest)
    }

    pub(crate) fn reverse(&mut self) {
        self.state.reversed ^= true;
    }

    pub(crate) fn spans(&self) -> impl Iterator<Item = super::span::Span<'_>> {
        self.features().scan(0, |end, (column, feature)| {
            *end += feature.width();
            Some(super::span::Span { column, coordinates: *end - feature.width()..*end, feature })
        })
    }
}

/// Fills `points` from `rows`, and returns a tally for each binding.
fn encode_into(
    points: &mut [f64],
    dimension: usize,
    rows: &[usize],
    bindings: &[Binding<'_>],
    table: &Table,
) -> Result<Vec<RemarkCounts>> {
    let mut start = 0;
    let encode_column = |binding: &Binding<'_>| {
        let mut tally = RemarkCounts::default();
        for (point, &row) in points.chunks_exact_mut(dimension).zip(rows) {
            let remark = binding.encode(row, &mut point[start..]);
            if let Some(remark) =
                remark.map_err(|problem| table.error_at(row, binding.column, problem))?
            {
                tally.count(remark, row);
            }
        }
        start += binding.width;
        Ok(tally)
    };
    bindings.iter().map(encode_column).collect()
}

impl TryFrom<State> for Encoder {
    type Error = &'static str;

    fn try_from(state: State) -> Result<Self, Self::Error> {
        let encoder = Self { state, encoding: None, is_place: false };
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
        encoder.state
    }
}
