//! Finds the training columns in another table.

use knn_read::Declared;

use super::role::{Input, Role};
use crate::{Column, Problem, Reason, Result, Table};

/// For each of the training columns, its counterpart in `table`. Only a feature must have one.
pub(super) struct Matched<'t> {
    pub(super) columns: Vec<Option<&'t Column>>,
    /// Whether one of the two tables has names that went unused.
    pub(super) ignores_names: bool,
}

impl<'t> Matched<'t> {
    /// `has_header` says whether the training table had a header.
    pub(super) fn new(inputs: &[Input], has_header: bool, table: &'t Table) -> Result<Self> {
        if has_header && table.style.has_header {
            // pandas names the columns of a plain array 0, 1, 2. If those names do not match, match
            // by position.
            let named = table.columns.iter().filter(|column| !is_index(column));
            let are_numbered =
                named.zip(0..).all(|(column, number)| column.name.parse() == Ok(number));
            match by_name(inputs, table) {
                Err(_) if are_numbered => {}
                columns => return Ok(Self { columns: columns?, ignores_names: false }),
            }
        }
        let ignores_names = has_header || table.style.has_header;
        Ok(Self { columns: by_position(inputs, table)?, ignores_names })
    }
}

fn is_index(column: &Column) -> bool {
    matches!(column.declared, Declared::Unnamed | Declared::Index)
}

fn by_name<'t>(inputs: &[Input], table: &'t Table) -> Result<Vec<Option<&'t Column>>> {
    let finder = table.finder();
    let find = |input: &Input| match table.find_by_name(&finder, &input.name) {
        Ok(place) => Ok(Some(&table.columns[place])),
        Err(error) if matches!(input.role, Role::Feature(_)) => Err(error),
        Err(_) => Ok(None),
    };
    inputs.iter().map(find).collect()
}

/// Matches by position. `table` must have all the training columns, or all but the target, or only
/// the features.
fn by_position<'t>(inputs: &[Input], table: &'t Table) -> Result<Vec<Option<&'t Column>>> {
    let subsets: [fn(&Role) -> bool; 3] = [
        |_| true,
        |role| *role != Role::LeftOut(Reason::Target),
        |role| matches!(role, Role::Feature(_)),
    ];
    let mut columns = &table.columns[..];
    if matches!(inputs[0].role, Role::Feature(_)) {
        columns = &columns[columns.iter().take_while(|column| is_index(column)).count()..];
    }
    // A file that says which column is its label may have it in another place than training did.
    let label = columns.last().filter(|last| {
        last.declared == Declared::Label
            && inputs.last().is_some_and(|input| input.name != last.name)
    });
    let mut columns = columns[..columns.len() - usize::from(label.is_some())].iter();
    let (expected, found) = (inputs.len(), columns.len());
    let is_present = (subsets.into_iter())
        .find(|is_present| inputs.iter().filter(|input| is_present(&input.role)).count() == found)
        .ok_or_else(|| table.error(Problem::WrongColumns { expected, found }))?;
    let counterpart = |input: &Input| match input.role {
        _ if is_present(&input.role) => columns.next(),
        Role::LeftOut(Reason::Target) => label,
        _ => None,
    };
    Ok(inputs.iter().map(counterpart).collect())
}
