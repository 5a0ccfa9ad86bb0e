//! Scoring on rows that took no part in any choice.

use std::collections::BTreeSet;

use knn_core::memory::{TryVec, extend};
use knn_models::{Confusion, Folds, Label, Split, mae, r2, rmse};

use super::targets::{labels_of, pick};
use super::training::{Training, usable_target};
use super::{Choices, FitOptions, Values};
use crate::{Column, Note, Problem, Result, Table, Target, TargetValues};

/// Which rows to score.
#[derive(Clone, Copy, Debug)]
pub enum Holdout<'a> {
    /// Each of so many shuffled folds in turn. They are stratified for classes.
    Folds(usize),
    /// This share of the rows, as [`Split::new`] picks them.
    Share(f64),
    /// The rows of another table, which is best read with the first one's [`Table::read_options`].
    Table(&'a Table),
    /// Each row in turn. The options must leave nothing to choose.
    LeaveOneOut,
}

/// What [`evaluate`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluation {
    /// The rows that were scored.
    pub rows: usize,
    /// The options of each model that was fitted.
    pub choices: Vec<Choices>,
    /// Over all the rows together.
    pub scores: Scores,
    /// What the first model made of each column, and what was remarkable in the rows scored.
    pub notes: Vec<Note>,
}

/// The scores of either task.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each field is the score of that name")]
pub enum Scores {
    /// `baseline` is the accuracy of always giving the commonest class.
    Classes {
        accuracy: f64,
        baseline: f64,
        confusion: Confusion<Label>,
    },
    Numbers {
        r2: f64,
        mae: f64,
        rmse: f64,
    },
}

/// Fits to some rows of `table` and scores on others. Gaps, scales and every choice are learned from
/// the training part alone. `progress` is told how many fits are done, and of how many.
pub fn evaluate(
    table: &Table,
    options: &FitOptions,
    holdout: Holdout,
    mut progress: impl FnMut(usize, usize),
) -> Result<Evaluation> {
    let target = usable_target(table, options)?;
    let (folds, only) =
        splits(&target, options, holdout).map_err(|problem| table.error(problem))?;
    let (mut choices, mut notes, mut pairs) = (Vec::new(), Vec::new(), Pairs::default());
    let (mut scored, failed) = (Vec::new(), |error| table.error(error));
    let all = folds.iter().flat_map(Folds::try_splits).chain(only.map(Ok));
    for (done, split) in all.enumerate() {
        let Split { train, test } = split.map_err(failed)?;
        progress(done, folds.as_ref().map_or(1, |folds| folds.try_splits().len()));
        let queries = if let Holdout::Table(other) = holdout { other.len() } else { test.len() };
        let fit = Training::new(table, &target, &train, options)?.fit(options, queries)?;
        if done == 0 {
            notes = fit.notes;
            count_all_gaps(&mut notes, table, &target.rows);
        }
        let (truth, guesses) = match holdout {
            Holdout::LeaveOneOut => {
                let guesses = fit.model.loaded.predict_others();
                let rows =
                    (0..train.len() as u32).map(|row| fit.model.names.table_row(row) as usize);
                (
                    target
                        .values
                        .select(&table.collect(rows.map(|row| target.place_of(row)))?)
                        .map_err(failed)?,
                    guesses.map_err(failed)?,
                )
            }
            Holdout::Table(other) => {
                let column = fit.model.encoder.target_column(other)?;
                let column = column
                    .ok_or_else(|| other.error(Problem::NothingToScore(target.name.clone())))?;
                let trained = table.column(&target.name)?;
                let screen = fit.model.encoder.screen(other, true)?;
                let truth = Target::screened(screen, column, Some(target.task()), Some(trained))?;
                let predicted = fit.model.predict_rows(other, Some(&truth.rows), false)?;
                let known = BTreeSet::from_iter(target.classes());
                let new_classes = truth.classes().iter().filter(|class| !known.contains(class));
                let classes: Vec<_> = new_classes.cloned().collect();
                notes.extend(
                    (!classes.is_empty())
                        .then_some(Note::NewClasses { column: truth.name, classes }),
                );
                notes.extend([other.notes(), &truth.notes, &predicted.notes].concat());
                (truth.values, predicted.values)
            }
            Holdout::Folds(_) | Holdout::Share(_) => {
                let rows = pick(&target.rows, &test).map_err(failed)?;
                let predicted = fit.model.predict_rows(table, Some(&rows), false)?;
                Note::merge(
                    &mut scored,
                    predicted
                        .notes
                        .into_iter()
                        .filter(|note| !matches!(note, Note::Filled { .. } | Note::ReadAs { .. })),
                );
                (target.values.select(&test).map_err(failed)?, predicted.values)
            }
        };
        pairs.add(truth, guesses).map_err(failed)?;
        choices.push(fit.choices);
    }
    notes.extend(scored);
    let rows = pairs.labels.0.len() + pairs.numbers.0.len();
    if pairs.numbers.0.len() == 1 {
        return Err(table.error(Problem::OneValueToScore));
    }
    let scores = pairs.score().map_err(failed)?;
    Ok(Evaluation { rows, choices, scores, notes })
}

