//! A file that has been opened and verified, but not yet loaded as any type.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use knn_core::{Error, Float, Result};
use knn_metrics::Metric;
use serde::de::DeserializeOwned;

use crate::bytes::{Bytes, taking};
use crate::checksum::Checksums;
use crate::format::{ALIGNMENT, Header, Preamble, decode, decode_record};
use crate::{Contents, Kind};

/// An open file. It says what it holds, and [`Load::from_file`](crate::Load::from_file) loads that.
///
/// Use it where [`Load`](crate::Load)'s own methods do not serve: to look before loading, to skip
/// verifying, or to give a metric of your own.
pub struct SavedFile {
    pub(crate) path: Option<PathBuf>,
    pub(crate) bytes: Arc<Bytes>,
    pub(crate) contents: Contents,
    pub(crate) layout: String,
    pub(crate) records: BTreeMap<String, Vec<u8>>,
    pub(crate) arrays: BTreeMap<String, Range<usize>>,
    pub(crate) verified: bool,
    /// An `Arc<dyn Metric<F>>`.
    pub(crate) own_metric: Option<Box<dyn Any + Send + Sync>>,
}

impl SavedFile {
    /// Reads the file at `path` into memory, and verifies it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::at(path.as_ref(), |file, preamble| {
            let len = preamble.file_length;
            let len = len.try_into().or(Err(Error::OutOfMemory { bytes: len.into() }))?;
            let (bytes, checksums) = Bytes::read(&file, len)?;
            Self::parse(bytes, Some(checksums))
        })
    }

    /// Maps the file at `path`, and verifies it. Processes that map one file share its pages, and
    /// it may be larger than memory.
    ///
    /// While it is in use the file may be saved again, renamed over or deleted. It must not be
    /// overwritten in place, as `cp` does: the operating system would then end the process.
    pub fn map(path: impl AsRef<Path>) -> Result<Self> {
        Self::at(path.as_ref(), |file, preamble| {
            let bytes = Bytes::map(&file, preamble.file_length)?;
            let checksums = Checksums::of(&bytes)?;
            Self::parse(bytes, Some(checksums))
        })
    }

    /// Like [`map`](Self::map), but reads next to nothing, because it leaves the points unverified.
    ///
    /// A damaged file may then give wrong neighbours. It still never causes a crash.
    pub fn map_unverified(path: impl AsRef<Path>) -> Result<Self> {
        Self::at(path.as_ref(), |file, preamble| {
            Self::parse(Bytes::map(&file, preamble.file_length)?, None)
        })
    }

    /// Reads one file's bytes from `reader` and no more, and verifies them.
    pub fn read_from(mut reader: impl Read) -> Result<Self> {
        // Memory grows with the bytes that come, not with what they claim.
        let (mut bytes, preamble) = read_preamble(&mut reader)?;
        let rest = preamble.file_length.saturating_sub(Preamble::SIZE as u64);
        reader.take(rest).read_to_end(&mut bytes).map_err(|error| taking(rest, error))?;
        Self::from_bytes(&bytes)
    }

    /// Copies `bytes`, which need no alignment, and verifies them.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Preamble::parse(bytes)?.check_length(bytes.len() as u64)?;
        let (bytes, checksums) = Bytes::copy(bytes)?;
        Self::parse(bytes, Some(checksums))
    }

    /// What the file holds.
    pub fn contents(&self) -> &Contents {
        &self.contents
    }

    /// One record, for a reader that needs it to decide how to load the rest.
    #[doc(hidden)]
    pub fn peek<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.records.get(name).map(|bytes| decode_record(bytes, name)).transpose()
    }

    /// Whether it has an array, for the same kind of reader.
    #[doc(hidden)]
    pub fn has_array(&self, name: &str) -> bool {
        self.arrays.contains_key(name)
    }

    /// Gives the metric of your own that the file was saved with. Loading checks it against a few
    /// distances that were saved.
    #[must_use]
    pub fn with_metric<F: Float>(self, metric: impl Metric<F>) -> Self {
        let metric: Arc<dyn Metric<F>> = Arc::new(metric);
        Self { own_metric: Some(Box::new(metric)), ..self }
    }

    /// Calls `open` with the file at `path`, once its start and its length are known to be right.
    fn at(path: &Path, open: impl FnOnce(File, Preamble) -> Result<Self>) -> Result<Self> {
        let checked = || {
            let mut file = File::open(path)?;
            let metadata = file.metadata()?;
            // A pipe has no length, and can be neither rewound nor mapped.
            if !metadata.is_file() {
                return Self::read_from(file);
            }
            let (_, preamble) = read_preamble(&mut file)?;
            preamble.check_length(metadata.len())?;
            open(file, preamble)
        };
        let saved = checked().map_err(|error| error.in_file(path))?;
        Ok(Self { path: Some(path.to_owned()), ..saved })
    }

    /// The arrays are verified if there are `checksums` of the bytes.
    fn parse(bytes: Bytes, checksums: Option<Checksums>) -> Result<Self> {
        let preamble = Preamble::parse(&bytes)?;
        let file = bytes.get(..preamble.file_length as usize).unwrap_or_default();
        let mut end = preamble.header_end as usize;
        let header = file.get(Preamble::SIZE..end).filter(|_| end.is_multiple_of(ALIGNMENT));
        let header = header.filter(|header| crc32fast::hash(header) == preamble.header_checksum);
        let header = header.ok_or_else(|| Error::damaged("its header fails its checksum"))?;
        let Header { kind, index, layout, records, arrays: entries } = decode(header, "header")?.0;

        let mut arrays = BTreeMap::new();
        for entry in entries {
            let fault = |fault| Error::damaged(format_args!("the array {:?} {fault}", entry.name));
            let padded = entry.bytes.checked_next_multiple_of(ALIGNMENT);
            let padded = padded.and_then(|len| file[end..].get(..len));
            let padded = padded.ok_or_else(|| fault("runs past the end of the file"))?;
            let found = checksums.as_ref().map(|sums| sums.within(file, end..end + padded.len()));
            if found.is_some_and(|sum| sum.finalize() != entry.checksum) {
                return Err(fault("fails its checksum"));
            }
            if arrays.insert(entry.name.clone(), end..end + entry.bytes).is_some() {
                return Err(fault("is listed twice"));
            }
            end += padded.len();
        }
        if end != file.len() {
            return Err(Error::damaged("its arrays end before it does"));
        }
        Ok(Self {
            path: None,
            bytes: Arc::new(bytes),
            contents: Contents { kind: Kind::named(&kind)?, index },
            layout,
            records,
            arrays,
            verified: checksums.is_some(),
            own_metric: None,
        })
    }
}

fn read_preamble(reader: &mut impl Read) -> Result<(Vec<u8>, Preamble)> {
    let mut bytes = Vec::with_capacity(Preamble::SIZE);
    reader.take(Preamble::SIZE as u64).read_to_end(&mut bytes)?;
    Preamble::parse(&bytes).map(|preamble| (bytes, preamble))
}

impl fmt::Debug for SavedFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SavedFile({})", self.contents)
    }
}
