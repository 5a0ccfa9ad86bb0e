//! The column to predict, as classes or as numbers.

use foldhash::HashMap;
use knn_read::Declared;
use knn_read::FEW_VALUES;
use knn_read::bad_rows::{Check, Screen};
use knn_read::values::Numbers;

use crate::categories::{Categories, gap_word, has_more_than, lookalikes};
use crate::{Column, Kind, Note, Problem, Result, Table, limits};

/// What is predicted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Task {
    /// One of several classes.
    Classify,
    /// A number.
    Regress,
}

/// The rows that have a target, and their targets.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    /// The column's name.
    pub name: String,
    /// The table's rows that have a target, in order.
    pub rows: Vec<usize>,
    /// One target for each of `rows`.
    pub values: TargetValues,
    /// The rows left out, and any classes that look alike.
    pub notes: Vec<Note>,
}

/// Targets of either [`Task`].
#[derive(Clone, Debug, PartialEq)]
pub enum TargetValues {
    /// Targets to classify.
    Labels {
        /// The classes' names: numbers by size, then text by its characters.
        classes: Vec<String>,
        /// Each row's place in `classes`.
        labels: Vec<u32>,
    },
    /// Targets to regress. All are finite.
    Numbers(Vec<f64>),
}

impl Target {
    /// Takes the target from `column`, by default the last. With no `task`, it guesses one.
    pub fn new(table: &Table, column: Option<&str>, task: Option<Task>) -> Result<Self> {
        Self::screened(
            Screen { table, checks: Vec::new() },
            Self::column(table, column)?,
            task,
            None,
        )
    }

    pub(crate) fn column<'t>(table: &'t Table, name: Option<&str>) -> Result<&'t Column> {
        let column =
            name.map_or(Ok(&table.columns[table.columns.len() - 1]), |name| table.column(name))?;
        match column.declared {
            Declared::Unreadable(what) => {
                Err(table.error(Problem::UnreadableColumn(what)).in_column(&column.name))
            }
            _ => Ok(column),
        }
    }

    /// Like [`Self::new`], but the rows that have a target must also pass `screen`. Rows that are
    /// to be scored are read with the unit and the spelling of the `trained` column.
    pub(crate) fn screened<'t>(
        mut screen: Screen<'t>,
        column: &'t Column,
        task: Option<Task>,
        trained: Option<&Column>,
    ) -> Result<Self> {
        let (table, name, usual) = (screen.table, column.name.clone(), trained.unwrap_or(column));
        let numbers = Numbers::in_unit(column, usual.unit());
        let is_numeric = task.map_or(column.kind() == Kind::Numbers, |task| task == Task::Regress);
        let has_target = |row| match is_numeric {
            true => !column.lacks_value(row),
            false => column.category(row).is_some(),
        };
        // A row that could not be read may have had a target, so it stays until the screen reports
        // or skips it.
        let mut rows = table.all_rows()?;
        rows.retain(|&row| has_target(row) || table.is_flawed(row));
        let mut without = table.len() - rows.len();

        let check = if is_numeric { Check::Numbers(numbers.clone()) } else { Check::Anything };
        screen.checks.push((column, check));
        let skipped = screen.skip_or_refuse(&mut rows).map_err(|mut error| {
            if let Problem::NotANumber(text) = &*error.problem
                && error.column.as_ref() == Some(&name)
            {
                *error.problem = Problem::TargetNotANumber(text.clone());
            }
            error
        })?;
        if table.has_flaws() {
            without += rows.extract_if(.., |row| !has_target(*row)).count();
        }
        if rows.is_empty() {
            return Err(table.error(Problem::NoTargets).in_column(&name));
        }

        let mut notes = Vec::from_iter(skipped);
        notes.extend((without > 0).then(|| Note::NoTarget { column: name.clone(), rows: without }));
        let values = || table.collect(rows.iter().filter_map(|&row| numbers.get(row).ok()?));
        let values = match is_numeric.then(values).transpose()? {
            Some(values) if task.is_some() || !are_classes(&values, column) => {
                notes.extend(numbers.notes(table, &rows));
                TargetValues::Numbers(values)
            }
            _ => {
                let found = Categories::of(column, &rows, usual.keeps_spelling(), limits::CLASSES);
                let Categories { names: classes, places } = (found
                    .map_err(|error| table.error(error))?)
                .ok_or_else(|| table.error(Problem::TooManyClasses).in_column(&name))?;
                notes
                    .extend(lookalikes(&name, &classes).into_iter().chain(gap_word(table, column)));
                TargetValues::Labels {
                    classes,
                    labels: table.collect(places.into_iter().flatten())?,
                }
            }
        };
        Ok(Self { name, rows, values, notes })
    }

    /// The position in `self.rows` of the table's `row`.
    #[cfg(feature = "model")]
    pub(crate) fn place_of(&self, row: usize) -> usize {
        self.rows.partition_point(|&earlier| earlier < row)
    }

    /// The names of the classes, or none for numbers.
    pub fn classes(&self) -> &[String] {
        if let TargetValues::Labels { classes, .. } = &self.values { classes } else { &[] }
    }

    /// Whether the values are labels or numbers.
    pub fn task(&self) -> Task {
        match self.values {
            TargetValues::Labels { .. } => Task::Classify,
            TargetValues::Numbers(_) => Task::Regress,
        }
    }
}

/// Whether a column of numbers holds class labels. It does if it has a few whole numbers that
/// repeat, or many that run from 0 or 1 and are about equally common. Counts and ages are not
/// equally common.
fn are_classes(values: &[f64], column: &Column) -> bool {
    let few = (values.len() / 2).clamp(2, FEW_VALUES);
    if values.iter().any(|value| value.fract() != 0.0) {
        // Durations such as `1 h` and `2 days` were typed as whole numbers, and only became
        // fractions in one unit.
        let are_typed = column.unit().is_duration() && column.cells.has_words();
        return are_typed && !has_more_than(few, values.iter().map(|value| value.to_bits()));
    }
    let codes = || values.iter().map(|&value| value as i64);
    if !has_more_than(FEW_VALUES, codes()) {
        return !has_more_than(few, codes());
    }
    if !codes().all(|code| (0..=limits::CLASSES as i64).contains(&code)) {
        return false;
    }
    let mut counts = HashMap::default();
    codes().for_each(|code| *counts.entry(code).or_insert(0) += 1);
    let first = i64::from(!counts.contains_key(&0));
    // Each class must have half the average number of rows, and at least 10, so that chance seldom
    // passes the test.
    let fair_share = (values.len() / counts.len() / 2).max(10);
    (first..)
        .take(counts.len())
        .all(|code| counts.get(&code).is_some_and(|&count| count >= fair_share))
}