/// The first fold's notes count the gaps in its training part alone. This counts those in all `rows`.
fn count_all_gaps(notes: &mut [Note], table: &Table, rows: &[usize]) {
    let finder = table.finder();
    for note in notes {
        let (is_gap, column, gaps): (fn(&Column, usize) -> bool, _, _) = match note {
            Note::Numbers { column, gaps, .. } | Note::Dates { column, gaps, .. } => {
                (Column::lacks_value, column, gaps)
            }
            Note::Categories { column, gaps, .. } => {
                (|column, row| column.category(row).is_none(), column, gaps)
            }
            _ => continue,
        };
        if let Some(place) = finder.exact(column) {
            *gaps = rows.iter().filter(|&&row| is_gap(&table.columns[place], row)).count();
        }
    }
}

/// The folds, or else the one split, as places among the rows that have a target.
fn splits(
    target: &Target,
    options: &FitOptions,
    holdout: Holdout,
) -> Result<(Option<Folds>, Option<Split>), Problem> {
    let (rows, FitOptions { k, metric, weights, scaling, seed, .. }) = (target.rows.len(), options);
    let has_scaling = scaling.is_some() || metric.is_some_and(|metric| !metric.takes_scaling());
    let is_settled = k.is_some() && metric.is_some() && weights.is_some() && has_scaling;
    Ok(match (holdout, &target.values) {
        (Holdout::LeaveOneOut, _) if !is_settled => return Err(Problem::ChoiceInLeaveOneOut),
        (Holdout::LeaveOneOut | Holdout::Table(_), _) => {
            (None, Some(Split { train: (0..rows).try_vec()?, test: (0..rows).try_vec()? }))
        }
        (Holdout::Share(share), _) => (None, Some(Split::new(rows, share, *seed)?)),
        (Holdout::Folds(count), TargetValues::Labels { labels, .. }) => {
            (Some(Folds::stratified(labels, count, *seed)?), None)
        }
        (Holdout::Folds(count), _) => (Some(Folds::shuffled(rows, count, *seed)?), None),
    })
}

/// The truth and the predictions so far. Only one of the two kinds is used.
#[derive(Default)]
struct Pairs {
    labels: (Vec<Label>, Vec<Label>),
    numbers: (Vec<f64>, Vec<f64>),
}

impl Pairs {
    fn add(&mut self, truth: TargetValues, guesses: Values) -> knn_core::Result<()> {
        match truth {
            TargetValues::Labels { classes, labels } => {
                let names = labels_of(&classes);
                extend(
                    &mut self.labels.0,
                    labels.into_iter().map(|code| names[code as usize].clone()),
                )?;
            }
            TargetValues::Numbers(values) => extend(&mut self.numbers.0, values)?,
        }
        match guesses {
            Values::Labels(labels) => extend(&mut self.labels.1, labels.into_iter().flatten()),
            Values::Numbers(values) => extend(&mut self.numbers.1, values.into_iter().flatten()),
        }
    }

    fn score(self) -> knn_core::Result<Scores> {
        let Self { labels: (mut truth, mut guesses), numbers } = self;
        if truth.is_empty() {
            let (truth, guesses) = &numbers;
            return Ok(Scores::Numbers {
                r2: r2(truth, guesses)?,
                mae: mae(truth, guesses)?,
                rmse: rmse(truth, guesses)?,
            });
        }
        // One table's classes may all be integers where another's are not.
        let is_text = |label: &Label| matches!(label, Label::Text(_));
        if truth.iter().chain(&guesses).any(is_text) {
            let integers = truth.iter_mut().chain(&mut guesses).filter(|label| !is_text(label));
            integers.for_each(|label| *label = label.to_string().into());
        }
        let confusion = Confusion::new(&truth, &guesses)?;
        let commonest = confusion.classes().iter().map(|class| class.support).max().unwrap_or(0);
        let accuracy = knn_models::accuracy(&truth, &guesses)?;
        Ok(Scores::Classes { accuracy, baseline: commonest as f64 / truth.len() as f64, confusion })
    }
}
