//! What pandas and Arrow say of a file's columns, which Parquet's own types cannot.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use parquet::file::metadata::ParquetMetaData;
use polars_arrow_format::ipc::planus::ReadAsRoot;
use polars_arrow_format::ipc::{MessageHeaderRef, MessageRef, TimeUnit, TypeRef};

/// The columns that are a pandas index.
pub(super) fn pandas_index(metadata: &ParquetMetaData) -> Vec<String> {
    let read = || {
        let pandas: serde_json::Value = serde_json::from_str(value(metadata, "pandas")?).ok()?;
        // A `RangeIndex` has no stored column. It appears here as an object, and is skipped.
        let names =
            pandas.get("index_columns")?.as_array()?.iter().filter_map(|name| name.as_str());
        Some(names.map(str::to_owned).collect())
    };
    read().unwrap_or_default()
}

/// The columns of durations and their units. Parquet has them as bare integers.
pub(super) fn durations(metadata: &ParquetMetaData) -> BTreeMap<String, &'static str> {
    let read = || {
        let bytes = BASE64_STANDARD.decode(value(metadata, "ARROW:schema")?).ok()?;
        // A marker and a length come first, or in old files just the length.
        let message = bytes.strip_prefix(&[0xff; 4]).unwrap_or(&bytes).get(4..)?;
        let header = MessageRef::read_as_root(message).ok()?.header().ok()??;
        let MessageHeaderRef::Schema(schema) = header else { return None };
        let units = schema.fields().ok()??.iter().flatten().filter_map(|field| {
            let TypeRef::Duration(duration) = field.type_().ok()?? else { return None };
            let unit = match duration.unit().ok()? {
                TimeUnit::Second => "duration[s]",
                TimeUnit::Millisecond => "duration[ms]",
                TimeUnit::Microsecond => "duration[us]",
                TimeUnit::Nanosecond => "duration[ns]",
            };
            Some((field.name().ok()??.to_owned(), unit))
        });
        Some(units.collect())
    };
    read().unwrap_or_default()
}

fn value<'a>(metadata: &'a ParquetMetaData, key: &str) -> Option<&'a str> {
    let pairs = metadata.file_metadata().key_value_metadata()?;
    pairs.iter().find(|pair| pair.key == key)?.value.as_deref()
}
