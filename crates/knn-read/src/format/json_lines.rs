//! JSON Lines: an object on each line, whose keys name the columns.

use std::borrow::Cow;
use std::fmt;

use foldhash::HashMap;
use knn_core::memory::TryVec;
use rayon::prelude::*;
use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::lines::{LineFormat, Lines, lines};
use super::lists::{MEASURED_LISTS, OTHER_LENGTH, item_name, usual_length};
use crate::column::Declared;
use crate::flaw::Flaw;
use crate::source::{Heading, Opened, Value};
use crate::spelling::name::Finder;
use crate::spelling::number::scan_plain;
use crate::text::decode::Text;
use crate::{Column, Note, Problem, ReadOptions, Result, limits};

pub(super) const NOT_LINES: Problem = Problem::Unsupported {
    what: "JSON, but not JSON Lines",
    remedy: "write each row as an object on a line of its own",
};

/// Each level of objects is parsed again, so this bounds the time as well as the stack.
const DEEPEST: usize = 16;

const OTHER_CONTENT: &str = "it holds a list or an object in some rows, but not in all: correct it";

/// About a millisecond's work.
const TASK_LINES: usize = 1_000;

/// What a key holds. A key inside an object is named as `outer.inner`.
enum Item<'a> {
    One(Value<'a>),
    Numbers(Vec<Value<'a>>),
    Object,
    OtherList,
    /// A Spark vector, which is not read: when it is sparse, its `values` are only some of its
    /// coordinates.
    SparkVector,
}

/// What a key holds in all the rows.
#[derive(Clone, Copy, Default, PartialEq)]
enum Content {
    #[default]
    Null,
    One,
    Numbers,
    Object,
    OtherList,
    SparkVector,
}

/// The keys, in the order in which they first come.
#[derive(Default)]
struct Keys {
    names: Vec<String>,
    /// What each key holds, and the lengths of its first lists.
    contents: HashMap<String, (Content, Vec<usize>)>,
    /// The number of keys in the row that has the most, and that row's last key.
    fullest: (usize, String),
}

/// For each key that makes columns: the position of its first column, and the number of columns.
struct JsonLines(HashMap<String, (usize, usize)>);

pub(super) fn is_array(text: &str) -> bool {
    let first = lines(text).next().unwrap_or_default().trim();
    first == "[" || serde_json::from_str::<IgnoredAny>(first).is_ok()
}

pub(super) fn open<'a>(mut text: Text<'a>, options: &ReadOptions) -> Result<Opened<'a>> {
    // A key may first come on the last line, but queries need only those that their model knows.
    let is_enough = |(heading, _): &(Heading, JsonLines)| {
        let found = Finder::new(heading.columns.iter().map(Column::name));
        options.precedent.as_ref().is_some_and(|trained| {
            !trained.style.has_header
                || trained.features.iter().all(|name| !found.find(name).is_empty())
        })
    };
    let mut described = describe(text.whole_lines(), options)?;
    if !text.has_ended && !is_enough(&described) {
        text.read_all()?;
        described = describe(text.whole_lines(), options)?;
    }
    Ok((described.0, Box::new(Lines::new(text, described.1, (0, 0)))))
}

/// The columns that the keys in `text` make.
fn describe(text: &str, options: &ReadOptions) -> Result<(Heading, JsonLines)> {
    let rows = lines(text)
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .try_vec()
        .map_err(Problem::from)?;
    let mut keys = rows.par_chunks(TASK_LINES).map(Keys::of).reduce(Keys::default, Keys::then);
    if keys.names.is_empty() || rows[0] == "{" {
        return Err(NOT_LINES.into());
    }
    // The last column is the default target, so it must be the last key of the fullest row. The
    // order of first appearance may differ, because a row can leave out a key that is null.
    keys.names.sort_by_key(|name| *name == keys.fullest.1);

    let (mut places, mut columns, mut notes) = (HashMap::default(), Vec::new(), Vec::new());
    for name in keys.names {
        let first = columns.len();
        let (content, mut lengths) = keys.contents.remove(&name).unwrap_or_default();
        match (content, usual_length(&mut lengths)) {
            (Content::Object, _) => {}
            (Content::OtherList, _) | (Content::Numbers, None) => {
                notes.push(Note::Lists { column: name })
            }
            (Content::SparkVector, _) => {
                columns.push((name, Declared::Unreadable("Spark's vectors as JSON")))
            }
            (Content::Null | Content::One, _) => {
                columns.push((name.clone(), Declared::Nothing));
                places.insert(name, (first, 1));
            }
            (Content::Numbers, Some(len)) if first + len > limits::COLUMNS => {
                return Err(Problem::TooManyColumns.into());
            }
            (Content::Numbers, Some(len)) => {
                columns.extend((0..len).map(|item| (item_name(&name, item), Declared::Nothing)));
                places.insert(name, (first, len));
            }
        }
    }
    let heading = Heading { notes, ..Heading::typed(columns, true, options.decimal) };
    Ok((heading, JsonLines(places)))
}

