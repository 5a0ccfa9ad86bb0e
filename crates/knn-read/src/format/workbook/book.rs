//! The cells of a sheet, from a workbook in any of the formats that calamine reads.

use std::collections::BTreeSet;
use std::io::{Cursor, Read};

use calamine::{Data, Dimensions, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, Xlsb, Xlsx};
use chrono::Datelike;
use zip::ZipArchive;

use super::ods_merges;
use crate::Problem;
use crate::source::Value;
use crate::spelling::date::{self, SECONDS_A_DAY};
use crate::spelling::duration;
use crate::spelling::name::Finder;

/// A sheet with this many cells is a table, and not a cover or a page of notes.
const CELLS_IN_A_TABLE: usize = 100;

const NOT_CALCULATED: &str =
    "its formula was never calculated: open the workbook in a spreadsheet program, and save it";
const BEFORE_1900: &str = "programs disagree on how a workbook stores a date before 1900: write it as text, or save as CSV";

pub(super) struct Book<'a> {
    sheets: Sheets<Cursor<&'a [u8]>>,
    /// `None` for .xls, which is no zip archive.
    archive: Option<ZipArchive<Cursor<&'a [u8]>>>,
}

#[derive(Default)]
pub(super) struct SheetCells {
    /// The cells that are not empty, with their rows and columns.
    pub(super) values: Vec<((u32, u32), Value<'static>)>,
    /// The columns that hold durations or times of day, which are numbers of days.
    pub(super) durations: BTreeSet<u32>,
}

impl<'a> Book<'a> {
    pub(super) fn open(bytes: &'a [u8]) -> Result<Self, Problem> {
        let file = Cursor::new(bytes);
        if !bytes.starts_with(b"PK") {
            return Ok(Self {
                sheets: Sheets::Xls(Xls::new(file).map_err(damaged)?),
                archive: None,
            });
        }
        let archive = ZipArchive::new(file.clone()).map_err(damaged)?;
        let has = |name| archive.index_for_name(name).is_some();
        let sheets = if has("xl/workbook.bin") {
            Sheets::Xlsb(Xlsb::new(file).map_err(damaged)?)
        } else if has("[Content_Types].xml") {
            Sheets::Xlsx(Xlsx::new(file).map_err(damaged)?)
        } else if has("content.xml") {
            Sheets::Ods(Ods::new(file).map_err(damaged)?)
        } else if archive.file_names().all(|name| name.is_ok_and(|name| name.ends_with(".npy"))) {
            let remedy = "save one array with numpy.save";
            return Err(Problem::Unsupported { what: "an .npz archive", remedy });
        } else {
            return Err(Problem::Unsupported { what: "a zip archive", remedy: "unpack it first" });
        };
        Ok(Self { sheets, archive: Some(archive) })
    }

    pub(super) fn has_several_sheets(&self) -> bool {
        self.sheets.sheets_metadata().len() > 1
    }

    /// The name of the `wanted` sheet, or else of the first visible sheet that holds a table, or
    /// else of the fullest.
    pub(super) fn pick_sheet(&mut self, wanted: Option<&str>) -> Result<String, Problem> {
        let sheets = self.sheets.sheet_names();
        if let Some(wanted) = wanted {
            let by_name =
                Finder::new(sheets.iter().map(String::as_str)).find(wanted).first().copied();
            let place = by_name.or_else(|| wanted.parse::<usize>().ok()?.checked_sub(1));
            let found = place.and_then(|place| sheets.get(place)).cloned();
            return found.ok_or_else(|| Problem::NoSuchSheet { name: wanted.to_owned(), sheets });
        }
        let mut fullest = (0, None);
        for sheet in self.sheets.sheets_metadata().to_vec() {
            let is_shown =
                sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible;
            if is_shown && fullest.0 < CELLS_IN_A_TABLE {
                let count = self.cells(&sheet.name, CELLS_IN_A_TABLE)?.values.len();
                if count > fullest.0 {
                    fullest = (count, Some(sheet.name));
                }
            }
        }
        fullest.1.ok_or(Problem::NoRows)
    }

