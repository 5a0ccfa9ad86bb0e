//! A result that is a few named facts: aligned text, or one JSON object.

use std::io::{self, Write};

use comfy_table::{CellAlignment, Table};
use knn::table::{Choices, Fit, terminal_safe};
use serde_json::{Map, Value};

#[derive(Default)]
pub(crate) struct Report {
    lines: Vec<(String, String)>,
    object: Map<String, Value>,
}

impl Report {
    /// A fact for both forms. Its JSON key has `_` for each space.
    pub(crate) fn fact(&mut self, name: &str, value: impl Into<Value>) {
        let value = value.into();
        let text = match &value {
            Value::String(text) => text.clone(),
            Value::Number(number) if number.is_f64() => short(number.as_f64().unwrap_or_default()),
            other => other.to_string(),
        };
        self.line(name, text);
        self.field(&name.replace(' ', "_"), value);
    }

    /// A fact for people only.
    pub(crate) fn line(&mut self, name: &str, text: impl Into<String>) {
        self.lines.push((name.to_owned(), text.into()));
    }

    /// A fact for JSON only.
    pub(crate) fn field(&mut self, key: &str, value: impl Into<Value>) {
        self.object.insert(key.to_owned(), value.into());
    }

    pub(crate) fn of_fit(fit: &Fit) -> Self {
        let Fit { model, choices, score, score_name, baseline, rows, rows_scored, .. } = fit;
        let (task, trivial) = match model.classes() {
            [] => ("regress", "mean"),
            _ => ("classify", "commonest class"),
        };
        let sample = if rows_scored < rows {
            format!(" on a sample of {rows_scored} rows")
        } else {
            String::new()
        };
        let mut report = Self::default();
        report.fact("task", task);
        report.fact("rows", *rows);
        report.line("options", choices.to_string());
        report.choices(choices);
        report.score(score_name, *score, &format!(" by leave-one-out{sample}"));
        report.score("baseline", *baseline, &format!(" by always giving the {trivial}"));
        report.field("rows_scored", *rows_scored);
        report
    }

    /// A score, with a `remark` for people.
    pub(crate) fn score(&mut self, name: &str, score: f64, remark: &str) {
        self.line(name, short(score) + remark);
        self.field(&name.to_lowercase().replace(' ', "_").replace('²', "2"), score);
    }

    /// A model's options, for JSON only.
    pub(crate) fn choices(&mut self, choices: &Choices) {
        self.field("k", choices.k);
        self.field("scale", choices.scaling.to_string());
        self.field("metric", choices.metric.to_string());
        self.field("weights", choices.weights.to_string());
    }

    pub(crate) fn print(self, json: bool) -> io::Result<()> {
        let mut out = io::stdout().lock();
        if json {
            return writeln!(out, "{}", Value::Object(self.object));
        }
        let width = self.lines.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        self.lines
            .iter()
            .try_for_each(|(name, text)| writeln!(out, "{name:width$}  {}", terminal_safe(text)))
    }
}

/// Aligned columns with no rules, whose names line up with their first cells.
pub(crate) fn plain_table(
    names: &[String],
    rows: impl Iterator<Item = Vec<comfy_table::Cell>>,
) -> String {
    let mut table = Table::new();
    table.load_style(comfy_table::presets::NOTHING).add_rows(rows);
    let is_number = |place| {
        table
            .row(0)
            .and_then(|row| row.cell_iter().nth(place))
            .is_some_and(|cell| cell.content().parse::<f64>().is_ok())
    };
    let header = names.iter().enumerate().map(|(place, name)| {
        let side = if is_number(place) { CellAlignment::Right } else { CellAlignment::Left };
        comfy_table::Cell::new(terminal_safe(name)).set_alignment(side)
    });
    let header: Vec<_> = header.collect();
    table.set_header(header).column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    table.trim_fmt()
}

/// Formats a number with at least four significant digits, and all the digits of its whole part.
pub(crate) fn short(value: f64) -> String {
    match value.abs() {
        0.0 | 0.1..1e15 => format!("{value:.4}"),
        size @ 1e-4..0.1 => format!("{value:.*}", 3 + (-size.log10()).ceil() as usize),
        _ => format!("{value:.3e}"),
    }
}