impl LineFormat for JsonLines {
    fn prepare<'a>(&self, line: &'a str) -> Cow<'a, str> {
        mend_gaps(line)
    }

    fn parse<'a>(&'a self, line: &'a str, row: &mut [Value<'a>]) -> Result<(), Flaw> {
        row.fill(Value::Empty);
        for (key, item) in items(line).ok_or(Flaw::Row("it is not a JSON object"))? {
            let Some(&(first, len)) = self.0.get(&*key) else { continue };
            match item {
                Item::One(Value::Empty) => {}
                Item::One(value) if len == 1 => row[first] = value,
                Item::Numbers(values) if len == values.len() => {
                    row[first..].iter_mut().zip(values).for_each(|(cell, value)| *cell = value)
                }
                Item::Numbers(_) => row[first..][..len].fill(Value::Flawed(OTHER_LENGTH)),
                _ => row[first..][..len].fill(Value::Flawed(OTHER_CONTENT)),
            }
        }
        Ok(())
    }
}

impl Keys {
    fn of(lines: &[&str]) -> Self {
        let mut keys = Self::default();
        for line in lines.iter().map(|line| mend_gaps(line)) {
            let items = items(&line).unwrap_or_default();
            if let Some((last, _)) = items.last().filter(|_| items.len() > keys.fullest.0) {
                keys.fullest = (items.len(), last.to_string());
            }
            for (key, item) in items {
                let content = match item {
                    Item::One(Value::Empty) => Content::Null,
                    Item::One(_) => Content::One,
                    Item::Numbers(values) => {
                        keys.add(&key, Content::Numbers, &[values.len()]);
                        continue;
                    }
                    Item::Object => Content::Object,
                    Item::OtherList => Content::OtherList,
                    Item::SparkVector => Content::SparkVector,
                };
                keys.add(&key, content, &[]);
            }
        }
        keys
    }

    fn then(mut self, later: Self) -> Self {
        for name in &later.names {
            let (content, lengths) = &later.contents[name];
            self.add(name, *content, lengths);
        }
        if later.fullest.0 > self.fullest.0 {
            self.fullest = later.fullest;
        }
        self
    }

    fn add(&mut self, name: &str, content: Content, lengths: &[usize]) {
        let Some((known, measured)) = self.contents.get_mut(name) else {
            self.names.push(name.to_owned());
            self.contents.insert(name.to_owned(), (content, lengths.to_vec()));
            return;
        };
        measured.extend(lengths.iter().take(MEASURED_LISTS.saturating_sub(measured.len())));
        *known = match (*known, content) {
            (Content::Null, content) | (content, Content::Null) => content,
            _ if *known == content => content,
            // The rows that hold something else are then bad rows.
            (Content::One, _) | (_, Content::One) => Content::One,
            _ => Content::OtherList,
        };
    }
}

/// Each key of the object on a `line`, and what it holds.
fn items(line: &str) -> Option<Vec<(Cow<'_, str>, Item<'_>)>> {
    let mut items = Vec::new();
    flatten(serde_json::from_str(line).ok()?, "", DEEPEST, &mut items)?;
    Some(items)
}

fn flatten<'a>(
    Entries(entries): Entries<'a>,
    outer: &str,
    depth: usize,
    items: &mut Vec<(Cow<'a, str>, Item<'a>)>,
) -> Option<()> {
    for (Key(key), raw) in entries {
        let key = if outer.is_empty() { key } else { format!("{outer}.{key}").into() };
        let item = match raw.get().as_bytes()[0] {
            b'{' => {
                let inner: Entries<'_> = serde_json::from_str(raw.get()).ok()?;
                let has = |wanted| inner.0.iter().any(|(Key(key), _)| key == wanted);
                if has("type") && has("values") {
                    Item::SparkVector
                } else {
                    items.push((key.clone(), Item::Object));
                    flatten(inner, &key, depth.checked_sub(1)?, items)?;
                    continue;
                }
            }
            b'[' => {
                let list: Vec<&RawValue> = serde_json::from_str(raw.get()).ok()?;
                let is_number =
                    |raw: &&RawValue| matches!(raw.get().as_bytes()[0], b'0'..=b'9' | b'-' | b'n');
                match list.iter().all(is_number) {
                    true if list.is_empty() => Item::One(Value::Empty),
                    true => Item::Numbers(list.into_iter().map(value).collect::<Option<_>>()?),
                    false => Item::OtherList,
                }
            }
            _ => Item::One(value(raw)?),
        };
        items.push((key, item));
    }
    Some(())
}

fn value(raw: &RawValue) -> Option<Value<'_>> {
    Some(match raw.get() {
        "null" => Value::Empty,
        text if text.starts_with('"') => Value::Text(serde_json::from_str::<Key<'_>>(text).ok()?.0),
        // As text, a long id keeps its digits.
        text => scan_plain(text.as_bytes())
            .map_or(Value::Text(text.into()), |(number, _)| Value::Number(number)),
    })
}

/// Python writes a gap as `NaN`, which is not JSON. This puts `null` for each one outside a string.
fn mend_gaps(line: &str) -> Cow<'_, str> {
    if !line.contains("NaN") {
        return line.into();
    }
    let (mut mended, mut in_string, mut is_escaped) = (String::new(), false, false);
    for c in line.chars() {
        in_string ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        mended.push(c);
        if !in_string && mended.ends_with("NaN") {
            mended.replace_range(mended.len() - "NaN".len().., "null");
        }
    }
    mended.into()
}

/// A string that is borrowed unless it has an escape.
#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

/// An object's entries in their order, with the values left unparsed.
struct Entries<'a>(Vec<(Key<'a>, &'a RawValue)>);

impl<'de> Deserialize<'de> for Entries<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
