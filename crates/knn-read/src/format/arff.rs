//! Weka's ARFF, dense or sparse.

use std::borrow::Cow;

use super::lines::{LineFormat, Lines, lines};
use crate::column::Declared;
use crate::flaw::Flaw;
use crate::source::{Heading, Opened, Value};
use crate::spelling::notation::{Notation, Spelling};
use crate::spelling::number::Marks;
use crate::text::decode::Text;
use crate::{Decimal, Problem, Result, limits};

const MALFORMED: Flaw = Flaw::Row("a quote or a brace is out of place");

struct Arff {
    /// What a sparse row means by leaving each column out.
    zeros: Vec<Value<'static>>,
}

pub(super) fn is_arff(text: &str) -> bool {
    let mut lines =
        lines(text).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('%'));
    lines.next().is_some_and(|line| keyword(line, "@relation").is_some())
}

pub(super) fn open(mut text: Text<'_>) -> Result<Opened<'_>> {
    let is_data = |line: &str| keyword(line.trim(), "@data").is_some();
    while !lines(text.whole_lines()).any(is_data) {
        if text.has_ended || text.pending.len() > limits::ROW_BYTES {
            return Err(Problem::unreadable("ARFF", "it has no @data line").into());
        }
        text.read(text.pending.len())?;
    }
    let (mut columns, mut zeros, mut header) = (Vec::new(), Vec::new(), (0, 0));
    for line in lines(text.whole_lines()) {
        header = (header.0 + 1, header.1 + line.len());
        if is_data(line) {
            break;
        }
        let Some(declaration) = keyword(line.trim(), "@attribute") else { continue };
        let (name, declared, zero) = attribute(declaration).ok_or_else(|| {
            Problem::unreadable("ARFF", "this attribute's type is not read").on_line(header.0)
        })?;
        columns.push((name, declared));
        zeros.push(zero);
    }
    let mut heading = Heading::typed(columns, true, None);
    for (column, _) in
        heading.columns.iter_mut().zip(&zeros).filter(|(_, zero)| **zero == Value::Number(0.0))
    {
        column.notation = Notation { marks: Marks::Known(Decimal::Point), spelling: Spelling::Any };
    }
    Ok((heading, Box::new(Lines::new(text, Arff { zeros }, header))))
}

/// Parses an `@attribute` line into the column's name, its declared type, and its value where a
/// sparse row gives none.
fn attribute(declaration: &str) -> Option<(String, Declared, Value<'static>)> {
    let (name, kind) = token(declaration, |c| c.is_whitespace() || c == '{')?;
    if let Some(categories) = kind.strip_prefix('{') {
        let (first, _) = token(categories, |c| ",}".contains(c))?;
        return Some((name.into(), Declared::Categories, Value::Text(first.into_owned().into())));
    }
    let zero = match &*token(kind, |c| !c.is_alphabetic())?.0.to_lowercase() {
        "numeric" | "real" | "integer" => Value::Number(0.0),
        "string" | "date" => Value::Empty,
        _ => return None,
    };
    Some((name.into(), Declared::Nothing, zero))
}

impl LineFormat for Arff {
    fn is_comment(&self, line: &str) -> bool {
        line.starts_with('%')
    }

    fn parse<'a>(&'a self, line: &'a str, row: &mut [Value<'a>]) -> Result<(), Flaw> {
        let rest = match line.strip_prefix('{') {
            Some(pairs) => self.parse_sparse(pairs, row)?,
            None => parse_dense(line, row)?,
        };
        match rest.trim_start_matches([',', ' ', '\t']).chars().next() {
            None | Some('%') => Ok(()),
            Some('{') => Err(Flaw::Row("the row has a weight, which is not read: remove it")),
            Some(_) => Err(MALFORMED),
        }
    }
}

impl Arff {
    /// Parses a sparse row, and returns the text after its closing brace.
    fn parse_sparse<'a>(
        &'a self,
        mut rest: &'a str,
        row: &mut [Value<'a>],
    ) -> Result<&'a str, Flaw> {
        row.clone_from_slice(&self.zeros);
        loop {
            if let Some(after) = rest.trim_start().strip_prefix('}') {
                return Ok(after);
            }
            let (index, after) = token(rest, char::is_whitespace).ok_or(MALFORMED)?;
            let cell = index.parse().ok().and_then(|index: usize| row.get_mut(index));
            let (text, after) = token(after, |c| ",}".contains(c)).ok_or(MALFORMED)?;
            *cell.ok_or(Flaw::Row("an index is not that of an attribute"))? = value(text);
            rest = after.strip_prefix(',').unwrap_or(after);
        }
    }
}

/// Parses a dense row, and returns the text after its last cell.
fn parse_dense<'a>(mut rest: &'a str, row: &mut [Value<'a>]) -> Result<&'a str, Flaw> {
    // Weka also takes spaces between cells.
    let has_commas = row.len() == 1 || rest.contains(',');
    let mut found = 0;
    while !rest.is_empty() && !rest.starts_with(['%', '{']) {
        let (text, after) =
            token(rest, |c| c == ',' || c == '%' || !has_commas && c.is_whitespace())
                .ok_or(MALFORMED)?;
        row.get_mut(found).into_iter().for_each(|cell| *cell = value(text.clone()));
        found += 1;
        rest = after.strip_prefix(',').unwrap_or(after).trim_start();
    }
    if found == row.len() { Ok(rest) } else { Err(Flaw::Width { expected: row.len(), found }) }
}

fn value(text: Cow<'_, str>) -> Value<'_> {
    if text == "?" { Value::Empty } else { Value::Text(text) }
}

/// What follows `word` at the start of a line, in any letter case.
fn keyword<'a>(line: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = line.split_at_checked(word.len())?;
    (start.eq_ignore_ascii_case(word) && !rest.starts_with(char::is_alphanumeric)).then_some(rest)
}

/// The name or value that starts `text`, which is in quotes or else stops where `ends` says, and the
/// rest. It is `None` if a quote never closes.
fn token(text: &str, ends: impl Fn(char) -> bool) -> Option<(Cow<'_, str>, &str)> {
    let text = text.trim_start();
    let mut chars = text.chars();
    let Some(quote @ ('\'' | '"')) = chars.next() else {
        let (token, rest) = text.split_at(text.find(ends).unwrap_or(text.len()));
        return Some((token.trim_end().into(), rest.trim_start()));
    };
    let mut token = String::new();
    loop {
        token.push(match chars.next()? {
            c if c == quote => return Some((token.into(), chars.as_str().trim_start())),
            '\\' => match chars.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            },
            c => c,
        });
    }
}
