//! What can be told of a training table before anything is fitted to it.

use knn_read::bad_rows::{Check, Screen};
use knn_read::spelling::compass;
use knn_read::values::{Dates, Numbers};

use super::identifier::{self, IdEvidence};
use super::role;
use crate::{EncodeOptions, Kind, Note, Result, Table};

/// The checks of the columns that will be features, which are a latitude and a longitude if `is_place`.
pub(crate) fn screen_for_training<'t>(
    table: &'t Table,
    options: &EncodeOptions,
    is_place: bool,
) -> Result<Screen<'t>> {
    let choices = table.columns.iter().zip(role::choose(table, &table.all_rows()?, options)?);
    let check = |column, kind| match kind {
        Kind::Numbers => Check::Numbers(Numbers::of(column)),
        Kind::Dates => Check::Dates(Dates::of(table, column, None)),
        Kind::Text => Check::Anything,
    };
    let checks = choices.filter_map(|(column, choice)| Some((column, check(column, choice.ok()?))));
    let mut screen = Screen { table, checks: checks.collect() };
    if is_place && let [(first, _), (second, _)] = screen.checks[..] {
        screen.checks[usize::from(compass::are_reversed(&first.name, &second.name))]
            .1
            .limit_to_latitudes();
    }
    Ok(screen)
}

/// A note on each column that counts the rows, and that `options` do not name.
pub(crate) fn bare_counts(table: &Table, options: &EncodeOptions) -> Result<Vec<Note>> {
    let mut notes = Vec::new();
    for (column, named) in table.columns.iter().zip(role::named_choices(table, options)?) {
        if named.is_none()
            && let Some(IdEvidence::BareCount) =
                identifier::evidence(column).map_err(|error| table.error(error))?
        {
            notes.push(Note::Counts { column: column.name.clone() });
        }
    }
    Ok(notes)
}
