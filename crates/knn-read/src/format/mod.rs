//! Tells a file's format by its first bytes, and opens it with that format's module.

mod arff;
mod delimited;
mod json_lines;
mod libsvm;
mod lines;
mod lists;
mod npy;
#[cfg(feature = "parquet")]
mod parquet;
mod workbook;

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use crate::source::Opened;
use crate::text::decode::Text;
use crate::{Problem, ReadOptions, Result};

/// Enough bytes to reach the signature of a tar archive.
const MAGIC_BYTES: u64 = 262;

const UNPACK: &str = "unpack it first";
const SAVE_AGAIN: &str = "save the table as CSV or Parquet";

/// Files that people mistake for tables: their first bytes, what they are, and the remedy.
const OTHER_FORMATS: [(&[u8], &str, &str); 14] = [
    (b"BZh9", "a bzip2 file", UNPACK),
    (b"\xfd7zXZ", "an xz file", UNPACK),
    (b"\x28\xb5\x2f\xfd", "a zstd file", UNPACK),
    (b"7z\xbc\xaf", "a 7z archive", UNPACK),
    (b"Rar!\x1a", "a RAR archive", UNPACK),
    (b"%PDF-", "a PDF", SAVE_AGAIN),
    (b"SQLite format 3", "an SQLite database", SAVE_AGAIN),
    (b"\x89HDF", "an HDF5 file", SAVE_AGAIN),
    (b"MATLAB 5.0 MAT", "a MATLAB file", SAVE_AGAIN),
    (b"ARROW1\0", "an Arrow or Feather file", SAVE_AGAIN),
    (b"\x80\x04\x95", "a pickle", SAVE_AGAIN),
    (b"\x80\x05\x95", "a pickle", SAVE_AGAIN),
    (b"X\n\0\0\0", "an RDS file", SAVE_AGAIN),
    (b"\x89KNN", "a saved model or index", "give a table in its place"),
];

pub(crate) fn open_path(path: &Path, options: &ReadOptions) -> Result<Opened<'static>> {
    if path.is_dir() {
        #[cfg(feature = "parquet")]
        return parquet::open_folder(path, options);
        #[cfg(not(feature = "parquet"))]
        return Err(Problem::ParquetDisabled.into());
    }
    let file = File::open(path)?;
    open(Box::new(file), path.is_file().then_some(path), options)
}

/// `path` is where the same bytes can be read again, for Parquet, which is read from its end.
#[cfg_attr(not(feature = "parquet"), expect(unused_variables, unused_assignments))]
pub(crate) fn open<'a>(
    bytes: Box<dyn Read + 'a>,
    mut path: Option<&Path>,
    options: &ReadOptions,
) -> Result<Opened<'a>> {
    let (mut magic, mut bytes) = peek(bytes)?;
    if magic.starts_with(b"\x1f\x8b") {
        (magic, bytes) = peek(Box::new(MultiGzDecoder::new(bytes)))?;
        path = None;
    }
    if let Some(&(_, what, remedy)) =
        OTHER_FORMATS.iter().find(|(start, ..)| magic.starts_with(start))
    {
        return Err(Problem::Unsupported { what, remedy }.into());
    }
    match magic[..] {
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => workbook::open(bytes, options),
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => npy::open(bytes),
        // A control byte follows, which tells it from a column named PAR1.
        #[cfg(feature = "parquet")]
        [b'P', b'A', b'R', b'1', 0x15..=0x19, ..] => parquet::open(bytes, path, options),
        #[cfg(not(feature = "parquet"))]
        [b'P', b'A', b'R', b'1', 0x15..=0x19, ..] => Err(Problem::ParquetDisabled.into()),
        [.., b'u', b's', b't', b'a', b'r'] if magic.contains(&0) => {
            Err(Problem::Unsupported { what: "a tar archive", remedy: UNPACK }.into())
        }
        _ => open_text(Text::open(bytes, options)?, options),
    }
}

fn open_text<'a>(text: Text<'a>, options: &ReadOptions) -> Result<Opened<'a>> {
    let sample = text.whole_lines().trim_start();
    let start =
        String::from_iter(sample.chars().filter(|c| !c.is_whitespace()).take(9)).to_lowercase();
    let starts_with = |starts: &[&str]| starts.iter().any(|known| start.starts_with(known));
    if options.separator.is_some() {
        delimited::open(text, options)
    } else if starts_with(&["{\"", "{}"]) {
        json_lines::open(text, options)
    } else if starts_with(&["[{", "[["]) || starts_with(&["["]) && json_lines::is_array(sample) {
        Err(json_lines::NOT_LINES.into())
    } else if starts_with(&["<?xml", "<!doctype", "<html", "<table"]) {
        Err(Problem::Unsupported { what: "HTML or XML", remedy: SAVE_AGAIN }.into())
    } else if arff::is_arff(sample) {
        arff::open(text)
    } else if libsvm::is_libsvm(sample) {
        libsvm::open(text, options)
    } else {
        delimited::open(text, options)
    }
}

/// Returns the first bytes, and a reader that still starts at the beginning.
fn peek<'a>(mut bytes: Box<dyn Read + 'a>) -> Result<(Vec<u8>, Box<dyn Read + 'a>)> {
    let mut magic = Vec::new();
    bytes.by_ref().take(MAGIC_BYTES).read_to_end(&mut magic)?;
    Ok((magic.clone(), Box::new(Cursor::new(magic).chain(bytes))))
}
