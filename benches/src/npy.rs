//! Cases from a folder of the user's `.npy` files.

use std::env;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use knn::{Float, Points};
use npyz::{NpyFile, Order};

use crate::{AnyCase, Case, MetricName};

/// A case for each table in the folder that `KNN_BENCH_DATA` names, or `None` if it names none.
///
/// `KNN_BENCH_K` and `KNN_BENCH_METRIC` say what to search for. Files that are not tables of
/// numbers, such as labels, are passed over with a note.
pub fn user_cases() -> Result<Option<impl Iterator<Item = AnyCase>>> {
    let Some(folder) = env::var_os("KNN_BENCH_DATA").map(PathBuf::from) else { return Ok(None) };
    let k = env::var("KNN_BENCH_K").map_or(Ok(10), |k| k.parse()).context("KNN_BENCH_K")?;
    let metric = MetricName::parse(&env::var("KNN_BENCH_METRIC").unwrap_or("euclidean".into()))?;
    // Cargo runs a benchmark in its crate, but the user's path is relative to their shell.
    let folder = env::var_os("PWD").map_or(folder.clone(), |shell| Path::new(&shell).join(&folder));
    let entries =
        fs::read_dir(&folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("npy")));
    ensure!(!paths.is_empty(), "{} holds no .npy files", folder.display());
    paths.sort();
    let case = move |path: PathBuf| {
        read(&path, k, metric).inspect_err(|error| eprintln!("skipping {path:?}: {error:#}")).ok()
    };
    Ok(Some(paths.into_iter().filter_map(case)))
}

fn read(path: &Path, k: usize, metric: MetricName) -> Result<AnyCase> {
    let file = NpyFile::new(BufReader::new(File::open(path)?))?;
    let &[rows, columns] = file.shape() else {
        bail!("its shape is {:?}, not rows by columns", file.shape())
    };
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let table = Table {
        name: name.escape_debug().to_string(),
        rows: rows as usize,
        columns: columns as usize,
        order: file.order(),
    };
    macro_rules! read_as {
        ($variant:ident, $stored:ty) => {
            AnyCase::$variant(table.case(
                &file.into_vec::<$stored>()?,
                |value| value as _,
                k,
                metric,
            )?)
        };
    }
    Ok(match file.dtype().descr().trim_matches(['\'', '<', '>', '|']) {
        "f4" => read_as!(F32, f32),
        "f8" => read_as!(F64, f64),
        "u1" => read_as!(F32, u8),
        "i1" => read_as!(F32, i8),
        "u2" => read_as!(F32, u16),
        "i2" => read_as!(F32, i16),
        "u4" => read_as!(F64, u32),
        "i4" => read_as!(F64, i32),
        "u8" => read_as!(F64, u64),
        "i8" => read_as!(F64, i64),
        other => bail!("its type is {other}, not an integer, float32 or float64"),
    })
}

struct Table {
    name: String,
    rows: usize,
    columns: usize,
    order: Order,
}

impl Table {
    /// Every eleventh row is a query, so that sorted files are searched all over.
    fn case<T: Copy, F: Float>(
        &self,
        values: &[T],
        convert: fn(T) -> F,
        k: usize,
        metric: MetricName,
    ) -> Result<Case<F>> {
        let Self { rows, columns, order, .. } = *self;
        let (queries, points): (Vec<_>, Vec<_>) = (0..rows).partition(|row| row % 11 == 0);
        let at = |row, column| {
            if order == Order::C { row * columns + column } else { column * rows + row }
        };
        let cells = points
            .iter()
            .chain(&queries)
            .flat_map(|&row| (0..columns).map(move |column| (row, column)));
        let all = Points::from_vec(
            cells.map(|(row, column)| convert(values[at(row, column)])).collect(),
            columns,
        )?;
        let name = format!("{} {}x{columns}", self.name, points.len());
        let case = Case::holding_out(name, &all, queries.len(), k, metric)?;
        ensure!(k <= points.len(), "it has {rows} rows, too few for k = {k}");
        Ok(case)
    }
}
