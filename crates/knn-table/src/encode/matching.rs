//! Finds the training columns in another table.

use super::encoder::Input;
use super::role::Role;
use crate::spelling::name;
use crate::{Column, Problem, Reason, Result, Table};

/// For each of the training columns, its counterpart in `table`. Only a feature must have one.
pub(super) fn by_name<'t>(inputs: &[Input], table: &'t Table) -> Result<Vec<Option<&'t Column>>> {
    let finder = table.finder();
    let find = |input: &Input| match table.find_by_name(&finder, &input.name) {
        Ok(place) => Ok(Some(&table.columns[place])),
        Err(error) if matches!(input.role, Role::Feature(_)) => Err(error),
        Err(_) => Ok(None),
    };
    inputs.iter().map(find).collect()
}

/// The same, where `table` has all of the training columns, all but the target, or the features.
pub(super) fn by_position<'t>(
    inputs: &[Input],
    table: &'t Table,
) -> Result<Vec<Option<&'t Column>>> {
    let subsets: [fn(&Role) -> bool; 3] = [
        |_| true,
        |role| *role != Role::LeftOut(Reason::Target),
        |role| matches!(role, Role::Feature(_)),
    ];
    // pandas writes its index first, and gives only that column no name.
    let has_index = table.style.has_header
        && table.columns[0].name == name::of_nameless(0)
        && matches!(inputs[0].role, Role::Feature(_));
    let mut columns = table.columns[usize::from(has_index)..].iter();
    let (expected, found) = (inputs.len(), columns.len());
    let is_present = (subsets.into_iter())
        .find(|is_present| inputs.iter().filter(|input| is_present(&input.role)).count() == found)
        .ok_or_else(|| table.error(Problem::WrongColumns { expected, found }))?;
    Ok(inputs
        .iter()
        .map(|input| is_present(&input.role).then(|| columns.next()).flatten())
        .collect())
}
