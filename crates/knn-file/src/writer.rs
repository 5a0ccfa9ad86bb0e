//! Gathers the records and arrays of a file.

use bytemuck::Pod;
use knn_core::{Error, Result};
use serde::Serialize;

use crate::checksum::Checksums;
use crate::format::{ALIGNMENT, ArrayEntry, HEADER_LIMIT, Header, Preamble, encode};
use crate::{IndexSummary, Kind};

/// A file that is being saved. It borrows its arrays.
#[derive(Default)]
pub struct Writer<'a> {
    header: Header,
    arrays: Vec<&'a [u8]>,
}

impl<'a> Writer<'a> {
    /// Says that the file holds an index, which a model may then correct.
    pub fn index(&mut self, layout: &str) -> &mut IndexSummary {
        self.kind(Kind::Index);
        self.header.layout = layout.to_owned();
        &mut self.header.index
    }

    /// Says what the file holds.
    pub fn kind(&mut self, kind: Kind) {
        self.header.kind = kind.name().to_owned();
    }

    /// Adds a small value to the header. Its type must stay as it is in every later release.
    pub fn record(&mut self, name: &str, value: impl Serialize) {
        self.header.records.insert(name.to_owned(), encode(&value));
    }

    /// Adds a record unless it has no value.
    pub fn optional(&mut self, name: &str, value: Option<impl Serialize>) {
        value.into_iter().for_each(|value| self.record(name, value));
    }

    /// Adds an array, which loading can use where it lies.
    pub fn array<T: Pod>(&mut self, name: &str, values: &'a [T]) {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        let entry = ArrayEntry { name: name.to_owned(), bytes: bytes.len(), checksum: 0 };
        self.header.arrays.push(entry);
        self.arrays.push(bytes);
    }

    /// Calls `write` with the pieces that make up the file.
    pub(crate) fn finish<R>(mut self, write: impl FnOnce(&[&[u8]]) -> Result<R>) -> Result<R> {
        for (entry, bytes) in self.header.arrays.iter_mut().zip(&self.arrays) {
            let mut sum = Checksums::of(bytes)?.within(bytes, 0..bytes.len());
            sum.update(padding(bytes.len()));
            entry.checksum = sum.finalize();
        }
        let mut header = encode(&self.header);
        if header.len() > HEADER_LIMIT {
            return Err(Error::parameter("the size of all names", header.len(), "under 256 MiB"));
        }
        header.extend(padding(Preamble::SIZE + header.len()));
        let arrays = self.arrays.iter().flat_map(|&array| [array, padding(array.len())]);
        let preamble = Preamble::new(&header, arrays.clone().map(<[u8]>::len).sum())?;
        let mut pieces = vec![bytemuck::bytes_of(&preamble), &header];
        pieces.extend(arrays);
        write(&pieces)
    }
}

fn padding(len: usize) -> &'static [u8] {
    &[0; ALIGNMENT][..len.wrapping_neg() % ALIGNMENT]
}
