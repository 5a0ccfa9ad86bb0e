//! Hands out the records and arrays of a file, and sees that none that matters is passed over.

use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::sync::Arc;

use bytemuck::Pod;
use knn_core::{Error, FileFault, Float, Result};
use knn_metrics::Metric;
use serde::de::DeserializeOwned;

use crate::bytes::Bytes;
use crate::format::decode_record;
use crate::{Contents, Kind, SavedFile};

/// What is under these changes only speed, or says how a table's rows become points. Anything else
/// that goes unread could change an answer.
const IGNORABLE: [&str; 3] = ["layout/", "tuning/", "table/"];

/// A file that is being loaded. Each record and array can be taken once.
pub struct Reader(SavedFile);

impl Reader {
    /// Runs `restore`, which must take every record and array that answers depend on.
    pub fn load<T>(file: SavedFile, restore: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mut reader = Self(file);
        let loaded = restore(&mut reader).and_then(|value| reader.finish().map(|()| value));
        loaded.map_err(|error| {
            let error = match error {
                Error::File { .. } | Error::Metric(_) | Error::OutOfMemory { .. } => error,
                // What would have been refused from a user cannot have been saved.
                invalid => Error::damaged(invalid),
            };
            match &reader.0.path {
                Some(path) => error.in_file(path),
                None => error,
            }
        })
    }

    fn finish(&self) -> Result<()> {
        self.refuse_unread(|name| !IGNORABLE.iter().any(|prefix| name.starts_with(prefix)))
    }

    /// An error if a record or an array that `matters` has not been taken.
    pub fn refuse_unread(&self, matters: impl Fn(&str) -> bool) -> Result<()> {
        match self.0.records.keys().chain(self.0.arrays.keys()).find(|name| matters(name)) {
            Some(name) => Err(FileFault::Unknown { what: format!("{name:?}") }.into()),
            None => Ok(()),
        }
    }

    /// What the header says that the file holds.
    pub fn contents(&self) -> &Contents {
        &self.0.contents
    }

    /// The name of the layout that its arrays are in.
    pub fn layout(&self) -> &str {
        &self.0.layout
    }

    /// Whether the arrays were checked against their checksums.
    pub fn is_verified(&self) -> bool {
        self.0.verified
    }

    /// An error unless the file holds that kind of index or model.
    pub fn expect_kind(&self, wanted: Kind) -> Result<()> {
        Error::check_held(self.contents().kind.with_article(), wanted.with_article())
    }

    /// The metric that the user gave for the file, if any.
    pub fn own_metric<F: Float>(&mut self) -> Result<Option<Arc<dyn Metric<F>>>> {
        match self.0.own_metric.take().map(|metric| metric.downcast()) {
            Some(Err(_)) => Err(FileFault::WrongFunction { what: "metric" }.into()),
            Some(Ok(metric)) => Ok(Some(*metric)),
            None => Ok(None),
        }
    }

    /// A record, if the file has it.
    pub fn optional<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>> {
        self.0.records.remove(name).map(|bytes| decode_record(&bytes, name)).transpose()
    }

    /// A record that the file must have.
    pub fn record<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        self.optional(name)?.ok_or_else(|| missing(name))
    }

    /// Whether a record or an array of that name is still to be taken.
    pub fn has(&self, name: &str) -> bool {
        self.0.arrays.contains_key(name) || self.0.records.contains_key(name)
    }

    /// An array of any length.
    pub fn array<T: Pod>(&mut self, name: &str) -> Result<Section<T>> {
        let range = self.0.arrays.remove(name).ok_or_else(|| missing(name))?;
        if !range.len().is_multiple_of(size_of::<T>()) {
            return Err(Error::damaged(format_args!("the array {name:?} ends within a value")));
        }
        Ok(Section { bytes: Arc::clone(&self.0.bytes), range, element: PhantomData })
    }

    /// [`Reader::table`], if the file has it.
    pub fn optional_table<T: Pod>(
        &mut self,
        name: &str,
        rows: usize,
        width: usize,
    ) -> Result<Option<Section<T>>> {
        self.has(name).then(|| self.table(name, rows, width)).transpose()
    }

    /// An array of `rows * width` values.
    pub fn table<T: Pod>(&mut self, name: &str, rows: usize, width: usize) -> Result<Section<T>> {
        let array = self.array(name)?;
        let (found, needed) = (array.len() as u128, rows as u128 * width as u128);
        if found != needed {
            let fault = format_args!("the array {name:?} has {found} values, but needs {needed}");
            return Err(Error::damaged(fault));
        }
        Ok(array)
    }
}

fn missing(name: &str) -> Error {
    Error::damaged(format_args!("it lacks {name:?}"))
}

/// One array, where it lies in the file's bytes. It keeps them in memory.
pub struct Section<T> {
    bytes: Arc<Bytes>,
    range: Range<usize>,
    element: PhantomData<T>,
}

impl<T: Pod> Deref for Section<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.bytes[self.range.clone()])
    }
}
