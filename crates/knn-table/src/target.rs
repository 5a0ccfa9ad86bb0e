//! The column to predict, as classes or as numbers.

use std::borrow::Cow;

use foldhash::HashMap;

use crate::categories::{Categories, lookalikes};
use crate::kind::{FEW_VALUES, has_more_than};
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
        let column = match column {
            Some(name_or_number) => table.column(name_or_number)?,
            None => &table.columns[table.columns.len() - 1],
        };
        let (rows, values) = match task {
            None if column.kind() == Kind::Numbers => match numbers(table, column)? {
                (_, TargetValues::Numbers(values)) if are_classes(&values) => {
                    labels(table, column)?
                }
                numbers => numbers,
            },
            Some(Task::Regress) => numbers(table, column)?,
            Some(Task::Classify) | None => labels(table, column)?,
        };
        let name = column.name.clone();
        if rows.is_empty() {
            return Err(table.error(Problem::NoTargets).in_column(&name));
        }
        let mut notes = Vec::new();
        if rows.len() < table.len() {
            notes.push(Note::NoTarget { column: name.clone(), rows: table.len() - rows.len() });
        }
        if let TargetValues::Labels { classes, .. } = &values {
            notes.extend(lookalikes(&name, classes));
        }
        Ok(Self { name, rows, values, notes })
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

fn numbers(table: &Table, column: &Column) -> Result<(Vec<usize>, TargetValues)> {
    let (mut rows, mut values) = (Vec::new(), Vec::new());
    for row in 0..table.len() {
        let value = column.number(row).map_err(|problem| match problem {
            Problem::NotANumber(text) => Problem::TargetNotANumber(text),
            other => other,
        });
        if let Some(value) = value.map_err(|problem| table.error_at(row, column, problem))? {
            rows.push(row);
            values.push(value);
        }
    }
    Ok((rows, TargetValues::Numbers(values)))
}

fn labels(table: &Table, column: &Column) -> Result<(Vec<usize>, TargetValues)> {
    let categories = Categories::of(column, 0..table.len());
    if categories.names.len() > limits::CLASSES {
        return Err(table
            .error(Problem::TooManyClasses(categories.names.len()))
            .in_column(&column.name));
    }
    let placed = categories.places.iter().enumerate();
    let (rows, labels) = placed.filter_map(|(row, &place)| Some((row, place?))).unzip();
    let classes = categories.names.into_iter().map(Cow::into_owned).collect();
    Ok((rows, TargetValues::Labels { classes, labels }))
}

/// Whether numbers stand for classes: a few whole ones that repeat, or many that are numbered
/// from 0 or 1 and about equally common, as counts and ages are not.
fn are_classes(values: &[f64]) -> bool {
    if values.iter().any(|value| value.fract() != 0.0) {
        return false;
    }
    let codes = || values.iter().map(|&value| value as i64);
    if !has_more_than(FEW_VALUES, codes()) {
        return !has_more_than((values.len() / 2).max(2), codes());
    }
    let mut counts = HashMap::default();
    codes().for_each(|code| *counts.entry(code).or_insert(0) += 1);
    let first = i64::from(!counts.contains_key(&0));
    // Half the average, and enough rows that chance seldom makes them even.
    let fair_share = (values.len() / counts.len() / 2).max(10);
    (first..)
        .take(counts.len())
        .all(|code| counts.get(&code).is_some_and(|&count| count >= fair_share))
}
