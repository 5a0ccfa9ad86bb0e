//! Any bytes are either refused as a table, or can be fitted, saved and predicted without a panic.
#![no_main]

use knn::table::{FitOptions, IndexOptions, ReadOptions, Reader, Result, TableIndex, TableModel};
use knn::{Load, Save, Scaling};

libfuzzer_sys::fuzz_target!(
    // The fuzzer's own hook would abort on the panics that the reader catches from its libraries.
    init: drop(std::panic::take_hook()),
    |bytes: &[u8]| drop(exercise(bytes).map_err(|error| error.to_string()))
);

fn exercise(bytes: &[u8]) -> Result<()> {
    let table = Reader::new("table", bytes, &ReadOptions::default())?.into_table()?;
    _ = TableIndex::new(&table, &IndexOptions::default()).map_err(|error| error.to_string());
    let options = FitOptions { k: Some(1), scaling: Some(Scaling::Robust), ..Default::default() };
    let fit = TableModel::fit(&table, &options)?;
    fit.notes.iter().chain(table.notes()).for_each(|note| drop(note.to_string()));
    let model = TableModel::from_bytes(&fit.model.to_bytes().unwrap()).unwrap();
    for batch in Reader::new("table", bytes, &model.encoder().read_options())? {
        model.predict(&batch?, true)?;
    }
    Ok(())
}
