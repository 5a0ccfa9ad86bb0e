//! A damaged file is either refused, or answers without a panic, even if its checksums are right.
#![no_main]

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../crates/knn-rs/tests/suite/saving/forge.rs"]
mod forge;

use std::sync::LazyLock;

use forge::Forged;
use knn::prelude::*;
use knn::table::{Reader, TableIndex, TableModel, Wanted};
use knn::{AnyLoaded, Float, Loaded};
use libfuzzer_sys::arbitrary::{self, Arbitrary};

/// The stored files of the tests, and indexes large enough for several levels and for codes.
static SOUND: LazyLock<Vec<Forged>> = LazyLock::new(|| {
    let folders = ["knn-rs/tests/suite/saving", "knn-cli/tests/command"];
    let folder = |name| format!("{}/../crates/{name}/version_1", env!("CARGO_MANIFEST_DIR"));
    let entries = folders.into_iter().flat_map(|name| std::fs::read_dir(folder(name)).unwrap());
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let points = datasets::generate::Shape::Gaussian.generate::<f32>(1200, 5, 0).unwrap();
    let index = |kind| Index::with_algorithm(&points, Euclidean, kind).unwrap().to_bytes().unwrap();
    let stored = paths.iter().map(|path| std::fs::read(path).unwrap());
    stored.chain(Algorithm::each_index().map(index)).map(|bytes| Forged::from(&bytes)).collect()
});

#[derive(Arbitrary, Debug)]
struct Damage {
    file: u8,
    is_verified: bool,
    edits: Vec<Edit>,
    /// Bytes of the finished file to flip, which reach what the checksums do not cover yet.
    flip: Option<(u16, u8)>,
}

/// The first field picks a record or an array.
#[derive(Arbitrary, Debug)]
enum Edit {
    Overwrite(u8, u16, Vec<u8>),
    Resize(u8, u16),
    Remove(u8),
    Claim(u8, u64),
    Shape(u64, u64),
    /// Takes one of the header's words from another file.
    Borrow(u8, u8),
}

libfuzzer_sys::fuzz_target!(|damage: Damage| {
    let mut file = SOUND[usize::from(damage.file) % SOUND.len()].clone();
    damage.edits.into_iter().for_each(|edit| edit.apply(&mut file));
    let mut bytes = file.to_bytes();
    if let Some((at, bits)) = damage.flip {
        let at = usize::from(at) % bytes.len();
        bytes[at] ^= bits;
    }
    let stored = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&stored, bytes).unwrap();
    let open = || {
        if damage.is_verified {
            SavedFile::open(&stored)
        } else {
            SavedFile::map_unverified(&stored)
        }
    };
    match open().and_then(AnyLoaded::from_file) {
        Ok(AnyLoaded::F32(loaded)) => ask(&loaded),
        Ok(AnyLoaded::F64(loaded)) => ask(&loaded),
        Err(error) => return drop(error.to_string()),
    }
    _ = open().and_then(TableModel::from_file).map(|model| ask_model(&model));
    _ = open().and_then(TableIndex::from_file).map(|index| ask_index(&index));
});

impl Edit {
    fn apply(self, file: &mut Forged) {
        let names: Vec<_> = file.records.keys().chain(file.arrays.keys()).cloned().collect();
        let name = |part: u8| {
            names.get(usize::from(part) % names.len().max(1)).cloned().unwrap_or_default()
        };
        let mut change = |part, how: &dyn Fn(&mut Vec<u8>)| {
            file.records.get_mut(&name(part)).or(file.arrays.get_mut(&name(part))).map(how);
        };
        match self {
            Self::Overwrite(part, at, new) => change(part, &|old| {
                let at = usize::from(at) % old.len().max(1);
                old[at..].iter_mut().zip(&new).for_each(|(old, new)| *old = *new);
            }),
            Self::Resize(part, len) => change(part, &|old| old.resize(len.into(), 0)),
            Self::Remove(part) => {
                _ = (file.records.remove(&name(part)), file.arrays.remove(&name(part)))
            }
            Self::Claim(part, len) => _ = file.claims.insert(name(part), len),
            Self::Shape(rows, columns) => (file.summary.3, file.summary.4) = (rows, columns),
            Self::Borrow(other, word) => {
                let other = SOUND[usize::from(other) % SOUND.len()].clone();
                match word % 5 {
                    0 => file.kind = other.kind,
                    1 => file.layout = other.layout,
                    2 => file.summary.0 = other.summary.0,
                    3 => file.summary.1 = other.summary.1,
                    _ => file.summary.2 = other.summary.2,
                }
            }
        }
    }
}

fn ask<F: Float>(loaded: &Loaded<F>) {
    let index = loaded.index();
    let values = (0..3 * index.dimension()).map(|i| F::from_f64((i % 7) as f64 / 5.0));
    let queries = Points::from_vec(values.collect(), index.dimension()).unwrap();
    let (query, few) = (queries.rows().next().unwrap(), |row| row % 9 == 0);
    for request in [Request::nearest(1), Request::nearest(9).filter(&few), Request::within(F::ONE)]
    {
        _ = (index.find(query, request), index.find_batch(&queries, request));
        _ = index.count_batch(&queries, request);
    }
    _ = (index.points(), index.point(1), index.tree_stats(), index.to_bytes());
    if index.len() < 100 {
        _ = (index.find_others(Request::nearest(2)), Dbscan::new(F::ONE).cluster_index(index));
    }
    match loaded {
        Loaded::Classifier(model) => {
            _ = (model.predict_proba(query), model.explain(query), model.predict_batch(&queries))
        }
        Loaded::Regressor(model) => _ = (model.predict_batch(&queries), model.explain(query)),
        Loaded::RadiusClassifier(model) => {
            _ = (model.predict_proba(query), model.predict_batch(&queries))
        }
        Loaded::RadiusRegressor(model) => _ = model.predict_batch(&queries),
        _ => {}
    }
}

fn ask_model(model: &TableModel) {
    _ = (model.settings(), model.encoder().summary(), model.row_names().id(1));
    for table in tables(model.encoder()) {
        _ = (model.predict(&table, true), model.explain(&table, &[0]));
    }
}

fn ask_index(index: &TableIndex) {
    for table in tables(index.encoder()) {
        let wanted = Wanted { k: Some(2), radius: None };
        _ = index.search(&table, wanted, |_, _| Ok::<_, knn::table::Error>(()));
    }
}

/// A row of each small width, of which one should suit the encoder.
fn tables(encoder: &knn::table::Encoder) -> impl Iterator<Item = knn::table::Table> {
    let read = |width| {
        Reader::new("row", vec!["1"; width].join(",").as_bytes(), &encoder.read_options())?
            .into_table()
    };
    (1..7).flat_map(read)
}
