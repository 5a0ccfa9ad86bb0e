//! LIBSVM's text: a label and then `index:value` for each feature that is not zero.

use knn_core::memory::check_fits;

use super::lines::{LineFormat, Lines, lines};
use crate::column::Declared;
use crate::flaw::Flaw;
use crate::source::{Heading, Opened, Value};
use crate::spelling::notation::Spelling;
use crate::spelling::number::Marks;
use crate::text::decode::Text;
use crate::{Decimal, Note, Problem, ReadOptions, Result, limits};

const LABEL: &str = "label";

const UNKNOWN_START: &str = "its indexes could count from 0 or from 1, and the training file was not LIBSVM: write out the first and the last feature of a row, even if they are 0";

/// Enough lines to tell LIBSVM from a table whose times of day look like `index:value`.
const TRIED_LINES: usize = 50;

struct Libsvm {
    /// The index of the first feature: 0 or 1.
    first: usize,
    features: usize,
    /// Whether a higher index is a feature that was zero in every training row.
    may_have_more: bool,
}

pub(super) fn is_libsvm(text: &str) -> bool {
    let rows = rows(text).take(TRIED_LINES);
    let is_sound = |line: &&str| {
        let (label, pairs) = split(line);
        let indexes: Option<Vec<_>> = pairs.map(|pair| Some(pair?.0)).collect();
        label.is_some_and(|label| label.split(',').all(|label| label.parse::<f64>().is_ok()))
            && indexes
                .is_some_and(|indexes| !indexes.is_empty() && indexes.is_sorted_by(|a, b| a < b))
    };
    // A file with a header is not LIBSVM, but a file with a few bad rows still is.
    rows.clone().take(1).all(|first| split(first).1.all(|pair| pair.is_some()))
        && 2 * rows.clone().filter(is_sound).count()
            > rows.filter(|line| split(line).1.next().is_some()).count()
}

pub(super) fn open<'a>(mut text: Text<'a>, options: &ReadOptions) -> Result<Opened<'a>> {
    let format = match &options.precedent {
        Some(trained) => match &trained.names[..] {
            [first, .., label]
                if label == LABEL
                    && let Ok(first @ 0..=1) = first.parse() =>
            {
                Libsvm { first, features: trained.names.len() - 1, may_have_more: true }
            }
            _ => {
                let (features, (first, last)) =
                    (trained.features.len(), index_range(text.whole_lines()));
                if first == 1 && last < features {
                    return Err(Problem::Malformed(UNKNOWN_START).into());
                }
                Libsvm { first, features, may_have_more: false }
            }
        },
        None => {
            text.read_all()?;
            let (first, last) = index_range(text.whole_lines());
            let (rows, features) =
                (rows(text.whole_lines()).count(), (last - first).saturating_add(1));
            if features >= limits::COLUMNS {
                return Err(Problem::IndexTooHigh(last).into());
            }
            check_fits(rows as u128 * features as u128 * size_of::<f64>() as u128)
                .map_err(|_| Problem::TooLargeAsDense { rows, columns: features })?;
            Libsvm { first, features, may_have_more: false }
        }
    };
    let features =
        (format.first..).take(format.features).map(|index| (index.to_string(), Declared::Nothing));
    let mut heading =
        Heading::typed(features.chain([(LABEL.to_owned(), Declared::Label)]), false, None);
    let label = &mut heading.columns[format.features].notation;
    (label.marks, label.spelling) = (Marks::Known(Decimal::Point), Spelling::Any);
    Ok((heading, Box::new(Lines::new(text, format, (0, 0)))))
}

impl LineFormat for Libsvm {
    fn is_comment(&self, line: &str) -> bool {
        line.starts_with('#')
    }

    fn parse<'a>(&'a self, line: &'a str, row: &mut [Value<'a>]) -> Result<(), Flaw> {
        let (label, pairs) = split(line);
        row.fill(Value::Number(0.0));
        row[self.features] = match label {
            Some(label) if label.contains(',') => {
                Value::Flawed("it has several labels: give it one")
            }
            // `+1` is the usual way to write the class 1.
            label => Value::Text(label.unwrap_or_default().trim_start_matches('+').into()),
        };
        let mut least = self.first;
        for pair in pairs {
            let (index, value) =
                pair.ok_or(Flaw::Row("a feature is not written as index:value"))?;
            if index < least {
                return Err(Flaw::Row(
                    "the indexes must rise, and start no lower than in training",
                ));
            }
            least = index.saturating_add(1);
            match row[..self.features].get_mut(index - self.first) {
                Some(cell) => *cell = Value::Number(value),
                None if self.may_have_more => {}
                None => return Err(Flaw::Row("an index is beyond the features of training")),
            }
        }
        Ok(())
    }

    fn note(&self, line: &str, number: u64) -> Option<Note> {
        let is_new =
            self.may_have_more && split(line).1.next_back()??.0 >= self.first + self.features;
        is_new.then_some(Note::NewFeature { line: number })
    }
}

fn rows(text: &str) -> impl Iterator<Item = &str> + Clone {
    lines(text).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// The first index, which is 1 unless some row has a 0, and the highest.
fn index_range(text: &str) -> (usize, usize) {
    let of_line = |line| {
        let mut indexes = split(line).1.flatten().map(|(index, _)| index);
        (
            indexes.next().unwrap_or(1),
            split(line).1.flatten().next_back().map_or(1, |(index, _)| index),
        )
    };
    rows(text).map(of_line).fold((1, 1), |a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// A line's label if it has one, and each of its pairs, which is `None` if it is malformed.
fn split(line: &str) -> (Option<&str>, impl DoubleEndedIterator<Item = Option<(usize, f64)>>) {
    let mut words = line.split('#').next().unwrap_or_default().split_ascii_whitespace().peekable();
    let label = words.next_if(|word| !word.contains(':'));
    // `qid` groups rows for ranking, and is not a feature.
    words.next_if(|word| word.starts_with("qid:"));
    let pair = |word: &str| {
        let (index, value) = word.split_once(':')?;
        Some((index.parse().ok()?, fast_float2::parse(value).ok()?))
    };
    (label, words.map(pair))
}
