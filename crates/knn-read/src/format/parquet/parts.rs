//! The files that make up a table, and their groups of rows in turn.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use bytes::Bytes;
use foldhash::HashMap;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::ColumnPath;
use percent_encoding::percent_decode_str;

use super::error::unreadable;
use super::leaf::LeafColumn;
use super::metadata;
use crate::Problem;

/// The deepest nesting of folders. Real data seldom has over three levels, and a symbolic link
/// could make a loop.
const DEEPEST: usize = 16;

pub(super) struct PartFile {
    path: PathBuf,
    /// All its bytes, if it has no path.
    bytes: Option<Bytes>,
    /// The key and the value of each folder above it that is named `key=value`.
    partition: Vec<(String, String)>,
}

impl PartFile {
    pub(super) fn at(path: &Path) -> Self {
        Self { path: path.to_owned(), bytes: None, partition: Vec::new() }
    }

    pub(super) fn of_bytes(bytes: Vec<u8>) -> Self {
        Self { bytes: Some(bytes.into()), ..Self::at(Path::new("")) }
    }

    /// The parts in a folder and below it, in the order of their names.
    pub(super) fn all_in(folder: &Path) -> Result<Vec<Self>, Problem> {
        let mut parts = Vec::new();
        Self::at(folder).gather(DEEPEST, &mut parts)?;
        let is_parquet = |part: &Self| part.path.extension().is_some_and(|end| end == "parquet");
        // Part files need no extension. But if some end in `.parquet`, the other files are not
        // parts.
        if parts.iter().any(is_parquet) {
            parts.retain(is_parquet);
        } else if parts.first().is_none_or(|first| first.open().is_err()) {
            let (what, remedy) = ("a folder with no Parquet parts", "name one file in it");
            return Err(Problem::Unsupported { what, remedy });
        }
        Ok(parts)
    }

    fn gather(self, depth: usize, parts: &mut Vec<Self>) -> Result<(), Problem> {
        if !self.path.is_dir() {
            parts.extend(self.path.is_file().then_some(self));
            return Ok(());
        }
        let depth = depth.checked_sub(1).ok_or_else(|| unreadable("its folders are too deep"))?;
        let names = self.path.read_dir()?.map(|entry| Ok(entry?.file_name()));
        let mut names = names.collect::<Result<Vec<_>, Problem>>()?;
        names.sort_by_cached_key(|name| natural_order(&name.to_string_lossy()));
        for name in names {
            let (path, name) = (self.path.join(&name), name.to_string_lossy());
            let mut partition = self.partition.clone();
            let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
            match name.split_once('=').filter(|_| path.is_dir()) {
                Some((key, "__HIVE_DEFAULT_PARTITION__")) => {
                    partition.push((decode(key), String::new()))
                }
                Some((key, value)) => partition.push((decode(key), decode(value))),
                // Markers such as `_SUCCESS`, and checksums.
                None if name.starts_with(['_', '.']) => continue,
                None => {}
            }
            Self { path, bytes: None, partition }.gather(depth, parts)?;
        }
        Ok(())
    }

    fn open(&self) -> Result<Rc<dyn FileReader>, Problem> {
        let failed = |error| self.fault(error);
        Ok(match &self.bytes {
            Some(bytes) => Rc::new(SerializedFileReader::new(bytes.clone()).map_err(failed)?),
            None => Rc::new(SerializedFileReader::new(File::open(&self.path)?).map_err(failed)?),
        })
    }

    fn fault(&self, cause: impl std::fmt::Display) -> Problem {
        match self.path.file_name() {
            Some(name) => unreadable(format_args!("{}: {cause}", name.display())),
            None => unreadable(cause),
        }
    }
}

/// Puts `part.2` before `part.10`.
fn natural_order(name: &str) -> Vec<(Option<u128>, String)> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| String::from_utf8_lossy(run).into_owned())
        .map(|run| (run.parse().ok(), run))
        .collect()
}

/// The number of rows in a group, and the leaves of each field in it.
type RowGroup = (usize, Vec<Vec<LeafColumn>>);

/// A cursor over the row groups of all the part files.
#[derive(Clone)]
pub(super) struct RowGroups {
    parts: Rc<[PartFile]>,
    part: usize,
    file: Rc<dyn FileReader>,
    groups_opened: usize,
}

impl RowGroups {
    /// There is at least one of `parts`.
    pub(super) fn new(mut parts: Vec<PartFile>) -> Result<Self, Problem> {
        let file = parts[0].open()?;
        // Some programs write a folder's key in its files too.
        let stored = file.metadata().file_metadata().schema().get_fields();
        for part in &mut parts {
            part.partition.retain(|(key, _)| stored.iter().all(|field| field.name() != key));
        }
        Ok(Self { parts: parts.into(), part: 0, file, groups_opened: 0 })
    }

    pub(super) fn file(&self) -> &dyn FileReader {
        &*self.file
    }

    /// The total number of rows, which is known in advance only if there is a single part.
    pub(super) fn claimed_rows(&self) -> Option<usize> {
        let rows = self.file.metadata().file_metadata().num_rows();
        rows.try_into().ok().filter(|_| self.parts.len() == 1)
    }

    pub(super) fn partition(&self) -> &[(String, String)] {
        &self.parts[self.part].partition
    }

    /// Opens the next group of rows. `fields` gives the paths of each field's leaves.
    pub(super) fn next<'a>(
        &mut self,
        fields: impl Iterator<Item = &'a [ColumnPath]>,
    ) -> Result<Option<RowGroup>, Problem> {
        while self.groups_opened == self.file.num_row_groups() {
            let Some(next) = self.parts.get(self.part + 1) else { return Ok(None) };
            let file = next.open()?;
            if outline(&*file, next) != outline(&*self.file, &self.parts[self.part]) {
                return Err(next.fault("it has other columns than the parts before it"));
            }
            (self.part, self.file, self.groups_opened) = (self.part + 1, file, 0);
        }
        let failed = |error| self.parts[self.part].fault(error);
        let group = self.file.get_row_group(self.groups_opened).map_err(failed)?;
        // Parts may have their columns in any order.
        let chunks = group.metadata().columns();
        let places: HashMap<_, _> =
            chunks.iter().map(|chunk| chunk.column_path()).zip(0..).collect();
        let leaf = |path| {
            let place: usize =
                *places.get(path).ok_or_else(|| unreadable("a column is missing"))?;
            Ok(LeafColumn::new(
                group.get_column_reader(place).map_err(failed)?,
                chunks[place].column_descr(),
            ))
        };
        let leaves = fields.map(|paths| paths.iter().map(leaf).collect());
        let leaves = leaves.collect::<Result<_, Problem>>()?;
        let rows = group.metadata().num_rows().try_into().map_err(unreadable)?;
        self.groups_opened += 1;
        Ok(Some((rows, leaves)))
    }
}

/// What all the parts of one table have in common: their columns, units of time and folders' keys.
fn outline(file: &dyn FileReader, part: &PartFile) -> impl PartialEq + use<> {
    let leaves = file.metadata().file_metadata().schema_descr().columns();
    let mut paths: Vec<_> = leaves.iter().map(|leaf| leaf.path().string()).collect();
    paths.sort_unstable();
    let keys: Vec<_> = part.partition.iter().map(|(key, _)| key.clone()).collect();
    (paths, metadata::durations(file.metadata()), keys)
}