    /// The cells of `sheet`. It may stop early once it has `most` of them.
    pub(super) fn cells(&mut self, sheet: &str, most: usize) -> Result<SheetCells, Problem> {
        let (mut cells, mut formulas) = (SheetCells::default(), Vec::new());
        // A formula's value is kept aside until it is known to have been calculated.
        let mut add = |cells: &mut SheetCells, at, value, is_formula| match is_formula {
            true => formulas.push((at, value)),
            false => cells.push(at, value),
        };
        if let Sheets::Xlsx(book) = &mut self.sheets {
            // Stream the cells, because calamine's `Range` allocates for every cell up to the
            // farthest one used.
            let mut reader = book.worksheet_cells_reader(sheet).map_err(damaged)?;
            while cells.values.len() < most
                && let Some(cell) = reader.next_cell_with_formula_metadata().map_err(damaged)?
            {
                add(&mut cells, cell.pos, cell.value.into(), cell.formula.is_some());
            }
        } else {
            let values = self.sheets.worksheet_range(sheet).map_err(damaged)?;
            let formulas = self.sheets.worksheet_formula(sheet).unwrap_or_default();
            let place = |start: Option<(u32, u32)>, row, column| {
                start.map_or((0, 0), |(top, left)| (top + row as u32, left + column as u32))
            };
            for (row, column, formula) in formulas.used_cells() {
                let at = place(formulas.start(), row, column);
                let value = match formula.as_str() {
                    // LibreOffice writes a boolean as this formula, and may store its value as a
                    // number.
                    "of:=TRUE()" => Data::Bool(true),
                    "of:=FALSE()" => Data::Bool(false),
                    _ => values.get_value(at).cloned().unwrap_or_default(),
                };
                add(&mut cells, at, value, true);
            }
            for (row, column, value) in values.used_cells() {
                let at = place(values.start(), row, column);
                if formulas.get_value(at).is_none_or(String::is_empty) {
                    add(&mut cells, at, value.clone(), false);
                }
            }
        }

        // A program that writes formulas but cannot calculate them leaves them all empty, or all 0.
        let zero_is_unknown = !formulas.is_empty() && self.asks_to_be_calculated();
        let is_unknown = |value: &Data| match value {
            Data::Empty => true,
            Data::String(text) => text.is_empty() && self.archive.is_none(),
            Data::Float(number) => zero_is_unknown && *number == 0.0,
            Data::DateTime(moment) => zero_is_unknown && moment.as_f64() == 0.0,
            _ => false,
        };
        if formulas.iter().all(|(_, value)| is_unknown(value)) {
            cells
                .values
                .extend(formulas.into_iter().map(|(at, _)| (at, Value::Flawed(NOT_CALCULATED))));
        } else {
            formulas.into_iter().for_each(|(at, value)| cells.push(at, value));
        }
        Ok(cells)
    }

    pub(super) fn merges(&mut self, sheet: &str) -> Result<Vec<Dimensions>, Problem> {
        match (&mut self.sheets, &mut self.archive) {
            (Sheets::Xls(book), _) => book.merge_cells_by_sheet_name(sheet).map_err(damaged),
            (Sheets::Xlsx(book), _) => book.merge_cells_by_sheet_name(sheet).map_err(damaged),
            (Sheets::Xlsb(book), _) => book.merge_cells_by_sheet_name(sheet).map_err(damaged),
            (Sheets::Ods(book), Some(archive)) => {
                let place = book.sheet_names().iter().position(|name| name == sheet).unwrap_or(0);
                ods_merges::read(archive.by_name("content.xml").map_err(damaged)?, place)
                    .map_err(damaged)
            }
            (Sheets::Ods(_), None) => Ok(Vec::new()),
        }
    }

    fn asks_to_be_calculated(&mut self) -> bool {
        let mut settings = String::new();
        let file =
            self.archive.as_mut().and_then(|archive| archive.by_name("xl/workbook.xml").ok());
        file.is_some_and(|mut file| file.read_to_string(&mut settings).is_ok())
            && settings.contains("fullCalcOnLoad=\"1\"")
    }
}

impl SheetCells {
    fn push(&mut self, at: (u32, u32), data: Data) {
        let mut days = |days| {
            self.durations.insert(at.1);
            Value::Number(days)
        };
        let value = match data {
            Data::Empty | Data::Error(_) => return,
            Data::String(text) if text.trim().is_empty() => return,
            Data::Int(number) => Value::Number(number as f64),
            Data::Float(number) => Value::Number(number),
            Data::Bool(truth) => Value::Text(truth.to_string().into()),
            // A name that is wrapped in its cell is still the same name.
            Data::String(text) => {
                Value::Text(text.replace("\r\n", " ").replace(['\r', '\n'], " ").into())
            }
            Data::DateTimeIso(text) => Value::Text(text.into()),
            Data::DurationIso(text) => match duration::parse_clock(&text) {
                Some(seconds) => days(seconds / SECONDS_A_DAY),
                None => Value::Text(text.into()),
            },
            Data::DateTime(value)
                if value.is_duration() || (0.0..1.0).contains(&value.as_f64()) =>
            {
                days(value.as_f64())
            }
            Data::DateTime(value) => match value.as_datetime() {
                Some(moment) if moment.year() >= 1900 => {
                    let seconds = moment.and_utc().timestamp_millis() as f64 / 1e3;
                    Value::Text(date::spell(seconds / SECONDS_A_DAY).into())
                }
                Some(_) => Value::Flawed(BEFORE_1900),
                None => Value::Number(value.as_f64()),
            },
        };
        self.values.push((at, value));
    }
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Problem {
    Problem::unreadable("spreadsheet", cause)
}
