//! A table's model or index in a file. It is the plain one, with records under `table/` that say how
//! rows become its points, so that Rust and Python load it too.

use knn_core::memory::TryVec;
use knn_core::{Error, Result};
use knn_file::{Kind, Load, Reader, Save, Writer};
use knn_models::index::Index;
use knn_models::{Loaded, Scaler, TRAINING_ROWS};

use super::{RowNames, TableIndex, TableModel};
use crate::Encoder;

/// The name of each coordinate of an index, which Python reads and writes too.
const COLUMNS: &str = "table/columns";

impl Save for TableModel {
    fn describe<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        write_table(&self.encoder, &self.names, file);
        self.loaded.describe(file)
    }
}

impl Load for TableModel {
    fn restore(file: &mut Reader) -> Result<Self> {
        let names = read_names(file)?;
        let loaded = Loaded::<f64>::restore(file)?;
        loaded.check_predicts()?;
        Ok(Self { encoder: read_encoder(file, loaded.feature_names())?, names, loaded })
    }
}

impl Save for TableIndex {
    fn describe<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        write_table(&self.encoder, &self.names, file);
        file.optional(COLUMNS, self.encoder.has_names().then(|| self.encoder.coordinate_names()));
        // A plain index would not scale its queries, so it refuses a file that has these.
        self.scaler.iter().for_each(|scaler| scaler.describe(file));
        self.index.describe(file)
    }
}

impl Load for TableIndex {
    fn restore(file: &mut Reader) -> Result<Self> {
        file.expect_kind(Kind::Index)?;
        let names = read_names(file)?;
        let index = Index::restore(file)?;
        let columns: Option<Vec<String>> = file.optional(COLUMNS)?;
        let width = file.contents().index.columns;
        columns.iter().try_for_each(|names| Error::check_length("names", width, names.len()))?;
        let encoder = read_encoder(file, columns.as_deref())?;
        let (scaler, left_out, notes) = (Scaler::restore(file, width)?, Vec::new(), Vec::new());
        Ok(Self { encoder, names, scaler, index, left_out, notes })
    }
}

fn write_table<'a>(encoder: &Encoder, names: &'a RowNames, file: &mut Writer<'a>) {
    file.record("table/encoder", encoder);
    // These are not under `table/`, so a reader that knows no tables must use them or refuse the file.
    names.rows.iter().for_each(|rows| file.array(TRAINING_ROWS, rows));
    file.optional("table/encoding", encoder.encoding.as_ref());
    if let Some((text, ends)) = &names.ids {
        file.array("table/ids", text.as_bytes());
        file.array("table/id ends", ends);
    }
}

fn read_encoder(file: &mut Reader, feature_names: Option<&[String]>) -> Result<Encoder> {
    let (columns, is_place) =
        (file.contents().index.columns, file.contents().index.metric == "haversine");
    let mut encoder: Encoder = file
        .optional("table/encoder")?
        .unwrap_or_else(|| Encoder::of_numbers(feature_names, columns));
    Error::check_width(columns, encoder.dimension())?;
    (encoder.is_place, encoder.encoding) = (is_place, file.optional("table/encoding")?);
    file.refuse_unread(|name| name.starts_with("table/"))?;
    Ok(encoder)
}

fn read_names(file: &mut Reader) -> Result<RowNames> {
    let rows = file.contents().index.rows;
    // The first release had them under another name.
    let array = if file.has(TRAINING_ROWS) { TRAINING_ROWS } else { "table/rows" };
    let mut names = RowNames {
        rows: file
            .optional_table(array, rows, 1)?
            .map(|rows| rows.iter().copied().try_vec())
            .transpose()?,
        ids: None,
    };
    if let Some(ends) = file.optional_table("table/id ends", rows, 1)? {
        let text = String::from_utf8(file.array("table/ids")?.iter().copied().try_vec()?)
            .map_err(Error::damaged)?;
        names.ids = Some((text, ends.iter().copied().try_vec()?));
    }
    Ok(names)
}
