//! A column's cells, at 8 bytes each and the length of any text.

use std::borrow::Cow;
use std::collections::TryReserveError;
use std::hash::{Hash, Hasher};

use unicode_normalization::UnicodeNormalization;

use crate::spelling::notation::Notation;
use crate::spelling::number;
use crate::{Problem, limits};

/// A word's slot is this quiet NaN, with the word's offset in `Cells::words` as its payload.
const WORD: u64 = 0x7ff8 << 48;
const PAYLOAD: u64 = (1 << 51) - 1;
/// The bits of an empty cell: a negative NaN, which is neither a word nor a stored number.
const EMPTY: u64 = u64::MAX;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CellValue<'a> {
    Empty,
    Number(f64),
    Word(&'a str),
}

// No cell holds NaN or -0, so equal numbers have equal bits.
impl Eq for CellValue<'_> {}

impl Hash for CellValue<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Empty => {}
            Self::Number(value) => value.to_bits().hash(state),
            Self::Word(word) => word.hash(state),
        }
    }
}

impl<'a> CellValue<'a> {
    #[inline]
    pub fn word(self) -> Option<&'a str> {
        if let Self::Word(word) = self { Some(word) } else { None }
    }
}

/// Any cell can hold a number or a word, so a file is read once, before its types are known.
#[derive(Clone, Debug, Default)]
pub struct Cells {
    slots: Vec<u64>,
    /// Each word, followed by a NUL.
    words: String,
}

impl Cells {
    pub(crate) fn with_capacity(rows: usize) -> Self {
        Self { slots: Vec::with_capacity(rows), words: String::new() }
    }

    #[inline]
    pub fn get(&self, row: usize) -> CellValue<'_> {
        match self.slots[row] {
            EMPTY => CellValue::Empty,
            slot if is_word(slot) => {
                let rest = &self.words[(slot & PAYLOAD) as usize..];
                CellValue::Word(&rest[..memchr::memchr(0, rest.as_bytes()).unwrap_or(rest.len())])
            }
            slot => CellValue::Number(f64::from_bits(slot)),
        }
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = CellValue<'_>> + Clone {
        (0..self.slots.len()).map(|row| self.get(row))
    }

    #[inline]
    #[expect(clippy::len_without_is_empty, reason = "no caller needs it")]
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.slots[..]) + self.words.len()
    }

    #[inline]
    pub fn has_words(&self) -> bool {
        !self.words.is_empty()
    }

    pub fn are_all_numbers(&self) -> bool {
        !self.has_words() && !self.slots.contains(&EMPTY)
    }

    pub(crate) fn words(&self) -> impl Iterator<Item = &str> {
        self.iter().take(if self.has_words() { self.len() } else { 0 }).filter_map(CellValue::word)
    }

    /// Adds `text`, as a number if `notation` stores it as one.
    #[inline]
    pub(crate) fn push_text(&mut self, text: &str, notation: Notation) -> Result<(), Problem> {
        match notation.parse(text) {
            Some(value) => self.push_number(value),
            None if text.len() > limits::CELL_BYTES => return Err(Problem::CellTooLong),
            None => self.push_word(&tidy(text)),
        }
        Ok(())
    }

    #[cfg(feature = "parquet")]
    #[inline]
    pub(crate) fn push(&mut self, cell: CellValue<'_>) {
        match cell {
            CellValue::Empty => self.push_empty(),
            CellValue::Number(value) => self.slots.push(value.to_bits()),
            CellValue::Word(word) => self.push_word(word),
        }
    }

    #[inline]
    pub(crate) fn push_number(&mut self, value: f64) {
        if value.is_finite() {
            self.slots.push(slot_of(value))
        } else {
            self.push_not_finite(value)
        }
    }

    #[cold]
    fn push_not_finite(&mut self, value: f64) {
        if value.is_nan() { self.push_empty() } else { self.push_word(&value.to_string()) }
    }

    /// Keeps every digit of a whole number, which may be an id.
    #[inline]
    pub(crate) fn push_integer(&mut self, value: i128) {
        if value.unsigned_abs() < number::INEXACT_FROM.into() {
            self.push_number(value as i64 as f64);
        } else {
            self.push_word(&value.to_string());
        }
    }

    pub(crate) fn push_word(&mut self, word: &str) {
        if word.is_empty() {
            return self.push_empty();
        }
        self.slots.push(WORD | self.words.len() as u64);
        self.words.push_str(word);
        self.words.push('\0');
    }

    pub(crate) fn push_empty(&mut self) {
        self.slots.push(EMPTY);
    }

    pub(crate) fn truncate(&mut self, rows: usize) {
        self.slots.truncate(rows);
    }

    /// Puts a number in place of each word for which `read` gives one.
    pub(crate) fn read_words(&mut self, read: impl Fn(&str) -> Option<f64>) {
        for row in 0..self.slots.len() {
            if let Some(value) = self.get(row).word().and_then(&read) {
                self.slots[row] = slot_of(value);
            }
        }
    }

    /// Appends `more`. If the file states its number of rows, the capacity grows towards
    /// `claimed_rows` faster than by doubling. Each step is limited, because a damaged file may
    /// claim far too many.
    pub(crate) fn append(
        &mut self,
        more: &Self,
        claimed_rows: Option<usize>,
    ) -> Result<(), TryReserveError> {
        const GROWTH: usize = 32;
        let needed = self.len() + more.len();
        if let Some(claimed) = claimed_rows
            && needed > self.slots.capacity()
        {
            self.slots.try_reserve_exact(claimed.clamp(needed, GROWTH * needed) - self.len())?;
        }
        self.slots.try_reserve(more.slots.len())?;
        self.words.try_reserve(more.words.len())?;
        let (first, shift) = (self.len(), self.words.len() as u64);
        self.slots.extend_from_slice(&more.slots);
        if more.has_words() {
            self.slots[first..]
                .iter_mut()
                .for_each(|slot| *slot += if is_word(*slot) { shift } else { 0 });
            self.words.push_str(&more.words);
        }
        Ok(())
    }

    pub(crate) fn blank(&mut self, is_unwanted: impl Fn(CellValue<'_>) -> bool) {
        for row in 0..self.slots.len() {
            if is_unwanted(self.get(row)) {
                self.slots[row] = EMPTY;
            }
        }
    }
}

/// The slot of a finite number. Adding zero turns -0 into 0, so that they are one category.
#[inline]
fn slot_of(value: f64) -> u64 {
    (value + 0.0).to_bits()
}

#[inline]
fn is_word(slot: u64) -> bool {
    slot & !PAYLOAD == WORD
}

/// Normalises text, so that cells which look the same, or which programs write differently, compare
/// equal.
pub(crate) fn tidy(text: &str) -> Cow<'_, str> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{feff}'));
    if let Some(truth) =
        ["true", "false"].into_iter().find(|truth| truth.eq_ignore_ascii_case(text))
    {
        truth.into()
    } else if text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        text.into()
    } else {
        text.replace("\r\n", "\n").replace(['\0', '\u{a0}'], " ").nfc().collect()
    }
}
