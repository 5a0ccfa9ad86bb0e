//! Opens what a command is given as DATA.

use std::fs::File;
use std::path::Path;

use anyhow::{Result, ensure};
use knn::datasets::{DIABETES_CSV, IRIS_CSV};
use knn::table::{Encoder, Error, Note, ReadOptions, Reader, Table};

use crate::messages;
use crate::progress::Progress;

/// Reads all of `data`.
pub(crate) fn table(data: &Path, options: &ReadOptions) -> Result<Table> {
    let progress = Progress::new("reading");
    Ok(open(data, options, &progress)?.into_table()?)
}

/// Calls `each` with every batch of `data` and the number of its first row, then prints their notes.
pub(crate) fn batches(
    data: &Path,
    options: &ReadOptions,
    encoder: &Encoder,
    mut each: impl FnMut(&Table, usize, &Progress) -> Result<Vec<Note>>,
) -> Result<usize> {
    let (progress, mut notes, mut rows) = (Progress::new("working"), Vec::new(), 0);
    let mut batches = open(data, options, &progress)?;
    while let Some(batch) = batches.next().transpose()? {
        Note::merge(&mut notes, batch.notes().to_vec());
        match each(&batch, rows, &progress).map_err(|error| error.downcast::<Error>()) {
            Ok(more) => Note::merge(&mut notes, more),
            Err(Ok(mut error)) if error.bad_rows > 0 => {
                // Count all the bad rows. `each` may have seen only part of the batch, so check it
                // whole. Later batches are checked only in a file, because a pipe may never end.
                if let Err(whole) = encoder.check(&batch)
                    && whole.bad_rows > error.bad_rows
                {
                    error = whole;
                }
                if data.is_file() || data.is_dir() {
                    let later = batches
                        .map_while(Result::ok)
                        .filter_map(|batch| encoder.check(&batch).err());
                    later.for_each(|more| error.add_bad_rows(more));
                }
                return Err(error.into());
            }
            Err(error) => return Err(error.map_or_else(|other| other, Into::into)),
        }
        rows += batch.len();
    }
    drop(progress);
    messages::notes(&notes);
    Ok(rows)
}

fn open(data: &Path, options: &ReadOptions, progress: &Progress) -> Result<Reader<'static>> {
    let name = data.to_string_lossy();
    let is_parquet =
        data.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("parquet"));
    Ok(match (&*name, data.metadata()) {
        ("-", _) => Reader::new("standard input", std::io::stdin(), options)?,
        // Parquet is read from its end, so how far the reading has come says nothing.
        (_, Ok(found))
            if found.is_file()
                && !is_parquet
                && let Ok(file) = File::open(data) =>
        {
            Reader::new(&name, progress.reading(file, found.len()), options)?
        }
        ("iris", _) if !data.is_file() => Reader::new(&name, IRIS_CSV.as_bytes(), options)?,
        ("diabetes", _) if !data.is_file() => Reader::new(&name, DIABETES_CSV.as_bytes(), options)?,
        _ => Reader::open(data, options)?,
    })
}

/// Refuses, before any work is done, an `output` that cannot be written or that is the `data` itself.
pub(crate) fn check_output(output: &Path, data: &Path) -> Result<()> {
    let is_data = output
        .canonicalize()
        .is_ok_and(|output| data.canonicalize().is_ok_and(|data| data == output));
    ensure!(!is_data, "{}: that is the data itself: give -o another name", output.display());
    let folder = output.parent().filter(|folder| !folder.as_os_str().is_empty());
    ensure!(
        folder.is_none_or(Path::is_dir),
        "{}: its folder does not exist: create it first",
        output.display()
    );
    Ok(())
}
