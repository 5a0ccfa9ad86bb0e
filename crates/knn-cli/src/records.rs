//! Rows of results on standard output: a table on a terminal, CSV in a pipe, or JSON Lines.

use std::borrow::Cow;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

use comfy_table::CellAlignment;
use knn::table::{Column, Label, RowNames, Values, csv_safe, terminal_safe};

use crate::report::{plain_table, short};

/// A terminal gets its table this many rows at a time, so that a long one starts at once.
const PAGE_ROWS: usize = 1000;

const BUFFER_BYTES: usize = 1 << 16;

#[derive(Clone)]
pub(crate) enum Field<'a> {
    Empty,
    Text(Cow<'a, str>),
    Integer(i128),
    Number(f64),
}

impl<'a> Field<'a> {
    pub(crate) fn count(number: usize) -> Self {
        Self::Integer(number as i128)
    }

    pub(crate) fn value(values: &'a Values, at: usize) -> Self {
        match values {
            Values::Numbers(numbers) => numbers[at].map_or(Self::Empty, Self::Number),
            Values::Labels(labels) => labels[at].as_ref().map_or(Self::Empty, Self::label),
        }
    }

    pub(crate) fn label(label: &'a Label) -> Self {
        match label {
            Label::Integer(number) => Self::Integer(*number),
            Label::Text(text) => Self::Text(text.into()),
        }
    }

    /// A stored row's id, or else its number.
    pub(crate) fn stored(names: &'a RowNames, row: u32) -> Self {
        names.id(row).map_or(Self::Integer(names.table_row(row).into()), |id| Self::Text(id.into()))
    }

    /// The id of a batch's `row`, or else its number, where the batch starts at `first`.
    pub(crate) fn query(ids: Option<&'a Column>, first: usize, row: usize) -> Self {
        ids.and_then(|ids| ids.text(row)).map_or(Self::count(first + row), Self::Text)
    }

    pub(crate) fn to_json(&self) -> serde_json::Value {
        match self {
            Self::Empty => serde_json::Value::Null,
            Self::Text(text) => text[..].into(),
            Self::Integer(number) => {
                serde_json::Number::from_i128(*number).map_or(number.to_string().into(), Into::into)
            }
            Self::Number(number) => (*number).into(),
        }
    }

    pub(crate) fn to_terminal(&self) -> comfy_table::Cell {
        let number =
            |text: String| comfy_table::Cell::new(text).set_alignment(CellAlignment::Right);
        match self {
            Self::Empty => comfy_table::Cell::new(""),
            Self::Text(text) => comfy_table::Cell::new(terminal_safe(text)),
            Self::Integer(integer) => number(integer.to_string()),
            Self::Number(value) => number(short(*value)),
        }
    }
}

pub(crate) struct Records {
    names: Vec<String>,
    form: Form,
}

enum Form {
    Csv(Box<csv::Writer<Stdout>>),
    Json(BufWriter<Stdout>),
    /// The rows of the page so far, and whether any page has been printed.
    Terminal(Vec<Vec<comfy_table::Cell>>, bool),
}

impl Records {
    pub(crate) fn new(names: impl IntoIterator<Item = impl Into<String>>, json: bool) -> Self {
        let form = match (json, io::stdout().is_terminal()) {
            (true, _) => Form::Json(BufWriter::with_capacity(BUFFER_BYTES, io::stdout())),
            (_, true) => Form::Terminal(Vec::new(), false),
            _ => Form::Csv(Box::new(
                csv::WriterBuilder::new().buffer_capacity(BUFFER_BYTES).from_writer(io::stdout()),
            )),
        };
        Self { names: names.into_iter().map(Into::into).collect(), form }
    }

    /// Renames the first column to `name`, unless the CSV header is already written or another
    /// column has that name.
    pub(crate) fn name_first(&mut self, name: &str) {
        if !self.names.iter().any(|taken| taken == name)
            && let Some(first) = self.names.first_mut()
        {
            name.clone_into(first);
        }
    }

    pub(crate) fn write<'a>(
        &mut self,
        fields: impl IntoIterator<Item = Field<'a>>,
    ) -> io::Result<()> {
        match &mut self.form {
            Form::Csv(writer) => write_csv(writer, &mut self.names, Some(fields)),
            Form::Json(out) => {
                for (place, (name, field)) in self.names.iter().zip(fields).enumerate() {
                    out.write_all(if place == 0 { b"{" } else { b"," })?;
                    serde_json::to_writer(&mut *out, name)?;
                    write!(out, ":{}", field.to_json())?;
                }
                writeln!(out, "}}")
            }
            Form::Terminal(rows, _) => {
                rows.push(fields.into_iter().map(|field| field.to_terminal()).collect());
                if rows.len() < PAGE_ROWS { Ok(()) } else { self.flush() }
            }
        }
    }

    /// Writes everything that is buffered, and the header if it is not yet written.
    pub(crate) fn flush(&mut self) -> io::Result<()> {
        match &mut self.form {
            Form::Csv(writer) => {
                write_csv(writer, &mut self.names, None::<[Field; 0]>).and_then(|()| writer.flush())
            }
            Form::Json(out) => out.flush(),
            Form::Terminal(rows, true) if rows.is_empty() => Ok(()),
            Form::Terminal(rows, printed) => {
                *printed = true;
                writeln!(io::stdout(), "{}", plain_table(&self.names, rows.drain(..)))
            }
        }
    }
}

/// Writes the header if that is still to do, which empties `names`, and then `fields`. The header
/// waits for the first row so that a command that fails earlier prints nothing.
fn write_csv<'a>(
    writer: &mut csv::Writer<Stdout>,
    names: &mut Vec<String>,
    fields: Option<impl IntoIterator<Item = Field<'a>>>,
) -> io::Result<()> {
    let write = || {
        if !names.is_empty() {
            writer.write_record(names.drain(..).map(|name| csv_safe(&name).into_owned()))?;
        }
        let Some(fields) = fields else { return Ok(()) };
        for field in fields {
            match field {
                Field::Empty => writer.write_field("")?,
                Field::Text(text) => writer.write_field(&*csv_safe(&text))?,
                Field::Integer(number) => writer.write_field(itoa::Buffer::new().format(number))?,
                Field::Number(number) => writer.write_field(ryu::Buffer::new().format(number))?,
            }
        }
        writer.write_record(None::<&str>)
    };
    write().map_err(|error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    })
}
