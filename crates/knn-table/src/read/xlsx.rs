//! A workbook's sheet, spelled out as CSV so that it meets the same guesses as text.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use super::delimited::{self, Delimited};
use super::source::Heading;
use crate::spelling::date;
use crate::spelling::name::Finder;
use crate::{Note, Problem, ReadOptions, Result, Separator, limits};

/// A sheet with this many cells is a table, and not a cover or a page of notes.
const CELLS_IN_A_TABLE: usize = 100;
/// The rows that a sheet can have.
const ROWS: u32 = 1 << 20;

type Workbook = Xlsx<Cursor<Vec<u8>>>;

pub(super) fn open(
    mut bytes: impl Read,
    options: &ReadOptions,
) -> Result<(Heading, Delimited<Cursor<Vec<u8>>>)> {
    let mut archive = Vec::new();
    bytes.read_to_end(&mut archive)?;
    let mut workbook = Xlsx::new(Cursor::new(archive)).map_err(unreadable)?;
    let name = match &options.sheet {
        Some(wanted) => find_sheet(workbook.sheet_names(), wanted)?,
        None => guess_sheet(&mut workbook)?,
    };
    let text = to_csv(&mut workbook, &name)?;
    let options = ReadOptions {
        separator: Some(Separator::Comma),
        encoding: Some("utf-8".to_owned()),
        ..options.clone()
    };
    let (mut heading, source) = delimited::open(Cursor::new(text), &options)?;
    if options.sheet.is_none() && workbook.sheets_metadata().len() > 1 {
        heading.notes.insert(0, Note::Sheet { name });
    }
    Ok((heading, source))
}

fn find_sheet(sheets: Vec<String>, wanted: &str) -> Result<String, Problem> {
    let by_name = Finder::new(sheets.iter().map(String::as_str)).find(wanted).first().copied();
    let place = by_name.or_else(|| wanted.parse::<usize>().ok()?.checked_sub(1));
    let found = place.and_then(|place| sheets.get(place)).cloned();
    found.ok_or_else(|| Problem::NoSuchSheet { name: wanted.to_owned(), sheets })
}

/// The first visible sheet that holds a table, or else the fullest.
fn guess_sheet(workbook: &mut Workbook) -> Result<String, Problem> {
    let mut fullest = (0, None);
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible {
            let mut count = 0;
            for_each_cell(workbook, &sheet.name, |_, _| {
                count += 1;
                count < CELLS_IN_A_TABLE
            })?;
            if count > fullest.0 {
                fullest = (count, Some(sheet.name));
            }
        }
    }
    fullest.1.ok_or(Problem::NoRows)
}

/// One line for each of the sheet's rows, and one cell for each column that is used.
fn to_csv(workbook: &mut Workbook, sheet: &str) -> Result<Vec<u8>, Problem> {
    // Cells come by row, but which columns are used is known only at the end.
    let (mut texts, mut cells, mut places) = (String::new(), Vec::new(), BTreeMap::new());
    for_each_cell(workbook, sheet, |(row, column), text| {
        cells.push((row, column, texts.len()..texts.len() + text.len()));
        texts.push_str(&text);
        places.insert(column, 0);
        places.len() <= limits::COLUMNS
    })?;
    places.values_mut().enumerate().for_each(|(order, place)| *place = order);
    cells.sort_by_key(|&(row, ..)| row);

    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    let mut rows_written = 0;
    for cells in cells.chunk_by(|a, b| a.0 == b.0) {
        let row = cells[0].0;
        if row >= ROWS {
            return Err(Problem::unreadable(".xlsx", "a cell lies beyond the last row"));
        }
        let mut record = vec![""; places.len()];
        cells.iter().for_each(|(_, column, text)| record[places[column]] = &texts[text.clone()]);
        for record in (rows_written..row).map(|_| &[""][..]).chain([&record[..]]) {
            writer.write_record(record).map_err(std::io::Error::from)?;
        }
        rows_written = row + 1;
    }
    writer.into_inner().map_err(|error| error.into_error().into())
}

/// Visits each cell that is not empty, for as long as `visit` returns `true`.
fn for_each_cell(
    workbook: &mut Workbook,
    sheet: &str,
    mut visit: impl FnMut((u32, u32), String) -> bool,
) -> Result<(), Problem> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
    while let Some(cell) = cells.next_cell().map_err(unreadable)? {
        let text = spell(cell.get_value());
        if !text.is_empty() && !visit(cell.get_position(), text) {
            break;
        }
    }
    Ok(())
}

fn spell(value: &DataRef<'_>) -> String {
    // A cell's line breaks would put the lines out of step with the sheet's rows.
    let one_line = |text: &str| text.replace("\r\n", " ").replace(['\r', '\n'], " ");
    match value {
        DataRef::Empty | DataRef::Error(_) => String::new(),
        DataRef::Int(value) => value.to_string(),
        DataRef::Bool(value) => value.to_string(),
        DataRef::Float(value) => spell_number(*value),
        DataRef::SharedString(text) => one_line(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            one_line(text)
        }
        // Durations and times of day are numbers of days.
        DataRef::DateTime(value) => match value.as_datetime() {
            Some(moment) if value.is_datetime() && value.as_f64() >= 1.0 => {
                date::spell(moment.and_utc().timestamp_millis() as f64 / 1e3 / date::SECONDS_A_DAY)
            }
            _ => spell_number(value.as_f64()),
        },
    }
}

/// Writes 1.234 as 1.2340, which cannot be taken for thousands.
fn spell_number(value: f64) -> String {
    let text = value.to_string();
    let has_three_decimals = text.split_once('.').is_some_and(|(_, fraction)| fraction.len() == 3);
    if has_three_decimals { text + "0" } else { text }
}

fn unreadable(error: XlsxError) -> Problem {
    Problem::unreadable(".xlsx", error)
}
