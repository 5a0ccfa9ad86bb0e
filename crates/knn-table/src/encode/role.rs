//! Decides which columns become features, and of which kind.

use knn_read::Declared;
use knn_read::cells::CellValue;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::feature::Feature;
use super::identifier::{self, IdEvidence};
use crate::categories::has_more_than;
use crate::{Column, EncodeOptions, Kind, Problem, Reason, Result, Table, limits};

/// A column with up to this many different words holds categories even if they seldom repeat, as
/// they cannot in a small table.
const ALWAYS_CATEGORIES: usize = 10;
/// With at least this many rows, text that never repeats is taken for identifiers.
const FEWEST_NAMES: usize = 5;

/// A column of the training table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Input {
    pub(super) name: String,
    pub(super) role: Role,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Role {
    Feature(Feature),
    LeftOut(Reason),
}

impl Role {
    pub(super) fn feature(&self) -> Option<&Feature> {
        if let Self::Feature(feature) = self { Some(feature) } else { None }
    }
}

/// A kind of feature, or a reason for none.
pub(super) type ColumnUse = Result<Kind, Reason>;

/// Decides how each column is used, judging by `rows`.
pub(super) fn choose(
    table: &Table,
    rows: &[usize],
    options: &EncodeOptions,
) -> Result<Vec<ColumnUse>> {
    let columns = table.columns.par_iter().zip(named_choices(table, options)?);
    let guesses = columns.map(|(column, named)| match named {
        Some(_) => Ok(named),
        None => guess(column, rows, options).map_err(|error| table.error(error)),
    });
    let guesses: Vec<_> = guesses.collect::<Result<_>>()?;
    // A column that only counts is kept in a search, where it may be the axis of a grid. It is also
    // kept if there is no other feature, as with the x of a small example.
    let is_kept = options.numbers_only || guesses.iter().flatten().all(Result::is_err);
    let count = if is_kept { Ok(Kind::Numbers) } else { Err(Reason::RowNumbers) };
    let check = |(column, guess): (&Column, Option<ColumnUse>)| match (guess, column.declared) {
        (Some(Ok(_)), Declared::Unreadable(what)) => {
            Err(table.error(Problem::UnreadableColumn(what)).in_column(&column.name))
        }
        _ => Ok(guess.unwrap_or(count)),
    };
    table.columns.iter().zip(guesses).map(check).collect()
}

/// Each column's role, with its feature fitted on `rows`.
pub(super) fn assign(table: &Table, rows: &[usize], options: &EncodeOptions) -> Result<Vec<Role>> {
    let choices = choose(table, rows, options)?;
    let fit = |(column, choice): (&Column, ColumnUse)| match choice {
        Ok(kind) => Ok(Feature::fit(table, column, rows, kind)?
            .map_or(Role::LeftOut(Reason::Empty), Role::Feature)),
        Err(reason) => Ok(Role::LeftOut(reason)),
    };
    // Collect every result first, so that the error is always the leftmost column's, whichever
    // thread finishes first.
    let roles: Vec<_> = table.columns.par_iter().zip(choices).map(fit).collect();
    roles.into_iter().collect()
}

pub(super) fn named_choices(
    table: &Table,
    options: &EncodeOptions,
) -> Result<Vec<Option<ColumnUse>>> {
    let finder = table.finder();
    let mut choices = vec![None; table.columns.len()];
    for (names, choice) in [
        (options.target.as_slice(), Err(Reason::Target)),
        (options.id.as_slice(), Err(Reason::Id)),
        (&options.ignore, Err(Reason::Ignored)),
        (&options.categories, Ok(Kind::Text)),
        (&options.dates, Ok(Kind::Dates)),
        (&options.numbers, Ok(Kind::Numbers)),
    ] {
        for name in names {
            choices[table.find(&finder, name)?].get_or_insert(choice);
        }
    }
    if !options.features.is_empty() {
        let places = options.features.iter().map(|name| table.find(&finder, name));
        for place in places.collect::<Result<Vec<_>>>()? {
            choices[place].get_or_insert_with(|| Ok(table.columns[place].kind()));
        }
        choices.iter_mut().for_each(|choice| _ = choice.get_or_insert(Err(Reason::Ignored)));
    }
    Ok(choices)
}

/// Guesses how a column is used. It returns `None` for one that only counts the rows, which the
/// caller decides.
fn guess(
    column: &Column,
    rows: &[usize],
    options: &EncodeOptions,
) -> knn_core::Result<Option<ColumnUse>> {
    if column.declared == Declared::Label && options.target.is_none() {
        return Ok(Some(Err(Reason::Target)));
    }
    Ok(Some(match (identifier::evidence(column)?, column.kind()) {
        (Some(IdEvidence::BareCount), _) => return Ok(None),
        (Some(IdEvidence::Stated(reason)), _) => Err(reason),
        (_, Kind::Dates | Kind::Text) if options.numbers_only => Err(Reason::NotNumbers),
        (_, Kind::Text) if is_free_text(column, rows) => Err(Reason::FreeText),
        (_, kind) => Ok(kind),
    }))
}

fn is_free_text(column: &Column, rows: &[usize]) -> bool {
    let cells =
        || rows.iter().map(|&row| column.cells.get(row)).filter(|&cell| cell != CellValue::Empty);
    let filled = cells().count();
    let never_repeats = filled.max(FEWEST_NAMES) - 1;
    has_more_than(
        (filled / 2).clamp(ALWAYS_CATEGORIES, limits::CATEGORIES).min(never_repeats),
        cells(),
    )
}
